"""Metrics for rankings: Spearman's correlation with the ratings, by page and by site, and with each rater."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from ingroup.documents import class_names
from ingroup.evaluation.intervals import LEAST_SITES, Bootstrap, estimate
from ingroup.native.jit import Array
from ingroup.training.metrics import spearman

LEAST_SHARED = 4  # ratings that two raters must share, for Fisher's z to have a variance
NEAR_ONE = 0.9999  # the z of a perfect correlation is infinite


def with_degree(rows: pl.DataFrame, background: str | None) -> tuple[pl.DataFrame, str | None]:
    """A column `degree` to set against the ratings, and what it is; null if the method gives nothing to rank by."""
    if rows["militancy"].count():
        return rows.with_columns(degree="militancy"), "militancy"
    classes = class_names(rows["scores"].dtype) if rows["label"].count() else []
    if background and background in classes:
        degree = 1 - rows["scores"].struct[background]
        return rows.with_columns(degree=degree), f"the probability of not being {background}"
    means = rows.filter(pl.col("true_label").is_in(classes)).group_by("true_label").agg(pl.mean("rating"))
    if len(means) < 2:
        return rows.with_columns(degree=None), None
    highest = means.sort("rating", "true_label")["true_label"][-1]
    return rows.with_columns(degree=rows["scores"].struct[highest]), f"the probability of {highest}"


def levels(rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The degree, the rating and each rater's rating: of scored pages, and of sites by their mean and worst page."""
    raters = [pl.col("ratings").list.get(n, null_on_oob=True).alias(f"rater {n}") for n in range(rater_count(rows))]
    pages = rows.drop_nulls("degree").select("site", "digest", "degree", "rating", *raters)
    sites = pages.drop("digest").drop_nulls("site").group_by("site", maintain_order=True)
    if pages["site"].drop_nulls().n_unique() < LEAST_SITES:
        return {"page": pages}
    return {"page": pages, "site_mean": sites.mean(), "site_max": sites.max()}


def rater_count(rows: pl.DataFrame) -> int:
    count: int = rows.select(pl.col("ratings").list.len().max()).item() or 0
    return count if count > 1 else 0


def rank_metrics(rows: pl.DataFrame) -> dict[str, Any]:
    """Every row has a rating, and at least one has a degree."""
    found = levels(rows)
    metrics: dict[str, Any] = {"documents": len(rows), "spearman": {}}
    for level, units in found.items():
        draws = Bootstrap.of(units) if level == "page" else Bootstrap.over(np.arange(len(units)))
        drawn = draws.spearman(units["degree"].to_numpy(), units["rating"].to_numpy())
        metrics["spearman"][level] = estimate(drawn) | {"of": len(units)}
    if rater_count(rows):
        metrics["raters"] = {level: agreement(units) for level, units in found.items()}
    return metrics


def agreement(units: pl.DataFrame) -> dict[str, Any]:
    raters = [column.to_numpy() for column in units.select("^rater .*$")]
    return {
        "raters": len(raters),
        "with_raters": mean_correlation((units["degree"].to_numpy(), rater) for rater in raters),
        "among_raters": mean_correlation(combinations(raters, 2)),
    }


def mean_correlation(pairs: Iterable[tuple[Array, Array]]) -> float | None:
    """Spearman's correlations averaged through Fisher's z, each weighed by the inverse of its variance."""
    total = weights = 0.0
    for a, b in pairs:
        shared = int(np.sum(~np.isnan(a + b)))
        if shared >= LEAST_SHARED and (correlation := spearman(a, b)) is not None:
            total += (shared - 3) * np.arctanh(np.clip(correlation, -NEAR_ONE, NEAR_ONE))
            weights += shared - 3
    return round(float(np.tanh(total / weights)), 4) if weights else None
