"""95% intervals that allow for the pages of one site being alike: a seeded bootstrap of whole sites."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from ingroup.methods.training_set import factorize
from ingroup.native.jit import Array
from ingroup.training.metrics import rate

Metric = dict[str, Any]
ENDS = ("value", "low", "high")
DRAWS = 1000
MOST_CLUSTERS = 1000  # more are merged at random into this many, which leaves the spread of a sum as it is
LEAST_SITES = 3


@dataclass(frozen=True, eq=False)
class Bootstrap:
    cluster: Array  # of each row
    weights: Array  # how often each draw takes each cluster; the first takes each once

    @classmethod
    def of(cls, predictions: pl.DataFrame) -> "Bootstrap":
        """Whole sites are drawn; where there are none or too few, a text with its duplicates."""
        sites, duplicates = factorize(predictions["site"]), factorize(predictions["digest"].fill_null(""))
        whole = (sites >= 0) & (sites.max() + 1 >= LEAST_SITES)
        return cls.over(np.unique(np.where(whole, -1 - sites, duplicates), return_inverse=True)[1])

    @classmethod
    def over(cls, cluster: Array) -> "Bootstrap":
        random, count = np.random.default_rng(0), min(cluster.max() + 1, MOST_CLUSTERS)
        weights = random.multinomial(count, np.full(count, 1 / count), DRAWS).astype(float)
        weights[0] = 1
        return cls(random.permutation(cluster.max() + 1)[cluster] % count, weights)

    def counts(self, happened: Array) -> Array:
        """In each draw, the number of rows where this is true."""
        return np.asarray(self.weights @ np.bincount(self.cluster, happened, self.weights.shape[1]))

    def share(self, happened: Array, among: Array) -> Metric:
        """Never narrower than Wilson's interval, since a bootstrap of no errors would claim certainty."""
        metric, totals = rate((happened & among).sum(), among.sum()), self.counts(among)
        if metric["of"]:
            drawn = estimate(self.counts(happened & among) / np.where(totals, totals, np.nan))
            metric |= {"low": min(metric["low"], drawn["low"]), "high": max(metric["high"], drawn["high"])}
        return metric

    def spearman(self, a: Array, b: Array) -> Array:
        """In each draw; NaN where either side does not vary, or there are under three rows."""
        x, y = (np.unique(side, return_inverse=True)[1] for side in (a, b))
        return np.array([weighted_spearman(x, y, weights[self.cluster]) for weights in self.weights])


def estimate(drawn: Array, centred_by: Array | None = None) -> Metric:
    """From a metric's value in each draw, of which the first is the sample itself.

    Draws of a mean of ratios can lie mostly to one side. They are then moved by as much as centres `centred_by`.
    """
    if np.isnan(value := float(drawn[0])):
        return dict.fromkeys(ENDS)
    if centred_by is not None:
        drawn = np.clip(drawn + value - np.mean(centred_by), 0, 1)
    low, high = np.nanquantile(drawn, [0.025, 0.975]).tolist()
    return {"value": round(value, 4), "low": round(min(low, value), 4), "high": round(max(high, value), 4)}


def weighted_spearman(x: Array, y: Array, weights: Array) -> float:
    """As if each row were repeated `weights` times. `x` and `y` number the distinct values in order."""

    def centred_ranks(values: Array) -> Array:
        ties = np.bincount(values, weights)
        return np.asarray((np.cumsum(ties) - ties / 2 - ties.sum() / 2)[values])

    a, b = centred_ranks(x), centred_ranks(y)
    spread = np.sqrt((weights * a) @ a * ((weights * b) @ b))
    return float((weights * a) @ b / spread) if spread and weights.sum() >= 3 else np.nan
