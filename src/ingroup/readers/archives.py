"""Cutting web archives (WARC, WET, ARC and WACZ) into tasks."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import takewhile
from typing import IO

from ingroup.documents import SkipReason
from ingroup.readers import warc
from ingroup.readers.compression import unpack
from ingroup.readers.fields import Fields
from ingroup.readers.inputs import Source
from ingroup.readers.limits import BLOCK, MAX_DOCUMENT
from ingroup.readers.pages import Page
from ingroup.readers.streams import REST_UNREAD, PieceFile, Pieces, Unreadable, peek, pieces_of
from ingroup.readers.tasks import OpenFile, ReadTask, skipped
from ingroup.readers.warc import Record

Records = Callable[[], Iterable[Record]]  # picklable, as a task is
REMOTE_BLOCK = 16 * BLOCK  # each cut in a remote file costs a request
MAX_NESTING = 4  # of packages
ZIP = b"PK\3\4"
ARCHIVE_NAME = re.compile(r"(?:^|/)[^./][^/]*\.(warc|wacz)(?:\.gz|\.zst)?$", re.IGNORECASE)
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError)
DAMAGED_PACKAGE = f"{SkipReason.BROKEN_RECORD}: the package is damaged{REST_UNREAD}"


def cut(opened: OpenFile, fields: Fields) -> Iterator[ReadTask]:
    """An archive that holds no page at all, as one of requests or metadata does not, gets a row that says so."""
    has_rows = not opened.head
    for records in cut_archive(opened):
        task = partial(read_records, records, fields.encoding)
        has_rows = has_rows or any(True for _ in task())
        yield task
    if not has_rows:
        yield skipped(opened.source.name, f"{SkipReason.NO_DOCUMENTS}: the archive holds no captured page")


def cut_archive(opened: OpenFile) -> Iterator[Records]:
    source = opened.source
    if opened.format == "wacz":
        return cut_wacz(opened)
    if opened.format == "arc":
        return bundle(with_sources(warc.arc_records(opened.pieces), source.name))
    if is_read_by_member(opened):
        return cut_members(opened, source.size or 0)
    if opened.plain:
        return cut_plain(opened)
    return bundle(with_sources(warc.stream_records(PieceFile(opened.pieces)), source.name))


def is_read_by_member(opened: OpenFile) -> bool:
    """Whether a WARC file is gzipped record by record, so that its offsets are those of the file as stored."""
    source = opened.source
    if opened.plain:  # as it may seem only because its first bytes are damaged
        return source.name.endswith(".gz") and not opened.head.startswith(b"WARC/")
    if source.size is None:
        return False
    with source.open() as file:
        return warc.is_gzipped_by_record(file)


def cut_members(opened: OpenFile, size: int, start: int = 0) -> Iterator[Records]:
    """Ranges of whole gzip members, found by looking only near each cut."""
    file = opened.file
    while start < size:
        near = start + (REMOTE_BLOCK if opened.source.remote else BLOCK)
        cuts = (at for at in warc.member_starts(file, near, size) if warc.is_boundary(file, at, size))
        end = next((at for at in cuts if not warc.starts_with_continuation(file, at)), size)
        opened.progress = end
        yield partial(read_members, opened.source, start, end)
        start = end


def read_members(source: Source, start: int, end: int) -> Iterator[Record]:
    with source.open() as file:
        yield from warc.member_records(file, source.name, start, end)


def cut_plain(opened: OpenFile) -> Iterator[Records]:
    start = 0
    for record in warc.stream_records(PieceFile(opened.pieces)):
        if record.offset - start > 4 * BLOCK and not (record.corrupt or record.origin):
            yield partial(read_plain, opened.source, start, record.offset)
            start = record.offset
    yield partial(read_plain, opened.source, start, opened.progress + 1)


def read_plain(source: Source, start: int, end: int) -> Iterator[Record]:
    with source.open() as file:
        file.seek(start)
        records = takewhile(lambda record: start + record.offset < end, warc.stream_records(PieceFile(pieces_of(file))))
        yield from with_sources(records, source.name, start)


def cut_wacz(opened: OpenFile) -> Iterator[Records]:
    source = opened.source
    try:
        package = open_package(opened.file if opened.plain else io.BytesIO(b"".join(opened.pieces)))
    except ZIP_FAULTS:  # its index, which comes last, is gone, but its archives are stored as they are
        size = (source.size or 0) if opened.plain else 0
        first = next(warc.member_starts(opened.file, 0, size), size) if size else 0
        yield from cut_members(opened, size, first)
        reason = f"{SkipReason.CUT_OFF}: the package has lost its index, so only gzipped archives were read"
        yield from bundle([Record(0, Page(source.name, reason=reason))])
        return
    for task in bundle(package_records(package, source.name)):
        opened.progress = max(opened.progress, opened.file.tell() if opened.plain else 0)
        yield task


def open_package(file: IO[bytes]) -> zipfile.ZipFile:
    """If it is cut off, the last index that is left may be that of a package inside it."""
    package = zipfile.ZipFile(file)
    if min((member.header_offset for member in package.infolist()), default=0):
        raise zipfile.BadZipFile
    return package


def package_records(package: zipfile.ZipFile, name: str, depth: int = 1) -> Iterator[Record]:
    """The records of each archive in a package, and in the packages that it holds."""
    archives = 0
    for member in package.infolist():
        place, named = f"{name}:{member.filename}", ARCHIVE_NAME.search(member.filename)
        magic, pieces = peek(unpack(zipped(package, member)), 11)
        kind = named[1].lower() if named else None
        if magic.startswith(ZIP) or kind == "wacz":
            yield from inner_records(package, member, place, depth)
        elif magic == b"filedesc://":
            yield from with_sources(warc.arc_records(pieces), place)
        elif magic.startswith(b"WARC/") or kind == "warc" or (member.file_size and not magic):  # it cannot be opened
            yield from with_sources(warc.stream_records(PieceFile(pieces)), place)
        else:
            continue
        archives += 1
    if not archives:
        yield Record(0, Page(name, reason=f"{SkipReason.BROKEN_RECORD}: the package holds no archive"))


def inner_records(package: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, depth: int) -> Iterator[Record]:
    if depth == MAX_NESTING:
        yield Record(0, Page(name, reason=f"{SkipReason.TOO_COMPLEX}: packages nested too deeply"))
        return
    try:
        with package.open(member) as file:
            yield from package_records(open_package(file), name, depth + 1)
    except ZIP_FAULTS:
        yield Record(0, Page(name, reason=DAMAGED_PACKAGE))


def zipped(package: zipfile.ZipFile, member: zipfile.ZipInfo) -> Pieces:
    try:
        with package.open(member) as file:
            yield from pieces_of(file)
    except ZIP_FAULTS as error:
        raise Unreadable(DAMAGED_PACKAGE) from error


def with_sources(records: Iterable[Record], name: str, start: int = 0) -> Iterator[Record]:
    for record in records:
        if record.page:
            record.page.source = f"{name}:{start + record.offset}"
            yield record


def bundle(records: Iterable[Record]) -> Iterator[Records]:
    """Runs of records that are carried along, for an archive that can only be read from its start."""
    taken, size = [], 0
    for record in records:
        taken.append(record)
        size += 500 + len(record.block)
        if size > (2 * MAX_DOCUMENT if record.segment else 2 * BLOCK):
            yield taken.copy
            taken, size = [], 0
    yield taken.copy


def read_records(records: Records, encoding: str | None) -> Iterator[Page]:
    return (page for record in warc.with_segments_joined(records()) for page in record.read(encoding))
