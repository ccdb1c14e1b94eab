"""From raw scores to classes, topics and calibrated probabilities."""

from dataclasses import dataclass

import numpy as np

from ingroup.methods.targets import Outputs, Targets
from ingroup.native.checks import expect, expect_array
from ingroup.native.jit import Array, kernel

OFFSETS = np.linspace(-0.1, 0.7, 33)
LONGEST_ODDS = 5


@dataclass(frozen=True, eq=False)
class Calibrator:
    """A class is chosen by its raw score plus an offset. Its probability comes from `slopes * raw + intercepts`."""

    outputs: Outputs
    offsets: Array
    slopes: Array
    intercepts: Array

    @classmethod
    def fit(cls, raw: Array, targets: Targets, tune: bool) -> "Calibrator":
        """`raw` are scores of held-out documents. With `tune`, offsets are set for the best macro-F1."""
        outputs, count = targets.outputs, len(targets.outputs.scored)
        offsets, slopes, intercepts = np.zeros(count), np.ones(count), np.zeros(count)
        for columns, exclusive in ((outputs.class_columns, True), (outputs.topic_columns, False)):
            known = ~np.isnan(targets.values[:, columns] + raw[:, columns]).any(axis=1)
            scores, truth = np.ascontiguousarray(raw[known, columns], float), targets.values[known, columns] == 1
            if truth.size:
                slopes[columns], intercepts[columns] = platt_scaling(scores, truth, exclusive)
                classes = truth.shape[1] * exclusive
                probabilities = softmax_sigmoid(scores, slopes[columns], intercepts[columns], classes)
                offsets[columns] = tune_offsets(scores, probabilities, exclusive) if tune else 0
        if tune:  # however rare a topic is, its offset never gives it to a document that is unlikely to have it
            topics = outputs.topic_columns
            offsets[topics] = np.minimum(offsets, np.maximum(0, (intercepts + np.log(LONGEST_ODDS)) / slopes))[topics]
        return cls(outputs, offsets, slopes, intercepts)

    @property
    def decision_shift(self) -> Array:
        """What turns calibrated log odds into scores by which the highest class wins, and a topic applies above 0."""
        return np.asarray(self.slopes * self.offsets - self.intercepts)

    def label(self, raw: Array) -> Array:
        columns = self.outputs.class_columns
        return np.asarray((raw[:, columns] + self.offsets[columns]).argmax(axis=1))

    def labels(self, raw: Array) -> Array:
        columns = self.outputs.topic_columns
        return np.asarray(raw[:, columns] + self.offsets[columns] > 0)

    def probabilities(self, raw: Array) -> Array:
        raw = np.ascontiguousarray(raw, float)
        return softmax_sigmoid(raw, self.slopes, self.intercepts, len(self.outputs.classes))

    def loss(self, raw: Array, targets: Targets) -> float:
        """The log loss of held-out scores, plus a rating's log error: for choosing among settings."""
        count = len(self.slopes)
        truth, probabilities = targets.values[:, :count], self.probabilities(raw)
        log_loss = -np.log(np.where(truth == 1, probabilities, 1 - probabilities) + 1e-12)[~np.isnan(truth)]
        loss = log_loss.mean() if len(log_loss) else 0.0
        errors = raw[:, count : len(self.outputs)] - targets.values[:, count:]
        errors = errors[~np.isnan(errors)]
        return float(loss + (np.log(np.mean(errors**2) + 1e-12) / 2 if len(errors) else 0))

    def check(self, background: int | None) -> None:
        classes, count = self.outputs.classes, len(self.outputs.scored)
        expect(len(set(self.outputs.scored)) == count and len(classes) != 1, "classes")
        expect(background is None or 0 <= background < len(classes), "background class")
        expect_array(self.slopes, "slopes of the calibration", np.float64, count, low=1e-100)
        for array in (self.offsets, self.intercepts):
            expect_array(array, "the calibration", np.float64, count)


@kernel
def softmax_sigmoid(raw: Array, slopes: Array, intercepts: Array, classes: int) -> Array:
    """Probabilities (rows, scored) from `raw` (rows, outputs), and `slopes` and `intercepts` (scored,).

    The first `classes` columns share a softmax, and each of the rest has a sigmoid.
    """
    shares = np.empty((len(raw), len(slopes)))
    for row in range(len(raw)):
        highest, total = -np.inf, 0.0
        for column in range(len(slopes)):
            shares[row, column] = slopes[column] * raw[row, column] + intercepts[column]
            highest = max(highest, shares[row, column]) if column < classes else highest
        for column in range(classes):
            shares[row, column] = np.exp(shares[row, column] - highest)
            total += shares[row, column]
        for column in range(len(slopes)):
            value = shares[row, column]
            shares[row, column] = value / total if column < classes else 1 / (1 + np.exp(-value))
    return shares


def platt_scaling(scores: Array, truth: Array, exclusive: bool) -> tuple[Array, Array]:
    """Slopes and intercepts for `scores` and `truth` (rows, columns). All columns share one slope."""
    from scipy.optimize import minimize

    count, spread = truth.shape[1], float((scores - scores.mean(axis=0)).std()) or 1.0
    scaled = np.ascontiguousarray((scores - scores.mean(axis=0)) / spread, float)
    # As Platt does, no label is taken as certain, so a small separable sample does not give probabilities of 1.
    sizes = np.where(truth, truth.sum(axis=0), (~truth).sum(axis=0))
    wanted = np.where(truth, sizes + 1, 1) / (sizes + 2)
    wanted = wanted / wanted.sum(axis=1, keepdims=True) if exclusive else wanted

    def loss(parameters: Array) -> tuple[float, Array]:
        got = softmax_sigmoid(scaled, np.full(count, parameters[0]), parameters[1:], count * exclusive)
        entropy = wanted * np.log(got + 1e-12) + (0 if exclusive else (1 - wanted) * np.log(1 - got + 1e-12))
        errors = got - wanted
        return -entropy.sum() / len(got), np.append((errors * scaled).sum(), errors.sum(axis=0)) / len(got)

    best = minimize(loss, np.eye(count + 1)[0], jac=True, bounds=[(0.01, None)] + [(None, None)] * count).x
    return np.full(count, best[0] / spread), best[1:] - best[0] * scores.mean(axis=0) / spread


def tune_offsets(scores: Array, probabilities: Array, exclusive: bool) -> Array:
    """The one offset, scaled by the log of each class's rarity, with the best expected macro-F1.

    Calibrated probabilities stand in for the labels, whose noise would move the best offset from sample to sample.
    """
    rarity = -np.log(probabilities.mean(axis=0))

    def expected_f1(offset: float) -> float:
        shifted = scores + offset * rarity
        chosen = np.eye(len(rarity), dtype=bool)[shifted.argmax(axis=1)] if exclusive else shifted > 0
        return float(np.mean((chosen * probabilities).sum(axis=0) / (chosen.sum(axis=0) + probabilities.sum(axis=0))))

    return np.asarray(max(sorted(OFFSETS, key=abs), key=expected_f1) * rarity)
