"""Printing rows: a table on a terminal, and JSON Lines to a pipe."""

import os
import sys
from collections.abc import Iterable
from typing import Any

import polars as pl

from ingroup.cli.terminal import printable
from ingroup.scan.formats import json_lines

MOST_ROWS = 25
LONGEST_CELL = 200


def print_frame(frame: pl.DataFrame) -> None:
    if sys.stdout.isatty():
        print_table(frame)
    else:
        print_blocks(map(json_lines, frame.iter_slices()))


def print_blocks(blocks: Iterable[Any]) -> bool:
    """Write bytes to standard output. False if its reader went away first, as `head` does."""
    try:
        sys.stdout.flush()
        for block in blocks:
            sys.stdout.buffer.write(block)
            sys.stdout.buffer.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return False
    return True


def print_table(frame: pl.DataFrame) -> None:
    """A table, wherever standard output leads. Text is folded, and numbers are never cut."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for column in frame:
        heading, cells = cell(column.name), [cell(value) for value in column]
        longest = max(map(len, [heading, *cells]))
        side: Any = "right" if column.dtype.is_numeric() else "left"
        table.add_column(Text(heading), justify=side, overflow="fold", no_wrap=longest <= 15)
    for row in frame.iter_rows():
        table.add_row(*(Text(cell(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else 120).print(table)


def cell(value: Any) -> str:
    if isinstance(value, bool) or value is None:
        return {True: "yes", False: "no", None: ""}[value]
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
    text = printable(
        " ".join((", ".join(map(str, value)) if isinstance(value, list | pl.Series) else str(value)).split())
    )
    return text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - 1] + "…"


def without_empty_columns(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.select(column for column in frame if column.null_count() < len(frame))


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
        **{name: top[name] for name in ("flagged", "quoted", "skipped") if top[name].sum()},
        "note": top.select(pl.concat_str(notes, separator=", ", ignore_nulls=True).replace("", None)).to_series(),
        "top document": top["top_url"].fill_null(top["top_id"]),
    }
    print_table(without_empty_columns(pl.DataFrame(shown)))
    if len(ranking) > len(top):
        print(f"... and {len(ranking) - len(top):,} more. `ingroup sites -o FILE` writes them all.")
