"""Several reviewers on one case: claims, second decisions, disagreements, and what is exported of them."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import ingroup
from ingroup.errors import IngroupError, UsageError
from ingroup.files import OutputFile
from ingroup.review import agreement, exports
from ingroup.review.importer import Importer
from ingroup.review.index import PageFilter
from ingroup.review.learning import Learner
from ingroup.review.sample import OTHER, SOUGHT, UNSEEN
from ingroup.review.session import ReviewSession
from ingroup.review.team import as_known, check_names, seen_by

MODEL = Path("demo.model")


def open_session(*inputs, **options):
    return ReviewSession(Importer(ignore_labels=True, **options).open(Path("a.case"), inputs, seed=1))


def pair(*inputs, **options):
    """Each with a session of their own, as two processes would have."""
    return seen_by(open_session(*inputs, **options), "ada"), seen_by(open_session(), "bob")


def offered(view, among=None):
    number = view.queue.next(among)
    return number and view.document(view.document_of(number))


def truth(document):
    return "endorses" if document["site"].startswith("members") else "unrelated"


def work(view, count, choose=truth, among=None):
    digests = []
    while len(digests) < count and (document := offered(view, among)):
        view.log.add(view.log.viewer, document["model"], document["digest"], choose(document), f"by {view.log.viewer}")
        digests.append(document["digest"])
    return digests


def exported(name="d.jsonl"):
    exports.export_decisions(open_session(), OutputFile(Path(name), "review", True))
    return pl.read_ndjson(name) if name.endswith(".jsonl") else None


def test_reviewers_get_different_texts_and_keep_them_on_a_reload(demo):
    ada, bob = pair("results.jsonl", random_share=0.5)
    for _ in range(34):
        hers, his = offered(ada), offered(bob)
        assert hers["digest"] != his["digest"] == offered(bob)["digest"]
        assert work(ada, 1) + work(bob, 1) == [hers["digest"], his["digest"]]
    assert offered(ada) and not offered(bob)
    assert (bob.queue.held_by_others("bob"), ada.queue.held_by_others("ada")) == (1, 0)


def test_a_claim_lapses(demo, monkeypatch):
    ada, bob = pair("results.jsonl")
    monkeypatch.setattr("ingroup.review.store.claims.LAPSE", -1)
    assert offered(ada)["digest"] == offered(bob)["digest"]


@pytest.mark.parametrize("quicker", [offered, lambda view: work(view, 1)])
def test_a_text_taken_while_it_was_being_chosen_is_not_given(demo, monkeypatch, quicker):
    ada, bob = pair("results.jsonl")
    first, best, turns = open_session().queue.next(), bob.queue.best, [quicker]

    def slowly(among):
        number = best(among)
        if turns:
            turns.pop()(ada)
        return number

    monkeypatch.setattr(bob.queue, "best", slowly)
    assert bob.queue.next() not in (first, None)


def test_an_undone_text_stays_with_its_reviewer_and_keeps_its_note(demo):
    ada, bob = pair("results.jsonl")
    [digest] = work(ada, 1)
    assert ada.log.undo("ada").note == ada.log.undone("ada", digest).note == "by ada"
    assert offered(bob)["digest"] != digest == offered(ada)["digest"]
    work(ada, 1)
    assert ada.log.undone("ada", digest) is None


def test_the_chosen_share_is_decided_twice_and_the_rest_once(demo):
    ada, bob = pair("training.jsonl", no_model=True, double_share=0.25)
    hers = work(ada, 120)
    his = work(bob, 60)
    twice = set(hers) & set(his)
    assert twice == set(filter(ada.log.is_double, hers)) and 18 < len(twice) < 42
    assert not twice & set(work(seen_by(open_session(), "cy"), 40))


def test_a_lone_reviewer_is_never_blocked(demo):
    ada = seen_by(open_session("results.jsonl", double_share=1), "ada")
    assert len(set(work(ada, 100))) == len(ada.log.decided()) == len(exported()) == 69


def test_the_second_coder_sees_nothing_until_they_have_decided(demo):
    ada, bob = pair("results.jsonl", double_share=1, random_share=1)
    before = bob.queue.estimates()
    digests = work(ada, 5)
    ada.log.undo("ada")
    assert not bob.log.outcomes() and not bob.queue.states().any() and bob.queue.estimates() == before
    assert not any(map(bob.log.history, digests)) and exports.decision_rows(bob).is_empty()
    bob.log.add("bob", None, digests[0], None, "")
    assert [entry.reviewer for entry in bob.log.entries()] == ["bob"]
    bob.log.add("bob", None, digests[0], "reports", "")
    assert [entry.note for entry in bob.log.outcomes()[digests[0]].entries] == ["by ada", ""]
    bob.log.undo("bob")
    assert {entry.reviewer for entry in bob.log.history(digests[0])} == {"bob"}


def test_a_disagreement_hides_nothing_and_counts_for_nothing_until_it_is_settled(demo):
    session = open_session("results.jsonl", random_share=0)
    digest, log = offered(session)["digest"], session.log
    [number] = session.index.numbers([digest])
    log.add("ada", None, digest, "endorses", "their own words")
    log.add("bob", None, digest, "reports", "a quotation")
    assert (list(log.disputed()), log.decided()) == ([digest], {})
    assert UNSEEN < session.queue.states()[number] < OTHER
    assert Learner(session.queue).fit(session.queue.states()) is None
    assert exported().select("reviewer", "decision", "note", "own_label", "label", "disputed").rows() == [
        ("ada", "endorses", "their own words", "true-noon", None, True),
        ("bob", "reports", "a quotation", "other", None, True),
    ]
    figures = agreement.of_log(log)
    log.add("bob", None, digest, "endorses", "she is right", settles=True)
    assert (log.disputed(), session.queue.states()[number], agreement.of_log(log)) == ({}, SOUGHT, figures)
    assert exported().select("reviewer", "decision", "label", "settles").rows() == [
        ("ada", "endorses", "true-noon", False),
        ("bob", "reports", "true-noon", False),
        ("bob", "endorses", "true-noon", True),
    ]
    log.add("cy", None, digest, "opposes", "")
    assert list(log.disputed()) == [digest]
    log.undo("cy")
    log.undo("bob")
    assert list(log.disputed()) == [digest]


@pytest.mark.filterwarnings("ignore:.*(several coders)")
@pytest.mark.parametrize("name", ["d.jsonl", "d.csv"])
def test_the_export_trains_on_verdicts_and_evaluates_on_each_coder(demo, write, name):
    ada, bob = pair("training.jsonl", model=MODEL, double_share=1, random_share=0.5)
    flips = iter([True] * 6 + [False] * 94)
    digests = work(ada, 100)
    work(
        bob,
        100,
        lambda page: {"endorses": "opposes", "unrelated": "endorses"}[truth(page)] if next(flips) else truth(page),
    )
    disputed = list(ada.log.disputed())
    assert len(disputed) == 6
    for digest in disputed[:2]:
        ada.log.add("ada", None, digest, ada.log.outcomes()[digest].of("ada").choice, "", settles=True)
    exported(name)
    assert ingroup.train(name).card["training"]["documents"] == len(digests) - 4
    earlier = write("earlier.jsonl", [{"text": "We had soup.", "label": "other"}])
    labelled = ingroup.read(earlier, name).frame().drop_nulls("label")
    assert len(labelled) == 1 + len(digests) - 4
    shown, measured = (
        agreement.of_log(ada.log)["class"],
        json.loads(ingroup.evaluate(name, model=MODEL).to_json())["coders"],
    )
    assert shown["pairs"][0]["agreement"]["value"] == measured["pairs"][0]["agreement"]["value"] == 0.94
    assert shown["alpha"]["value"] == pytest.approx(measured["alpha"]["value"])


def test_a_drawn_sample_can_be_coded_in_a_case(demo):
    ingroup.draw("results.jsonl", 12).write_csv("sample.csv")
    ada, bob = pair("sample.csv", no_model=True, double_share=0.5)
    sites = dict(pl.read_ndjson("results.jsonl")["id", "site"].rows())
    for view in (ada, bob):
        work(view, 12, lambda page: truth({"site": sites[page["id"]]}))
    rows = exported()
    found = ingroup.estimate("results.jsonl", "d.jsonl", "endorses", labels_only=True).table.row(0, named=True)
    assert len(rows) > 12 and found["labelled"] >= rows["id"].n_unique() == 12


def test_an_export_tells_apart_the_texts_that_share_an_id(write, scan):
    posts = [{"id": n // 4, "site": f"t.me/chat{n % 4}", "text": f"We had soup on day {n}."} for n in range(20)]
    ada, bob = pair(scan(write("posts.jsonl", posts)), double_share=1)
    for view in (ada, bob):
        work(view, 20, lambda page: "endorses" if page["site"] == "t.me/chat0" else "reports")
    rows = exported()
    found = ingroup.estimate("out.jsonl", "d.jsonl", "true-noon", labels_only=True).table
    assert (len(rows), *found["labelled", "share"].row(0)) == (40, 20, 0.25)
    rows.filter(site="t.me/chat0").write_ndjson("few.jsonl")
    assert (
        ingroup.estimate("out.jsonl", "few.jsonl", "true-noon", labels_only=True, assume_random=True).table["labelled"][
            0
        ]
        == 5
    )
    other = ReviewSession(Importer(labels=[Path("d.jsonl")]).open(Path("b.case"), ["out.jsonl"]))
    assert sorted(exports.decision_rows(other)["digest", "label"].rows()) == sorted(rows["digest", "label"].rows())


def test_both_estimates_outlive_added_texts_and_say_what_is_due(demo, write):
    rows = [json.loads(line) for line in Path("training.jsonl").read_text("utf-8").splitlines()]
    work(seen_by(open_session(write("may.jsonl", rows[::2]), model=MODEL, random_share=0.4), "ada"), 50)
    before, share = open_session().queue.estimates(), ingroup.estimate("a.case").table["share"][0]
    ada = seen_by(open_session(write("june.jsonl", rows[1::2])), "ada")
    after = ada.queue.estimates()
    for name, figure in after.items():
        assert figure | {"added": 0, "due": 0} == before[name] | {"due": 0}
        assert figure["added"] > 0 and figure["due"] > 0
    found = ingroup.estimate("a.case")
    assert found.table["share"][0] == share and f"{after['prevalence']['due']} random draws are due" in repr(found)
    work(ada, 2 * sum(figure["due"] for figure in after.values()))
    assert [figure["added"] for figure in ada.queue.estimates().values()] == [0, 0]
    assert ada.queue.estimates()["prevalence"]["population"] == 820


def test_an_estimate_and_a_second_decision_outlive_a_crawl_in_which_every_page_changed(write, militant):
    def crawl(month):
        pages = [(f"https://{site}.example/{n}", text) for n in range(20) for site, text in sites.items()]
        return write(f"{month}.jsonl", [{"url": url, "text": f"{text} {url} in {month}."} for url, text in pages])

    sites = {"members": militant, "cooks": "We had soup"}
    decided = work(seen_by(open_session(crawl("may"), model=MODEL, random_share=0.5, double_share=1), "ada"), 24)
    before, after = open_session().queue.estimates(), (session := open_session(crawl("june"))).queue.estimates()
    for name, figure in after.items():
        assert figure["value"] == before[name]["value"] is not None
        assert figure["added"] == figure["population"] == before[name]["population"]
    assert ingroup.estimate("a.case").table["share"][0] == before["prevalence"]["value"]
    assert set(decided) < set(work(seen_by(session, "bob"), 100))


def test_a_lower_random_share_keeps_the_sample(demo):
    work(seen_by(open_session("results.jsonl", random_share=0.5), "ada"), 30)
    assert open_session(random_share=0).queue.estimates()["prevalence"]["of"] == 15


def test_a_decision_keeps_its_class_under_another_model(demo):
    labels = {}
    for options, label in [({}, "hostile"), ({"no_model": True}, "endorses"), ({"model": MODEL}, "true-noon")]:
        [digest] = work(seen_by(open_session("web.warc.gz", **options), "ada"), 1, lambda page: "endorses")
        labels[digest] = label
        assert dict(exported()["digest", "label"].rows()) == labels


def test_an_estimate_of_a_class_leaves_open_what_endorsed_another(demo):
    work(seen_by(open_session("web.warc.gz", no_model=True), "ada"), 100)
    open_session(model=MODEL)
    whole, named = (ingroup.estimate("a.case", label=label) for label in (None, "true-noon"))
    assert (whole.label, whole.table["share"][0]) == ("endorses", pytest.approx(18 / 69, abs=1e-5))
    assert np.allclose(named.table["low", "high"].row(0), [0, 18 / 69], atol=1e-5)


def test_a_stance_towards_one_group_counts_for_no_other(demo):
    rows = pl.read_ndjson("training.jsonl", infer_schema_length=None)
    ingroup.train(rows.with_columns(pl.col("label").replace("true-noon", "moths")), background="other").save("m.model")
    work(seen_by(open_session("web.warc.gz", model=MODEL), "ada"), 100)
    before = open_session().queue.estimates()
    session = open_session(model=Path("m.model"))
    figure = session.queue.estimates()["prevalence"]
    assert (before["prevalence"]["count"], figure["count"], figure["low"], figure["high"]) == (18, 0, 0, 1)
    assert session.log.subject_notes()[0].startswith("Decided while “true-noon” was sought: 69.")
    for label in (None, "moths"):
        with pytest.raises(IngroupError, match="while another class was sought"):
            ingroup.estimate("a.case", label=label)
    assert ingroup.estimate("a.case", label="true-noon").table["share"][0] == pytest.approx(18 / 69, abs=1e-5)
    assert open_session(model=MODEL).queue.estimates() == before


def test_a_filtered_queue_also_keeps_reviewers_apart(demo):
    ada, bob = pair("results.jsonl")
    assert offered(ada, PageFilter(kind="flagged"))["digest"] != offered(bob, PageFilter(kind="flagged"))["digest"]
    assert [bob.queue.held_by_others("bob", among) for among in (PageFilter(kind="flagged"), PageFilter("zzz"))] == [
        1,
        0,
    ]


def test_names():
    assert as_known([" ADA ", "Zoe\u0308"], ["ada", "bob"]) == ["ada", "Zoë"]
    for names in (["ada", "Ada "], [" "]):
        with pytest.raises(UsageError, match="--reviewer"):
            check_names(names)
