"""What two stages make of documents that they did not learn from: the gate, the curve and the card's metrics."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ingroup.errors import IngroupError
from ingroup.methods.calibration import Calibrator, platt_scaling
from ingroup.methods.training_set import TrainingSet
from ingroup.native.jit import Array
from ingroup.screening.decisions import log_excess
from ingroup.screening.two_stage.curve import HeldOutCurve
from ingroup.screening.two_stage.predictor import with_background
from ingroup.screening.two_stage.stages import Stages
from ingroup.text.language_filter import ACCEPTED, LanguageFilter
from ingroup.training.budget import allowed_flags, lowest_threshold, upper_bound
from ingroup.training.folds import inner_folds
from ingroup.training.length import covered_length, length_cost, safe_length
from ingroup.training.metrics import rate
from ingroup.training.screening import FOLDS

FOUND_AT_FLOOR = 0.95  # of the groups' held-out documents
CURVE_POINTS = 400


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The arrays have a row for each of the documents, which are those that could be scored."""

    documents: TrainingSet
    background: int
    ordinary: Array  # which of them the budget is for
    margins: Array  # of their own words: the signals, and last the strength
    at_gate: Array
    sizes: Array  # of their own words, in tokens
    passages: Array  # the strength of every passage of the ordinary ones

    @classmethod
    def of(
        cls,
        dataset: TrainingSet,
        ordinary: Array,
        language_filter: LanguageFilter,
        tested: list[Array],
        stages: list[Stages],
        fast: bool,
    ) -> "HeldOut":
        """Each of the `stages` scores its own `tested` rows."""
        assert dataset.background is not None
        found = [
            one.margins(dataset.tokens.take(rows), language_filter, fast)
            for one, rows in zip(stages, tested, strict=True)
        ]
        scored = np.concatenate([one.skip_reason for one in found]) == ACCEPTED
        rows = np.concatenate(tested)[scored]
        columns = zip(*((one.own, one.best_at_gate, one.passages.part_sizes[::2]) for one in found), strict=True)
        passages = [
            one.by_passage[ordinary[own[one.passages.part_ids // 2]], -1]
            for one, own in zip(found, tested, strict=True)
        ]
        if ordinary[rows].all() or not ordinary[rows].any():
            raise IngroupError("Screening needs documents of both sides to hold out. Add more, from more sites.")
        margins, at_gate, sizes = (np.concatenate(one)[scored] for one in columns)
        return cls(
            dataset.take(rows), dataset.background, ordinary[rows], margins, at_gate, sizes, np.concatenate(passages)
        )

    @property
    def strength(self) -> Array:
        return self.margins[:, -1]

    @property
    def raw(self) -> Array:
        return with_background(self.margins, self.background)

    def gate(self, passed: float) -> float:
        """The margin that this share of ordinary documents pass."""
        return float(np.quantile(self.at_gate[self.ordinary], max(0.0, 1 - passed)))

    def length_allowance(self, budget: float) -> tuple[float, float]:
        """The usual length, and what a longer document pays besides what pooling takes."""
        strength, sizes = self.strength[self.ordinary], self.sizes[self.ordinary]
        usual = covered_length(sizes, budget)
        cost = length_cost(self.passages, usual)
        threshold = lowest_threshold(strength - cost * log_excess(sizes, usual), allowed_flags(len(sizes), budget))
        return safe_length(usual, sizes, budget, lambda one: strength - cost * log_excess(sizes, one) > threshold), cost

    def floor(self, rows: Array) -> float:
        """However well the training data separate, a threshold stays near what the groups' documents reach."""
        labels = self.documents.targets.label[rows]
        own = self.strength[rows][(labels != self.background) & (labels >= 0)]
        return float(min(np.quantile(own, 1 - FOUND_AT_FLOOR), 0.0)) if len(own) else 0.0

    def curve(self) -> HeldOutCurve:
        labels, falling = self.documents.targets.label, np.sort(self.strength[self.ordinary])[::-1]
        slope, intercept = platt_scaling(
            self.strength[labels >= 0, None], labels[labels >= 0, None] != self.background, False
        )
        flags = np.unique(np.geomspace(1, len(falling), CURVE_POINTS).astype(int)) - 1
        rates = upper_bound(flags, len(falling))
        thresholds = np.maximum(falling[flags] + 1e-6, self.floor(np.arange(len(labels))))
        calibrator = Calibrator.fit(self.raw, self.documents.targets, tune=False)
        return HeldOutCurve(calibrator, float(slope[0]), float(intercept[0]), rates, thresholds)

    def metrics(self, budget: float) -> dict[str, Any]:
        """Each quarter of the documents is judged by a threshold that was set without it."""
        targets, flagged = self.documents.targets, np.zeros(len(self.strength), bool)
        for others, own in inner_folds(self.documents, FOLDS):
            values = self.strength[others[self.ordinary[others]]]
            threshold = max(lowest_threshold(values, allowed_flags(len(values), budget)), self.floor(others))
            flagged[own] = self.strength[own] > threshold
        found = {"ordinary documents flagged": rate(flagged[self.ordinary].sum(), self.ordinary.sum())}
        for column, name in enumerate(targets.outputs.scored):
            if column != self.background and (own := targets.values[:, column] == 1).any():
                found[f"recall, {name}"] = rate(flagged[own].sum(), own.sum())
        return found
