"""Reading the user's seeds: a list of addresses, or a table with a column of them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from ingroup.crawl.addresses import web_url
from ingroup.crawl.visits import Link
from ingroup.errors import IngroupError
from ingroup.readers import table
from ingroup.readers.encodings import decode
from ingroup.readers.fields import tidy
from ingroup.readers.records import records
from ingroup.readers.tables import SEPARATORS

COLUMNS = ("url", "urls", "seed", "seeds", "link", "address", "website", "domain", "host", "site")
OTHER_TABLES = (".xlsx", ".parquet", ".json", ".jsonl")
BARE = re.compile(r"(?:(?:[\w-]+\.)+[^\W\d][\w-]+\.?|\d+(?:\.\d+){3}|localhost|\[[\w:.]+\])(:\d+)?(?:[/?#]\S*)?")
BULLET = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+")

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Seeds:
    links: list[Link]
    rejected: list[str]  # each with its place

    @classmethod
    def of(cls, seeds: Path | Iterable[str]) -> "Seeds":
        name, cells = (f"{seeds}:", read_cells(seeds)) if isinstance(seeds, Path) else ("seed ", enumerate(seeds, 1))
        found = [(place, cell, seed_link(cell)) for place, cell in cells]
        rejected = [f"{name}{place}: {cell[:100]!r}" for place, cell, link in found if not link]
        if not (links := list(dict.fromkeys(link for _, _, link in found if link))):
            raise IngroupError(
                f"There is no http or https address among the seeds{f' ({rejected[0]})' if rejected else ''}. "
                "Give one on each line, or a table with a column named url."
            )
        return cls(links, rejected)


def seed_link(cell: str) -> Link | None:
    """Analysts often write addresses so that they cannot be clicked, as in `hxxp://name[.]org`."""
    written = re.sub("^hxxp", "http", cell.strip().replace("[.]", "."), flags=re.IGNORECASE).removeprefix("//")
    if bare := BARE.fullmatch(written):
        guessed = bare[1] in (None, ":443")
        url = web_url(f"{'https' if guessed else 'http'}://{written}")
        return Link(url, guessed=guessed) if url else None
    url = web_url(written)
    return Link(url) if url else None


def read_cells(path: Path) -> list[tuple[int, str]]:
    """The cells that should be addresses, each with its line."""
    if not path.exists():
        raise IngroupError(f"There is no file {path}. Seeds are a text file with an address on each line, or a CSV.")
    if path.suffix.lower() in OTHER_TABLES:
        frame = table(path)
        return address_column(list(enumerate([frame.columns, *map(list, frame.fill_null("").rows())], 1)))
    lines = ["" if line.lstrip().startswith("#") else line for line in decode(path.read_bytes()).splitlines()]
    layouts = [[(line, cells or [""]) for line, cells in records("\n".join(lines), mark, 1)] for mark in SEPARATORS]
    has_header = any(len(rows[0][1]) > 1 and header_of(rows) for rows in layouts if rows)
    if path.suffix.lower() not in (".csv", ".tsv") and not has_header:
        return address_column([(place, [cell]) for place, line in enumerate(lines, 1) for cell in listed(line)])
    return address_column(max(layouts, key=lambda rows: sum(len(cells) > 1 for _, cells in rows)))


def listed(line: str) -> list[str]:
    """The first word of a line, and the addresses that follow it at once. The rest is a note."""
    words = (line[bullet.end() :] if (bullet := BULLET.match(line)) else line).split()
    parts = [part for word in words for part in ([word] if "/" in word else re.split("[,;]", word))]
    cells = list(filter(None, (part.strip('<>",;') for part in parts)))
    return [*cells[:1], *takewhile(seed_link, cells[1:])]


def header_of(rows: list[Row]) -> tuple[int, list[str]] | None:
    """The place and names of a row that names a column of addresses."""
    named = ((place, list(map(tidy, cells))) for place, (_, cells) in enumerate(rows[:20]))
    return next(((place, names) for place, names in named if not set(COLUMNS).isdisjoint(names)), None)


def address_column(rows: list[Row]) -> list[tuple[int, str]]:
    """The column with most addresses, of those that are named like one. A header that is not known is passed over."""
    width = max((len(cells) for _, cells in rows), default=1)
    columns = [
        [(line, cells[at]) for line, cells in rows if "".join(cells[at : at + 1]).strip()] for at in range(width)
    ]
    counts = [sum(bool(seed_link(cell)) for _, cell in column) for column in columns]
    top, names = header_of(rows) or (0, [])
    named = [names.index(name) for name in COLUMNS if name in names and counts[names.index(name)]]
    column = columns[named[0] if named else counts.index(max(counts))]
    if named:
        return [(line, cell) for line, cell in column if line > rows[top][0]]
    first = column[0][1] if column else ""
    return column if seed_link(first) or re.search(r"[.:]\S", first) else column[1:]
