"""The batch of documents, the result, and the reasons to skip.

A batch is a polars data frame with a row for each document. It always has the columns of `DOCUMENT`, those of
`TARGETS` that the input has, and whichever other fields were asked for.
"""

from collections.abc import Container, Mapping, Sequence
from enum import IntFlag, StrEnum
from typing import Any

import polars as pl

Batch = pl.DataFrame


class Section(IntFlag):
    """Where on a page a word stands. Body text has none of these."""

    TITLE = 1
    LINK = 2
    QUOTE = 4


DOCUMENT: dict[str, Any] = {
    "id": pl.String,  # never null: `source` stands in
    "site": pl.String,
    "url": pl.String,
    "source": pl.String,  # the file and the place in it
    "date": pl.String,
    "lang": pl.String,
    "text": pl.String,  # the title first, if there is one; a line break ends each block of a page
    "sections": pl.Binary,  # int32 triples of start, end and Section, in UTF-8 bytes of `text`; they may overlap
    "reason": pl.String,  # why the document could not be read; `text` is then null
    "forwarded": pl.Boolean,  # a forward or a repost of someone else's post
}

TARGETS: dict[str, Any] = {
    "label": pl.String,
    "labels": pl.List(pl.String),
    "rating": pl.Float64,  # the mean of `ratings`, where only those are given
    "ratings": pl.List(pl.Float64),  # one for each rater, null where a rater gave none
}

EVIDENCE = pl.Struct(
    {"quote": pl.String, "start": pl.Int64, "end": pl.Int64, "weight": pl.Float64, "kind": pl.String, "note": pl.String}
)


def result_schema(classes: Sequence[str]) -> dict[str, Any]:
    """The columns of a result, for a model with these classes."""
    return {
        **dict.fromkeys(["id", "site", "url", "source"], pl.String),
        "forwarded": pl.Boolean,
        **dict.fromkeys(["digest", "status", "reason", "label"], pl.String),
        "labels": pl.List(pl.String),
        "scores": pl.Struct(dict.fromkeys(classes, pl.Float64)) if classes else pl.Null,
        "flagged": pl.Boolean,
        "quoted": pl.Boolean,
        "militancy": pl.Float64,
        "text": pl.String,
        "lang": pl.String,
        "evidence": pl.List(EVIDENCE),
    }


def class_names(scores: pl.DataType) -> list[str]:
    """The classes in a `scores` column of this type."""
    return [field.name for field in scores.fields] if isinstance(scores, pl.Struct) else []


def null_columns(schema: Mapping[str, Any], present: Container[str]) -> list[pl.Expr]:
    """The columns of a schema that a frame lacks."""
    return [pl.lit(None, dtype).alias(name) for name, dtype in schema.items() if name not in present]


def without_details(reasons: pl.Series) -> pl.Series:
    return reasons.str.split(":").list.first()


class SkipReason(StrEnum):
    """Why a document was skipped. A row's `reason` is one of these, and may go on with ": " and a detail."""

    NO_WORDS = "no words"
    UNKNOWN_LANGUAGE = "unknown language"
    NOT_A_PAGE = "not a page"
    SERVICE_MESSAGE = "service message"
    DELETED = "deleted"
    NO_DOCUMENTS = "no documents"
    TOO_LARGE = "too large"
    TOO_COMPLEX = "too complex"
    BROKEN_ROW = "broken row"
    BROKEN_RECORD = "broken record"
    CUT_OFF = "cut off"
    NOT_FETCHED = "not fetched"


DAMAGE = frozenset({SkipReason.BROKEN_ROW, SkipReason.BROKEN_RECORD, SkipReason.CUT_OFF})
"""The reasons that mean a damaged input, and exit code 3."""
