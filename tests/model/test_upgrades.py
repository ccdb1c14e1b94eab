"""A saved model means the same after an upgrade, or else it is refused."""

import json
import subprocess
import sys

import numpy as np
import pytest
from invented import classifier, prose, screen

import ingroup
from ingroup.features import probe
from ingroup.methods.registry import METHODS
from ingroup.model.model import from_bytes, to_bytes
from ingroup.review.case import Case
from ingroup.text import characters, stems, tokens


def nearly(value):
    """Processors round a little differently."""
    if isinstance(value, dict):
        return {key: nearly(item) for key, item in value.items()}
    if isinstance(value, list):
        return [nearly(item) for item in value]
    return pytest.approx(value, abs=2e-5) if isinstance(value, float) else value


def test_a_model_of_format_1_gives_what_it_gave_before_and_after_saving_again(frozen, expected, name):
    old, then = from_bytes(frozen[f"{name}.model"]), expected["models"][name]
    for model in (old, from_bytes(to_bytes(old))):
        assert (model.card, model.predictor.describe()) == (then["card"], then["shown"])
        assert model.scan(expected["texts"], "all") == nearly(then["rows"])
    alone = [old.scan(text, "all") | {"id": str(at), "source": str(at)} for at, text in enumerate(expected["texts"])]
    assert alone == nearly(then["rows"])


def test_the_frozen_models_cover_every_method_of_format_1(expected):
    methods = {(one["card"]["method"], one["card"]["screening"]) for one in expected["models"].values()}
    assert len(methods) == 13 and {method for method, _ in methods} <= METHODS.keys()


def test_a_case_of_format_1_opens_with_its_model_and_decisions(frozen, expected, tmp_path):
    (case := tmp_path / "review.case").write_bytes(frozen["review.case"])
    assert Case.open(case).model().scan(expected["texts"], "all") == nearly(
        expected["models"]["linear-screening"]["rows"]
    )
    (tmp_path / "more.jsonl").write_text(json.dumps({"id": "new", "text": prose("fervent", 12)}))
    command = [sys.executable, "-m", "ingroup", "review", "more.jsonl", "--case", case, "--export", "out.jsonl"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines()]
    assert [(row["text"], row["reviewer"]) for row in rows] == [(text, "jo") for text in expected["texts"][:2]]
    assert rows[0]["label"] != rows[1]["label"]
    flagged = Case.open(case).database.query("SELECT id FROM documents WHERE flagged ORDER BY number")
    assert flagged == [("post-0",), ("new",)]


@pytest.fixture
def other_stemmer(monkeypatch):
    """Call it to change every stem, though not which words share one."""
    original = stems.stem_words

    def change():
        monkeypatch.setattr(stems, "stem_words", lambda *given: [stem and f"{stem}q" for stem in original(*given)])
        stems.stop_stems.cache_clear()

    yield change
    stems.stop_stems.cache_clear()
    probe.take_probe.cache_clear()


@pytest.mark.parametrize("name", ["linear-screening", "tfidf"])
def test_markers_outlive_a_change_of_stemmer(frozen, expected, name, other_stemmer):
    old, rows = frozen[f"{name}.model"], expected["models"][name]["rows"]
    new = to_bytes(from_bytes(old))
    assert any(piece["kind"] == "marker" for piece in rows[0]["evidence"])
    other_stemmer()
    for content in (old, new):
        assert from_bytes(content).scan(expected["texts"], "all") == nearly(rows)


def test_a_model_made_of_stems_is_refused_after_a_change_of_stemmer(other_stemmer):
    posts = [{"text": prose(stock, count), "label": stock} for stock in ("firm", "cooking") for count in range(2, 7)]
    content = to_bytes(ingroup.train(posts, method="words"))
    from_bytes(content)
    other_stemmer()
    with pytest.raises(ingroup.IngroupError, match="stems English differently"):
        from_bytes(content)


@pytest.mark.parametrize("change", ["folding", "tokens", "keys"])
def test_a_model_is_refused_after_a_change_to_text_handling(frozen, monkeypatch, change):
    contents, bigram_keys = [to_bytes(classifier()), to_bytes(screen()), frozen["linear.model"]], probe.bigram_keys
    if change == "folding":
        (folds := characters.FOLDS.copy())[ord("é"), :2] = ord("é"), 0
        monkeypatch.setattr("ingroup.text.lexicon.FOLDS", folds)
    elif change == "tokens":
        (kinds := tokens.KINDS.copy())[ord("-")] = tokens.KINDS[ord(",")]
        monkeypatch.setattr(tokens, "KINDS", kinds)
    else:
        monkeypatch.setattr(probe, "bigram_keys", lambda *given: bigram_keys(*given) + np.uint64(1))
    for content in contents:
        with pytest.raises(ingroup.IngroupError, match="reads text differently"):
            from_bytes(content)
