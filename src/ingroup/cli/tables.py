"""Printing rows: a table on a terminal, and JSON Lines to a pipe."""

import os
import shutil
import sys
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import polars as pl

from ingroup.cli.terminal import printable
from ingroup.columns import GAP, aligned, column_widths
from ingroup.files import writing
from ingroup.scan.formats import json_lines

MOST_ROWS = 25
LONGEST_CELL = 200
INDENT = "    "


def print_frame(frame: pl.DataFrame) -> None:
    if sys.stdout.isatty():
        print_table(frame)
    else:
        print_blocks(map(json_lines, frame.iter_slices()))


def print_blocks(blocks: Iterable[Any]) -> bool:
    """Write bytes to standard output. False if its reader went away first, as `head` does."""
    sys.stdout.flush()
    for block in blocks:
        with writing("The standard output"):
            try:
                sys.stdout.buffer.write(block)
                sys.stdout.buffer.flush()
            except OSError as error:
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
                if isinstance(error, BrokenPipeError):
                    return False
                raise
    return True


def print_table(frame: pl.DataFrame) -> None:
    """A table, wherever standard output leads. Columns that do not fit go under each row, so that no name is folded."""
    rows = [[cell(value) for value in row] for row in [frame.columns, *frame.rows()]]
    widths = column_widths(rows)
    room = shutil.get_terminal_size().columns + len(GAP)
    count = max(2, sum(end <= room for end in accumulate(width + len(GAP) for width in widths)))
    for row in rows:
        print(aligned(row, widths[:count], [dtype.is_numeric() for dtype in frame.dtypes]))
        rest = [f"{name}: {text}" for name, text in zip(rows[0][count:], row[count:], strict=True) if text]
        if rest and row is not rows[0]:
            print(*(INDENT + line for line in wrap_cells(rest, room - len(GAP + INDENT))), sep="\n")


def wrap_cells(texts: list[str], width: int) -> list[str]:
    lines = texts[:1]
    for text in texts[1:]:
        lines += [lines.pop() + GAP + text if len(lines[-1] + GAP + text) <= width else text]
    return lines


def cell(value: Any) -> str:
    if isinstance(value, bool) or value is None:
        return {True: "yes", False: "no", None: ""}[value]
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
    text = ", ".join(map(str, value)) if isinstance(value, list | pl.Series) else str(value)
    text = printable(" ".join(text.split()))
    return text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - 1] + "…"


def without_empty_columns(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([column for column in frame if column.null_count() < len(frame)]) if len(frame) else frame


def print_sites(ranking: pl.DataFrame, by: str = "site", label: str | None = None) -> None:
    """The top of what `rank_sites` gave, as a table."""
    top = ranking.head(MOST_ROWS)
    notes = [pl.col("assessment").replace("assessed", None)]
    if "new" in top:
        notes += [pl.when("new").then(pl.lit("new"))]
        notes += [pl.when(pl.col("newly_flagged") > 0).then(pl.format("{} newly flagged", "newly_flagged"))]
    shown = {
        by: top["site"].cast(pl.String).fill_null(f"(no {by})"),
        "militancy" if label is None else f"P({label})": top["militancy"],
        "interval": pl.Series([None if a is None else f"{a:.2f} to {b:.2f}" for a, b in top["low", "high"].rows()]),
        "documents": top["documents"],
        **{name: top[name].replace(0, None) for name in ("flagged", "quoted", "skipped")},
        "note": top.select(pl.concat_str(notes, separator=", ", ignore_nulls=True).replace("", None)).to_series(),
        "top document": top["top_url"].fill_null(top["top_id"]),
    }
    print_table(without_empty_columns(pl.DataFrame(shown)))
    if len(ranking) > len(top):
        print(f"... and {len(ranking) - len(top):,} more. `ingroup sites -o FILE` writes them all.")
