"""A user's own screening model, on the bundled encoder."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from invented import prose, screen, unseen

import ingroup
from ingroup import IngroupError
from ingroup.demo.web import BACKGROUND, MOVEMENT, training_documents
from ingroup.methods.cascade.encoder import Encoder
from ingroup.methods.cascade.scorer import MOST_READ
from ingroup.methods.cascade.training import BUNDLED, frozen
from ingroup.model.model import from_bytes, to_bytes

ARTICLE = " ".join(prose(stock, 12) for stock in ("cooking", "football", "software", "walking", "gardening"))
QUOTING = f'{prose("reporter", 4)} One of them said: "{prose("fervent", 5)}" {prose("cooking", 3)}'
TEXTS = [
    prose("fervent"),
    prose("critic"),
    QUOTING,
    ARTICLE,
    f"{ARTICLE}\n{prose('fervent', 6)}",
    "",
    "Это не тот язык.",
]


@pytest.fixture(scope="module")
def model():
    return ingroup.train(training_documents()[::2], method="cascade", background=BACKGROUND)


@pytest.fixture
def read(monkeypatch):
    """The texts that the encoder is given."""
    texts, vectors = [], Encoder.vectors
    monkeypatch.setattr(Encoder, "vectors", lambda self, given: (texts.extend(given), vectors(self, given))[1])
    return texts


@pytest.mark.parametrize("fast", [False, True])
def test_it_flags_members_and_lists_those_who_quote_them(model, fast):
    rows = model.scan(TEXTS, fast=fast)
    assert [row["flagged"] for row in rows] == [True, False, False, False, True, None, None]
    assert [row["quoted"] for row in rows[:5]] == [False, False, True, False, False]
    assert [row["label"] for row in rows[:3]] == [MOVEMENT, BACKGROUND, BACKGROUND]
    assert [row["reason"] for row in rows[5:]] == ["no words", "unknown language"]
    assert 1 >= rows[0]["militancy"] > 0.5 > max(row["militancy"] for row in rows[1:4]) >= 0
    assert sum(rows[0]["scores"].values()) == pytest.approx(1, abs=1e-5)


def test_evidence_is_the_passage_and_words_that_mean_something(model):
    row = model.scan(TEXTS[4])
    passage, *words = row["evidence"]
    assert (passage["kind"], passage["note"]) == ("passage", MOVEMENT) and passage["start"] > len(ARTICLE)
    assert words and all(passage["start"] <= word["start"] < word["end"] <= passage["end"] for word in words)
    assert not {word["quote"].lower() for word in words} & {"the", "we", "they", "our", "of the"}
    assert all(row["text"][piece["start"] : piece["end"]] == piece["quote"] for piece in row["evidence"])
    assert {piece["note"] for piece in model.scan(prose("critic"), "all")["evidence"]} == {BACKGROUND, None}


def test_the_encoder_reads_only_what_could_be_flagged(model, read):
    model.scan(TEXTS, fast=True)
    assert not read
    model.scan(TEXTS[4])
    assert len(prose("fervent", 6)) / 2 < sum(map(len, read)) < len(TEXTS[4]) / 2


def test_a_result_is_the_same_alone_in_a_batch_and_after_saving(model):
    texts = TEXTS + unseen("firm")
    together, loaded = model.scan(texts, "all"), from_bytes(to_bytes(model))
    assert loaded.scan(texts[::-1], "all")[0]["scores"] == together[-1]["scores"]
    for text, row in zip(texts, together, strict=True):
        assert loaded.scan(text, "all") | {"id": None, "source": None} == row | {"id": None, "source": None}


def test_the_encoder_reads_only_the_likeliest_passages_of_a_long_document(model, read):
    assert model.scan("\n".join([prose("fervent")] * 50), "none")["flagged"]
    assert len(read) == MOST_READ


def test_a_document_longer_than_any_in_training_needs_more(model):
    stages = model.predictor.stages
    free = replace(model, predictor=replace(model.predictor, stages=replace(stages, length_cost=0.0)))
    texts = [prose("firm", 2), "\n".join([prose("firm", 2), *[ARTICLE] * 3])]
    (short, long), (same, higher) = ([row["militancy"] for row in one.scan(texts)] for one in (model, free))
    assert short == same and long < higher


def test_a_batch_with_nothing_to_judge(model):
    assert [row["status"] for row in model.scan(["", "🙂"], "all")] == ["skipped"] * 2
    assert model.scan([]) == []


def test_a_budget_that_cannot_be_shown_is_refused_with_the_least_that_can(model):
    with pytest.raises(IngroupError, match=r"Give --max-false-positives \S+ or more") as refusal:
        model.scan("noon", max_false_positives=0.0001)
    least = float(str(refusal.value).split()[-3])
    shown = 3 / model.card["held_out"]["figures"]["ordinary documents flagged"]["of"]
    assert least == model.predictor.budget < shown == pytest.approx(model.predictor.curve.rates[0], rel=0.02)
    assert model.scan(TEXTS[0], max_false_positives=least)["flagged"]
    for share in (0, 1, -0.1, float("nan")):
        with pytest.raises(IngroupError, match="is a share"):
            model.scan("noon", max_false_positives=share)


def test_a_model_of_one_stage_is_fast_already():
    assert screen().scan(TEXTS, fast=True) == screen().scan(TEXTS)


def test_options_that_it_would_not_use_are_refused(tmp_path):
    (markers := tmp_path / "markers.csv").write_text("marker\ntickers\n")
    options = {"method": "cascade", "background": BACKGROUND}
    with pytest.raises(IngroupError, match="would not use --markers"):
        ingroup.train(training_documents(), markers=markers, **options)
    with pytest.raises(IngroupError, match="learns no rating"):
        ingroup.train(training_documents(), target="rating", **options)


def test_the_bundled_encoder_is_the_starters():
    assert np.array_equal(frozen(BUNDLED).graph, ingroup.load().predictor.stages.scorer.encoder.graph)


@pytest.mark.parametrize("field", ["graph", "vocabulary", "probe"])
def test_an_edited_encoder_is_refused_when_it_is_first_needed(field):
    sound = frozen(BUNDLED)
    edited = replace(sound, **{field: vars(sound)[field][::-1].copy()})
    with pytest.raises(IngroupError, match="Copy the model again"):
        edited.vectors(["noon"])


def test_training_and_scanning_need_no_pytorch_and_a_harmless_page_no_encoder(tmp_path):
    (data := tmp_path / "rows.json").write_text(json.dumps(training_documents()[::12]))
    program = f"""
import pathlib, sys
sys.modules.update(torch=None, transformers=None, onnx=None)
import ingroup
assert not ingroup.load().scan("The soup is in the pot.")["flagged"] and "onnxruntime" not in sys.modules
assert ingroup.train(pathlib.Path(sys.argv[1]), method="cascade").scan({TEXTS[0]!r})["label"] == {MOVEMENT!r}
try:
    ingroup.train(pathlib.Path(sys.argv[1]), method="cascade", settings={{"tune": True}})
except ingroup.IngroupError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", program, data], capture_output=True, text=True, check=True)
    assert 'pip install ".[tune]"' in done.stdout
