"""The documents that an estimate is about: every row of the results that has a text."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from ingroup.documents import SkipReason
from ingroup.errors import IngroupError
from ingroup.native.jit import Array
from ingroup.scan.receipt import read_receipt
from ingroup.sites.ranking import classes_of
from ingroup.sites.results import as_lazy, is_paths, result_files

UNREAD = (pl.col("status").cast(pl.String) == "skipped").fill_null(False) & pl.col("digest").is_null()


@dataclass(frozen=True, eq=False)
class Population:
    rows: pl.LazyFrame  # the results, without those that could not be read
    documents: pl.DataFrame  # their `id`, `digest`, `skipped` and `wordless`
    unread: int
    files: list[Path]
    cards: list[dict[str, Any]]  # of the models, where receipts tell
    unit: str = "documents"

    @classmethod
    def of(cls, results: Any) -> "Population":
        """From paths, a frame or dicts."""
        rows, files = as_lazy(results), result_files(results) if is_paths(results) else []
        found = rows.select(
            pl.col("id", "digest").cast(pl.String).fill_null(""),
            skipped=pl.col("status").cast(pl.String).eq_missing("skipped"),
            wordless=pl.col("reason").cast(pl.String).str.starts_with(SkipReason.NO_WORDS.value).fill_null(False),
            unread=UNREAD,
        ).collect(engine="streaming")
        documents = found.filter(~pl.col("unread")).drop("unread")
        if documents.is_empty():
            raise IngroupError("The results hold no document that could be read. Check the scan's input.")
        cards = [receipt["card"] for receipt in map(read_receipt, files) if receipt]
        return cls(rows.filter(~UNREAD), documents, len(found) - len(documents), files, cards)

    def distinct_texts(self, digests: pl.Series) -> "Population":
        """The first document with each of these texts."""
        kept = self.documents["digest"].is_first_distinct() & self.documents["digest"].is_in(digests.implode())
        rows = self.rows.with_row_index("ingroup:row").filter(pl.col("ingroup:row").is_in(kept.arg_true().implode()))
        return replace(self, rows=rows, documents=self.documents.filter(kept), unit="distinct texts")

    def __len__(self) -> int:
        return len(self.documents)

    @property
    def classes(self) -> list[str]:
        return classes_of(self.rows)

    def class_named(self, label: str | None) -> str | None:
        return next((name for name in self.classes if label and name.casefold() == label.casefold()), None)

    def has_plain_field(self, name: str) -> bool:
        schema = self.rows.collect_schema()
        return name in schema and not schema[name].is_nested()

    def select(self, *columns: str | pl.Expr, **named: pl.Expr) -> pl.DataFrame:
        return self.rows.select(*columns, **named).collect(engine="streaming")

    def scores(self, label: str | None) -> Array:
        """The model's probability of the class; or else militancy; or else that of its last class. NaN for none."""
        own = self.class_named(label)
        probabilities = [pl.col("scores").struct.field(name) for name in ([own] if own else self.classes[-1:])]
        choices = [*probabilities, pl.col("militancy")] if own else [pl.col("militancy"), *probabilities]
        return self.select(pl.coalesce(choices).cast(pl.Float64)).to_series().to_numpy()
