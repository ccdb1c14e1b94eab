"""Cutting web archives (WARC, WET, ARC and WACZ) into tasks."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import takewhile

from ingroup.documents import SkipReason
from ingroup.readers import warc
from ingroup.readers.compression import unpack
from ingroup.readers.fields import Fields
from ingroup.readers.inputs import Source
from ingroup.readers.limits import BLOCK
from ingroup.readers.pages import Page
from ingroup.readers.streams import PieceFile, Pieces, Unreadable, pieces_of
from ingroup.readers.tasks import OpenFile, ReadTask, skipped
from ingroup.readers.warc import Record

REMOTE_BLOCK = 16 * BLOCK  # each cut in a remote file costs a request


def cut(opened: OpenFile, fields: Fields) -> Iterator[ReadTask]:
    source = opened.source
    if opened.format == "wacz":
        return cut_wacz(opened)
    if opened.format == "arc":
        return bundle(with_sources(warc.arc_records(opened.pieces), source.name))
    if opened.plain and source.name.endswith(".gz") and not opened.head.startswith(b"WARC/"):
        return cut_members(opened, source.size or 0)  # its first bytes are damaged
    if opened.plain:
        return cut_plain(opened)
    if source.size is not None:
        with source.open() as file:
            if warc.is_gzipped_by_record(file):
                return cut_members(opened, source.size)
    return bundle(with_sources(warc.stream_records(PieceFile(opened.pieces)), source.name))


def cut_members(opened: OpenFile, size: int, start: int = 0) -> Iterator[ReadTask]:
    """Ranges of whole gzip members, found by looking only near each cut."""
    file = opened.file
    while start < size:
        near = start + (REMOTE_BLOCK if opened.source.remote else BLOCK)
        end = next((at for at in warc.member_starts(file, near, size) if warc.is_boundary(file, at, size)), size)
        opened.progress = end
        yield partial(read_members, opened.source, start, end)
        start = end


def read_members(source: Source, start: int, end: int) -> Iterator[Page]:
    with source.open() as file:
        yield from read_records(warc.member_records(file, source.name, start, end))


def cut_plain(opened: OpenFile) -> Iterator[ReadTask]:
    start = 0
    for record in warc.stream_records(PieceFile(opened.pieces)):
        if record.offset - start > 4 * BLOCK and not record.corrupt:
            yield partial(read_plain, opened.source, start, record.offset)
            start = record.offset
    yield partial(read_plain, opened.source, start, opened.progress + 1)


def read_plain(source: Source, start: int, end: int) -> Iterator[Page]:
    with source.open() as file:
        file.seek(start)
        records = takewhile(lambda record: start + record.offset < end, warc.stream_records(PieceFile(pieces_of(file))))
        yield from read_records(with_sources(records, source.name, start))


def cut_wacz(opened: OpenFile) -> Iterator[ReadTask]:
    source = opened.source
    try:
        package = zipfile.ZipFile(opened.file if opened.plain else io.BytesIO(b"".join(opened.pieces)))
    except zipfile.BadZipFile:  # its index, which comes last, is gone, but its archives are stored as they are
        size = (source.size or 0) if opened.plain else 0
        first = next(warc.member_starts(opened.file, 0, size), size) if size else 0
        yield from cut_members(opened, size, first)
        yield skipped(source.name, f"{SkipReason.CUT_OFF}: the package has lost its index")
        return
    for member in package.infolist():
        if ".warc" in member.filename:
            records = warc.stream_records(PieceFile(unpack(zipped(package, member))))
            for task in bundle(with_sources(records, f"{source.name}:{member.filename}")):
                opened.progress = max(opened.progress, opened.file.tell() if opened.plain else 0)
                yield task


def zipped(package: zipfile.ZipFile, member: zipfile.ZipInfo) -> Pieces:
    try:
        with package.open(member) as file:
            yield from pieces_of(file)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise Unreadable(f"{SkipReason.BROKEN_RECORD}: the package is damaged") from error


def with_sources(records: Iterable[Record], name: str, start: int = 0) -> Iterator[Record]:
    for record in records:
        if record.page:
            record.page.source = f"{name}:{start + record.offset}"
            yield record


def bundle(records: Iterable[Record]) -> Iterator[ReadTask]:
    """Tasks that carry their records, for an archive that can only be read from its start."""
    taken, size = [], 0
    for record in records:
        taken.append(record)
        size += 500 + len(record.block)
        if size > 2 * BLOCK:
            yield partial(read_records, taken)
            taken, size = [], 0
    yield partial(read_records, taken)


def read_records(records: Iterable[Record]) -> Iterator[Page]:
    return (page for record in records for page in record.read())
