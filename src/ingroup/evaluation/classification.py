"""Metrics for classes, topics and flags. A skipped document is never right: it lowers accuracy and recall."""

from typing import Any

import numpy as np
import polars as pl

from ingroup.evaluation.intervals import ENDS, Bootstrap, Metric, estimate
from ingroup.native.jit import Array

SCORED = pl.col("status") == "scored"
SKIPPED = "(skipped)"


def where(rows: pl.DataFrame, condition: pl.Expr) -> Array:
    return rows.select(condition.fill_null(False)).to_series().to_numpy()


def true_classes(rows: pl.DataFrame, field: str) -> list[str]:
    true = rows[f"true_{field}"]
    return sorted((true if field == "label" else true.explode()).drop_nulls().unique())


def indicators(rows: pl.DataFrame, field: str) -> dict[str, tuple[Array, Array]]:
    """For each true class of `label` or `labels`, where it was chosen and where it is true."""

    def has(column: str, name: str) -> Array:
        return where(rows, pl.col(column) == name if field == "label" else pl.col(column).list.contains(name))

    return {name: (has(field, name), has(f"true_{field}", name)) for name in true_classes(rows, field)}


def class_metrics(rows: pl.DataFrame, field: str, base_rate: float | None) -> dict[str, Any]:
    """Every row has a true value of the field."""
    draws, scored, pairs = Bootstrap.of(rows), where(rows, SCORED), indicators(rows, field)
    chosen, true = pl.col(field), pl.col(f"true_{field}")
    right = chosen == true if field == "label" else chosen.list.set_symmetric_difference(true).list.len() == 0
    return {
        "documents": len(rows),
        "accuracy": draws.share(where(rows, right), np.ones(len(rows), bool)),
        **macro_averages(draws, pairs, field),
        "classes": {name: detection(draws, *pair, scored, base_rate) for name, pair in pairs.items()},
    }


def detection(draws: Bootstrap, chosen: Array, true: Array, scored: Array, base_rate: float | None) -> dict[str, Any]:
    recall, false_positives = draws.share(chosen, true), draws.share(chosen, ~true & scored)
    overlap = draws.share(chosen & true, chosen | true)  # F1 is a rising function of this share
    metrics = {
        "documents": int(true.sum()),
        "precision": draws.share(true, chosen),
        "recall": recall,
        "f1": {end: overlap[end] and round(2 * overlap[end] / (1 + overlap[end]), 4) for end in ENDS},
        "false_positives": false_positives,
    }
    if base_rate is not None:
        metrics["precision_at_base_rate"] = precision_at(base_rate, recall, false_positives)
    return metrics


def precision_at(base_rate: float, recall: Metric, false_positives: Metric) -> Metric:
    """By Bayes' rule. Its interval pairs the worst ends of the two intervals, and the best."""

    def precision(found: float, mistaken: float) -> float | None:
        chosen = base_rate * found + (1 - base_rate) * mistaken
        return round(base_rate * found / chosen, 4) if chosen else None

    if not recall["of"] or not false_positives["of"]:
        return dict.fromkeys(ENDS)
    return {
        "value": precision(recall["count"] / recall["of"], false_positives["count"] / false_positives["of"]),
        "low": precision(recall["low"], false_positives["high"]),
        "high": precision(recall["high"], false_positives["low"]),
    }


def macro_averages(draws: Bootstrap, pairs: dict[str, tuple[Array, Array]], field: str) -> dict[str, Metric]:
    """The means of precision, recall and F1 over the classes. One class alone has none.

    A kind of outcome that never happened gets Jeffreys' prior, so that a few documents are not taken as certain:
    errors for the lower end of the interval, and hits for the upper.
    """
    cells = outcome_counts(draws, pairs)
    prior = np.random.default_rng(0).gamma(0.5, size=cells.shape) * (cells[:, :, :1] == 0)
    prior[:, :, 0], hits = 0, np.array([1, 0, 0])[:, None, None]
    plain, worse, better = (averages(cells + added) for added in (0, prior * (1 - hits), prior * hits))
    if field == "label" and len(pairs) == 1:
        return {name: dict.fromkeys(ENDS) for name in plain}
    return {
        name: estimate(worse[name], plain[name]) | {"high": estimate(better[name], plain[name])["high"]}
        for name in plain
    }


def outcome_counts(draws: Bootstrap, pairs: dict[str, tuple[Array, Array]]) -> Array:
    """(3, classes, draws): hits, wrong choices and misses. A draw that lacks a class takes the sample's counts."""
    outcomes = [(chosen & true, chosen & ~true, ~chosen & true) for chosen, true in pairs.values()]
    cells = np.array([[draws.counts(cell) for cell in own] for own in outcomes]).transpose(1, 0, 2)
    return np.where(cells[0] + cells[2] > 0, cells, cells[:, :, :1])


def averages(cells: Array) -> dict[str, Array]:
    """In each draw, the means over the classes."""
    hits, wrong, missed = cells
    errors = {"precision": wrong, "recall": missed, "f1": (wrong + missed) / 2}
    return {name: (hits / np.maximum(hits + error, 1e-9)).mean(axis=0) for name, error in errors.items()}


def flag_metrics(rows: pl.DataFrame, background: str, known: Array, base_rate: float | None) -> dict[str, Any]:
    """Whether flags find the groups and spare the background. Only `known` rows are surely one or the other."""
    draws, scored, flagged = Bootstrap.of(rows), where(rows, SCORED), where(rows, pl.col("flagged"))
    group = known & where(rows, pl.col("true_label") != background)
    by_label = {
        name: draws.share(flagged, where(rows, pl.col("true_label") == name) & (scored | (name != background)))
        for name in sorted(rows["true_label"].unique())
    }
    return {
        "background": background,
        **detection(draws, flagged & known, group, scored & known, base_rate),
        "quoted": int(where(rows, pl.col("quoted")).sum()),
        "flagged": by_label,
    }


def confusion(rows: pl.DataFrame) -> dict[str, dict[str, int]]:
    """For each true label, how often each class was chosen."""
    counts: dict[str, dict[str, int]] = {}
    pairs = rows.group_by("true_label", pl.col("label").fill_null(SKIPPED)).len().sort("true_label", "label")
    for true, chosen, count in pairs.iter_rows():
        counts.setdefault(true, {})[chosen] = count
    return counts
