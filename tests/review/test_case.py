"""The case file: what goes into it, and the log that it keeps."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import ingroup
from ingroup.errors import IngroupError, UsageError
from ingroup.review.case import Case
from ingroup.review.importer import Importer
from ingroup.review.index import PageFilter
from ingroup.review.session import ReviewSession
from ingroup.review.store.schema import FORMAT_VERSION

MODEL = Path("demo.model")


def open_session(*inputs, case="a.case", **options):
    return ReviewSession(Importer(**options).open(Path(case), inputs))


def decide(session, digest, choice, note="", reviewer="ada"):
    session.log.add(reviewer, session.case.settings.get("model"), digest, choice, note)


def decide_by_site(session):
    for digest, site in session.index.readable.select("digest", "site").rows():
        decide(session, digest, "endorses" if site.startswith("members") else "unrelated")


def contents(session):
    return session.index.documents.cast({pl.Categorical: pl.String}).drop("text", "lang", "model").rows()


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz", "out.csv", "out.parquet"])
def test_results_give_the_same_case_as_the_documents(scan, name):
    direct, scanned = open_session("web.warc.gz", model=MODEL), open_session(scan("web.warc.gz", name), case="b.case")
    assert contents(direct) == contents(scanned)
    assert scanned.index.totals == direct.index.totals
    assert len(scanned.index.readable) == 69
    assert scanned.sites["site", "militancy"].equals(ingroup.rank_sites(name)["site", "militancy"])


def test_results_without_their_originals_say_so_and_can_be_mended(demo):
    (demo / "elsewhere").mkdir()
    (demo / "web.warc.gz").rename("elsewhere/web.warc.gz")
    totals = open_session("results.jsonl").index.totals
    assert totals["with no text to review"] == 68 - totals["flagged"] - totals["quoted"]
    assert "with no text to review" not in open_session(originals=Path("elsewhere")).index.totals


def test_a_changed_original_gives_no_text(write, scan):
    scan(write("posts.jsonl", [{"text": "The soup needs a little more salt."}]))
    write("posts.jsonl", [{"text": "Something else was written here later."}])
    assert open_session("out.jsonl").document(1)["text"] is None


def test_a_text_field_is_taken_from_the_receipt(write, scan):
    scan(write("posts.jsonl", [{"said": "The soup needs a little more salt.", "text": "no"}]), text_field="said")
    assert open_session("out.jsonl").document(1)["text"] == "The soup needs a little more salt."


def test_adding_again_doubles_nothing(demo):
    first = contents(open_session("web.warc.gz", model=MODEL))
    assert contents(open_session(str(demo / "web.warc.gz"), "results.jsonl")) == first
    assert contents(open_session()) == first


def test_a_decision_follows_its_digest_to_a_new_scan(write, militant):
    session = open_session(write("old.jsonl", [{"id": "old", "text": militant}]), model=MODEL)
    decide(session, session.document(1)["digest"], "endorses")
    session = open_session(
        write("new.jsonl", [{"id": "mirror", "text": militant}, {"id": "new", "text": "We had soup."}])
    )
    assert session.log.decided()[session.document(2)["digest"]].choice == "endorses"
    assert session.document(session.document_of(session.queue.next()))["id"] == "new"


def test_a_model_given_later_scores_the_case(demo):
    assert "flagged" not in open_session("web.warc.gz", no_model=True).index.totals
    assert contents(open_session(model=MODEL)) == contents(open_session("web.warc.gz", case="b.case", model=MODEL))


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE decisions SET choice = 'opposes'",
        "DELETE FROM decisions",
        "REPLACE INTO decisions SELECT * FROM decisions",
    ],
)
def test_the_database_refuses_to_change_the_log(demo, statement):
    decide(open_session("results.jsonl"), "f", "reports")
    with closing(sqlite3.connect("a.case")) as database, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        database.execute(statement)


def test_undo_is_an_entry_and_takes_back_only_ones_own(demo):
    session = open_session("results.jsonl")
    decide(session, "a", "reports")
    decide(session, "a", "opposes")
    decide(session, "a", None)
    decide(session, "b", "unrelated", reviewer="bob")
    seen = [session.log.decided()["a"].choice]
    while session.log.undo("ada"):
        seen.append(getattr(session.log.decided().get("a"), "choice", "unseen"))
    assert seen == ["opposes", "opposes", "reports", "unseen"]
    assert list(open_session().log.outcomes()) == ["b"]
    assert len(session.log.history("a")) == 6


def test_other_files_are_refused_and_left_alone(demo):
    with closing(sqlite3.connect("other.db")) as database:
        database.execute("CREATE TABLE t (x)")
    for name in ("other.db", "sites.csv"):
        before = Path(name).read_bytes()
        with pytest.raises(IngroupError, match="not an ingroup case"):
            open_session("results.jsonl", case=name)
        assert Path(name).read_bytes() == before
    Case.create(Path("new.case")).database.query(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(IngroupError, match="upgrade ingroup"):
        open_session(case="new.case")
    Path("cut.case").write_bytes(open_session("results.jsonl").case.path.read_bytes()[:9000])
    with pytest.raises(IngroupError, match="Cannot use the case file"):
        open_session(case="cut.case")


def test_a_case_that_cannot_be_filled_is_not_left(write):
    with pytest.raises(IngroupError, match="--text-field"):
        open_session(write("odd.jsonl", [{"a": "b", "c": "d"}]), model=MODEL)
    assert not Path("a.case").exists()


def test_search_finds_every_script_and_parses_nothing(write):
    texts = {
        "en": 'The Clocks NEAR us say "noon" OR 1159, @dialist',
        "year": "The year was 2024",
        "ar": "السَّاعَةُ الشمسية قديمة",
        "zh": "我们喜欢日晷和阳光",
        "ru": "Солнечные ЧАСЫ",
        "hi": "धूप घड़ी पुरानी है",
        "th": "นาฬิกาแดดเก่า",
    }
    session = open_session(
        write("posts.jsonl", [{"id": name, "text": text} for name, text in texts.items()]), no_model=True
    )

    def found(query):
        return session.with_locations(session.index.select(PageFilter(query)))["id"].to_list()

    for query, name in {
        "clock": "en",
        "1159": "en",
        "@dialist": "en",
        "الساعة": "ar",
        "日晷": "zh",
        "часы": "ru",
    }.items():
        assert found(query) == [name]
    assert (found("घड़ी"), found("แดด"), found('NEAR( "noon OR')) == (["hi"], ["th"], ["en"])
    for query in ("clocks OR year", "晷日", '"', "*", "folded:clocks", "' OR 1=1 --", "\0", "clo*", "😀"):
        assert found(query) == []


def test_exported_decisions_and_markers_train_as_they_are(demo, run):
    session = open_session("results.jsonl", model=MODEL)
    decide_by_site(session)
    done = run(
        "review", "--case", "a.case", "--export", "d.csv", "--export-markers", "m.csv", "--save-model", "b.model"
    )
    assert done.returncode == 0, done.stderr
    model = ingroup.train("d.csv", background="other", markers="m.csv")
    assert model.card["training"]["counts"] == {"other": 50, "true-noon": 18}  # without the page in Greek
    assert ingroup.load("b.model").card["training"] == model.card["training"]
    assert run("review", "a.case", "--export", "a.case").returncode == 1


def test_a_review_with_the_starter_model_saves_a_cascade_that_needs_none_of_its_markers(demo, run):
    decide_by_site(open_session("web.warc.gz"))
    done = run("review", "--case", "a.case", "--save-model", "b.model")
    assert done.returncode == 0, done.stderr
    model = ingroup.load("b.model")
    assert (model.card["method"], model.card["classes"]) == ("cascade", ["hostile", "other"])
    assert model.scan(Path("web.warc.gz"))["flagged"].sum() >= 9


def test_a_plain_classifier_is_reviewed_by_its_own_classes(demo):
    ingroup.train("training.jsonl", target="label").save("plain.model")
    session = open_session("web.warc.gz", model=Path("plain.model"))
    assert (session.question.choices, session.question.sought) == (["other", "true-noon"], ["true-noon"])
    assert session.sites["site"][0].startswith("members")
    assert not open_session(label="other").sites["site"][0].startswith("members")


def test_choices_stay_once_there_are_decisions(demo):
    decide(open_session("results.jsonl"), "a", "reports")
    with pytest.raises(UsageError, match="Start another case"):
        open_session(own_classes=True)
    assert open_session("results.jsonl", case="b.case", own_classes=True).question.choices == ["other", "true-noon"]


def test_a_damaged_input_is_kept_and_exits_3(demo, run, militant):
    Path("posts.jsonl").write_text(json.dumps({"text": militant}) + "\n{broken\n", "utf-8")
    done = run("review", "posts.jsonl", "--model", MODEL, "--export", "d.jsonl")
    assert done.returncode == 3
    assert "posts.jsonl:2" in done.stderr
    assert open_session(case="posts.case").index.totals == {"pages": 2, "flagged": 1, "not assessed": 1}


def test_an_export_never_replaces_a_file_that_the_case_was_made_from(write, run):
    open_session(write("posts.jsonl", [{"text": "The soup needs a little more salt."}]), no_model=True)
    before, done = Path("posts.jsonl").read_bytes(), run("review", "a.case", "--export", "posts.jsonl")
    assert (done.returncode, Path("posts.jsonl").read_bytes()) == (1, before)
    assert "is also an input" in done.stderr


def test_piped_results_are_not_taken_for_documents(demo, monkeypatch):
    with Path("results.jsonl").open(encoding="utf-8") as piped, pytest.raises(UsageError, match="scan -o"):
        monkeypatch.setattr("sys.stdin", piped)
        open_session("-")
    with Path("training.jsonl").open(encoding="utf-8") as piped:
        monkeypatch.setattr("sys.stdin", piped)
        assert open_session("-", no_model=True).index.totals["pages"] == 820


def test_a_case_that_was_filled_part_way_says_so_until_it_is_whole(demo, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    Case.create(Path("a.case"))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("ingroup.review.storing.store_results", stop)
        open_session("web.warc.gz", model=MODEL)
    with pytest.raises(IngroupError, match="stopped part-way"):
        ingroup.report("a.case", "r.html")
    open_session(say=(said := []).append)
    assert "stopped part-way" in said[0]
    assert open_session("web.warc.gz").index.totals["pages"] == 70
    ingroup.report("a.case", "r.html")


def test_results_added_again_from_another_folder_are_not_doubled(demo, write, scan, monkeypatch):
    scan(write("posts.jsonl", [{"text": "The soup needs a little more salt."}] * 2))
    assert open_session("out.jsonl").index.totals["pages"] == 2
    monkeypatch.chdir(demo.parent)
    for name in ("work/out.jsonl", "work/posts.jsonl"):
        assert open_session(name, case="work/a.case", model=demo / MODEL).index.totals["pages"] == 2
