"""Dividing CSV and TSV into records, so that a stray quotation mark costs at most its own row."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ingroup.readers.blocks import after_last_line
from ingroup.readers.limits import MAX_ROW
from ingroup.readers.streams import Pieces

OPEN_CELL = r'"[^"]*+(?:""[^"]*+)*+'  # a quoted cell, but for its closing mark
QUOTED_TEXT = re.compile(OPEN_CELL[1:].encode())
SAMPLE_BYTES = 1 << 16
TableRecord = tuple[int, list[str] | None]  # the line on which it starts, and its cells unless it is broken


@dataclass(frozen=True)
class Dialect:
    separator: str = ","  # with a space after it, if that is the file's habit
    width: int = 0  # the number of columns, if it is known
    quotes: bool = False  # the file has shown that its writer quotes cells

    def split(self, line: str) -> list[str]:
        """A line's cells, if its quotation marks are only text."""
        return line.rstrip("\r\n").split(self.separator)

    def is_row(self, line: str, opener: str) -> bool:
        """Whether a line reads as a row like `opener`, and not as prose, in which a space follows each comma."""
        cells = self.split(line)
        if len(cells) < self.width or (self.separator != "\t" and any(c[:1] == " " for c in cells[1 : self.width])):
            return False
        key = self.split(opener)[0]
        return any(map(str.isdigit, cells[0])) if key.isdigit() else bool(cells[0]) or not key

    def are_rows(self, lines: Sequence[str]) -> bool:
        """Whether the lines that a quotation mark on the first of them ran together are rows of their own."""
        later = [line for line in lines[1:] if line.strip()]
        rows = sum(self.is_row(line, lines[0]) for line in later)
        return len(self.split(lines[0])) >= self.width and (not later or 2 * rows > len(later))


def ends_lines_with_cr(head: bytes) -> bool:
    """Whether lines end in a bare carriage return, as on old Macs. A quoted cell may still hold line feeds."""
    if b"\r" not in head or b"\n" not in head:
        return b"\r" in head
    unquoted = re.sub(rb'"[^"]*+"?', b"", head[:SAMPLE_BYTES])
    return bool(re.match(rb"[^\r\n]*+\r++(?!\n)", unquoted)) and unquoted.count(b"\r") > 2 * unquoted.count(b"\n")


def shows_quoting(text: str, separator: str) -> bool:
    """Whether a cell on one line is quoted as only a CSV writer would: for a mark or a separator that it holds."""
    mark = re.escape(separator)
    held = '""' if separator == "\t" else f'""|{mark}'
    cell = rf'"(?=[^"\n]*?(?:{held}))(?:[^"\n]++|"")*+"'
    return '"' in text and bool(re.search(rf"(?:^|{mark}){cell}(?:{mark}|\r?$)", text, re.MULTILINE))


def records(text: str, separator: str, first_line: int, width: int = 0, quotes: bool = False) -> Iterator[TableRecord]:
    """Each record that is not blank. `width` and `quotes` are what is known of the file's `Dialect`."""
    dialect = Dialect(separator, width, quotes)
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW))
    lines = io.StringIO(text, newline="\n").readlines()
    at = 0
    while at < len(lines):
        start = at
        reader = csv_reader(map(lines.__getitem__, range(at, len(lines))), separator)
        try:
            for cells in reader:
                end = start + reader.line_num
                if not dialect.width and len(cells) > 1:
                    dialect = replace(dialect, width=len(cells))
                if (end > at + 1 or len(cells) < dialect.width) and is_merged(cells, lines[at:end], dialect):
                    yield from lone_records(lines[at:end], dialect, first_line + at)
                elif is_filled(cells):
                    yield first_line + at, cells
                at = end
        except csv.Error as error:  # the line at fault may start a sound record, unless the text has merely ended
            end = max(start + reader.line_num - ("end of data" not in str(error)), at + 1)
            yield from lone_records(lines[at:end], dialect, first_line + at)
            at = end


def is_merged(cells: list[str], lines: list[str], dialect: Dialect) -> bool:
    """Whether a record is two stray quotation marks that happened to pair up."""
    sound = dialect.quotes and (len(lines) == 1 or len(cells) == dialect.width)
    return dialect.width > 1 and not sound and dialect.are_rows(lines)


def lone_records(lines: list[str], dialect: Dialect, first_line: int) -> Iterator[TableRecord]:
    """The rows among the lines that a stray mark ran together. The rest are pieces of the broken record's cell."""
    all_rows = len(lines) == 1 or dialect.width < 2 or dialect.are_rows(lines)
    for number, line in enumerate(lines, first_line):
        tabbed = dialect.separator == "\t" and line.count("\t") == dialect.width - 1
        if all_rows or (number > first_line and (tabbed or dialect.is_row(line, lines[0]))):
            if (cells := lone_record(line, dialect)) is None or is_filled(cells):
                yield number, cells
        elif number == first_line:
            yield number, None


def lone_record(line: str, dialect: Dialect) -> list[str] | None:
    """The cells of one line. Where its quotation marks are no quoting, they may be part of the text."""
    literal = dialect.split(line)
    try:
        cells = list(next(csv_reader([line], dialect.separator)))
    except csv.Error:
        return literal if dialect.separator == "\t" or line.count('"') % 2 == 0 else None
    return literal if len(cells) < len(literal) == dialect.width and not dialect.quotes else cells


def is_filled(cells: list[str]) -> bool:
    return bool("".join(cells).strip()) or cells == [""]


def csv_reader(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator[0], skipinitialspace=len(separator) > 1, strict=True)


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


def pass_record(pieces: Pieces, separator: str) -> tuple[int, bytes | None]:
    """Pass one record of any size. Gives its line breaks, and what was read beyond it: None if a cell never closes."""
    opening = re.compile(rb'\n|%b"' % re.escape(separator.encode()))
    lines, quoted, text = 0, False, separator.encode()
    for piece in pieces:
        text, at = text + piece, 0
        while True:
            if quoted:
                end = QUOTED_TEXT.match(text, at).end()  # type: ignore[union-attr]
                lines, at = lines + text.count(b"\n", at, end), end
                if end >= len(text) - 1:  # a mark at the very end may be the first of a pair
                    break
                quoted, at = False, end + 1
            elif not (found := opening.search(text, at)):
                at = max(at, len(text) - len(separator))
                break
            elif found[0] == b"\n":
                return lines + 1, text[found.end() :]
            else:
                quoted, at = True, found.end()
        text = text[at:]
    return lines, None if quoted and not text else b""
