"""What a report is made from, whether that is the results of a scan or a case."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import polars as pl

from ingroup.documents import EVIDENCE
from ingroup.readers.chats import address_of
from ingroup.review.case import as_batch
from ingroup.review.question import rarest_class
from ingroup.review.report.selection import MOST_IN_ALL, quoted_sites
from ingroup.review.session import ReviewSession
from ingroup.review.store.texts import TEXT
from ingroup.sites import read_receipt
from ingroup.sites.ranking import Rule, comparable_pages, rank_pages, site_column, value_column

NAMES = ("id", "url", "source", "digest")
AT_ONCE = 2000
REASON = pl.col("reason").str.replace(r"(?s):.*", "").fill_null("no model scored it")


@dataclass
class ReportData:
    """`explained` gives batches of the rows with evidence: NAMES, site, flagged, quoted, forwarded, score, text and
    evidence, and from a case `sections`.
    """

    rank: Callable[[], pl.DataFrame]
    unassessed: pl.LazyFrame  # the `reason` of each document that has no score
    explained: Callable[[], Iterable[pl.DataFrame]]
    cards: list[dict[str, Any] | None]  # None stands for results whose model is not known
    by: str
    rule: Rule
    label: str | None  # the class whose probability is the score, where that is not the militancy
    session: ReviewSession | None = None
    since: int = 0  # the number of the case's scan that changes are counted from; 0 for the one before the latest

    @cached_property
    def ranking(self) -> pl.DataFrame:
        return self.rank().with_columns(pl.col("site").cast(pl.String)).with_row_index("rank", 1)

    def site_numbers(self) -> dict[str, int]:
        """For pseudonyms. A case numbers its sites as they arrive, so each keeps its number; results go by rank."""
        sites = self.session.history.sites_in_order() if self.session else self.ranking["site"]
        return {address_of(site): number for number, site in reversed(list(enumerate(sites, 1))) if site is not None}

    def reasons(self) -> list[tuple[str, int]]:
        counts = self.unassessed.group_by(REASON).len().sort("len", "reason", descending=True)
        return counts.collect(engine="streaming").rows()


def result_data(
    results: list[Path] | pl.LazyFrame,
    card: dict[str, Any] | None,
    by: str,
    rule: Rule,
    label: str | None,
    previous: Any = None,
) -> ReportData:
    receipts = map(read_receipt, results) if isinstance(results, list) else [None]
    each = [receipt["card"] if receipt else card for receipt in receipts]
    cards = [one for place, one in enumerate(each) if one not in each[:place]]
    if label is None and cards[0] and (cards[0]["classes"] or cards[0]["labels"]) and not cards[0]["scale"]:
        label = rarest_class(cards[0])
    rows = comparable_pages(results, by)
    flagged = pl.col("flagged").cast(pl.Boolean)
    if label is not None:  # polars would hold every row in memory to compare a column with null
        flagged = flagged.fill_null(pl.col("label").cast(pl.String).str.to_lowercase() == label.lower())
        if cards[0] and cards[0]["labels"]:
            listed = pl.col("labels").cast(pl.List(pl.String)).list.eval(pl.element().str.to_lowercase())
            flagged = flagged.fill_null(False) | listed.list.contains(label.lower()).fill_null(False)
    explained = rows.filter(pl.col("evidence").cast(pl.List(EVIDENCE)).list.len() > 0).select(
        pl.col(*NAMES, "text").cast(pl.String),
        site_column(rows, by).cast(pl.String),
        flagged,
        pl.col("quoted", "forwarded").cast(pl.Boolean),
        pl.col("evidence").cast(pl.List(EVIDENCE)),
        score=value_column(rows, label, results).cast(pl.Float64),
    )
    unassessed = rows.filter(pl.col("status").cast(pl.String) == "skipped").select(pl.col("reason").cast(pl.String))
    rank = partial(rank_pages, rows, by, rule, label, previous, results)
    return ReportData(rank, unassessed, partial(explained.collect_batches, chunk_size=AT_ONCE), cards, by, rule, label)


def case_data(session: ReviewSession, rule: Rule = "pooled", since: int = 0) -> ReportData:
    rows = session.index.documents
    unassessed = rows.lazy().filter(pl.col("status").ne_missing("scored")).select("reason")
    unknown = session.case.documents.have_unknown_model()
    sought = [session.question.classes[choice] for choice in session.question.sought]
    label = ", ".join(sought) if session.index.by_probability and (session.cards or unknown) else None
    cards = [*session.cards.values(), *[None] * unknown]
    rank = cache(partial(session.rank, rule))
    return ReportData(
        rank, unassessed, lambda: explained_in(session, rank()), cards, "site", rule, label, session, since
    )


def explained_in(session: ReviewSession, ranking: pl.DataFrame) -> Iterator[pl.DataFrame]:
    numbers = session.case.documents.explained()
    for batch in session.index.documents.join(numbers, "number", "semi", maintain_order="left").iter_slices(AT_ONCE):
        rows = with_texts(session, batch)
        yield rows.with_columns(pl.col("evidence").str.json_decode(pl.List(EVIDENCE)))
    if session.model and session.model.card["background"] is None:  # it flags nothing, so no scan explained it
        sites = quoted_sites(ranking)["site"].cast(pl.String).implode()
        top = session.index.readable.filter(pl.col("site").cast(pl.String).is_in(sites, nulls_equal=True))
        top = top.group_by("site", maintain_order=True).head(MOST_IN_ALL).join(numbers, "number", "anti")
        rows = with_texts(session, top).filter(pl.col("model") == session.case.settings.get("model"))
        evidence = session.model.scan_batch(as_batch(rows.select(*TEXT)), "all")["evidence"]
        yield rows.with_columns(evidence).filter(pl.col("evidence").list.len() > 0)


def with_texts(session: ReviewSession, batch: pl.DataFrame) -> pl.DataFrame:
    rows = session.with_locations(batch.drop("text", "lang"), {"model": pl.String, "evidence": pl.String})
    texts = session.case.texts.by_digest(rows["digest"].to_list())
    flagged = pl.when(pl.col("label").is_not_null()).then("flagged")  # a ranker neither flags nor passes
    return rows.join(texts, "digest", "left", maintain_order="left").with_columns(flagged)
