"""The crawl's WARC file, which is whole at every moment and is all that resuming needs.

A visit is stored as its reply, if it has one, and a metadata record of the rest. Only a page's reply is a response
record, so that whoever scans the archive takes no robots.txt for a page.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import partial
from http.client import responses
from io import BytesIO
from pathlib import Path
from typing import Any
from uuid import uuid4

from warcio.archiveiterator import ArchiveIterator
from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser
from warcio.warcwriter import BufferWARCWriter

from ingroup.crawl.fetching import USER_AGENT
from ingroup.crawl.visits import Link, Reply, Visit
from ingroup.documents import SkipReason
from ingroup.errors import IngroupError
from ingroup.files import locked, writing
from ingroup.readers.streams import Unreadable, peek
from ingroup.readers.warc import member

FORMAT_VERSION = 1
FINISHED = "urn:ingroup:crawl-finished"
HTTP, JSON = "application/http; msgtype=response", "application/json"
new_writer = partial(BufferWARCWriter, gzip=True, warc_version="1.1")


@dataclass(frozen=True)
class Stored:
    """A visit, and the id and offset of its first record."""

    visit: Visit
    id: str
    offset: int


class Archive:
    """A write can be cut short by a kill, but a rename cannot.

    So records go first to a hidden shadow, which changes places with the archive and catches up at the next write.
    """

    def __init__(self, path: Path, force: bool) -> None:
        self.path, self.force = path, force
        self.shadow, self.aside, self.replaced = map(self.hidden, ("shadow", "aside", "replaced"))
        self.lag = b""  # what the shadow lacks
        self.size = 0

    def hidden(self, suffix: str) -> Path:
        return self.path.with_name(f".{self.path.name}.{suffix}")

    @contextmanager
    def opened(self, identity: dict[str, str]) -> Iterator[None]:
        """Begin the archive, or go on with it if it is an unfinished crawl of this identity."""
        with writing(self.path), locked(self.hidden("lock"), f"{self.path} is being written by another crawl"):
            try:
                self.prepare({"crawl-format": str(FORMAT_VERSION), **identity})
                yield
            finally:
                self.shadow.unlink(missing_ok=True)

    def prepare(self, identity: dict[str, str]) -> None:
        if self.aside.exists() and not self.path.exists():
            self.aside.replace(self.path)
        self.aside.unlink(missing_ok=True)
        try:
            self.size = self.check(identity) if self.path.exists() else 0
        except IngroupError:
            if not self.force:
                raise
            self.path.replace(self.replaced)
        if self.size:
            os.truncate(self.path, self.size)
            shutil.copyfile(self.path, self.shadow)
        else:
            about = {"software": USER_AGENT, "format": "WARC File Format 1.1", "robots": "obey", **identity}
            writer = new_writer()
            writer.write_record(writer.create_warcinfo_record(self.path.name, about))
            self.shadow.write_bytes(b"")
            self.append(writer.get_contents())

    def discard(self) -> None:
        """Put back whatever had the archive's name."""
        self.path.unlink()
        if self.replaced.exists():
            self.replaced.replace(self.path)

    def check(self, identity: dict[str, str]) -> int:
        """Where the last whole visit ends. A copy of an archive may have been cut off after that."""
        size = 0
        for record, content, _, end in self.records():
            if not size:
                self.check_identity(content.decode(errors="replace") if record.rec_type == "warcinfo" else "", identity)
            if record.rec_headers["WARC-Target-URI"] == FINISHED:
                raise self.taken("is a finished crawl")
            size = end if not size or record.content_type == JSON else size
        if not size:
            raise self.taken("already exists, and is not a crawl that can be resumed")
        return size

    def check_identity(self, info: str, identity: dict[str, str]) -> None:
        different = [name for name, value in identity.items() if f"{name}: {value}" not in info.splitlines()]
        if "crawl-format" in different:
            raise self.taken("already exists, and is not a crawl that can be resumed")
        if different:
            what = " and ".join(name.removeprefix("crawl-") for name in different)
            raise self.taken(f"is another crawl, which differs in its {what}")

    def taken(self, how: str) -> IngroupError:
        return IngroupError(f"{self.path} {how}. Choose another name for the output, or start afresh with --force.")

    def records(self) -> Iterator[tuple[ArcWarcRecord, bytes, int, int]]:
        """Each whole record, with its payload, start and end."""
        with self.path.open("rb") as file:
            start, size = 0, self.path.stat().st_size
            while start < size:
                try:
                    head, pieces = peek(member(file), 8)
                    if not start and head != b"WARC/1.1":
                        return
                    record = next(iter(ArchiveIterator(BytesIO(b"".join(pieces)))))
                except Unreadable as error:
                    if str(error).startswith(SkipReason.CUT_OFF):
                        return
                    raise self.taken(f"is damaged at byte {start}, and cannot be resumed") from error
                yield record, record.raw_stream.read(), start, (start := file.tell())

    def visits(self) -> Iterator[Stored]:
        reply, first = None, None
        for record, content, start, _ in self.records():
            if record.rec_type != "warcinfo":
                first = first or (record.rec_headers["WARC-Record-ID"], start)
                if record.content_type == HTTP:
                    reply = stored_reply(record, content)
                else:
                    note = json.loads(content)
                    yield Stored(Visit(**note | {"link": Link(**note["link"]), "reply": reply}), *first)
                    reply, first = None, None

    def store(self, visit: Visit) -> Stored:
        stored, writer = Stored(visit, f"<{uuid4().urn}>", self.size), new_writer()
        date = datetime.fromtimestamp(visit.time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        headers = {"WARC-Date": date, "WARC-Record-ID": stored.id}
        if visit.reply:
            write_reply(writer, "response" if visit.kind == "page" else "metadata", visit.reply, headers)
            headers = {"WARC-Date": date, "WARC-Concurrent-To": stored.id}
        note = {"link": asdict(visit.link)} | {name: vars(visit)[name] for name in ("kind", "time", "fault", "wait")}
        write(writer, "metadata", visit.link.url, JSON, json.dumps(note).encode(), headers)
        self.append(writer.get_contents())
        return stored

    def finish(self) -> None:
        write(writer := new_writer(), "metadata", FINISHED, JSON, b"{}", {})
        self.append(writer.get_contents())
        self.replaced.unlink(missing_ok=True)

    def append(self, records: bytes) -> None:
        with self.shadow.open("ab") as file:
            file.write(self.lag + records)
            file.flush()
            os.fsync(file.fileno())
        if self.size:
            try:
                os.link(self.path, self.aside)
            except OSError:  # with no hard links, as on FAT, the archive goes by the other name for an instant
                self.path.replace(self.aside)
        else:
            self.aside.write_bytes(b"")
        self.shadow.replace(self.path)
        self.aside.replace(self.shadow)
        self.lag, self.size = records, self.size + len(records)


def write(
    writer: BufferWARCWriter, kind: str, url: str, media: str, block: bytes, headers: dict[str, str], **more: Any
) -> None:
    writer.write_record(writer.create_warc_record(url, kind, BytesIO(block), len(block), media, headers, **more))


def write_reply(writer: BufferWARCWriter, kind: str, reply: Reply, headers: dict[str, str]) -> None:
    known = {"WARC-Truncated": reply.truncated, "WARC-IP-Address": reply.address}
    headers = headers | {name: value for name, value in known.items() if value}
    http = StatusAndHeaders(f"{reply.status} {responses.get(reply.status, 'Unknown')}", reply.headers, reply.protocol)
    if kind == "response":
        write(writer, kind, reply.url, HTTP, reply.body, headers, http_headers=http)
    else:
        write(writer, kind, reply.url, HTTP, http.to_bytes() + reply.body, headers)


def stored_reply(record: ArcWarcRecord, content: bytes) -> Reply:
    http, rest, about = record.http_headers, BytesIO(content), record.rec_headers
    http = http or StatusAndHeadersParser([], verify=False).parse(rest)
    url, truncated = about["WARC-Target-URI"], about["WARC-Truncated"]
    return Reply(url, int(http.get_statuscode()), http.headers, rest.read(), truncated)
