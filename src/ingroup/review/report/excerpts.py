"""Choosing the few documents that a report quotes, in one pass and in little memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl

from ingroup.readers.chats import address_of, addresses
from ingroup.review.highlight import Run, focus, runs
from ingroup.review.report.masking import mask, masks

LONGEST_QUOTE = 1500  # characters
AROUND = 200  # characters on each side of evidence that is less than a passage
MOST_PIECES = 60
LEAST_EACH, MOST_IN_ALL = 2, 8  # quotes for each site, which are more where the sites are few
MOST_QUOTED = 4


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
        text, evidence = row.pop("text"), row.pop("evidence")[:MOST_PIECES]
        start, end = focus(evidence)
        margin = 0 if evidence[0]["kind"] == "passage" else AROUND
        start, end = max(0, start - margin), end + margin
        if margin:  # whole words only
            start = max(text.find(" ", start, start + margin // 2) + 1, start) if start else 0
            end = max(text.rfind(" ", end - margin // 2, end), end - margin) if end < len(text) else end
        end += text[end : end + 1] in tuple(".!?؟。")
        end = min(end, start + LONGEST_QUOTE, len(text))
        pieces = [one | {"note": mask(one["note"] or "", 12)} for one in evidence if one["kind"] != "passage"]
        notes = (one["note"] for one in evidence if one["kind"] == "passage" and one["start"] == evidence[0]["start"])
        judged = mask(" and ".join(filter(None, notes)), 60)
        return cls(row, runs(text, [*pieces, *masks(text, start, end)], start, end), start, end, len(text), judged)


class TopExcerpts:
    """The highest few distinct documents seen so far."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.excerpts: list[Excerpt] = []

    def offer(self, rows: pl.DataFrame) -> None:
        if len(self.excerpts) == self.limit:
            rows = rows.filter(pl.col("score") > self.excerpts[-1].document["score"])
        held = pl.Series([excerpt.document["digest"] for excerpt in self.excerpts], dtype=pl.String)
        rows = rows.filter(pl.col("digest").is_first_distinct(), ~pl.col("digest").is_in(held.implode()))
        fresh = map(Excerpt.of, rows.head(self.limit).iter_rows(named=True))
        self.excerpts = sorted([*self.excerpts, *fresh], key=lambda one: -one.document["score"])[: self.limit]


def choose(
    explained: Iterable[pl.DataFrame], sites: list[str | None]
) -> tuple[dict[str | None, list[Excerpt]], list[Excerpt]]:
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
    return {site: top.excerpts for site, top in tops.items()}, quoted.excerpts
