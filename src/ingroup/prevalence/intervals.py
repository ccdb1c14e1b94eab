"""Shares with 95% intervals, by prediction-powered inference (Angelopoulos et al. 2023).

A share is the mean prediction over all documents, plus the mean error of the predictions in a random sample. That is
unbiased whatever the predictions are, and the better they are, the narrower is its interval. With none, the share is
the sample's own and the interval is Wilson's.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ingroup.native.jit import Array
from ingroup.training.metrics import Z

BAGS = 100
LEAST_GAIN = 0.08  # the share of the labels' variance that scores must explain, or they are not used
PRIOR_ERRORS = 2.0  # imagined errors of each kind, so that a sample with none is not taken as certain
LEAST_FREEDOM = 30
PRIOR_SQUARE = 0.25  # one imagined error of a half: a few labels often hold none of the documents that a model doubts


class Shares(NamedTuple):
    """A value for each group. The last three are NaN for a group with no labels."""

    documents: Array
    labelled: Array
    share: Array
    low: Array
    high: Array


@dataclass(frozen=True, eq=False)
class Labels:
    """What people found in a random sample."""

    rows: Array  # the documents that were drawn and seen
    values: Array  # for each, 1 if it has the class and 0 if not; a fraction where coders tied; NaN if it was left open

    def decided(self) -> "Labels":
        known = ~np.isnan(self.values)
        return Labels(self.rows[known], self.values[known])

    def filled(self, value: float) -> "Labels":
        return Labels(self.rows, np.nan_to_num(self.values, nan=value))


def predict(scores: Array, labels: Labels) -> Array | None:
    """For each document, the probability of the class; None if the scores do not help. A skipped one's score is NaN.

    The curve from score to probability is the mean of isotonic regressions on resamples of the labels. A labelled
    document gets the mean of those that left it out, so that its error is an honest one.
    """
    labels = labels.decided()
    order = np.lexsort((labels.values, scores[labels.rows]))
    rows, values = labels.rows[order], labels.values[order]
    scored = ~np.isnan(scores[rows])
    if len(np.unique(scores[rows[scored]])) < 2 or not np.ptp(values):
        return None
    grid, curve, left_out = bagged_isotonic(scores[rows[scored]], values[scored])
    predicted = np.interp(scores, grid, curve)
    predicted[rows[scored]] = left_out
    predicted[np.isnan(scores)] = (values[~scored].sum() + values.mean()) / (np.sum(~scored) + 1)
    return predicted if np.var(values - predicted[rows]) < (1 - LEAST_GAIN) * np.var(values) else None


def bagged_isotonic(scores: Array, values: Array) -> tuple[Array, Array, Array]:
    """The distinct scores, the curve at each of them, and each value's out-of-bag prediction."""
    from scipy.optimize import isotonic_regression

    grid, place = np.unique(scores, return_inverse=True)
    rising = bool((place - place.mean()) @ values >= 0)
    weights = np.random.default_rng(0).poisson(1, (BAGS, len(values)))
    curves = np.full((BAGS, len(grid)), values.mean())
    for bag, weight in enumerate(weights):
        if (held := (total := np.bincount(place, weight)) > 0).any():
            means = np.bincount(place, weight * values)[held] / total[held]
            fitted = isotonic_regression(means, weights=total[held], increasing=rising).x
            curves[bag] = np.interp(grid, grid[held], fitted)
    return grid, curves.mean(axis=0), np.average(curves[:, place], axis=0, weights=weights == 0)


def shares(groups: Array, labels: Labels, predicted: Array | None) -> Shares:
    """`groups` numbers each document's group from 0. The interval allows for open labels being all of either kind."""
    predicted = np.zeros(len(groups)) if predicted is None else predicted
    found = score_interval(groups, labels.decided(), predicted)
    if not np.isnan(labels.values).any():
        return found
    least, most = (score_interval(groups, labels.filled(value), predicted) for value in (0, 1))
    return found._replace(low=np.minimum(found.low, least.low), high=np.maximum(found.high, most.high))


def student_z(positives: Array, labelled: Array) -> Array:
    """The calibration is fitted, and the errors' variance rests on the few labels of the rarer kind."""
    from scipy.special import stdtrit

    return np.asarray(stdtrit(np.maximum(np.minimum(positives, labelled - positives), LEAST_FREEDOM), 0.975))


def score_interval(groups: Array, labels: Labels, predicted: Array) -> Shares:
    """As in Wilson's interval, each end is judged by the variance that would hold there, not at the estimate.

    That variance changes with the errors' skew. Where few errors were seen, it changes as if the model missed
    documents (for the upper end) or wrongly counted them (for the lower).
    """
    documents, own = np.bincount(groups), groups[labels.rows]
    labelled = np.bincount(own, minlength=len(documents))
    count = np.where(labelled, labelled, np.nan)

    def total(values: Array) -> Array:
        return np.bincount(own, values, len(documents))

    errors = labels.values - predicted[labels.rows]
    bias = total(errors) / count
    squares, cubes = (total((errors - bias[own]) ** power) for power in (2, 3))
    mean, mean_square = (np.bincount(groups, predicted**power) / documents for power in (1, 2))
    variance = (squares + PRIOR_SQUARE * predicted.any()) / count
    z = student_z(total(labels.values), labelled) if predicted.any() else Z
    scale = z * z * (1 - count / documents) / count  # a census has no error

    def distance(side: int, typical: Array) -> Array:
        """`typical` is the mean prediction of the documents whose labels would have to differ."""
        slope = side * (cubes + PRIOR_ERRORS * (1 - 2 * typical - 2 * bias)) / (squares + PRIOR_ERRORS)
        root = np.sqrt((scale * slope) ** 2 + 4 * (1 + scale) * scale * variance)
        return np.asarray((scale * slope + root) / (2 * (1 + scale)))

    below = distance(-1, mean_square / np.maximum(mean, 1e-12))
    above = distance(1, (mean - mean_square) / np.maximum(1 - mean, 1e-12))
    least = total(labels.values) / documents
    most = least + 1 - labelled / documents
    share = np.clip(mean + bias, least, most)
    return Shares(documents, labelled, share, np.maximum(share - below, least), np.minimum(share + above, most))
