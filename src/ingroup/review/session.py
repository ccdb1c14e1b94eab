"""An open case: its queue, its ranking of sites, and each of its documents."""

import json
from functools import cached_property
from typing import Any

import polars as pl

from ingroup.review.case import Case, as_batch
from ingroup.review.index import Filter
from ingroup.review.markers import MarkerList
from ingroup.review.queue import Queue
from ingroup.sites.ranking import Rule, rank_sites

PLACE: dict[str, Any] = {"number": pl.UInt32} | dict.fromkeys(["id", "site", "url", "source"], pl.String)
DETAILS: dict[str, Any] = dict.fromkeys(["model", "scores", "evidence"], pl.String)


class ReviewSession:
    def __init__(self, case: Case) -> None:
        self.case, self.queue = case, Queue(case)
        self.index, self.log, self.question = self.queue.index, self.queue.log, self.queue.question
        self.cards, self.model = case.models.cards(), case.model()
        self.card = self.cards.get(case.settings.get("model"))
        self.markers = MarkerList(self.queue, self.model)

    @cached_property
    def sites(self) -> pl.DataFrame:
        return self.rank("pooled")

    def rank(self, rule: Rule) -> pl.DataFrame:
        site = pl.col("site").cast(pl.String)
        scores = self.index.documents.select(site, "digest", "flagged", "quoted", militancy="score")
        ranking: pl.DataFrame = rank_sites(scores, rule=rule)
        return ranking

    def warm_up(self) -> None:
        """Do now whatever would make the first use of a screen slow."""
        self.index.select(Filter("word"))
        _ = self.sites, self.index.options, self.index.totals, self.index.by_digest
        if self.model:
            self.model.scan("A word.", "all")

    def with_locations(self, rows: pl.DataFrame, more: dict[str, Any] | None = None) -> pl.DataFrame:
        """Rows of the index, with their ids and addresses."""
        places = self.case.documents.take(PLACE | (more or {}), rows["number"].to_list())
        return rows.cast({"site": pl.String}).join(places.drop("site"), "number", maintain_order="left")

    def document(self, number: int) -> dict[str, Any] | None:
        """Everything about a document. One that the scan did not explain is explained now, if its model is here."""
        rows = self.with_locations(self.index.documents.filter(pl.col("number") == number), DETAILS)
        if rows.is_empty():
            return None
        row, text = rows.row(0, named=True), self.case.texts.by_digest([rows["digest"][0]])
        row |= {"scores": json.loads(row["scores"] or "null") or {}, "evidence": json.loads(row["evidence"] or "[]")}
        copies = (self.index.documents["text"] == row["text"]).sum() - 1 if len(text) else 0
        row |= {"text": text["text"].first(), "sections": text["sections"].first(), "copies": copies}
        if len(text) and self.model and not row["evidence"] and row["model"] == self.case.settings.get("model"):
            row["evidence"] = self.model.scan_batch(as_batch(text), "all").row(0, named=True)["evidence"] or []
        return row

    def document_of(self, text: int) -> int | None:
        numbers = self.index.documents.select(pl.col("number").filter(pl.col("text") == text))["number"]
        return numbers[0] if len(numbers) else None

    def documents_of(self, digests: list[str]) -> dict[str, dict[str, Any]]:
        rows = self.index.readable.filter(pl.col("text").is_in(self.index.numbers(digests).tolist()))
        return {row["digest"]: row for row in self.with_locations(rows).iter_rows(named=True)}
