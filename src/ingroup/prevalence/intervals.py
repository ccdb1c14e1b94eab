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

PRIOR_ERRORS = 3.0  # imagined errors of each kind, so that a sample with none is not taken as certain
PRIOR_SQUARE = 0.25  # one imagined error of a half: a few labels often hold none of the documents that a model doubts
SKEW_CREDIT = 0.75  # how much of Wilson's allowance for skew may shorten an end: (2z² + 1) / 3z², by Cornish and Fisher
Z_NEAR, Z_FAR = 1.695, 2.576  # 4.5% in one tail and 0.5% in the other
MOST_OF_SAMPLE = 0.2  # a group with more of the labels has too much say in its own prediction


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


def shares(groups: Array, labels: Labels, predicted: Array | None) -> Shares:
    """`groups` numbers each document's group from 0. The interval allows for open labels being all of either kind."""
    predicted = np.zeros(len(groups)) if predicted is None else predicted
    found = score_interval(groups, labels.decided(), predicted)
    if not np.isnan(labels.values).any():
        return found
    least, most = (score_interval(groups, labels.filled(value), predicted) for value in (0, 1))
    return found._replace(low=np.minimum(found.low, least.low), high=np.maximum(found.high, most.high))


def score_interval(groups: Array, labels: Labels, predicted: Array) -> Shares:
    """As in Wilson's interval, each end is judged by the variance that would hold there, not at the estimate.

    That variance changes with the errors' skew. Where few errors were seen, it changes as if the model missed
    documents (for the upper end) or wrongly counted them (for the lower).

    A small group's 5% of error is spent unequally, mostly on the side away from its mean prediction (Pratt 1963). The
    interval is then narrower where the prediction is near the truth, and holds 95% of the time wherever it is.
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
    least = total(labels.values) / documents
    most = least + 1 - labelled / documents
    share = np.clip(mean + bias, least, most)

    def end(side: int, typical: Array) -> Array:
        """`typical` is the mean prediction of the documents whose labels would have to differ."""
        leans = predicted.any() & (labelled <= MOST_OF_SAMPLE * len(own))
        z = np.where(leans, [[Z_NEAR], [Z_FAR]], Z)
        scale = z * z * (1 - count / documents) / count  # a census has no error
        slope = side * (cubes + PRIOR_ERRORS * (1 - 2 * typical - 2 * bias)) / (squares + PRIOR_ERRORS)
        slope = np.maximum(slope, SKEW_CREDIT * slope) if predicted.any() else slope
        root = np.sqrt((scale * slope) ** 2 + 4 * (1 + scale) * scale * variance)
        near, far = (scale * slope + root) / (2 * (1 + scale))
        return np.asarray(np.clip(share + side * np.clip(side * (mean - share), near, far), least, most))

    low = end(-1, mean_square / np.maximum(mean, 1e-12))
    return Shares(documents, labelled, share, low, end(1, (mean - mean_square) / np.maximum(1 - mean, 1e-12)))
