"""An open case: its queue, its ranking of sites, and each of its documents."""

import json
from functools import cached_property
from typing import Any

import polars as pl

from ingroup.review.case import Case, as_batch
from ingroup.review.edits import edits
from ingroup.review.history import latest
from ingroup.review.index import PageFilter
from ingroup.review.markers import MarkerList
from ingroup.review.queue import Queue
from ingroup.review.sample import OTHER
from ingroup.review.store.scans import StoredScan
from ingroup.sites.ranking import Rule, rank_pages
from ingroup.sites.results import as_lazy

PLACE: dict[str, Any] = {"number": pl.UInt32} | dict.fromkeys(["id", "site", "url", "source"], pl.String)
MOST_COMPARED = 4
DETAILS: dict[str, Any] = dict.fromkeys(["model", "scores", "evidence"], pl.String)


class ReviewSession:
    def __init__(self, case: Case) -> None:
        self.case, self.queue = case, Queue(case)
        self.index, self.log, self.question = self.queue.index, self.queue.log, self.queue.question
        self.history, self.cards, self.model = self.index.history, case.models.cards(), case.model()
        self.card = self.cards.get(case.settings.get("model"))
        self.markers = MarkerList(self.queue, self.model)

    @cached_property
    def sites(self) -> pl.DataFrame:
        return self.rank("pooled")

    def is_stale(self) -> bool:
        """Whether documents, scores or the question have changed since it was opened."""
        return self.case.scans.revision() != self.index.revision

    def rank(self, rule: Rule) -> pl.DataFrame:
        return ranked(self.index.documents, rule)

    @cached_property
    def other_rankings(self) -> dict[str, pl.DataFrame]:
        """By each other model that gave some of the pages a militancy."""
        rows = self.index.documents.filter("apart", pl.col("militancy").is_not_null()).with_columns(score="militancy")
        models = rows.group_by(pl.col("model").cast(pl.String).fill_null("unknown"), maintain_order=True)
        return {str(model): ranked(pages) for (model,), pages in models}

    def site_changes(self, since: int = 0) -> pl.DataFrame:
        return self.index.site_changes(since)

    @cached_property
    def courses(self) -> pl.DataFrame:
        """Each scan's own ranking, the oldest first."""
        scans = self.history.scans or [StoredScan(0, "", None)]
        return pl.concat(
            ranked(latest(self.history.seen_by([scan]))).with_columns(scan=scan.number, title=pl.lit(scan.title))
            for scan in scans
        ).rename({"documents": "pages"})

    def course(self, sites: list[str | None]) -> pl.DataFrame:
        return self.courses.filter(pl.col("site").is_in(pl.Series(sites, dtype=pl.String).implode(), nulls_equal=True))

    def select(self, wanted: PageFilter) -> pl.DataFrame:
        rows = self.index.select(wanted)
        if not wanted.undecided:
            return rows
        numbers = rows["text"].fill_null(0).to_numpy()
        return rows.filter((self.queue.states()[numbers] < OTHER) & (numbers > 0))

    def warm_up(self) -> None:
        """Do now whatever would make the first use of a screen slow."""
        self.index.select(PageFilter("word"))
        _ = self.sites, self.index.options, self.index.totals, self.index.by_digest, self.index.every_text
        if self.history.earlier():
            _ = self.courses, self.site_changes(0)
        if self.model:
            self.model.scan("A word.", "all")

    def with_locations(self, rows: pl.DataFrame, more: dict[str, Any] | None = None) -> pl.DataFrame:
        """Rows of the index, with their ids and addresses."""
        places = self.case.documents.take(PLACE | (more or {}), rows["number"].to_list())
        return (
            rows.drop(more or (), strict=False)
            .cast({"site": pl.String})
            .join(places.drop("site"), "number", maintain_order="left")
        )

    def document(self, number: int) -> dict[str, Any] | None:
        """Everything about a document. One that the scan did not explain is explained now, if its model is here."""
        rows = self.with_locations(self.history.sightings.filter(pl.col("number") == number), DETAILS)
        if rows.is_empty():
            return None
        row, text = rows.row(0, named=True), self.case.texts.by_digest([rows["digest"][0]])
        row |= {"scores": json.loads(row["scores"] or "null") or {}, "evidence": json.loads(row["evidence"] or "[]")}
        others = self.index.documents.select("page", "text")
        copies = ((others["text"] == row["text"]) & (others["page"] != row["page"])).sum() if len(text) else 0
        row |= {"text": text["text"].first(), "sections": text["sections"].first(), "copies": copies}
        row["versions"] = self.versions(row["page"], row["text"] or "") if row["turn"] is not None else []
        if len(text) and self.model and not row["evidence"] and row["model"] == self.case.settings.get("model"):
            row["evidence"] = self.model.scan_batch(as_batch(text), "all").row(0, named=True)["evidence"] or []
        return row

    def versions(self, page: int, shown: str) -> list[dict[str, Any]]:
        """What became of a page, the latest first. The last few have the `edits` that lead to the text shown."""
        found = self.history.versions(page)
        texts = self.case.texts.by_digest([one["digest"] for one in found[:MOST_COMPARED]]).select("digest", "text")
        changes = {digest: edits(text, shown) for digest, text in texts.rows()}
        return [one | {"edits": changes.get(one["digest"], [])} for one in found]

    def document_of(self, text: int) -> int | None:
        numbers = self.index.every_text.select(pl.col("number").filter(pl.col("text") == text))["number"]
        return numbers[0] if len(numbers) else None

    def documents_of(self, digests: list[str]) -> dict[str, dict[str, Any]]:
        rows = self.index.every_text.filter(pl.col("text").is_in(self.index.numbers(digests).tolist()))
        return {row["digest"]: row for row in self.with_locations(rows).iter_rows(named=True)}


def ranked(pages: pl.DataFrame, rule: Rule = "pooled") -> pl.DataFrame:
    scores = pages.select(pl.col("site").cast(pl.String), "digest", "flagged", "quoted", militancy="score")
    return rank_pages(as_lazy(scores), rule=rule)
