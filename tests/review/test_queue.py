"""The order of the queue, what it learns, and its random sample."""

from pathlib import Path

import numpy as np
import pytest
from invented import dialect_posts, unseen

import ingroup
from ingroup.demo.web import training_documents
from ingroup.features.markers.matcher import Marker
from ingroup.files import OutputFile
from ingroup.review import exports, markers
from ingroup.review.importer import Importer
from ingroup.review.index import PageFilter
from ingroup.review.learning import Learner
from ingroup.review.sample import OPEN, OTHER, SKIPPED, SOUGHT, UNSEEN, QueueSample, sampling_keys
from ingroup.review.session import ReviewSession
from ingroup.training.card import SELF_TRAINED


def open_session(*inputs, **options):
    return ReviewSession(Importer(ignore_labels=True, **options).open(Path("a.case"), inputs, seed=1))


def work(session, count, truth, among=None):
    """Decide texts as they come, and give their sites."""
    sites = []
    for _ in range(count):
        document = session.document(session.document_of(session.queue.next(among)))
        choice = "endorses" if document["site"].startswith(truth) else "unrelated"
        session.log.add("ada", None, document["digest"], choice, "")
        sites.append(document["site"])
    return sites


def test_flagged_texts_come_first_and_duplicates_once(write, militant):
    rows = [{"site": "soup", "text": "We had soup for lunch."}, *({"site": site, "text": militant} for site in "abc")]
    session = open_session(write("posts.jsonl", rows), model=Path("demo.model"))
    assert work(session, 2, "a") == ["a", "soup"]
    assert session.queue.next() is None


def test_a_search_and_a_few_decisions_give_a_queue(demo):
    session = open_session("training.jsonl", no_model=True, random_share=0)
    assert all(site.startswith("members") for site in work(session, 3, "members", PageFilter(site="members-3.example")))
    work(session, 3, "members", PageFilter("noonfolk"))
    list(Learner(session.queue).retrain())
    assert sum(site.startswith("members") for site in work(session, 20, "members")) >= 18  # 15% of the pages are


@pytest.mark.parametrize(("repeats", "found"), [(1, True), (12, False)])
def test_among_short_posts_the_encoder_finds_what_shares_no_word(write, repeats, found):
    decided = ["We will kill them all.", "They should be hunted down and shot.", "Burn those vermin alive."]
    hidden = "Somebody ought to murder every filthy Vorn."
    ordinary = [line for stock in ("cooking", "football", "software", "walking", "gardening") for line in unseen(stock)]
    rows = [{"site": "members", "text": text} for text in decided] + [{"site": "hidden", "text": hidden}]
    rows += [{"site": "other", "text": " ".join([text] * repeats)} for text in ordinary]
    session = open_session(write("posts.jsonl", rows), no_model=True, random_share=0)
    work(session, 3, "members", PageFilter(site="members"))
    list((learner := Learner(session.queue)).retrain())
    assert learner.bonus.any() == found
    if found:
        assert learner.bonus.argmax() == session.queue.next() and work(session, 1, "hidden") == ["hidden"]


def test_decisions_overrule_the_scan(demo):
    session = open_session("training.jsonl", model=Path("demo.model"), random_share=0)
    work(session, 10, "cooking")
    work(session, 5, "cooking", PageFilter(site="cooking-1.example"))
    list(Learner(session.queue).retrain())
    assert all(site.startswith("cooking") for site in work(session, 10, "cooking"))


def test_a_large_case_is_ranked_whole_in_steps(demo, monkeypatch):
    session = open_session("training.jsonl", no_model=True)
    work(session, 5, "members", PageFilter(site="members-3.example"))
    list(Learner(session.queue).retrain())
    whole, learner = session.queue.priority, Learner(session.queue)
    monkeypatch.setattr("ingroup.review.learning.BATCH", 50)
    assert len(list(learner.retrain())) > 10
    assert np.allclose(session.queue.priority, whole, atol=1e-5)


def test_verdicts_on_markers_reach_the_queue_the_export_and_the_model(demo):
    session = open_session("training.jsonl", model=Path("demo.model"), random_share=0)
    rejected = session.markers.listed()[0].marker
    markers.record(session.case, "ada", rejected, False)
    markers.record(session.case, "ada", Marker("oven", "them"), True)
    list(Learner(session.queue).retrain())
    ordinary = np.flatnonzero(~session.queue.flagged)
    assert "oven" in session.document(session.document_of(ordinary[session.queue.priority[ordinary].argmax()]))["text"]
    work(session, 20, "members")
    work(session, 20, "members", PageFilter(label="other"))
    exports.export_markers(session, OutputFile(Path("m.csv"), "review"))
    exports.export_model(session, OutputFile(Path("b.model"), "review"))
    listed = {line.split(",")[0] for line in Path("m.csv").read_text("utf-8").splitlines()[1:]}
    assert listed == {marker.phrase for marker in ingroup.load("b.model").predictor.markers if not marker.habit}
    assert "oven" in listed
    assert rejected.phrase not in listed


@pytest.mark.parametrize("accepted", [[], ["oven"]])
def test_too_few_markers_give_a_model_that_ranks_and_has_learned_from_undecided_texts(write, accepted):
    sides = ("members", dialect_posts(40, 0, member=True)), ("others", dialect_posts(700, 1))
    rows = [{"site": site, "text": text} for site, texts in sides for text in texts]
    session = open_session(write("posts.jsonl", rows), no_model=True, random_share=0)
    work(session, 3, "members", PageFilter(site="members"))
    work(session, 20, "members", PageFilter(site="others"))
    for one in session.markers.listed():
        markers.record(session.case, "ada", one.marker, False)
    for phrase in accepted:
        markers.record(session.case, "ada", Marker(phrase), True)
    exports.export_model(session, OutputFile(Path("b.model"), "review"))
    model = ingroup.load("b.model")
    assert [marker.phrase for marker in model.predictor.markers if not marker.habit] == accepted
    assert SELF_TRAINED in model.card["limits"] and model.card["training"]["documents"] == 23


def test_markers_are_suggested_with_no_model(demo):
    session = open_session("training.jsonl", no_model=True)
    assert session.markers.listed() == []
    for site in (2, 3, 4):
        work(session, 10, "members", PageFilter(site=f"members-{site}.example"))
    assert any("clockmonger" in one.marker.phrase for one in session.markers.listed())


def test_estimates_ignore_what_the_ranking_found(demo):
    session = open_session("training.jsonl", model=Path("demo.model"), random_share=0.4)
    sites = work(session, 150, "members")
    truth = np.mean([row["label"] != "other" for row in training_documents()])
    prevalence = session.queue.estimates()["prevalence"]
    assert np.mean([site.startswith("members") for site in sites]) > 0.55 > prevalence["high"]
    assert prevalence["low"] < truth < prevalence["high"]
    assert (prevalence["of"], prevalence["population"]) == (60, 820)
    assert session.queue.estimates()["precision"]["value"] == 1


def test_the_interval_covers_the_truth_beside_a_perfect_ranking():
    truth, values, covered = np.arange(500) < 100, [], 0
    for seed in range(300):
        sample, states = sample_of(np.argsort(sampling_keys(seed, 500)), 0.3), np.zeros(500, np.uint8)
        draws = decide_by_ranking(sample, states, truth, 120, {})
        figure = sample.estimate(states, draws)
        values.append(figure["value"])
        covered += figure["low"] <= 0.2 <= figure["high"]
    assert np.mean(values) == pytest.approx(0.2, abs=0.012)
    assert covered >= 0.92 * 300


def sample_of(order, share):
    return QueueSample(order, share, lambda count: order[order <= count])


def decide_by_ranking(sample, states, truth, count, draws):
    """Whatever is not drawn is what a perfect model would offer."""
    size, ranked = len(sample.population), sorted(sample.population, key=lambda text: not truth[text])
    for _ in range(count):
        text = next(text for text in [*sample.drawn(draws), *ranked] if states[text] == UNSEEN)
        states[text] = SOUGHT if truth[text] else OTHER
        draws = draws | {size - 1: draws.get(size - 1, 0) + sample.share}
    return draws


def test_while_added_texts_are_drawn_each_estimate_is_true_of_what_it_says():
    truth = np.concatenate([np.arange(150) < 30, np.arange(150) < 90])
    values = {150: [], 300: []}
    for seed in range(150):
        order, states = np.argsort(sampling_keys(seed, 300)), np.zeros(300, np.uint8)
        draws = decide_by_ranking(sample_of(order[order < 150], 0.4), states, truth, 60, {})
        for count in (0, 4, 25):
            draws = decide_by_ranking(whole := sample_of(order, 0.4), states, truth, count, draws)
            figure = whole.estimate(states, draws)
            assert figure["of"] >= 24 and figure["population"] + figure["added"] == 300
            values[figure["population"]].append(figure["value"])
    assert len(values[300]) >= 150
    assert [np.mean(values[150]), np.mean(values[300])] == pytest.approx([0.2, 0.4], abs=0.02)


def test_skips_and_disputes_widen_the_interval_and_a_census_has_none():
    sample, decided = sample_of(np.arange(100), 1.0), [SOUGHT] * 5 + [OTHER] * 15
    plain = sample.estimate(np.array(decided + [UNSEEN] * 80), {100: 20})
    for state in (SKIPPED, OPEN):
        wider = sample.estimate(np.array(decided + [state] * 10 + [UNSEEN] * 70), {100: 30})
        assert wider["value"] == plain["value"]
        assert wider["low"] < plain["low"] < plain["high"] < wider["high"]
    census = sample.estimate(np.array([SOUGHT] * 10 + [OTHER] * 90), {})
    assert (census["low"], census["value"], census["high"]) == (0.1, 0.1, 0.1)


def test_texts_that_join_leave_the_lots_alone():
    assert (sampling_keys(7, 1000)[:10] == sampling_keys(7, 10)).all()
