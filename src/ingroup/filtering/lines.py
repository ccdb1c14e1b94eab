"""JSON Lines and CSV without some of their rows. Nothing is decoded and encoded again, so the rest keep their bytes."""

import csv
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain, groupby, pairwise

import numpy as np

from ingroup.filtering.marks import Mark, Marks, not_found
from ingroup.filtering.packing import Bytes
from ingroup.filtering.removed import Removed
from ingroup.readers.compression import unpack
from ingroup.readers.encodings import detect
from ingroup.readers.fields import Fields
from ingroup.readers.inputs import Source
from ingroup.readers.json_text import objects_on
from ingroup.readers.records import csv_reader
from ingroup.readers.streams import Pieces, Unreadable, extended, peek, pieces_of
from ingroup.readers.tables import sniff
from ingroup.readers.tasks import OpenFile

END = sys.maxsize
BETWEEN_NULS = re.compile(rb"([^\0\s][^\0\r\n]*)")


@dataclass(frozen=True)
class TextLayout:
    """How a file's rows are stored. Files with equal layouts can be joined, if their encodings agree."""

    line_end: bytes
    names: tuple[str, ...] = ()
    separator: str | None = None  # None for JSON Lines
    encoding: str | None = field(default=None, compare=False)  # None if it begins in ASCII, which goes with any
    header_lines: int = field(default=0, compare=False)

    @classmethod
    def of(cls, opened: OpenFile, fields: Fields) -> "TextLayout":
        found = opened.settled or (None if opened.head.isascii() else detect(opened.head))
        encoding = without_bom(found.codec, opened.source) if found else None
        line_end = opened.line_end.encode(encoding or "utf-8")
        if opened.format == "jsonl":
            return cls(line_end, encoding=encoding)
        header = sniff(opened.head, fields)
        return cls(line_end, tuple(header.names), header.separator, encoding, header.last_passed)

    @property
    def codec(self) -> str:
        return self.encoding or "utf-8"

    @property
    def bom(self) -> bytes:
        return "\ufeff".encode(self.codec, "ignore")


def without_bom(codec: str, source: Source) -> str:
    """The codec for a piece from the middle of a file."""
    if codec not in ("utf-16", "utf-32"):
        return codec.removesuffix("-sig")
    with source.open() as file:
        return codec + ("-le" if peek(unpack(pieces_of(file)), 1)[0] == b"\xff" else "-be")


class Lines:
    """A stream that is taken a number of lines at a time. As in a scan, a line feed ends one in any file."""

    def __init__(self, pieces: Pieces, layout: TextLayout) -> None:
        self.pieces, width = filter(None, pieces), len(layout.line_end)
        self.units = np.unique(np.frombuffer(layout.line_end + "\n".encode(layout.codec), f"u{width}"))
        self.number = 1  # of the next line
        self.block, self.at, self.odd = memoryview(b""), 0, b""  # `odd` is the start of a code unit that a piece cut
        self.ends = np.zeros(0, np.int64)  # of the block's lines that have not been taken

    def until(self, number: int) -> Iterator[memoryview]:
        """Take all that comes before a line."""
        while (wanted := number - self.number) > 0:
            count = min(wanted, len(self.ends))
            end = int(self.ends[count - 1]) if count == wanted else len(self.block)
            taken, self.at, self.ends = self.block[self.at : end], end, self.ends[count:]
            self.number += count
            if taken:
                yield taken
            if count < wanted and not self.refill():
                return

    def refill(self) -> bool:
        piece, width = next(self.pieces, b""), self.units.itemsize
        content = self.odd + piece
        whole = len(content) - len(content) % width * bool(piece)
        self.block, self.at, self.odd = memoryview(content)[:whole], 0, content[whole:]
        units = np.frombuffer(content, self.units.dtype, whole // width)
        self.ends = (np.flatnonzero(reduce(np.logical_or, (units == unit for unit in self.units))) + 1) * width
        return bool(content)

    def singly(self, number: int) -> Iterator[bytes]:
        """Take the lines that come before a line, each only when it is asked for."""
        while self.number < number and (line := b"".join(self.until(self.number + 1))):
            yield line


def readable(pieces: Pieces) -> Pieces:
    """As far as any damage, which the scan reports."""
    with suppress(Unreadable):
        yield from pieces


def copy_text(files: Sequence[tuple[Source, TextLayout]], marks: Marks, removed: Removed) -> Iterator[Bytes]:
    """The kept rows of files that have one layout, under the first one's byte order mark and header."""
    is_mid_line = False
    for number, (source, layout) in enumerate(files):
        with source.open() as file:
            start, _ = extended(b"", pieces := readable(unpack(pieces_of(file))), len(layout.bom))
            lines = Lines(chain([start.removeprefix(layout.bom)], pieces), layout)
            if number == 0:
                yield layout.bom * start.startswith(layout.bom)
            else:
                yield layout.line_end * is_mid_line
                is_mid_line = False
                list(lines.until(layout.header_lines + 1))
            for piece in kept_rows(lines, layout, marks.of(source.name), removed):
                is_mid_line = piece[-len(layout.line_end) :] != layout.line_end
                yield piece


def kept_rows(lines: Lines, layout: TextLayout, marks: Iterator[Mark], removed: Removed) -> Iterator[Bytes]:
    rows = ((number, list(group)) for number, group in groupby(marks, lambda mark: mark.number))
    for (number, group), (following, _) in pairwise(chain(rows, [(END, [])])):
        yield from lines.until(number)
        if flagged := [mark for mark in group if mark.flagged]:
            row, beyond = take_row(lines.singly(following), layout)
            if not row:
                raise not_found(flagged[0])
            yield from filter(None, [without_flagged(row, flagged, removed), *beyond])
    yield from lines.until(END)


def without_flagged(row: bytes, marks: list[Mark], removed: Removed) -> bytes:
    """What stays of a row with a mark for each document: nothing, unless it is JSON lines that NUL bytes joined."""
    parts = BETWEEN_NULS.split(row) if len(marks) > 1 and len(objects_on(row.rstrip())) == len(marks) else []
    if len(parts) != 2 * len(marks) + 1:
        for place, mark in enumerate(marks):
            removed.add(mark, b"" if place else row)
        return b""
    for place, mark in zip(range(1, len(parts), 2), marks, strict=True):
        if mark.result("flagged"):
            removed.add(mark, parts[place])
            parts[place] = b""
    return b"".join(parts)


def take_row(lines: Iterator[bytes], layout: TextLayout) -> tuple[bytes, list[bytes]]:
    """The row that starts here, and any lines that were taken beyond it. A stray quotation mark holds no lines."""
    taken = [next(lines, b"")]

    def decoded() -> Iterator[str]:
        yield taken[0].decode(layout.codec, "replace")
        for line in lines:
            taken.append(line)
            yield line.decode(layout.codec, "replace")

    if layout.separator:
        with suppress(csv.Error):
            next(csv_reader(decoded(), layout.separator))
            return b"".join(taken), []
    return taken[0], taken[1:]
