"""WARC files without their flagged pages, and without the other records that hold those pages' text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import IO

from ingroup.errors import IngroupError
from ingroup.filtering.marks import Mark, Marks, not_found
from ingroup.filtering.packing import Bytes, Compressor, gzip_compressor, packed
from ingroup.filtering.records import Members, Records
from ingroup.filtering.related import Place, RecordHeader, owners
from ingroup.filtering.removed import Removed
from ingroup.readers import warc
from ingroup.readers.compression import unpack
from ingroup.readers.hosts import site_of
from ingroup.readers.inputs import Source
from ingroup.readers.limits import MAX_ROW
from ingroup.readers.streams import Pieces, extended, failing, pieces_of

Stream = tuple[str, int | None]  # a file's name, and the start of a gzip member if it is read by member


@dataclass(frozen=True)
class ArchiveLayout:
    """Any two archives can be joined."""

    by_member: bool = field(compare=False)  # a record's offset is that of its gzip member


def place_in(stream: Stream, offset: int) -> Place:
    name, member = stream
    return (name, offset, 0) if member is None else (name, member, offset)


class Archives:
    """All the archives of one run, since a page's copies may lie in another file than the page.

    It finishes the scan first. `spool` then holds the removed records until each page's can be given together.
    """

    def __init__(self, files: Sequence[tuple[Source, ArchiveLayout]], marks: Marks, spool: IO[bytes]) -> None:
        self.layouts = {source.name: layout for source, layout in files}
        self.marks, self.spool = marks, spool
        flagged = [mark for mark in marks.look_ahead() if mark.name in self.layouts] if files else []
        self.flagged: dict[Place, Mark] = {(mark.name, mark.number, mark.inner): mark for mark in flagged}
        self.stops = self.by_stream(self.flagged)
        self.names = {mark.result(key) for mark in flagged for key in ("id", "url")} - {None, ""}
        headers = [header for source, _ in files if flagged for header in self.mentions(source)]
        self.owners = owners(headers, set(self.flagged))
        self.headers = {header.place: header for header in headers if header.place in self.owners}
        self.spooled: dict[Place, tuple[int, int]] = {}  # where each removed record starts there, and its size

    def by_stream(self, places: Iterable[Place]) -> dict[Stream, list[int]]:
        offsets: defaultdict[Stream, list[int]] = defaultdict(list)
        for name, number, inner in sorted(places):
            by_member = self.layouts[name].by_member
            offsets[name, number if by_member else None].append(inner if by_member else number)
        return dict(offsets)

    def records(self, stream: Stream, content: Pieces) -> Records:
        return Records(content, self.stops.get(stream, ()))

    def mentions(self, source: Source) -> Iterator[RecordHeader]:
        """The headers that name a flagged page's id or address."""
        with source.open() as file:
            if not self.layouts[source.name].by_member:
                stream = source.name, None
                yield from self.mentions_in(stream, self.records(stream, unpack(pieces_of(file))))
                return
            members, start = Members(file, source.size or 0), 0
            while start < members.size:
                found, start = self.mentions_in_member(source.name, members, start)
                yield from found

    def mentions_in_member(self, name: str, members: Members, start: int) -> tuple[list[RecordHeader], int]:
        """Also the member's end. A damaged member is left as it is."""
        lone = members.lone_record(start)
        if lone and not RecordHeader.parse((name, start, 0), lone[0]).mentions(self.names):
            return [], lone[1]
        records = self.records((name, start), members.content(start))
        found = list(self.mentions_in((name, start), records))
        return [] if records.faulty else found, members.end(start, records.faulty)

    def mentions_in(self, stream: Stream, records: Records) -> Iterator[RecordHeader]:
        headers = (
            RecordHeader.parse(place_in(stream, record.offset), record.header) for record in records if record.header
        )
        return (header for header in headers if header.mentions(self.names))

    def copy(self, sources: Sequence[Source], new: Compressor | None) -> Iterator[Bytes]:
        """The kept records. Each is compressed by itself, as readers of WARC expect."""
        for source in sources:
            list(self.marks.of(source.name))
            with source.open() as file:
                if self.layouts[source.name].by_member:
                    yield from self.copy_members(source.name, Members(file, source.size or 0), new)
                    continue
                records = self.records((source.name, None), unpack(pieces_of(file)))
                yield from self.copy_records((source.name, None), records, new)
            if records.cut_off and source is not sources[-1] and new is not gzip_compressor:
                raise IngroupError(
                    f"{source.name} ends inside a record, which would swallow the start of the next archive. "
                    "Write to a .warc.gz file, or to a folder."
                )

    def copy_members(self, name: str, members: Members, new: Compressor | None) -> Iterator[Bytes]:
        """From gzip to gzip, a member that loses nothing is not unpacked. Nor is a damaged one in any case."""
        changed = {member for file, member, _ in self.owners if file == name}
        upcoming, start = sorted(changed, reverse=True), 0
        while start < members.size:
            if new is gzip_compressor:
                yield from members.stored(start, start := upcoming.pop() if upcoming else members.size)
                if start == members.size:
                    return
            head, fault = extended(b"", content := members.content(start), MAX_ROW)
            if fault and start not in changed:
                yield from packed(members.stored(start, start := members.end(start, True)), new)
                continue
            records = self.records((name, start), chain([head], failing(fault) if fault else content))
            yield from self.copy_records((name, start), records, new)
            start = members.end(start, records.faulty)

    def copy_records(self, stream: Stream, records: Records, new: Compressor | None) -> Iterator[Bytes]:
        for record in records:
            if (place := place_in(stream, record.offset)) in self.owners:
                self.spooled[place] = self.spool.tell(), sum(map(self.spool.write, record.pieces))
            else:
                yield from packed(record.pieces, new)

    def account(self, removed: Removed) -> None:
        """Each page with its request and metadata; and then its copies, which a scan counts as documents too."""
        together: defaultdict[Place, list[Place]] = defaultdict(list)
        for place in self.spooled:
            together[self.owners[place]].append(place)
        for page, mark in self.flagged.items():
            if page not in self.spooled:
                raise not_found(mark)
            copies = [place for place in together[page] if place != page and self.is_document(place)]
            removed.add(mark, b"".join(self.stored(place) for place in together[page] if place not in copies))
            if copies:
                reason = f"copy of {mark.result('id')}"
                rows = [row_of(self.headers[place], reason) for place in copies]
                removed.add_unflagged(rows, list(map(self.stored, copies)))

    def is_document(self, place: Place) -> bool:
        return self.headers[place]["type"] in (*warc.DOCUMENTS, *warc.NO_PAGES)

    def stored(self, place: Place) -> bytes:
        start, size = self.spooled[place]
        self.spool.seek(start)
        return self.spool.read(size)


def row_of(header: RecordHeader, reason: str) -> dict[str, str | None]:
    name, number, inner = header.place
    source = f"{name}:{number}+{inner}" if inner else f"{name}:{number}"
    where = {"site": site_of(header.url), "url": header.url, "source": source}
    return {"id": header["record-id"], **where, "status": "skipped", "reason": reason}
