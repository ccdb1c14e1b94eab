"""A case's documents without their texts, held in memory so that lists are quick."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from ingroup.native.jit import Array
from ingroup.readers.chats import with_one_name_for_each_chat
from ingroup.review.case import Case
from ingroup.review.question import Question

LISTED: dict[str, Any] = {
    "number": pl.UInt32,
    **dict.fromkeys(["site", "digest", "status", "reason", "label"], pl.String),
    **dict.fromkeys(["flagged", "quoted"], pl.Boolean),
    "militancy": pl.Float64,
}
TEXTS: dict[str, Any] = {"number": pl.UInt32, "digest": pl.String, "lang": pl.String}


@dataclass(frozen=True)
class Filter:
    """An empty field lets everything through."""

    q: str = ""
    site: str = ""
    label: str = ""
    lang: str = ""
    kind: str = ""  # flagged, quoted, skipped or siteless

    def __bool__(self) -> bool:
        return any(vars(self).values())


class DocumentIndex:
    """`documents` is in the order of the scores. Its `text` is the number of the row's text, or null."""

    def __init__(self, case: Case, question: Question) -> None:
        self.case, self.question = case, question
        self.texts = pl.concat(case.texts.frames(TEXTS), rechunk=True)
        self.array_size = len(self.texts) + 1  # of an array with a place for each text's number
        self.by_probability = not case.documents.have_militancy()
        batches = case.documents.frames(LISTED | ({"scores": pl.String} if self.by_probability else {}))
        self.documents = (
            with_one_name_for_each_chat(pl.concat(map(self.scored, batches)))
            .join(self.texts.rename({"number": "text"}), "digest", "left")
            .sort("flagged", "score", "number", descending=[True, True, False], nulls_last=True)
            .cast(dict.fromkeys(["site", "label", "lang", "status"], pl.Categorical))
            .rechunk()
        )

    def scored(self, batch: pl.DataFrame) -> pl.DataFrame:
        """Where a model gives no militancy and no flags, the classes that are sought stand in."""
        classes = [self.question.classes[choice] for choice in self.question.sought]
        score = pl.col("militancy")
        if self.by_probability:
            probabilities = pl.col("scores").str.json_decode(pl.Struct(dict.fromkeys(classes, pl.Float64)))
            score = pl.sum_horizontal(probabilities.struct.unnest(), ignore_nulls=False)
        picked = pl.col("flagged").fill_null(pl.col("label").is_in(classes)).fill_null(False)
        return batch.with_columns(score=score, flagged=picked).drop("scores", strict=False)

    @cached_property
    def readable(self) -> pl.DataFrame:
        """The highest row of each distinct text that the case holds."""
        return self.documents.filter(pl.col("text").is_not_null() & pl.col("text").is_first_distinct())

    @cached_property
    def by_digest(self) -> pl.DataFrame:
        return self.texts.sort("digest").rechunk()

    def numbers(self, digests: list[str]) -> Array:
        """The number of each digest's text; 0 if the case does not hold it."""
        if not digests or self.texts.is_empty():
            return np.zeros(len(digests), np.int64)
        wanted = pl.Series(digests, dtype=pl.String)
        near = self.by_digest[self.by_digest["digest"].search_sorted(wanted, "left").clip(0, len(self.texts) - 1)]
        return np.asarray(near["number"].to_numpy() * (near["digest"] == wanted).to_numpy(), np.int64)

    def select(self, wanted: Filter) -> pl.DataFrame:
        tests = [pl.col(name) == value for name in ("site", "label", "lang") if (value := vars(wanted)[name])]
        kinds = {"flagged": pl.col("flagged"), "quoted": pl.col("quoted"), "skipped": pl.col("status") == "skipped"}
        kinds["siteless"] = pl.col("site").is_null()
        tests += [kinds[wanted.kind]] if wanted.kind in kinds else []
        if wanted.q.strip():
            tests.append(pl.col("text").is_in(pl.Series(self.case.words.find(wanted.q), dtype=pl.UInt32).implode()))
        return self.documents.filter(*tests) if tests else self.documents

    @cached_property
    def options(self) -> dict[str, list[str]]:
        """What the filters can be set to."""
        return {name: sorted(self.documents[name].drop_nulls().unique()) for name in ("label", "lang")}

    @cached_property
    def totals(self) -> dict[str, int]:
        rows = self.documents
        counts = {"flagged": rows["flagged"].sum(), "quoted": rows["quoted"].sum()}
        counts |= {"not assessed": rows["status"].ne_missing("scored").sum()}
        counts |= {"with no text to review": rows["text"].filter(rows["status"] == "scored").null_count()}
        return {"pages": len(rows)} | {name: int(count) for name, count in counts.items() if count}
