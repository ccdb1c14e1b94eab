"""Choosing the few documents that a report quotes, in one pass and in little memory."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import polars as pl

from ingroup.documents import Batch
from ingroup.errors import IngroupError
from ingroup.readers.chats import address_of, addresses
from ingroup.readers.chunking import cut_sources
from ingroup.readers.fields import Fields
from ingroup.sites.originals import Originals

MOST_QUOTED_SITES = 25
LEAST_EACH, MOST_IN_ALL = 2, 8  # quotes for each site, which are more where the sites are few
MOST_QUOTING = 4  # pages that only quote
PLACE = re.compile(r"(?s)(.*?)(?::(\d+)(?:\+\d+)?)?")


class TopDocuments:
    """The highest few distinct documents seen so far."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.rows: list[dict[str, Any]] = []
        self.forwarded = 0  # of all that were offered

    def offer(self, rows: pl.DataFrame) -> None:
        """They come highest first."""
        self.forwarded += int(rows["forwarded"].sum())
        if len(self.rows) == self.limit:
            rows = rows.filter(pl.col("score") > self.rows[-1]["score"])
        held = pl.Series([row["digest"] for row in self.rows], dtype=pl.String)
        rows = rows.filter(pl.col("digest").is_first_distinct(), ~pl.col("digest").is_in(held.implode()))
        self.rows = sorted([*self.rows, *rows.head(self.limit).to_dicts()], key=lambda row: -row["score"])[: self.limit]


def quoted_sites(ranking: pl.DataFrame) -> pl.DataFrame:
    """The sites whose pages a report quotes."""
    assessed = ranking.drop_nulls("militancy")
    return (assessed.filter(pl.col("flagged") > 0) if ranking["flagged"].sum() else assessed).head(MOST_QUOTED_SITES)


def top_documents(
    explained: Iterable[pl.DataFrame], sites: list[str | None]
) -> tuple[dict[str | None, TopDocuments], TopDocuments]:
    """Those of each site, and those that only quote. A page that a model passed is never shown."""
    tops = {site: TopDocuments(max(LEAST_EACH, MOST_IN_ALL // len(sites))) for site in sites}
    by_address, address = {site and address_of(site): top for site, top in tops.items()}, addresses(pl.col("site"))
    among = address.is_in(pl.Series(list(by_address), dtype=pl.String).implode(), nulls_equal=True)
    quoting = TopDocuments(MOST_QUOTING)
    for batch in explained:
        rows = batch.drop_nulls(["text", "score"]).sort("score", descending=True, maintain_order=True)
        quoting.offer(rows.filter("quoted"))
        for (key,), own in rows.filter(pl.col("flagged").fill_null(True), among).group_by(address=address):
            by_address[key].offer(own)
    return tops, quoting


def add_sections(rows: list[dict[str, Any]], originals: Originals) -> None:
    """Results do not say which lines were links, so the files that were scanned are asked, if they are at hand."""
    lacking = [row for row in rows if not row.get("sections") and row["source"] and "\n" in row["text"]]
    for batch in batches_at([row["source"] for row in lacking], originals):
        found = dict(batch.select("text", "sections").rows())
        for row in lacking:
            row["sections"] = row.get("sections") or found.get(row["text"])


def batches_at(sources: list[str], originals: Originals) -> Iterator[Batch]:
    """Only the chunks that hold these places, taken as bytes. So of a large table only the start is read."""
    places = defaultdict(list)
    for match in filter(None, map(PLACE.fullmatch, sources)):
        places[match[1]].append(int(match[2] or 0))
    fields = Fields(originals.text_fields[0], encoding=originals.encodings[0])
    for name, wanted in places.items():
        done = 0
        with suppress(IngroupError):
            for chunk in cut_sources(originals.locate(name)[:1], fields):
                if any(done <= place < done + chunk.size for place in wanted):
                    yield from chunk.read()
                if (done := done + chunk.size) > max(wanted):
                    break
