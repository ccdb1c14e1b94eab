"""The cells of a small sheet that may have no header, and undoing what keeps a spreadsheet from running a cell."""

from pathlib import Path

import polars as pl

from ingroup.errors import IngroupError
from ingroup.readers import formats, tables
from ingroup.readers.encodings import decode
from ingroup.readers.inputs import sources
from ingroup.readers.labels import EveryField, table
from ingroup.readers.limits import MAX_DOCUMENT
from ingroup.readers.records import records
from ingroup.readers.streams import Unreadable, gather
from ingroup.readers.tasks import OpenFile

FORMULA = r"'*(?:[\t\r]|\s*[-=+@＝＋－＠])"
"""How a cell starts that a spreadsheet would run. Apostrophes before it count too, so that escaping can be undone."""


def from_csv_cells(cells: pl.Expr) -> pl.Expr:
    return cells.str.replace(f"^'({FORMULA})", "${1}")


def sheet_rows(path: Path) -> list[list[str]]:
    """Every row that is not blank, headers and titles among them. Of a workbook, the first sheet that has any."""
    from ingroup.readers import workbooks

    if path.is_dir():
        raise IngroupError(f"{path} is a folder. Name a file.")
    with formats.open_source(sources([str(path)])[0], EveryField(), unknown="csv") as opened:
        if opened.format == "csv":
            return text_rows(opened)
        if opened.format == "workbook":
            workbook = workbooks.open_workbook(opened)
            sheets = (workbooks.sheet_records(workbook, name) for name in workbook.sheet_names)
            return next(filter(None, ([cells for _, cells in sheet if cells] for sheet in sheets)), [])
    frame = table(path).fill_null("")
    return [frame.columns, *map(list, frame.rows())]


def text_rows(opened: OpenFile) -> list[list[str]]:
    name, separator, rows = opened.source.name, tables.sniff(opened.head, EveryField()).separator, []
    try:
        text = decode(gather(opened.pieces, MAX_DOCUMENT))
    except Unreadable as fault:
        raise IngroupError(f"{name} cannot be read ({fault}).") from fault
    for line, cells in records(text, separator, 1):
        if cells is None:
            raise IngroupError(f"{name}:{line} cannot be read (a quotation mark is not closed). Correct it.")
        rows.append(cells)
    restored = pl.Series(rows, dtype=pl.List(pl.String)).list.eval(from_csv_cells(pl.element()))
    return [cells for cells in restored.to_list() if "".join(cells).strip()]
