"""The records of a WARC file as they are stored: every byte is in one, or in a stretch of damage between them."""

import re
import zlib
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from ingroup.filtering.packing import GZIP_FORMAT
from ingroup.readers import warc
from ingroup.readers.compression import GZIP
from ingroup.readers.streams import PIECE, Pieces, extended

HEADER = re.compile(warc.RECORD_START.pattern + rb"(?:[^\r\n][^\n]*+\n)*+\r?\n")
LENGTH = re.compile(rb"\ncontent-length[ \t]*:[ \t]*(\d{1,18})", re.IGNORECASE)
RECORD_END = re.compile(rb"(?:\r?\n){0,2}")
USUAL_HEADER = 2048  # bytes, packed or not


class StoredRecord(NamedTuple):
    offset: int
    header: bytes  # empty for a stretch of damage
    pieces: Pieces  # all of its bytes, until the next record is asked for


def stated_size(content: bytes, at: int = 0) -> tuple[bytes, int]:
    """The header that starts here, if any, and the record's size without the blank lines that end it."""
    header = HEADER.match(content, at, at + warc.MAX_HEADER)
    length = header and LENGTH.search(header[0])
    return (header[0], len(header[0]) + int(length[1])) if header and length else (b"", 0)


class Records:
    """The records of unpacked WARC. One starts at each of the ascending `stops`, whatever the lengths before it say."""

    def __init__(self, pieces: Pieces, stops: Sequence[int] = ()) -> None:
        self.pieces, self.stops = pieces, stops
        self.buffer, self.at, self.offset = b"", 0, 0
        self.faulty = False  # the compressed data is damaged
        self.cut_off = False  # the last record is shorter than it says

    def __iter__(self) -> Iterator[StoredRecord]:
        while self.fill(warc.MAX_HEADER):
            header, size = stated_size(self.buffer, self.at)
            if not header:
                found = warc.RECORD_START.search(self.buffer, self.at + 1)
                size = found.start() - self.at if found else max(len(self.buffer) - self.at - 100, 100)
            following = self.stops[(place := bisect_right(self.stops, self.offset)) : place + 1]
            size = min([size, *(stop - self.offset for stop in following)])
            yield (record := StoredRecord(self.offset, header, self.take(size, bool(header))))
            deque(record.pieces, maxlen=0)

    def fill(self, size: int) -> int:
        """Have so many bytes at hand, if there are that many left."""
        if len(self.buffer) - self.at < size:
            (self.buffer, fault), self.at = extended(self.buffer[self.at :], self.pieces, 4 * PIECE), 0
            self.faulty |= fault is not None
        return len(self.buffer) - self.at

    def take(self, size: int, is_record: bool) -> Pieces:
        while size and (count := min(size, self.fill(1))):
            size -= count
            yield self.advance(count)
        if is_record:
            self.cut_off = size > 0
            self.fill(4)
            if ending := RECORD_END.match(self.buffer, self.at):
                yield self.advance(len(ending[0]))

    def advance(self, count: int) -> bytes:
        self.at, self.offset = self.at + count, self.offset + count
        return self.buffer[self.at - count : self.at]


class Members:
    """A file that is gzipped record by record, gone through with as little unpacking as may be."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self.file, self.size = file, size
        self.window, self.base = b"", 0

    def lone_record(self, start: int) -> tuple[bytes, int] | None:
        """The header of the member here, and its end, if the size in its trailer shows that it is just one record."""
        if start + warc.MAX_HEADER > self.base + len(self.window) < self.size:
            self.file.seek(start)
            self.window, self.base = self.file.read(16 * PIECE), start
        at = start - self.base
        try:
            head = zlib.decompressobj(GZIP_FORMAT).decompress(self.window[at : at + USUAL_HEADER], USUAL_HEADER)
        except zlib.error:
            return None
        header, size = stated_size(head)
        end = self.window.find(GZIP, at + len(GZIP))
        is_whole = header and end > 0 and int.from_bytes(self.window[end - 4 : end], "little") == size + 4
        return (header, self.base + end) if is_whole else None

    def content(self, start: int) -> Pieces:
        self.file.seek(start)
        return warc.member(self.file)

    def end(self, start: int, faulty: bool) -> int:
        """Of the member whose content has just been read. A damaged one reaches to the next sound one."""
        return next(warc.member_starts(self.file, start + 1, self.size), self.size) if faulty else self.file.tell()

    def stored(self, start: int, end: int) -> Pieces:
        self.file.seek(start)
        while start < end and (piece := self.file.read(min(4 * PIECE, end - start))):
            start += len(piece)
            yield piece
