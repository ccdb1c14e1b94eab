"""Scoring the pages of a crawl as they come, and keeping what was found."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from typing import Any

import polars as pl
from w3lib.html import get_meta_refresh

from ingroup.crawl.addresses import with_encoded_query
from ingroup.crawl.archive import Stored
from ingroup.crawl.visits import Visit
from ingroup.documents import Batch, SkipReason
from ingroup.errors import UsageError
from ingroup.model.model import Model
from ingroup.readers import Fields, read_page, site_of
from ingroup.readers.encodings import detect
from ingroup.readers.pages import Page, charset_of
from ingroup.readers.rows import page_rows, to_batch
from ingroup.readers.streams import Unreadable

DIGITS = re.compile(r"\d+")
MAX_REPEATS = 25


class PageResults:
    def __init__(self, model: Model, label: str | None, archive: str) -> None:
        check_label(model, label)
        self.model, self.label, self.archive = model, label, archive
        self.blocks: list[pl.DataFrame] = []
        self.rows: list[pl.DataFrame] = []
        self.sites: set[str | None] = set()
        self.seed_sites: set[str | None] = set()
        self.linkers: defaultdict[str | None, set[str]] = defaultdict(set)
        self.texts: set[int] = set()
        self.repeats: Counter[str] = Counter()
        self.flagged = 0

    def add(self, stored: Stored) -> tuple[float | None, list[str]]:
        """Add a visit's row to the results. Gives what it says for its links, if anything, and the links."""
        batch, links = read_visit(stored.visit)
        batch = batch.with_columns(id=pl.lit(stored.id), source=pl.lit(f"{self.archive}:{stored.offset}"))
        self.rows.append(self.model.scan_batch(batch))
        row = self.rows[-1].row(0, named=True)
        if len(self.rows) == 100:
            self.blocks, self.rows = [*self.blocks, pl.concat(self.rows, rechunk=True)], []
        self.flagged += bool(row["flagged"])
        self.sites.add(row["site"])
        if stored.visit.link.depth == 0:
            self.seed_sites.add(row["site"])
        if not row["reason"] and self.is_repeat(batch["text"][0]) and not row["flagged"]:
            return None, self.links_of_repeat(row, links)
        return None if row["reason"] else self.score(row), links

    def score(self, row: dict[str, Any]) -> float:
        """Where a model flags, the flag says most, so that one extreme page does not make the others look mild."""
        score: float = row["scores"][self.label] if self.label else row["militancy"]
        if self.label or row["flagged"] is None:
            return score
        return bool(row["flagged"]) + score / (1 + abs(score))

    def is_repeat(self, text: str) -> bool:
        """Whether a page was seen before but for its numbers, as those of an endless calendar are."""
        before = len(self.texts)
        self.texts.add(hash(DIGITS.sub("", text)))
        return len(self.texts) == before

    def links_of_repeat(self, row: dict[str, Any], links: list[str]) -> list[str]:
        """Once a site has repeated itself often, a link that only changes the numbers will bring more of the same."""
        self.repeats[row["site"]] += 1
        shape = DIGITS.sub("", row["url"]) if self.repeats[row["site"]] > MAX_REPEATS else None
        return [link for link in links if DIGITS.sub("", link) != shape]

    def note_link(self, site: str | None, url: str) -> None:
        if site and (target := site_of(url)) != site:
            self.linkers[target].add(site)

    def pages(self) -> pl.DataFrame:
        return pl.concat([*self.blocks, *self.rows], rechunk=True)


def check_label(model: Model, label: str | None) -> None:
    classes = ", ".join(model.outputs.scored) or "none"
    if label is None and not model.card["scale"]:
        raise UsageError(f"This model gives no militancy. Name the class to follow with --label: {classes}.")
    if label is not None and label not in model.outputs.scored:
        raise UsageError(f"The model has no class {label!r} for --label. Its classes are: {classes}.")


def read_visit(visit: Visit) -> tuple[Batch, list[str]]:
    reply = visit.reply
    if reply is None:
        reason = f"{SkipReason.NOT_FETCHED}: {visit.fault}"
    elif not 200 <= reply.status < 300:
        reason = f"{SkipReason.NOT_A_PAGE}: HTTP {reply.status}"
    else:
        try:
            content, content_type = reply.content(), reply.header("content-type")
            batch, links = read_page(content, reply.url, content_type)
            encoding = detect(content, charset_of(content_type), html=True).codec
            links = [*refresh_target(content, reply.url, encoding), *links]
            return batch, [link if link.isascii() else with_encoded_query(link, encoding) for link in links]
        except Unreadable:
            coding = reply.header("content-encoding")
            reason = f"{SkipReason.BROKEN_RECORD}: the body is not the {coding} that it claims"
    return to_batch(page_rows([Page(url=visit.link.url, reason=reason)]), Fields(), {}), []


def refresh_target(content: bytes, url: str, encoding: str) -> list[str]:
    """Many an old front page is only a `meta` refresh, which counts as a link."""
    with suppress(ValueError):
        if target := get_meta_refresh(content[:2000].decode(encoding, "replace"), url, encoding)[1]:
            return [target]
    return []
