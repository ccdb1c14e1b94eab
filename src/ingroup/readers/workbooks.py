"""Spreadsheets: xlsx, xls and ods."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, islice

from python_calamine import CalamineError, CalamineWorkbook

from ingroup.errors import IngroupError
from ingroup.readers.fields import Fields, NoText
from ingroup.readers.headers import find_header
from ingroup.readers.limits import MAX_CELLS, MAX_WORKBOOK
from ingroup.readers.records import TableRecord
from ingroup.readers.streams import Unreadable, gather
from ingroup.readers.tables import table_rows
from ingroup.readers.tasks import OpenFile, ReadTask, ready
from ingroup.readers.values import as_text

CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')


def cut(opened: OpenFile, fields: Fields) -> Iterator[ReadTask]:
    """The rows of every sheet that has a text column."""
    name = opened.source.name
    workbook = open_workbook(opened)
    refusals = []
    for sheet in workbook.sheet_names:
        found = sheet_records(workbook, sheet)
        first = list(islice(found, 50))
        header, _ = find_header(first, fields)
        try:
            field_map = fields.field_map(header.names, name)
        except NoText as refusal:
            refusals.append(refusal)
            continue
        opened.note_fields(header.names)
        prefix = f"{name}:{sheet}:" if len(workbook.sheet_names) > 1 else f"{name}:"
        yield from map(ready, table_rows(chain(first, found), header, field_map, prefix))
    if refusals and len(refusals) == len(workbook.sheet_names):
        raise refusals[0]


def open_workbook(opened: OpenFile) -> CalamineWorkbook:
    try:
        content = io.BytesIO(gather(opened.pieces, MAX_WORKBOOK))
        if zipfile.is_zipfile(content):
            check_size(zipfile.ZipFile(content))
        content.seek(0)
        return CalamineWorkbook.from_filelike(content)
    except (CalamineError, Unreadable, zipfile.BadZipFile, zlib.error) as error:
        name = opened.source.name
        raise IngroupError(f"Cannot read {name} as a spreadsheet ({error}). Save its rows as CSV.") from error


def check_size(archive: zipfile.ZipFile) -> None:
    """A sheet is held as a full grid, so one cell in its far corner would take all memory."""
    if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK:
        raise Unreadable(f"it unpacks to over {MAX_WORKBOOK // 10**6} MB")
    for name in archive.namelist():
        height = width = 0
        for cell in CELL.finditer(archive.read(name) if "worksheets/" in name else b""):
            height, width = max(height, int(cell[2])), max(width, int(cell[1], 36))
        columns = sum((width // 36**place % 36 - 9) * 26**place for place in range(3) if width >= 36**place)
        if height * columns > MAX_CELLS:
            raise Unreadable(f"a sheet spans {height:,} rows and {columns:,} columns")


def sheet_records(workbook: CalamineWorkbook, name: str) -> Iterator[TableRecord]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    for line, values in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        cells = [as_text(value) or "" for value in values]
        if "".join(cells).strip():
            yield line, cells
