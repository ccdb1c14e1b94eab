"""CSV and TSV, and finding the header of a table that a person laid out."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import polars as pl

from ingroup.documents import Reason
from ingroup.read.fields import OTHER_TEXTS, PLAIN, TEXTS, TRAINING, Fields, tidy
from ingroup.read.limits import MAX_ROW
from ingroup.read.pages import TOO_LARGE
from ingroup.read.parts import Opened, Part, skipped
from ingroup.read.rows import Rows, name_parts
from ingroup.read.streams import Unreadable, after_last_line, blocks, count_lines, decode

SEPARATORS = ",\t;|"
KNOWN = frozenset({*PLAIN, *TEXTS, *OTHER_TEXTS, *TRAINING, "marker"})
Record = tuple[int, list[str] | None]  # the line on which it starts, and its cells unless it is broken


@dataclass(frozen=True)
class Header:
    names: list[str]
    line: int
    separator: str = ""


def find_header(records: Sequence[Record], fields: Fields) -> tuple[Header, tuple[bool, bool, float]]:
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
    return Header(found[separator][0].names, found[separator][0].line, separator)


def records(text: str, separator: str, first_line: int) -> Iterator[Record]:
    """Each record that is not blank. A record with a stray quotation mark costs only its first line."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW))
    lines = io.StringIO(text, newline="\n").readlines()
    at = 0
    while at < len(lines):
        start = at
        reader = csv.reader(map(lines.__getitem__, range(at, len(lines))), delimiter=separator, strict=True)
        try:
            for cells in reader:
                if "".join(cells).strip() or cells == [""]:
                    yield first_line + at, cells
                at = start + reader.line_num
        except csv.Error:
            unquoted = separator == "\t" or lines[at].count('"') % 2 == 0
            yield first_line + at, lines[at].rstrip("\r\n").split(separator) if unquoted else None
            at += 1


def after_last_record(separator: str, buffer: bytes) -> int:
    """Where the last whole record ends, dividing records as `records` does."""
    if b'"' not in buffer:
        return after_last_line(buffer)
    mark, quoted = re.escape(separator), r'"[^"]*+(?:""[^"]*+)*+'
    cell = rf'(?:{quoted}"|(?!")[^{mark}\r\n]*+)'
    unfinished = rf"(?:{cell}{mark})*+(?:{quoted}|{cell}\r*)\Z"
    pattern = rf"(?:{cell}(?:{mark}{cell})*+\r*\n|(?!{unfinished})[^\n]*+\n)*+"
    return re.match(pattern.encode(), buffer).end()  # type: ignore[union-attr]


def cut(opened: Opened, fields: Fields) -> Iterator[Part]:
    name, line = opened.source.name, 1
    header = sniff(opened.head, fields)
    parts = fields.parts(header.names, name) if header.names else {}
    opened.note_fields(header.names)
    try:
        for block, left_out in blocks(opened.pieces, partial(after_last_record, header.separator)):
            yield (
                skipped(f"{name}:{line}", TOO_LARGE)
                if left_out
                else partial(read_block, block, header, parts, name, line)
            )
            line += 1 if left_out else count_lines(block)
    except Unreadable as fault:
        yield skipped(f"{name}:{line}", str(fault))


def read_block(block: bytes, header: Header, parts: dict[str, str], name: str, line: int) -> Iterator[Rows]:
    yield table_rows(records(decode(block), header.separator, line), header, parts, f"{name}:")


def table_rows(found: Iterator[Record], header: Header, parts: dict[str, str], prefix: str) -> Rows:
    """Raw rows from the records under a header. A record with too many cells or too few is a broken row."""
    width = len(header.names)
    needed = max((place + 1 for place, name in enumerate(header.names) if name.strip()), default=0)
    lines, table, reasons = [], [], {}
    for line, cells in found:
        if line <= header.line or (cells == header.names and width > 1):
            continue
        if cells is None or (len(cells) != width and (len(cells) < needed or "".join(cells[width:]).strip())):
            fault = f"{len(cells)} cells under {width} columns" if cells else "a quotation mark is not closed"
            reasons[line], cells = f"{Reason.BROKEN_ROW}: {fault}", [""] * width
        lines.append(line)
        table.append(cells)
    places = {field: header.names.index(field) for field in parts.values()}
    blank = {field: "" if tidy(field) == "labels" else None for field in places}
    columns = {field: [cells[place] or blank[field] for cells in table] for field, place in places.items()}
    rows = name_parts(
        pl.DataFrame(columns, dict.fromkeys(columns, pl.String)), parts, prefix, pl.Series(lines, dtype=pl.Int64)
    )
    return rows.with_columns(reason=pl.Series(map(reasons.get, lines), dtype=pl.String)) if reasons else rows
