"""The records of a WARC or ARC file, with every damaged place accounted for."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from fastwarc.warc import ArchiveIterator, WarcRecord

from ingroup.documents import SkipReason
from ingroup.readers.compression import GZIP, gzip_decompressor, inflate
from ingroup.readers.limits import MAX_DOCUMENT
from ingroup.readers.pages import Page
from ingroup.readers.responses import load_response
from ingroup.readers.streams import REST_UNREAD, PieceFile, Pieces, Unreadable, peek, pieces_of

DOCUMENTS = ("response", "resource", "conversion")
NO_PAGES = {
    "revisit": "a revisit record, which only refers to an earlier capture",
    "continuation": "a continuation record, which counts as part of its page if it follows that directly",
}
DERIVED = re.compile(r"(?:[\w-]++:)+(?:\d+/)?(https?://.*)", re.IGNORECASE)  # as in urn:text:URL and screenshot:URL
NOTES = ("metadata:", "urn:X-wpull:")
MAX_HEADER = 1 << 17
RECORD_START = re.compile(rb"WARC/\d\.\d+\r?\n")
MAX_BLOCK = MAX_DOCUMENT + MAX_HEADER  # enough to see that a body under its header is too large
CUT_OFF = f"{SkipReason.CUT_OFF}: the archive ends inside this record"
NO_RECORD = f"{SkipReason.BROKEN_RECORD}: no record starts here"
STORED_BLOCK = 1 << 16  # the most that deflate stores verbatim in one run


@dataclass(slots=True)
class Record:
    """A record as stored. One without a `page` is no document, as a request is not."""

    offset: int
    page: Page | None = None
    block: bytes = b""
    content_type: str | None = None
    truncated: bool = False
    corrupt: bool = False
    origin: str | None = None  # the id of the first segment, if this is a later one
    segment: str | None = None  # its number

    def read(self, encoding: str | None = None) -> Iterator[Page]:
        if self.page and not self.page.reason:
            self.page.encoding = encoding
            load_response(self.page, self.block, self.content_type, truncated=self.truncated)
        if self.page:
            yield self.page

    def mark_corrupt(self, reason: str) -> "Record":
        self.page, self.block, self.corrupt = self.page or Page(), b"", True
        self.page.reason = reason
        return self


def read_record(found: WarcRecord) -> Record:
    """Read a record to its end."""
    headers, record = found.headers, Record(found.stream_pos)
    if (kind := headers.get("WARC-Type") or "") in DOCUMENTS or kind in NO_PAGES:
        record.page = page_of(found, kind)
        record.segment = headers.get("WARC-Segment-Number")
        record.origin = headers.get("WARC-Segment-Origin-ID") if record.segment else None
        if record.origin or not record.page.reason:
            record.block = found.reader.read(min(found.content_length, MAX_BLOCK))
        record.content_type = None if found.is_http else headers.get("Content-Type")
        record.truncated = "WARC-Truncated" in headers or bool(record.segment)
    if len(record.block) + found.consume() < found.content_length or "Content-Length" not in headers:
        record.mark_corrupt(CUT_OFF)
    return record


def page_of(found: WarcRecord, kind: str) -> Page:
    """A record's page, yet to be loaded. It has a reason if the record's header shows that there is none to score."""
    url, what = (found.headers.get("WARC-Target-URI") or "").strip("<>"), NO_PAGES.get(kind)
    if url.startswith(NOTES):
        what = "the archiver's own notes"
    elif derived := DERIVED.match(url):  # extracted text has lost the marks of the page's quotations
        url, what = derived[1], f"the archiver's own copy of a page ({url[: derived.start(1) - 1]})"
    reason = what and f"{SkipReason.NOT_A_PAGE}: {what}"
    return Page(id=found.record_id, url=url, date=found.headers.get("WARC-Date"), reason=reason)


def with_segments_joined(records: Iterable[Record]) -> Iterator[Record]:
    """Each first segment takes in the blocks of the continuation records that follow it, which keep their rows."""
    held: list[Record] = []
    for record in records:
        if held and not record.corrupt and continues(held[0], record, len(held) + 1):
            held[0].block, record.block = (held[0].block + record.block)[:MAX_BLOCK], b""
            held.append(record)
        elif record.segment == "1":
            yield from held
            held = [record]
        else:
            yield from (*held, record)
            held = []
    yield from held


def continues(first: Record, later: Record, number: int) -> bool:
    return bool(first.page and later.origin == first.page.id and later.segment == str(number))


def starts_with_continuation(file: IO[bytes], start: int) -> bool:
    file.seek(start)
    return any(record.origin for record in islice(stream_records(PieceFile(member(file))), 1))


def stream_records(file: PieceFile) -> Iterator[Record]:
    """The records of unpacked WARC, and a corrupt record for each stretch that is not one.

    Each is held back until a sound one follows, since gzip's checksum comes only after the data.
    """
    held: list[Record] = []
    for record in parse_records(file):
        if not record.corrupt or len(held) > 100:
            yield from held
            held = []
        held.append(record)
    if file.fault and held and not file.fault.startswith(SkipReason.CUT_OFF):
        held = [held[0].mark_corrupt(file.fault)]
    elif file.fault:
        held.append((held.pop() if held and held[-1].corrupt else Record(file.position)).mark_corrupt(file.fault))
    yield from held


def parse_records(file: PieceFile) -> Iterator[Record]:
    """FastWARC stops for good at a header that it cannot read, so start it again at the next one."""
    while True:
        start, last = file.position, None
        try:
            for last in ArchiveIterator(file, parse_http=False, stream_detect=False, max_header_len=MAX_HEADER):
                yield read_record(last)
            return
        except OSError:
            lost_at = min(end_of(last), file.position - 1) if last else start
            yield Record(lost_at).mark_corrupt(NO_RECORD)
            if not file.resume_at(RECORD_START, lost_at + 1):
                return


def end_of(record: WarcRecord) -> int:
    return record.stream_pos + record.headers.write(io.BytesIO()) + record.content_length + 4


def member(file: IO[bytes]) -> Pieces:
    """The content of the gzip member that starts here. It leaves the file at the member's end."""
    decompressor = gzip_decompressor()
    yield from inflate(pieces_of(file, 1 << 15), decompressor)
    file.seek(-len(decompressor.unused_data), io.SEEK_CUR)


def is_gzipped_by_record(file: IO[bytes]) -> bool:
    file.seek(0)
    if file.read(3) != GZIP:
        return False
    file.seek(0)
    return sum(not record.corrupt for record in islice(stream_records(PieceFile(member(file))), 2)) < 2


def member_records(file: IO[bytes], name: str, start: int, end: int) -> Iterator[Record]:
    """The records of the gzip members that start in a range. After a damaged member, go on at the next good one."""
    while start < end:
        file.seek(start)
        content = PieceFile(member(file))
        for record in stream_records(content):
            if record.page:
                record.page.source = f"{name}:{start}+{record.offset}" if record.offset else f"{name}:{start}"
            yield record
        start = next(member_starts(file, start + 1, end), end) if content.fault else file.tell()


def member_starts(file: IO[bytes], start: int, end: int) -> Iterator[int]:
    """The places in a range where a gzip member that holds a WARC record seems to start."""
    for offset in range(start, end, STORED_BLOCK):
        file.seek(offset)
        window, at = file.read(min(STORED_BLOCK, end - offset) + len(GZIP) - 1), -1
        while (at := window.find(GZIP, at + 1)) >= 0:
            file.seek(offset + at)
            if peek(member(file), 5)[0] == b"WARC/":
                yield offset + at


def is_boundary(file: IO[bytes], start: int, size: int) -> bool:
    """Whether a member starts here, and not a copy of one inside a record, such as an archived archive.

    Deflate breaks up what it stores verbatim, so no copy can be followed by sound members for longer than one run.
    """
    file.seek(start)
    try:
        while file.tell() < min(start + STORED_BLOCK + 1, size):
            for _ in member(file):
                pass
    except Unreadable:
        return False
    return True


def arc_records(pieces: Pieces) -> Iterator[Record]:
    from warcio.archiveiterator import ArchiveIterator as ArcIterator
    from warcio.exceptions import ArchiveLoadFailed

    file, end = PieceFile(pieces), 0
    iterator: Any = ArcIterator(file, no_record_parse=True, arc2warc=True)
    iterator.INC_RECORD = ""  # its warning of a wrong length, which is a row's reason here
    try:
        for found in iterator:
            faults = iterator.err_count
            page = Page(url=found.rec_headers["WARC-Target-URI"], date=found.rec_headers["WARC-Date"])
            block = found.raw_stream.read(MAX_BLOCK)
            record = Record(iterator.get_record_offset(), page, block)
            end = record.offset + iterator.get_record_length()
            if iterator.err_count > faults:
                yield record.mark_corrupt(f"{SkipReason.BROKEN_RECORD}: its stated length is wrong")
            elif found.rec_type == "response":
                yield record.mark_corrupt(CUT_OFF) if len(block) < min(found.length, MAX_BLOCK) else record
    except (ArchiveLoadFailed, ValueError):
        reason = file.fault or NO_RECORD + REST_UNREAD
        yield Record(end).mark_corrupt(reason)
    else:
        if file.fault:
            yield Record(file.position).mark_corrupt(file.fault)
