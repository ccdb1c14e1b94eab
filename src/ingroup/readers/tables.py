"""CSV and TSV."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import polars as pl

from ingroup.documents import SkipReason
from ingroup.readers.blocks import Blocks, after_last_line, count_lines
from ingroup.readers.encodings import decode
from ingroup.readers.fields import Fields, tidy
from ingroup.readers.headers import Header, find_header
from ingroup.readers.limits import BLOCK, HEAD
from ingroup.readers.pages import TOO_LARGE
from ingroup.readers.records import (
    OPEN_CELL,
    Dialect,
    TableRecord,
    after_last_record,
    pass_record,
    records,
    shows_quoting,
)
from ingroup.readers.rows import RawRows, rename_fields
from ingroup.readers.streams import REST_UNREAD, Pieces, Unreadable
from ingroup.readers.tasks import OpenFile, ReadTask, read_decoded, skipped
from ingroup.readers.values import filled

SEPARATORS = ",\t;|"
NOT_CLOSED = "a quotation mark is not closed"


def sniff(head: bytes, fields: Fields, encoding: str | None = None) -> Header:
    """The header and separator that fit a file's first records best."""
    text = decode(head[: after_last_line(head) or None], encoding)

    def found(separator: str) -> tuple[Header, tuple[bool, bool, float]]:
        return find_header(list(islice(records(text, separator, 1), 50)), fields)

    separator, (header, _) = max(((mark, found(mark)) for mark in SEPARATORS), key=lambda pair: pair[1][1])
    if len(header.names) > 1 and all(name.startswith(" ") for name in header.names[1:]):
        header, _ = found(separator := separator + " ")
    return replace(header, separator=separator, quotes=shows_quoting(text[: HEAD // 4], separator), encoding=encoding)


def cut(opened: OpenFile, fields: Fields) -> Iterator[ReadTask]:
    name, line = opened.source.name, 1
    header = sniff(opened.head, fields, "utf-8" if opened.settled else None)
    field_map = fields.field_map(header.names, name) if header.names else {}
    opened.note_fields(header.names)
    try:
        for block, lines in table_blocks(opened.pieces, Dialect(header.separator, len(header.names))):
            if block is None:
                yield skipped(f"{name}:{line}", TOO_LARGE)
            else:
                yield partial(read_block, block, header, field_map, name, line)
            line += lines
    except Unreadable as fault:
        yield skipped(f"{name}:{line}", str(fault))


def table_blocks(pieces: Pieces, dialect: Dialect) -> Iterator[tuple[bytes | None, int]]:
    """Blocks of whole records, each with its number of lines. None stands for a record over the limit."""
    found = Blocks(pieces, partial(after_last_record, dialect.separator))
    for block in found:
        if block is not None:
            yield block, count_lines(block)
        elif end := rows_after_stray_mark(found.buffer, dialect):
            yield (block := found.take(end)), count_lines(block)
        else:
            lines, rest = pass_record(chain([found.buffer], pieces), dialect.separator)
            if rest is None:
                raise Unreadable(f"{SkipReason.BROKEN_ROW}: {NOT_CLOSED}{REST_UNREAD}")
            found.buffer = rest
            yield None, lines


def rows_after_stray_mark(buffer: bytes, dialect: Dialect) -> int:
    """Where to cut a record that is over the limit only because a mark was never closed. 0 if it is one long cell."""
    end = after_last_line(buffer[:BLOCK])
    lines = buffer[:end].decode(errors="replace").split("\n")[:1000]
    return end if dialect.width > 1 and any(lines[1:]) and dialect.are_rows(lines) else 0


def read_block(block: bytes, header: Header, field_map: dict[str, str], name: str, line: int) -> Iterator[RawRows]:
    return read_decoded(block, header.encoding, lambda content: read_utf8(content, header, field_map, name, line))


def read_utf8(content: bytes, header: Header, field_map: dict[str, str], name: str, line: int) -> Iterator[RawRows]:
    frame = read_regular(content, header, line)
    if frame is None:
        found = records(decode(content, "utf-8"), header.separator, line, len(header.names), header.quotes)
        yield from table_rows(found, header, field_map, f"{name}:")
    else:
        columns = {field: frame.to_series(header.names.index(field)) for field in field_map.values()}
        yield name_cells(columns, field_map, f"{name}:", frame["line"])


def read_regular(content: bytes, header: Header, line: int) -> pl.DataFrame | None:
    """Every cell and each record's `line`, if the records are so regular that polars reads them as `records` would."""
    width, mark = len(header.names), re.escape(header.separator)
    cell = rf'(?:{OPEN_CELL}"|[^{mark}"\r\n]*+)'
    pattern = rf"(?:{cell}(?:{mark}{cell}){{{width - 1}}}\r?\n)++"
    if width < 2 or len(header.separator) > 1 or not re.fullmatch(pattern.encode(), content):
        return None
    names = {str(place): name for place, name in enumerate(header.names)}
    schema = dict.fromkeys(names, pl.String)
    frame = pl.read_csv(content, has_header=False, separator=header.separator, schema=schema, encoding="utf8-lossy")
    if not header.quotes and frame.height < count_lines(content):  # stray marks may have run rows together
        return None
    cells = pl.col(*names).fill_null("")
    spans = 1 + pl.sum_horizontal(cells.str.count_matches("\n", literal=True).cast(pl.Int64))
    return frame.select(cells, line=line + spans.cum_sum() - spans).filter(
        pl.col("line") > header.last_passed,
        pl.any_horizontal(pl.col(*names).str.strip_chars() != ""),
        pl.any_horizontal(pl.col(place) != name for place, name in names.items()),
    )


def table_rows(
    found: Iterator[TableRecord], header: Header, field_map: dict[str, str], prefix: str
) -> Iterator[RawRows]:
    """Raw rows from the records under a header, some thousands at a time."""
    while some := list(islice(found, 20_000)):
        yield raw_rows(some, header, field_map, prefix)


def raw_rows(found: list[TableRecord], header: Header, field_map: dict[str, str], prefix: str) -> RawRows:
    """A record with too many cells or too few is a broken row."""
    width = len(header.names)
    needed = max((place + 1 for place, name in enumerate(header.names) if name.strip()), default=0)
    lines, table, reasons = [], [], {}
    for line, cells in found:
        if line <= header.last_passed or (cells == header.names and width > 1):
            continue
        if cells is None or (len(cells) != width and (len(cells) < needed or "".join(cells[width:]).strip())):
            fault = f"{len(cells)} cells under {width} columns" if cells else NOT_CLOSED
            reasons[line], cells = f"{SkipReason.BROKEN_ROW}: {fault}", [""] * width
        lines.append(line)
        table.append(cells)
    places = {field: header.names.index(field) for field in field_map.values()}
    columns = {field: pl.Series([cells[place] for cells in table], dtype=pl.String) for field, place in places.items()}
    rows = name_cells(columns, field_map, prefix, pl.Series(lines, dtype=pl.Int64))
    return rows.with_columns(reason=pl.Series(map(reasons.get, lines), dtype=pl.String)) if reasons else rows


def name_cells(columns: dict[str, pl.Series], field_map: dict[str, str], prefix: str, lines: pl.Series) -> RawRows:
    """An empty cell is null, except under `labels`, where it may mean that none applies."""
    cells = {field: column if tidy(field) == "labels" else filled(column) for field, column in columns.items()}
    return rename_fields(pl.DataFrame(cells), field_map, prefix, lines)
