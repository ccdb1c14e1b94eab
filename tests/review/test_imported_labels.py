"""Labels from the input, or from a file, as decisions."""

import json
from pathlib import Path

import polars as pl
import pytest

import ingroup
from ingroup.errors import IngroupError
from ingroup.files import OutputFile
from ingroup.review import exports
from ingroup.review.importer import Importer
from ingroup.review.sample import OPEN, OTHER, SOUGHT, UNSEEN
from ingroup.review.session import ReviewSession

MODEL = Path("demo.model")
TEXTS = ["The sundial is the only true clock.", "We had soup for lunch.", "The kettle is on.", "It rained all day."]


def open_session(*inputs, case="a.case", **options):
    return ReviewSession(Importer(**options).open(Path(case), inputs, seed=1))


def posts(*labels):
    return [{"id": f"p{n}", "text": text, "label": (*labels, *[None] * 4)[n]} for n, text in enumerate(TEXTS)]


def rows(session, *columns):
    return sorted(exports.decision_rows(session).select("id", *columns).rows(), key=str)


def states(session):
    return session.queue.states()[1:].tolist()


@pytest.mark.parametrize("options", [{}, {"no_model": True}, {"model": MODEL}])
def test_the_inputs_labels_are_decisions_under_their_own_names(write, options):
    session = open_session(write("posts.jsonl", posts("true-noon", " Other", "Other")), **options)
    assert rows(session, "label") == [("p0", "true-noon"), ("p1", "Other"), ("p2", "Other")]
    assert states(session) == [SOUGHT, OTHER, OTHER, UNSEEN]
    assert session.question.classes["endorses"] == "true-noon" and session.log.latest("input") is None


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        ((1, 0, 0.0), {"no_model": True}, [SOUGHT, OTHER, OTHER]),
        (("endorses", "reports", "?"), {}, [SOUGHT, OTHER, UNSEEN]),
        (("clocks", "food", "food"), {"no_model": True}, [SOUGHT, OTHER, OTHER]),
        (("clocks", "food", "other"), {"no_model": True, "label": "food"}, [OTHER, SOUGHT, OTHER]),
        (("clocks", "food", "other"), {"model": MODEL}, [OPEN, OPEN, OTHER]),
        (("clocks", "food", "other"), {"model": MODEL, "label": "clocks"}, [SOUGHT, OTHER, OTHER]),
        (("true-noon", "food", ""), {"model": MODEL}, [SOUGHT, OTHER, UNSEEN]),
        (("true-noon", "other", "other"), {"model": MODEL, "ignore_labels": True}, [UNSEEN] * 3),
    ],
)
def test_which_label_is_sought(write, labels, options, expected):
    assert states(open_session(write("posts.jsonl", posts(*labels)), **options))[:3] == expected


def test_an_endorsement_from_another_case_keeps_its_class(write):
    coded = [row | {"decision": "endorses"} for row in posts("moths")]
    assert states(open_session(write("posts.jsonl", coded), model=MODEL))[0] == OPEN


def test_importing_again_adds_only_corrections_and_never_overrules_a_reviewer(write):
    session = open_session(write("posts.jsonl", posts("true-noon", "other")), model=MODEL)
    session.log.add("ada", None, session.document(1)["digest"], "opposes", "satire")
    session.log.add("ada", None, session.document(2)["digest"], "reports", "")
    assert len(open_session(write("copy.jsonl", posts("true-noon", "other"))).log.entries()) == 4
    assert list(session.log.disputed()) == [session.document(1)["digest"]]
    session = open_session(write("posts.jsonl", posts("other", "other")))
    assert rows(session, "label", "reviewer")[:2] == [("p0", "other", "ada"), ("p0", "other", "input")]


def test_copies_of_a_text_with_different_labels_are_a_disagreement(write):
    both = [{"text": TEXTS[0], "label": label} for label in ("true-noon", "other", "other")]
    session = open_session(write("posts.jsonl", both), model=MODEL)
    assert (len(session.log.disputed()), len(session.log.entries())) == (1, 2)


@pytest.mark.parametrize(
    "table",
    [
        "id,coder,label\np0,ann,true-noon\np0,bob,other\np1,ann,other\np9,ann,other\n",
        "\ufeffID;Label Ann;Label Bob\r\np0;true-noon;other\r\np1;other;\r\n",
    ],
)
def test_a_file_of_labels_keeps_each_coder_and_joins_results(write, scan, table):
    Path("labels.csv").write_text(table, "utf-8", newline="")
    scan(write("posts.jsonl", posts()))
    for inputs in (["out.jsonl"], []):
        session = open_session(*inputs, labels=[Path("labels.csv")])
        expected = [("p0", "ann", "true-noon", None), ("p0", "bob", "other", None), ("p1", "ann", "other", "other")]
        assert rows(session, "reviewer", "own_label", "label") == expected
        assert session.log.last == 3


def test_a_label_falls_on_the_capture_that_it_names(write):
    for month, text in zip(("may", "june"), TEXTS, strict=False):
        open_session(write(f"{month}.jsonl", [{"id": month, "url": "https://a.example/", "text": text}]), no_model=True)
    Path("labels.csv").write_text("id,url,label\nmay,,true-noon\n,a.example,other\n", "utf-8")
    assert rows(open_session(labels=[Path("labels.csv")]), "label") == [("june", "other"), ("may", "true-noon")]


def test_each_file_without_names_is_a_coder_and_may_label_sites(demo):
    Path("ann.csv").write_text("site,label\nnews-valley-courier.example,other\n", "utf-8")
    Path("bob.csv").write_text("site,label\nnews-valley-courier.example,true-noon\n", "utf-8")
    session = open_session("results.jsonl", labels=[Path("ann.csv"), Path("bob.csv")])
    assert (len(session.log.disputed()), session.log.names) == (6, {"ann.csv", "bob.csv"})


@pytest.mark.parametrize(
    ("table", "message"),
    [("id,rating\np0,1\n", "needs a column `label`"), ("id,label\np0,\n", "no labels"), ("id,label\nx,a\n", "No row")],
)
def test_a_wrong_file_of_labels_is_a_clear_error(write, table, message):
    Path("labels.csv").write_text(table, "utf-8")
    with pytest.raises(IngroupError, match=message):
        open_session(write("posts.jsonl", posts()), no_model=True, labels=[Path("labels.csv")])


def test_the_label_of_a_post_never_falls_on_its_whole_channel(write):
    name = write("posts.jsonl", [{"id": n, "site": "t.me/moths", "text": text} for n, text in enumerate(TEXTS)])
    Path("labels.csv").write_text("id,site,label\n9,t.me/moths,true-noon\n", "utf-8")
    with pytest.raises(IngroupError, match="No row"):
        open_session(name, no_model=True, labels=[Path("labels.csv")])
    Path("labels.csv").write_text("id,site,label\n2.0,t.me/moths,true-noon\n", "utf-8")
    assert rows(open_session(name, no_model=True, labels=[Path("labels.csv")])) == [("2",)]


def test_what_a_model_predicted_is_never_a_decision(demo):
    assert not open_session("results.jsonl").log.outcomes()
    with pytest.raises(IngroupError, match="a model's"):
        open_session(labels=[Path("results.jsonl")])
    results = pl.read_ndjson("results.jsonl", infer_schema_length=None).drop_nulls("text")
    for number, kept in enumerate(["militancy", "status"]):
        results.select("id", "text", "label", kept).write_csv(name := f"cut-{number}.csv", separator=";")
        assert not open_session(name, case=f"{number}.case", no_model=True).log.outcomes()


def test_folders_and_columns_that_hold_no_classes_are_no_labels(write):
    for name, text in zip(("news", "forums"), TEXTS, strict=False):
        Path("crawl", name).mkdir(parents=True)
        Path("crawl", name, "page.txt").write_text(text, "utf-8")
    albums = write("albums.jsonl", [{"text": f"An album of {n} songs.", "label": f"Records {n}"} for n in range(60)])
    assert not open_session("crawl", albums, no_model=True, say=(said := []).append).log.outcomes()
    assert "too many to be classes" in said[-1]


def test_imported_labels_are_no_random_sample(write):
    every = [json.loads(line) for line in Path("training.jsonl").read_text("utf-8").splitlines()]
    chosen = [row | {"label": None} if row["label"] == "other" else row for row in every]
    session = open_session(write("posts.jsonl", chosen), no_model=True)
    assert len(session.log.decided()) == 120 and session.queue.estimates()["prevalence"]["of"] == 0
    with pytest.raises(IngroupError, match="no decisions yet"):
        ingroup.estimate("a.case")


@pytest.mark.parametrize("name", ["d.jsonl", "d.csv", "d.parquet"])
def test_an_export_goes_into_another_case_whole_and_into_its_own_unnoticed(write, name):
    session = open_session(write("posts.jsonl", posts()), model=MODEL)
    for number in (1, 2):
        digest = session.document(number)["digest"]
        session.log.add("ada", None, digest, "endorses", "=her note")
        session.log.add("bob", None, digest, "reports", "")
    session.log.add("bob", None, digest, "opposes", "after a talk", settles=True)
    exports.export_decisions(session, OutputFile(Path(name), "review"))
    columns = "reviewer", "decision", "note", "label", "own_label", "settles"
    assert rows(open_session(name, case="b.case", no_model=True), *columns) == rows(session, *columns)
    assert open_session(name, labels=[Path(name)]).log.entries() == session.log.entries()
