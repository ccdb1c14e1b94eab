"""CSV and TSV, and finding the header of a table that a person laid out."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import polars as pl

from ingroup.documents import SkipReason
from ingroup.readers.blocks import after_last_line, blocks, count_lines
from ingroup.readers.encodings import decode
from ingroup.readers.fields import OTHER_TEXTS, PLAIN, TEXTS, TRAINING, Fields, tidy
from ingroup.readers.limits import MAX_ROW
from ingroup.readers.pages import TOO_LARGE
from ingroup.readers.rows import RawRows, filled, rename_fields
from ingroup.readers.streams import Unreadable
from ingroup.readers.tasks import OpenFile, ReadTask, skipped

SEPARATORS = ",\t;|"
OPEN_CELL = r'"[^"]*+(?:""[^"]*+)*+'  # a quoted cell, but for its closing mark
KNOWN = frozenset({*PLAIN, *TEXTS, *OTHER_TEXTS, *TRAINING, "marker"})
TableRecord = tuple[int, list[str] | None]  # the line on which it starts, and its cells unless it is broken


@dataclass(frozen=True)
class Header:
    names: list[str]
    line: int
    separator: str = ""  # with a space after it, if that is the file's habit
    encoding: str | None = None  # unknown while the file has shown only ASCII


def find_header(records: Sequence[TableRecord], fields: Fields) -> tuple[Header, tuple[bool, bool, float]]:
    """The header among a table's first records, passing over a title, and how well it fits as a sortable score."""
    rows = [(line, cells) for line, cells in records if cells]
    if not rows:
        return Header([], 0), (False, False, 0)
    known = KNOWN | {tidy(fields.text or "text")}
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]

    def merit(cells: list[str]) -> int:
        """Best is a familiar name among others; next one alone, or a row that is mostly filled."""
        names = [tidy(cell) for cell in cells if cell.strip()]
        familiar = not known.isdisjoint(names)
        if familiar and len(names) > 1:
            return 2
        return int(len(cells) == width and (familiar or 2 * len(names) > width))

    place = max(range(len(rows[:20])), key=lambda place: merit(rows[place][1]))
    line, names = rows[place]
    fitting = sum(len(cells) == len(names) for _, cells in rows[place:]) / len(rows[place:])
    return Header(names, line), (not known.isdisjoint(map(tidy, names)), len(names) > 1, fitting)


def sniff(head: bytes, fields: Fields) -> Header:
    """The header and separator that fit a file's first records best."""
    text = decode(head[: after_last_line(head) or None])
    found = {mark: find_header(list(islice(records(text, mark, 1), 50)), fields) for mark in SEPARATORS}
    separator = max(found, key=lambda mark: found[mark][1])
    names, line = found[separator][0].names, found[separator][0].line
    if len(names) > 1 and all(name.startswith(" ") for name in names[1:]):
        separator += " "
        names = dict(islice(records(text, separator, 1), 50)).get(line) or names
    return Header(names, line, separator, None if head.isascii() else "utf-8")


def records(text: str, separator: str, first_line: int) -> Iterator[TableRecord]:
    """Each record that is not blank. The lines that a stray quotation mark ran together are read one by one."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW))
    lines = io.StringIO(text, newline="\n").readlines()
    at = 0
    while at < len(lines):
        start = at
        reader = csv_reader(map(lines.__getitem__, range(at, len(lines))), separator)
        try:
            for cells in reader:
                if is_filled(cells):
                    yield first_line + at, cells
                at = start + reader.line_num
        except csv.Error:
            resume = max(start + reader.line_num - 1, at + 1)
            singly = ((first_line + row, lone_record(lines[row], separator)) for row in range(at, resume))
            yield from ((line, cells) for line, cells in singly if cells is None or is_filled(cells))
            at = resume


def is_filled(cells: list[str]) -> bool:
    return bool("".join(cells).strip()) or cells == [""]


def csv_reader(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator[0], skipinitialspace=len(separator) > 1, strict=True)


def lone_record(line: str, separator: str) -> list[str] | None:
    """The cells of one line. Where its quotation marks are no quoting, they may be part of the text."""
    try:
        return list(next(csv_reader([line], separator)))
    except csv.Error:
        return line.rstrip("\r\n").split(separator) if separator == "\t" or line.count('"') % 2 == 0 else None


def after_last_record(separator: str, buffer: bytes) -> int:
    """Where the last whole record ends, dividing records as `records` does."""
    if b'"' not in buffer:
        return after_last_line(buffer)
    mark, spaces = re.escape(separator[0]), " *+" * (len(separator) > 1)
    cell = rf'{spaces}(?:{OPEN_CELL}"|(?!")[^{mark}\r\n]*+)'
    sound = rf"(?:{cell}(?:{mark}{cell})*+\r*\n)*+"
    pattern = re.compile(rf"{sound}((?:{cell}{mark})*+(?:{cell}|{spaces}{OPEN_CELL}))".encode())
    at = 0
    while match := pattern.match(buffer, at):
        at, fault = match.span(1)
        if not (line_end := buffer.find(b"\n", fault) + 1):
            break
        at = buffer.rfind(b"\n", at, fault) + 1 or line_end
    return at


def cut(opened: OpenFile, fields: Fields) -> Iterator[ReadTask]:
    name, line = opened.source.name, 1
    header = sniff(opened.head, fields)
    field_map = fields.field_map(header.names, name) if header.names else {}
    opened.note_fields(header.names)
    try:
        for block, left_out in blocks(opened.pieces, partial(after_last_record, header.separator)):
            task = partial(read_block, block, header, field_map, name, line)
            yield skipped(f"{name}:{line}", TOO_LARGE) if left_out else task
            line += 1 if left_out else count_lines(block)
    except Unreadable as fault:
        yield skipped(f"{name}:{line}", str(fault))


def read_block(block: bytes, header: Header, field_map: dict[str, str], name: str, line: int) -> Iterator[RawRows]:
    text = decode(block, header.encoding)
    frame = read_regular(text, header, line)
    if frame is None:
        yield from table_rows(records(text, header.separator, line), header, field_map, f"{name}:")
    else:
        columns = {field: frame.to_series(header.names.index(field)) for field in field_map.values()}
        yield name_cells(columns, field_map, f"{name}:", frame["line"])


def read_regular(text: str, header: Header, line: int) -> pl.DataFrame | None:
    """Every cell and each record's `line`, if the records are so regular that polars reads them as `records` would."""
    content, width, mark = text.encode(), len(header.names), re.escape(header.separator)
    cell = rf'(?:{OPEN_CELL}"|[^{mark}"\r\n]*+)'
    pattern = rf"(?:{cell}(?:{mark}{cell}){{{width - 1}}}\r?\n)++"
    if width < 2 or len(header.separator) > 1 or not re.fullmatch(pattern.encode(), content):
        return None
    names = {str(place): name for place, name in enumerate(header.names)}
    frame = pl.read_csv(content, has_header=False, separator=header.separator, schema=dict.fromkeys(names, pl.String))
    cells = pl.col(*names).fill_null("")
    spans = 1 + pl.sum_horizontal(cells.str.count_matches("\n", literal=True).cast(pl.Int64))
    return frame.select(cells, line=line + spans.cum_sum() - spans).filter(
        pl.col("line") > header.line,
        pl.any_horizontal(pl.col(*names).str.strip_chars() != ""),
        pl.any_horizontal(pl.col(place) != name for place, name in names.items()),
    )


def table_rows(
    found: Iterator[TableRecord], header: Header, field_map: dict[str, str], prefix: str
) -> Iterator[RawRows]:
    """Raw rows from the records under a header, some thousands at a time."""
    while some := list(islice(found, 20_000)):
        yield rows_of(some, header, field_map, prefix)


def rows_of(found: list[TableRecord], header: Header, field_map: dict[str, str], prefix: str) -> RawRows:
    """A record with too many cells or too few is a broken row."""
    width = len(header.names)
    needed = max((place + 1 for place, name in enumerate(header.names) if name.strip()), default=0)
    lines, table, reasons = [], [], {}
    for line, cells in found:
        if line <= header.line or (cells == header.names and width > 1):
            continue
        if cells is None or (len(cells) != width and (len(cells) < needed or "".join(cells[width:]).strip())):
            fault = f"{len(cells)} cells under {width} columns" if cells else "a quotation mark is not closed"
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
