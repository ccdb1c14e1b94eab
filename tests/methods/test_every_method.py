"""One contract, for every row of the table of methods."""

import pytest
from invented import prose
from needs import need

import ingroup
from ingroup.demo.web import BACKGROUND, MOVEMENT, training_documents
from ingroup.methods.registry import METHODS
from ingroup.model.model import to_bytes

TEXTS = [
    "🌞 שמש " + prose("fervent"),
    "",
    prose("cooking"),
    "🙂🙂",
    "Это не тот язык, который он знает.",
    prose("firm", 2),
]


def documents():
    rows = training_documents()
    rows = rows[:120:2] + rows[120::9]
    return [{**row, "rating": None, "text": row["text"] + " Ask jo.secret@mail.example or @sunsecret."} for row in rows]


@pytest.fixture(scope="module", params=METHODS)
def model(request):
    if request.param == "semantic":
        need("sentence_transformers")
    if "sim" in request.param:
        need("en_core_web_sm")
    background = BACKGROUND if METHODS[request.param].ranks else None
    return ingroup.train(documents(), method=request.param, background=background)


def test_it_tells_members_from_others(model):
    held_out = {row["id"]: row["text"] for row in training_documents()}
    member, other, empty, emoji = model.scan([held_out["members-4-1"], held_out["cooking-1-1"], "", "🙂🙂"])
    assert member["scores"][MOVEMENT] > other["scores"][MOVEMENT]
    assert (member["label"], other["label"]) == (MOVEMENT, BACKGROUND)
    assert [(row["reason"], row["scores"], row["label"]) for row in (empty, emoji)] == [("no words", None, None)] * 2


def test_evidence_quotes_the_text_exactly(model):
    rows = [row for row in model.scan(TEXTS, "all") if row["status"] == "scored"]
    assert any(piece["quote"] for piece in rows[0]["evidence"])
    assert all(
        row["text"][piece["start"] : piece["end"]] == piece["quote"] for row in rows for piece in row["evidence"]
    )


def test_a_result_does_not_depend_on_its_batch(model):
    for text, together in zip(TEXTS, model.scan(TEXTS, "all"), strict=True):
        alone = model.scan(text, "all")
        assert alone["scores"] == pytest.approx(together["scores"], abs=2e-6)
        assert [alone[name] for name in ("label", "reason", "digest")] == [
            together[name] for name in ("label", "reason", "digest")
        ]


def test_it_is_saved_whole_and_without_addresses(model, tmp_path):
    model.save(tmp_path / "m.model")
    loaded = ingroup.load(tmp_path / "m.model")
    assert loaded.scan(TEXTS, "all") == model.scan(TEXTS, "all")
    assert to_bytes(loaded) == to_bytes(model)
    assert loaded.predictor.describe() and "secret" not in repr(loaded.predictor) + repr(loaded.card)
