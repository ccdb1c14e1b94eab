import numpy as np
import pytest

from ingroup.prevalence.calibration import calibrate, combine
from ingroup.prevalence.intervals import Labels, shares
from ingroup.training.metrics import rate

COUNT = 20_000
RANDOM = np.random.default_rng(0)
GROUPS = np.arange(COUNT) % 4
TRUE = (RANDOM.random(COUNT) < 0.02 + 0.02 * GROUPS) * 1.0
NOISE = RANDOM.normal(size=COUNT)
SCORES = {
    "good": 4 * TRUE + NOISE,
    "reversed": -4 * TRUE + NOISE,
    "blind in one group": 6 * TRUE * (GROUPS != 1) + NOISE,
    "skips one group": np.where(GROUPS == 3, np.nan, 4 * TRUE + NOISE),
    "flags alone": (3.5 * TRUE + NOISE > 2.5) * 1.0,
    "useless": NOISE,
}


@pytest.mark.parametrize("model", SCORES)
def test_intervals_hold_the_truth_and_scores_narrow_them(model):
    random, held, ratios, whole = np.random.default_rng(1), [], [], np.zeros(COUNT, int)
    truth = np.append(np.bincount(GROUPS, TRUE) / np.bincount(GROUPS), TRUE.mean())
    for _ in range(150):
        labels = Labels(rows := random.choice(COUNT, 500, replace=False), TRUE[rows])
        predicted = calibrate(combine(SCORES[model][:, None], labels), labels)
        found, counted = (
            np.hstack([shares(by, labels, predicted) for by in (GROUPS, whole)]),
            rate(TRUE[rows].sum(), 500),
        )
        held.append((found[3] <= truth) & (truth <= found[4]))
        ratios.append((found[4, -1] - found[3, -1]) / (counted["high"] - counted["low"]))
    assert np.mean(held, axis=0).min() >= 0.9
    assert np.mean(ratios) < {"good": 0.7, "reversed": 0.7, "useless": 1}.get(model, 0.85)


@pytest.mark.parametrize("count", [0, 3, 20, 40])
def test_without_scores_the_interval_is_wilsons(count):
    found = shares(np.zeros(10**6, int), Labels(np.arange(40), (np.arange(40) < count) * 1.0), None)
    expected = rate(count, 40)
    assert np.ravel(found[2:]) == pytest.approx([expected["value"], expected["low"], expected["high"]], abs=1e-4)


def test_a_model_that_made_no_error_in_the_sample_may_still_have_missed_some():
    labels = Labels(np.arange(500), TRUE[:500])
    found = shares(np.zeros(COUNT, int), labels, calibrate(TRUE, labels))
    assert found.high[0] - TRUE.mean() > 3 / 500


def test_a_census_is_exact_with_any_scores():
    labels = Labels(np.arange(2000), TRUE[:2000])
    found = shares(np.zeros(2000, int), labels, calibrate(SCORES["good"][:2000], labels))
    assert np.ravel(found[2:]) == pytest.approx([TRUE[:2000].mean()] * 3)


def test_many_useless_features_are_not_taken_for_a_good_model():
    random, features = np.random.default_rng(2), np.random.default_rng(3).normal(size=(COUNT, 16))
    samples = [Labels(rows := random.choice(COUNT, 500, replace=False), TRUE[rows]) for _ in range(20)]
    assert sum(calibrate(combine(features, labels), labels) is not None for labels in samples) <= 1


@pytest.mark.parametrize("missed", [0, 0.03, 0.06, 0.08, 0.1, 0.3])
def test_small_groups_hold_the_truth_however_much_the_model_misses_in_them(missed):
    random, groups = np.random.default_rng(4), np.arange(400_000) % 400
    predicted = (random.random(len(groups)) < 0.05) * 1.0
    true = np.maximum(predicted, random.random(len(groups)) < missed)
    found = shares(groups, Labels(rows := np.arange(400 * 42), true[rows]), predicted)
    truth = np.bincount(groups, true) / 1000
    assert np.mean((found.low <= truth) & (truth <= found.high)) > 0.92
    assert missed or np.mean(found.high - found.share) < 0.075 < rate(0, 42)["high"]
