"""Choosing the few documents that a report quotes, in one pass and in little memory."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import polars as pl

from ingroup.readers.chats import address_of, addresses
from ingroup.review.highlight import Run, focus, runs
from ingroup.review.report.masking import mask, masks
from ingroup.review.report.menus import Line, shown_lines

LONGEST_QUOTE = 1500  # characters
LONGEST_PASSAGE = 20_000  # before its menus and blank lines are left out
COST_OF_GAP = 20
AROUND = 200  # characters on each side of evidence that is less than a passage
MOST_PIECES = 60
LEAST_EACH, MOST_IN_ALL = 2, 8  # quotes for each site, which are more where the sites are few
MOST_QUOTED = 4
SHORT_GAP = re.compile(r"(?:[^\n]{0,8}\n){1,2}[^\n]{0,8}")  # a line break, or one blank line
BLANK_LINE, OMISSION = (Run("\n\n"),), (Run("\n"), Run("[…]", kind="masked"), Run("\n"))


@dataclass(frozen=True)
class Excerpt:
    document: dict[str, Any]  # its row, without the text
    runs: list[Run]
    start: int
    end: int
    length: int  # of the whole text
    judged: str  # what its passage was judged to be, if the model says

    @classmethod
    def of(cls, row: dict[str, Any]) -> "Excerpt":
        text, evidence, sections = row.pop("text"), row.pop("evidence")[:MOST_PIECES], row.pop("sections", None)
        parts = joined(text, shown_lines(text, sections, evidence, *bounds(text, evidence)))
        pieces = [one | {"note": mask(one["note"] or "", 12)} for one in evidence if one["kind"] != "passage"]
        shown = [
            run
            for gap, start, end in parts
            for run in (*gap, *runs(text, [*pieces, *masks(text, start, end)], start, end))
        ]
        notes = (one["note"] for one in evidence if one["kind"] == "passage" and one["start"] == evidence[0]["start"])
        start, end = (parts[0].start, parts[-1].end) if parts else (0, 0)
        return cls(row, shown, start, end, len(text), mask(" and ".join(filter(None, notes)), 60))


class Part(NamedTuple):
    gap: tuple[Run, ...]  # what stands for the text between it and the part before
    start: int
    end: int


def bounds(text: str, evidence: list[dict[str, Any]]) -> tuple[int, int]:
    """Of the deciding passage, or of some words on each side of the strongest piece."""
    start, end = focus(evidence)
    margin = 0 if evidence[0]["kind"] == "passage" else AROUND
    start, end = max(0, start - margin), end + margin
    if margin:  # whole words only
        start = max(text.find(" ", start, start + margin // 2) + 1, start) if start else 0
        end = max(text.rfind(" ", end - margin // 2, end), end - margin) if end < len(text) else end
    end += text[end : end + 1] in tuple(".!?؟。")
    return start, min(end, start + LONGEST_PASSAGE, len(text))


def joined(text: str, lines: list[Line | None]) -> list[Part]:
    """The stretches of the text that are shown as they are, as far as a quote may run."""
    parts: list[Part] = []
    room = LONGEST_QUOTE
    for before, line in pairwise([None, *lines]):
        if line is None or room <= 0:
            continue
        end = min(line.end, line.start + room)
        if parts and before and SHORT_GAP.fullmatch(text, before.end, line.start):
            room -= end - parts[-1].end
            parts[-1] = parts[-1]._replace(end=end)
        else:
            room -= end - line.start + COST_OF_GAP * bool(parts)
            parts.append(Part(() if not parts else BLANK_LINE if before else OMISSION, line.start, end))
    return parts


class TopExcerpts:
    """The highest few distinct documents seen so far."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.excerpts: list[Excerpt] = []
        self.forwarded = 0  # of all that were offered

    def __len__(self) -> int:
        return len(self.excerpts)

    def offer(self, rows: pl.DataFrame) -> None:
        self.forwarded += int(rows["forwarded"].sum())
        if len(self.excerpts) == self.limit:
            rows = rows.filter(pl.col("score") > self.excerpts[-1].document["score"])
        held = pl.Series([excerpt.document["digest"] for excerpt in self.excerpts], dtype=pl.String)
        rows = rows.filter(pl.col("digest").is_first_distinct(), ~pl.col("digest").is_in(held.implode()))
        fresh = map(Excerpt.of, rows.head(self.limit).iter_rows(named=True))
        self.excerpts = sorted([*self.excerpts, *fresh], key=lambda one: -one.document["score"])[: self.limit]


def choose(
    explained: Iterable[pl.DataFrame], sites: list[str | None]
) -> tuple[dict[str | None, TopExcerpts], list[Excerpt]]:
    """Each site's excerpts, and those of pages that only quote. A page that a model passed is never shown."""
    tops = {site: TopExcerpts(max(LEAST_EACH, MOST_IN_ALL // len(sites))) for site in sites}
    by_address, address = {site and address_of(site): top for site, top in tops.items()}, addresses(pl.col("site"))
    quoted = TopExcerpts(MOST_QUOTED)
    for batch in explained:
        rows = batch.drop_nulls(["text", "score"]).sort("score", descending=True, maintain_order=True)
        quoted.offer(rows.filter("quoted"))
        among = address.is_in(pl.Series(list(by_address), dtype=pl.String).implode(), nulls_equal=True)
        for (key,), own in rows.filter(pl.col("flagged").fill_null(True), among).group_by(address=address):
            by_address[key].offer(own)
    return tops, quoted.excerpts
