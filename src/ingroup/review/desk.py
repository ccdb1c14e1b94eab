"""An open case, with all that a reviewer does to it apart from the web."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ingroup.documents import Batch
from ingroup.errors import IngroupError
from ingroup.features.markers.matcher import Marker
from ingroup.review import markers
from ingroup.review.case import TEXT, Case, as_batch
from ingroup.review.catalogue import Filter
from ingroup.review.queue import Queue
from ingroup.review.sample import OTHER, SOUGHT, UNSEEN
from ingroup.scan import write_table
from ingroup.sites.ranking import Rule, rank_sites
from ingroup.training import trainer
from ingroup.training.config import TrainConfig

CONTRAST = 300
PLACE: dict[str, Any] = {"number": pl.UInt32} | dict.fromkeys(["id", "site", "url", "source"], pl.String)
FINDINGS: dict[str, Any] = dict.fromkeys(["model", "scores", "evidence"], pl.String)


class Desk:
    def __init__(self, case: Case) -> None:
        self.case, self.queue = case, Queue(case)
        self.catalogue, self.log, self.question = self.queue.catalogue, self.queue.log, self.queue.question
        self.cards, self.model = case.cards(), case.model()
        self.card = self.cards.get(case.get("model"))
        self._suggested: tuple[int, list[Marker]] = (0, [])

    @cached_property
    def sites(self) -> pl.DataFrame:
        return self.rank("pooled")

    def rank(self, rule: Rule) -> pl.DataFrame:
        scores = self.catalogue.documents.select(
            pl.col("site").cast(pl.String), "digest", "flagged", "quoted", militancy="score"
        )
        ranking: pl.DataFrame = rank_sites(scores, rule=rule)
        return ranking

    def warm_up(self) -> None:
        """Do now whatever would make the first use of a screen slow."""
        self.catalogue.select(Filter("word"))
        _ = self.sites, self.catalogue.options, self.catalogue.totals, self.catalogue.by_digest
        if self.model:
            self.model.scan("A word.", "all")

    def placed(self, rows: pl.DataFrame, more: dict[str, Any] | None = None) -> pl.DataFrame:
        """Rows of the catalogue, with their ids and addresses."""
        places = self.case.take("documents", PLACE | (more or {}), rows["number"].to_list())
        return rows.drop("site").join(places, "number", maintain_order="left")

    def document(self, number: int) -> dict[str, Any] | None:
        """Everything about a document. One that the scan did not explain is explained now, if its model is here."""
        rows = self.placed(self.catalogue.documents.filter(pl.col("number") == number), FINDINGS)
        if rows.is_empty():
            return None
        row, text = rows.row(0, named=True), self.case.take("texts", TEXT, [rows["digest"][0]], "digest")
        row |= {"scores": json.loads(row["scores"] or "null") or {}, "evidence": json.loads(row["evidence"] or "[]")}
        copies = (self.catalogue.documents["text"] == row["text"]).sum() - 1 if len(text) else 0
        row |= {"text": text["text"].first(), "sections": text["sections"].first(), "copies": copies}
        if len(text) and self.model and not row["evidence"] and row["model"] == self.case.get("model"):
            row["evidence"] = self.model.scan_batch(as_batch(text), "all").row(0, named=True)["evidence"] or []
        return row

    def document_of(self, text: int) -> int | None:
        numbers = self.catalogue.documents.select(pl.col("number").filter(pl.col("text") == text))["number"]
        return numbers[0] if len(numbers) else None

    def documents_of(self, digests: list[str]) -> dict[str, dict[str, Any]]:
        rows = self.catalogue.readable.filter(pl.col("text").is_in(self.catalogue.numbers(digests).tolist()))
        return {row["digest"]: row for row in self.placed(rows).iter_rows(named=True)}

    def examples(self) -> Batch:
        """The decided texts, with `label` as training takes it and the `decision` as it was made."""
        decided = self.log.decided()
        rows = self.catalogue.readable.filter(pl.col("digest").is_in(list(decided)))
        texts = self.case.take("texts", TEXT, list(decided), "digest")
        found = self.placed(rows).select(*PLACE, "digest").join(texts, "digest", maintain_order="left")
        entries = [decided[digest] for digest in found["digest"]]
        columns = {
            "label": [self.question.classes[entry.choice or ""] for entry in entries],
            "decision": [entry.choice for entry in entries],
            **{name: [getattr(entry, name) for entry in entries] for name in ("note", "reviewer", "at", "model")},
        }
        return found.drop("number").hstack(pl.DataFrame(columns, dict.fromkeys(columns, pl.String)))

    def markers(self) -> list[markers.Listed]:
        self.log.standing()
        if self._suggested[0] != (last := self.log.last):
            self._suggested = last, self.suggest()
        return markers.marker_list(self.case, self.model, self._suggested[1])

    def suggest(self) -> list[Marker]:
        """The texts that a reviewer turns down are few and alike, so some unseen ones join them as a contrast."""
        states, population = self.queue.states(), self.queue.prevalence.population
        ordinary = population[(states[population] == UNSEEN) & ~self.queue.flagged[population]][:CONTRAST]
        numbers = [*np.flatnonzero(states >= OTHER).tolist(), *ordinary.tolist()]
        rows = self.catalogue.readable.filter(pl.col("text").is_in(numbers)).select(
            pl.col("site").cast(pl.String), "digest", number="text"
        )
        rows = rows.join(self.case.take("texts", TEXT, numbers), "digest", maintain_order="left")
        return markers.suggested(rows, states[rows["number"].to_numpy()] == SOUGHT)

    def export_decisions(self, path: Path) -> None:
        write_table(self.examples().drop("sections"), path)

    def export_markers(self, path: Path) -> None:
        write_table(markers.marker_table(markers.kept(self.markers(), self.question)), path)

    def save_model(self, path: Path) -> None:
        """Train on the decisions as `ingroup train` would, with the markers that were not rejected."""
        examples, background = self.examples(), self.question.background
        if examples["label"].n_unique() < 2:
            raise IngroupError("A model needs decisions of both kinds: some of what you seek, and some of the rest.")
        listed = [one.marker for one in markers.kept(self.markers(), self.question)] if background else None
        if listed == []:
            raise IngroupError("A screening model needs markers. Decide more texts, or add some under Markers.")
        trainer.train(as_batch(examples), TrainConfig(background=background, markers=listed)).save(path)
