"""Recall at a set share of false flags, by which methods with different thresholds can be compared."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from ingroup.evaluation.classification import SCORED, where
from ingroup.evaluation.intervals import Bootstrap, Metric, estimate
from ingroup.evaluation.rankings import with_degree
from ingroup.native.jit import Array
from ingroup.training.metrics import rate

LOOSER_RATES = (0.01, 0.05, 0.1)
POINTS = 3


@dataclass(frozen=True, eq=False)
class MatchedFlags:
    rates: list[float]  # of false flags; methods are compared at the first
    drawn: Array  # (rates + 1, draws): the recall at each rate, and then the AUC
    group: Array  # which documents are a group's

    @classmethod
    def of(cls, rows: pl.DataFrame, background: str, budget: float) -> "MatchedFlags | None":
        """None without documents of both kinds, or anything to rank them by. Flagged ones rank above the others."""
        group = where(rows, pl.col("true_label") != background)
        rows, ordinary = with_degree(rows, background)[0], ~group & where(rows, SCORED)
        if not (group.any() and ordinary.any() and rows["degree"].count()):
            return None
        order = pl.struct(SCORED, pl.col("flagged").fill_null(False), pl.col("degree").fill_null(-np.inf))
        level = rows.select(order.rank("dense", descending=True)).to_series().to_numpy().astype(np.int64)
        rates, draws = shown_rates(budget, int(np.sum(~group))), Bootstrap.of(rows)
        in_draws = (weights[draws.cluster] for weights in draws.weights)
        drawn = [
            recall_and_auc(np.bincount(level, w * group), np.bincount(level, w * ordinary), rates) for w in in_draws
        ]
        return cls(rates, np.transpose(drawn), group)

    def metrics(self) -> dict[str, Any]:
        points = [
            {"false_positives": share, "recall": self.recall(drawn)}
            for share, drawn in zip(self.rates, self.drawn[:-1], strict=True)
        ]
        auc = estimate(self.drawn[-1])
        if auc["low"] == 1:  # every draw of a perfect ranking is perfect
            auc["low"] = rate(*[min(self.group.sum(), np.sum(~self.group))] * 2)["low"]
        return {"points": points, "auc": auc}

    def recall(self, drawn: Array) -> Metric:
        """Never narrower than Wilson's interval."""
        counted, found = rate(round(drawn[0] * self.group.sum()), self.group.sum()), estimate(drawn)
        return counted | {"low": min(counted["low"], found["low"]), "high": max(counted["high"], found["high"])}

    def lead_over(self, other: "MatchedFlags") -> Metric | None:
        alike = self.rates == other.rates and np.array_equal(self.group, other.group)
        return estimate(self.drawn[0] - other.drawn[0]) if alike else None


def shown_rates(budget: float, ordinary: int) -> list[float]:
    """The budget and looser rates, but for those that would be less than one of these documents."""
    rates = [budget, *(share for share in LOOSER_RATES if share > budget)]
    return [share for share in rates if share * ordinary >= 1][:POINTS] or rates[-1:]


def recall_and_auc(group: Array, ordinary: Array, rates: list[float]) -> Array:
    """From the weight of each kind at each level of the score, highest first. Level 0 is empty."""
    if not (group.any() and ordinary.any()):
        return np.full(len(rates) + 1, np.nan)
    recall, false_flags = np.cumsum(group) / group.sum(), np.cumsum(ordinary) / ordinary.sum()
    within = false_flags.searchsorted(np.add(rates, 1e-12), "right") - 1
    return np.append(recall[within], np.trapezoid(recall, false_flags))
