"""An evaluation as one HTML file, with precision-recall and rank plots, that needs nothing from the network."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from ingroup.evaluation.classification import indicators
from ingroup.evaluation.outcome import Outcome
from ingroup.evaluation.rankings import levels
from ingroup.evaluation.tables import FIELDS, LEVELS, provenance, show, summary, tables
from ingroup.native.jit import Array
from ingroup.templating import templates

CURVE_POINTS = 200
MOST_DOTS = 1500

Point = tuple[float, float]  # both from 0 to 1


@dataclass
class Series:
    method: int  # its place among the methods, which gives its colour
    line: list[Point] = field(default_factory=list)
    dots: list[tuple[float, float, str]] = field(default_factory=list)  # each with the text to show on hovering


@dataclass
class Plot:
    title: str
    caption: str
    series: list[Series]
    baseline: float | None = None  # the precision of guessing


def as_page(metrics: dict[str, Any], outcomes: dict[str, Outcome]) -> str:
    page = templates("ingroup.evaluation").get_template("page.html")
    return page.render(
        conclusion=metrics["conclusion"],
        provenance=provenance(metrics),
        summary=summary(metrics),
        warnings=metrics["warnings"],
        methods=list(outcomes),
        tables=list(tables(metrics)),
        curves=[plot for name in FIELDS for plot in precision_recall_plots(metrics, outcomes, name)],
        ranks=list(rank_plots(metrics, outcomes)),
        show=show,
    )


def precision_recall_plots(metrics: dict[str, Any], outcomes: dict[str, Outcome], field: str) -> Iterator[Plot]:
    plots: dict[str, Plot] = {}
    for place, (method, outcome) in enumerate(outcomes.items()):
        pairs = indicators(rows := outcome.rows(field), field)
        for name, found in metrics["methods"][method].get(field, {}).get("classes", {}).items():
            true = pairs[name][1]
            plot = plots.setdefault(name, Plot(name, f"{true.sum():,} of {len(true):,} documents", [], true.mean()))
            recall, precision = found["recall"]["value"], found["precision"]["value"]
            note = f"{method}: precision {show(precision)[0]}, recall {show(recall)[0]}"
            dots = [] if precision is None else [(recall, precision, note)]
            plot.series.append(Series(place, precision_recall(probabilities(rows, field, name), true), dots))
    return iter(plots.values())


def probabilities(rows: pl.DataFrame, field: str, name: str) -> Array:
    """NaN where there is none."""
    scores = rows["scores"].struct.unnest()
    column = f"labels:{name}" if field == "labels" and f"labels:{name}" in scores else name
    return scores[column].to_numpy() if column in scores else np.full(len(rows), np.nan)


def precision_recall(scores: Array, true: Array) -> list[Point]:
    """Recall and precision as the threshold falls. Equal scores come in together, and skipped documents never."""
    order = np.argsort(-scores)[: np.sum(~np.isnan(scores))]
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    found = np.cumsum(true[order])[ends]
    points = np.column_stack([found / true.sum(), found / (ends + 1)])
    points = np.vstack([points[:1] * [0, 1], points])
    moved = np.diff(np.rint(points * CURVE_POINTS), axis=0, prepend=-1).any(axis=1)
    return [(x, y) for x, y in points[moved].tolist()]


def rank_plots(metrics: dict[str, Any], outcomes: dict[str, Outcome]) -> Iterator[Plot]:
    for place, (method, outcome) in enumerate(outcomes.items()):
        if found := metrics["methods"][method].get("rating"):
            for level, units in levels(outcome.ranked()[0]).items():
                hover_text = pl.lit("") if level == "page" else pl.col("site")
                ranks = units.select((pl.col("rating", "degree").rank() - 0.5) / len(units), note=hover_text)
                dots = ranks.sample(min(len(ranks), MOST_DOTS), seed=0).rows()
                caption = f"Spearman {' '.join(show(found['spearman'][level]))}, of {len(units):,}"
                caption += f"; {len(dots):,} drawn" * (len(dots) < len(units))
                yield Plot(f"{method}: {LEVELS[level].lower()}", caption, [Series(place, dots=dots)])
