"""Which other records of an archive go with a flagged page: its request, its metadata, and copies of its text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from ingroup.readers.warc import DERIVED

Place = tuple[str, int, int]  # a file's name, an offset in it, and an offset in the gzip member there
FIELD = re.compile(r"\nWARC-([\w-]+)[ \t]*:[ \t]*([^\r\n]*)", re.IGNORECASE)
ORIGINS = ("refers-to", "segment-origin-id")
CAPTURES = ("response", "resource", "revisit")


@dataclass(frozen=True)
class RecordHeader:
    """What a record says of itself and of others."""

    place: Place
    fields: dict[str, str]  # in lower case, and without `WARC-`
    concurrent: list[str]  # the ids of records that were made with it

    @classmethod
    def parse(cls, place: Place, header: bytes) -> "RecordHeader":
        pairs = [(name.lower(), value.strip()) for name, value in FIELD.findall(header.decode(errors="replace"))]
        return cls(place, dict(pairs), [value for name, value in pairs if name == "concurrent-to"])

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    @property
    def url(self) -> str:
        """Of the page, where this is an archiver's copy of it such as `urn:text:URL`."""
        target = self["target-uri"].strip("<>")
        return copy[1] if (copy := DERIVED.match(target)) else target

    @property
    def origins(self) -> list[str]:
        """The ids of the records that it was made from."""
        return [self[name] for name in ORIGINS if self[name]]

    @property
    def is_capture(self) -> bool:
        return self["type"] in CAPTURES and self.url == self["target-uri"].strip("<>")

    @property
    def time(self) -> float:
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(self["date"]).timestamp()
        return 0.0

    def mentions(self, names: set[str]) -> bool:
        """Whether it names any of these ids and addresses."""
        own = self.url, self["record-id"], self["refers-to-target-uri"].strip("<>")
        return not names.isdisjoint([*own, *self.origins, *self.concurrent])


def owners(headers: Sequence[RecordHeader], flagged: set[Place]) -> dict[Place, Place]:
    """For each record that is to go, the flagged page with which it goes. `headers` are in the order of the input."""
    pages = Captures(headers, flagged)
    found = {place: place for place in flagged}
    for header in headers:
        if header["type"] == "revisit" and (first := pages.revisited(header)) and first.place in flagged:
            found[header.place] = first.place
    for header in headers:
        if header.place not in found and not header.is_capture and header["type"] != "warcinfo":
            page = pages.made_with(header)
            found |= {header.place: found[page.place]} if page and page.place in found else {}
    return found


class Captures:
    """The captures among some records. An address may have been captured twice, with another text each time."""

    def __init__(self, headers: Sequence[RecordHeader], flagged: set[Place]) -> None:
        self.order = {header.place: number for number, header in enumerate(headers)}
        self.index: defaultdict[tuple[str, str], list[RecordHeader]] = defaultdict(list)
        for header in headers:
            keys = [("id", header["record-id"])] * (header.is_capture or header.place in flagged)
            if header.is_capture:
                keys += [("url", header.url), *(("concurrent", other) for other in header.concurrent)]
                keys += [("digest", header["payload-digest"])] * (header["type"] != "revisit")
            for key in keys:
                self.index[key].append(header)

    def having(self, key: str, values: Iterable[str]) -> list[RecordHeader]:
        return [page for value in values if value for page in self.index.get((key, value), [])]

    def revisited(self, header: RecordHeader) -> RecordHeader | None:
        pages = self.having("id", header.origins) or self.having("digest", [header["payload-digest"]])
        return self.nearest(header, pages)

    def made_with(self, header: RecordHeader) -> RecordHeader | None:
        """The page that it names, or that names it; or else the nearest capture of its address."""
        named = self.having("id", header.origins + header.concurrent) or self.having(
            "concurrent", [header["record-id"]]
        )
        return self.nearest(header, named if named or header.origins else self.having("url", [header.url]))

    def nearest(self, header: RecordHeader, pages: list[RecordHeader]) -> RecordHeader | None:
        """In time, and then in the input. Between two pages a request goes with the later, and all else the earlier."""
        lean = 0.5 if header["type"] == "request" else -0.5
        time, at = header.time, self.order[header.place] + lean
        return min(pages, key=lambda page: (abs(page.time - time), abs(self.order[page.place] - at)), default=None)
