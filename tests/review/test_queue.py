"""The order of the queue, what it learns, and its random sample."""

from pathlib import Path

import numpy as np
import pytest

import ingroup
from ingroup.demo.web import training_documents
from ingroup.features.markers.matcher import Marker
from ingroup.review import markers
from ingroup.review.catalogue import Filter
from ingroup.review.desk import Desk
from ingroup.review.intake import Intake
from ingroup.review.learning import Learner
from ingroup.review.sample import OTHER, SKIPPED, SOUGHT, UNSEEN, Sample, lots


def open_desk(*inputs, **options):
    return Desk(Intake(**options).open(Path("a.case"), inputs, seed=1))


def work(desk, count, truth, among=None):
    """Decide texts as they come, and give their sites."""
    sites = []
    for _ in range(count):
        document = desk.document(desk.document_of(desk.queue.next(among)))
        choice = "endorses" if document["site"].startswith(truth) else "unrelated"
        desk.log.add("ada", None, document["digest"], choice, "")
        sites.append(document["site"])
    return sites


def test_flagged_texts_come_first_and_duplicates_once(write, militant):
    rows = [{"site": "soup", "text": "We had soup for lunch."}, *({"site": site, "text": militant} for site in "abc")]
    desk = open_desk(write("posts.jsonl", rows), model=Path("demo.model"))
    assert work(desk, 2, "a") == ["a", "soup"]
    assert desk.queue.next() is None


def test_a_search_and_a_few_decisions_give_a_queue(demo):
    desk = open_desk("training.jsonl", no_model=True, random_share=0)
    assert all(site.startswith("members") for site in work(desk, 3, "members", Filter(site="members-3.example")))
    work(desk, 3, "members", Filter("noonfolk"))
    list(Learner(desk.queue).lesson())
    assert sum(site.startswith("members") for site in work(desk, 20, "members")) >= 18  # 15% of the pages are


def test_decisions_overrule_the_scan(demo):
    desk = open_desk("training.jsonl", model=Path("demo.model"), random_share=0)
    work(desk, 10, "cooking")
    work(desk, 5, "cooking", Filter(site="cooking-1.example"))
    list(Learner(desk.queue).lesson())
    assert all(site.startswith("cooking") for site in work(desk, 10, "cooking"))


def test_a_large_case_is_ranked_whole_in_steps(demo, monkeypatch):
    desk = open_desk("training.jsonl", no_model=True)
    work(desk, 5, "members", Filter(site="members-3.example"))
    list(Learner(desk.queue).lesson())
    whole, learner = desk.queue.priority, Learner(desk.queue)
    monkeypatch.setattr("ingroup.review.learning.PART", 50)
    assert len(list(learner.lesson())) > 10
    assert np.allclose(desk.queue.priority, whole, atol=1e-5)


def test_verdicts_on_markers_reach_the_queue_the_export_and_the_model(demo):
    desk = open_desk("training.jsonl", model=Path("demo.model"), random_share=0)
    rejected = desk.markers()[0].marker
    markers.record(desk.case, "ada", rejected, False)
    markers.record(desk.case, "ada", Marker("oven", "them"), True)
    list(Learner(desk.queue).lesson())
    ordinary = np.flatnonzero(~desk.queue.flagged)
    assert "oven" in desk.document(desk.document_of(ordinary[desk.queue.priority[ordinary].argmax()]))["text"]
    work(desk, 20, "members")
    work(desk, 20, "members", Filter(label="other"))
    desk.export_markers(Path("m.csv"))
    desk.save_model(Path("b.model"))
    listed = {line.split(",")[0] for line in Path("m.csv").read_text("utf-8").splitlines()[1:]}
    assert listed == {marker.phrase for marker in ingroup.load("b.model").predictor.markers}
    assert "oven" in listed
    assert rejected.phrase not in listed


def test_markers_are_suggested_with_no_model(demo):
    desk = open_desk("training.jsonl", no_model=True)
    assert desk.markers() == []
    for site in (2, 3, 4):
        work(desk, 10, "members", Filter(site=f"members-{site}.example"))
    assert any("clockmonger" in one.marker.phrase for one in desk.markers())


def test_estimates_ignore_what_the_ranking_found(demo):
    desk = open_desk("training.jsonl", model=Path("demo.model"), random_share=0.4)
    sites = work(desk, 150, "members")
    truth = np.mean([row["label"] != "other" for row in training_documents()])
    prevalence = desk.queue.estimates()["prevalence"]
    assert np.mean([site.startswith("members") for site in sites]) > 0.55 > prevalence["high"]
    assert prevalence["low"] < truth < prevalence["high"]
    assert (prevalence["of"], prevalence["population"]) == (60, 820)
    assert desk.queue.estimates()["precision"]["value"] == 1


def test_the_interval_covers_the_truth_beside_a_perfect_ranking():
    truth, values, covered = np.arange(500) < 100, [], 0
    for seed in range(300):
        sample, states = Sample(np.argsort(lots(seed, 500)), 0.3), np.zeros(500, np.uint8)
        for _ in range(120):
            text = due if (due := sample.due(states)) is not None else int(states.argmin())
            states[text] = SOUGHT if truth[text] else OTHER
        figure = sample.estimate(states)
        values.append(figure["value"])
        covered += figure["low"] <= 0.2 <= figure["high"]
    assert np.mean(values) == pytest.approx(0.2, abs=0.012)
    assert covered >= 0.92 * 300


def test_skips_widen_the_interval_and_a_census_has_none():
    sample = Sample(np.arange(100), 1.0)
    plain = sample.estimate(np.array([SOUGHT] * 5 + [OTHER] * 15 + [UNSEEN] * 80))
    skips = sample.estimate(np.array([SOUGHT] * 5 + [OTHER] * 15 + [SKIPPED] * 10 + [UNSEEN] * 70))
    assert skips["value"] == plain["value"]
    assert skips["low"] < plain["low"] < plain["high"] < skips["high"]
    census = sample.estimate(np.array([SOUGHT] * 10 + [OTHER] * 90))
    assert (census["low"], census["value"], census["high"]) == (0.1, 0.1, 0.1)


def test_texts_that_join_leave_the_lots_alone():
    assert (lots(7, 1000)[:10] == lots(7, 10)).all()
