"""Where the marks of an estimate's figure go: shares over time, or a row for each group."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl
from rich.cells import cell_len, set_cell_size

from ingroup.prevalence.dates import FORMATS
from ingroup.prevalence.groups import NO_DATE, Grouping

WIDTH, TOP, RIGHT = 640, 14, 24
PLOT_HEIGHT, ROW_HEIGHT, LETTER_WIDTH = 280, 22, 7
MOST_ROWS, MOST_DATES, LONGEST_NAME = 30, 8, 32

Point = tuple[float, float]


class ErrorBar(NamedTuple):
    at: Point
    low: Point
    high: Point
    row: dict[str, Any]


@dataclass(frozen=True)
class Figure:
    """The plot runs from `left` to `right` and from `top` to `bottom`."""

    left: float
    bottom: float
    marks: list[ErrorBar]
    across: list[tuple[float, str]]  # the ticks of each axis
    down: list[tuple[float, str]]
    over_time: bool
    overall: float | None = None  # the height of the line for all documents
    left_out: int = 0  # groups that are not drawn
    top: float = TOP
    right: float = WIDTH - RIGHT
    width: float = WIDTH


def layout(table: pl.DataFrame, grouping: Grouping) -> Figure:
    groups, whole = table[:-1].drop_nulls("share"), table.row(-1, named=True)
    if grouping.every and len(dated := groups.filter(pl.col("period") != NO_DATE)) > 1:
        return over_time(dated.rows(named=True), whole, FORMATS[grouping.every], len(table) - 1)
    largest = groups.sort("labelled", descending=True, maintain_order=True).head(MOST_ROWS)
    rows = largest.sort("share", descending=True, maintain_order=True).rows(named=True)
    return by_group([*rows, whole], grouping.column, len(table) - 1 - len(rows))


def share_ticks(rows: list[dict[str, Any]]) -> list[float]:
    """Round shares from 0 to above every interval. A few wide ones do not flatten the rest, and are cut off."""
    sure = [row for row in rows if not row["note"]]
    most = max(
        1e-4, *(row["high"] for row in (sure if 2 * len(sure) > len(rows) else rows)), *(r["share"] for r in rows)
    )
    unit = 10.0 ** math.floor(math.log10(most / 6))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 6 >= most)
    return [step * number for number in range(math.ceil(most / step - 1e-9) + 1)]


def over_time(rows: list[dict[str, Any]], whole: dict[str, Any], spelling: str, groups: int) -> Figure:
    monday = "-1" * ("%V" in spelling)
    days = [datetime.strptime(row["period"] + monday, spelling + "-%u" * bool(monday)).toordinal() for row in rows]
    ticks, left, bottom = share_ticks(rows), 62, TOP + PLOT_HEIGHT
    span = WIDTH - RIGHT - left
    xs = [left + 24 + (span - 48) * (day - days[0]) / (days[-1] - days[0]) for day in days]

    def y(share: float) -> float:
        return bottom - PLOT_HEIGHT * min(share / ticks[-1], 1.03)

    marks = [
        ErrorBar((x, y(r["share"])), (x, y(r["low"])), (x, y(r["high"])), r) for x, r in zip(xs, rows, strict=True)
    ]
    across = [(xs[0], rows[0]["period"])]
    for x, row in zip(xs, rows, strict=True):
        across += [(x, row["period"])] * (x - across[-1][0] >= max(span / MOST_DATES, 8 * len(row["period"])))
    down = [(y(tick), f"{100 * tick:g}%") for tick in ticks]
    return Figure(left, bottom, marks, across, down, True, y(whole["share"]), groups - len(rows))


def by_group(rows: list[dict[str, Any]], column: str | None, left_out: int) -> Figure:
    names = [shortened(str(row[column or ""])) for row in rows[:-1]] + ["All"]
    ticks, left = share_ticks(rows), 20 + LETTER_WIDTH * max(map(cell_len, names))
    ys = [TOP + ROW_HEIGHT * (number + 0.5) for number in range(len(rows))]

    def x(share: float) -> float:
        return left + (WIDTH - RIGHT - left) * min(share / ticks[-1], 1.02)

    marks = [
        ErrorBar((x(r["share"]), y), (x(r["low"]), y), (x(r["high"]), y), r) for y, r in zip(ys, rows, strict=True)
    ]
    across = [(x(tick), f"{100 * tick:g}%") for tick in ticks]
    down = list(zip(ys, names, strict=True))
    return Figure(left, TOP + ROW_HEIGHT * len(rows), marks, across, down, False, left_out=left_out)


def shortened(name: str) -> str:
    name = " ".join(name.split())
    return name if cell_len(name) <= LONGEST_NAME else set_cell_size(name, LONGEST_NAME - 1) + "…"
