"""A case's pages without their texts, held in memory so that lists are quick."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import polars as pl

from ingroup.native.jit import Array
from ingroup.readers.chats import with_one_name_for_each_chat
from ingroup.review.case import Case
from ingroup.review.history import History
from ingroup.review.question import Question
from ingroup.sites.sightings import HAS_TEXT

LISTED: dict[str, Any] = {
    **dict.fromkeys(["number", "scan"], pl.UInt32),
    **dict.fromkeys(["site", "digest", "model", "status", "reason", "label"], pl.String),
    **dict.fromkeys(["flagged", "quoted", "forwarded"], pl.Boolean),
    "militancy": pl.Float64,
}
TEXTS: dict[str, Any] = {"number": pl.UInt32, "digest": pl.String, "lang": pl.String}
CHANGES = ("new", "edited", "newly_flagged")
UNCHANGED: dict[str, Any] = {"text_then": None, "flagged_then": None} | dict.fromkeys(CHANGES, False)
KINDS = {
    "flagged": pl.col("flagged"),
    "quoted": pl.col("quoted"),
    "skipped": pl.col("status") == "skipped",
    "siteless": pl.col("site").is_null(),
    "apart": pl.col("apart"),
}


@dataclass(frozen=True)
class PageFilter:
    """An empty field lets everything through."""

    q: str = ""
    site: str = ""
    label: str = ""
    lang: str = ""
    kind: str = ""  # one of KINDS; or earlier, for the texts that pages had before they were edited
    change: str = ""  # one of CHANGES, or lost
    since: int = 0  # the number of the scan from which changes count; by default the one before the latest
    undecided: bool = False

    def __bool__(self) -> bool:
        return any(value for name, value in vars(self).items() if name != "since")


class DocumentIndex:
    """`documents` has a row for each page, as it was last read, in the order of the scores.

    Its `text` is the number of the row's text, or null. Only the model named `scale` gives a `score`: the rows that
    another scored are `apart`.
    """

    def __init__(self, case: Case, question: Question) -> None:
        self.case, self.question, self.revision = case, question, case.scans.revision()
        self.scales, name = case.documents.scales(), case.settings.get("model")
        self.scale = name if name in self.scales else next(reversed(self.scales), None)
        self.by_probability = not self.scales.get(self.scale)
        batches = case.documents.frames(LISTED | ({"scores": pl.String} if self.by_probability else {}))
        rows, scans = with_one_name_for_each_chat(pl.concat(map(self.scored, batches))), case.scans.all()
        self.texts = pl.concat(case.texts.frames(TEXTS), rechunk=True)  # after the documents, which may be growing
        self.array_size = len(self.texts) + 1  # of an array with a place for each text's number
        sightings = (
            rows.filter(pl.col("scan").is_in([scan.number for scan in scans]))
            .join(self.texts.rename({"number": "text"}), "digest", "left")
            .join(case.documents.versions(), "number", "left")
            .with_columns(pl.col("page").fill_null(pl.col("number")))
            .cast(dict.fromkeys(["site", "label", "lang", "status", "model"], pl.Categorical))
        )
        self.history = History(scans, sightings.rechunk())
        self.documents = in_order(self.history.pages())
        self.changes, self.site_changes = lru_cache(2)(self.with_changes), lru_cache(2)(self.count_changes)

    def scored(self, batch: pl.DataFrame) -> pl.DataFrame:
        """Where a model gives no militancy and no flags, the classes that are sought stand in."""
        classes = [self.question.classes[choice] for choice in self.question.sought]
        score = pl.col("militancy")
        apart = pl.col("status").eq_missing("scored") & pl.col("model").ne_missing(self.scale)
        if self.by_probability:
            probabilities = pl.col("scores").str.json_decode(pl.Struct(dict.fromkeys(classes, pl.Float64)))
            score = pl.sum_horizontal(probabilities.struct.unnest(), ignore_nulls=False)
        picked = pl.col("flagged").fill_null(pl.col("label").is_in(classes)).fill_null(False)
        rows = batch.with_columns(score=pl.when(~apart).then(score), flagged=picked, apart=apart)
        return rows.drop("scores", strict=False)

    def with_changes(self, since: int = 0) -> pl.DataFrame:
        """`documents`, with CHANGES since an earlier scan and the digest `text_then`. A page unread then is new."""
        if (scan := self.history.earlier(since)) is None:
            return self.documents.with_columns(**UNCHANGED)
        then = self.history.pages(scan).select("page", was="flagged", text_then=pl.when(HAS_TEXT).then("digest"))
        rows = self.documents.join(then, "page", "left", maintain_order="left")
        return rows.with_columns(
            new=pl.col("was").is_null() | (pl.col("text_then").is_null() & HAS_TEXT),
            edited=(pl.col("text_then") != pl.col("digest")).fill_null(False),
            newly_flagged=pl.col("flagged") & ~pl.col("was").fill_null(False),
        ).rename({"was": "flagged_then"})

    def count_changes(self, since: int = 0) -> pl.DataFrame:
        """For each site, its counts of CHANGES, and whether it is itself `new`."""
        known = self.history.until(self.history.earlier(since))["site"].unique().implode()
        counts = self.changes(since).group_by("site").agg(pl.sum(*CHANGES)).rename({"new": "new_pages"})
        return counts.with_columns(pl.col("site").cast(pl.String), new=~pl.col("site").is_in(known, nulls_equal=True))

    @cached_property
    def readable(self) -> pl.DataFrame:
        """The highest row of each distinct text that a page has now."""
        return distinct_texts(self.documents)

    @cached_property
    def earlier(self) -> pl.DataFrame:
        """The same for the texts that pages had before they were edited."""
        rows = self.history.sightings.filter(pl.col("turn").is_not_null()).join(self.readable, "text", "anti")
        return distinct_texts(in_order(rows.with_columns(lost=pl.lit(None, pl.String))))

    @cached_property
    def every_text(self) -> pl.DataFrame:
        """Both: a decision stays when its page is edited."""
        return pl.concat([self.readable, self.earlier])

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

    def select(self, wanted: PageFilter) -> pl.DataFrame:
        """With CHANGES. It knows no decisions, so `undecided` is left to `ReviewSession.select`."""
        tests = [pl.col(name) == value for name in ("site", "label", "lang") if (value := vars(wanted)[name])]
        tests += [KINDS[wanted.kind]] if wanted.kind in KINDS else []
        tests += [pl.col(wanted.change)] if wanted.change in CHANGES else []
        tests += [pl.col("lost").is_not_null()] if wanted.change == "lost" else []
        rows = self.earlier.with_columns(**UNCHANGED) if wanted.kind == "earlier" else self.changes(wanted.since)
        rows = rows.filter(*tests) if tests else rows
        if not wanted.q.strip():
            return rows
        is_found = np.zeros(self.array_size, bool)
        is_found[(found := self.case.words.find(wanted.q))[found < self.array_size]] = True  # the case may have grown
        return rows.filter(is_found[rows["text"].fill_null(0).to_numpy()])

    @cached_property
    def options(self) -> dict[str, list[str]]:
        """What the filters can be set to."""
        return {name: sorted(self.documents[name].drop_nulls().unique()) for name in ("label", "lang")}

    @cached_property
    def totals(self) -> dict[str, int]:
        rows = self.documents
        counts = {"flagged": rows["flagged"].sum(), "quoted": rows["quoted"].sum()}
        counts |= {"not assessed": rows["status"].ne_missing("scored").sum()}
        counts |= {"scored by another model": rows["apart"].sum()}
        counts |= {"with no text to review": rows["text"].filter(rows["status"] == "scored").null_count()}
        return {"pages": len(rows)} | {name: int(count) for name, count in counts.items() if count}


def in_order(rows: pl.DataFrame) -> pl.DataFrame:
    """Flagged rows lead. Those of another model follow the others, in that model's own order."""
    order = {"flagged": True, "score": True, "model": False, "militancy": True, "number": False}
    order = order if rows["apart"].any() else {name: order[name] for name in ("flagged", "score", "number")}
    return rows.sort(list(order), descending=list(order.values()), nulls_last=True).rechunk()


def distinct_texts(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col("text").is_not_null() & pl.col("text").is_first_distinct())
