"""Reading a coded sample back, however a spreadsheet has saved it."""

import re
from collections import Counter
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from ingroup.errors import IngroupError
from ingroup.native.jit import Array
from ingroup.prevalence.lots import keys_of, lots_of
from ingroup.readers import coders
from ingroup.readers.cells import from_csv_cells
from ingroup.readers.fields import Fields, tidy
from ingroup.readers.labels import table_with_sources
from ingroup.readers.memory import columns_of
from ingroup.readers.targets import read_column
from ingroup.readers.values import as_strings, to_series
from ingroup.sites.results import is_paths

KEY = r"^k[0-9a-f]{16}$"
NUMBER = r"^\d+(?:\.0+)?$|^\d\.\d{10,}[eE]\+?\d\d$"
ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d\d", re.IGNORECASE)
MOST_SHARING = 20  # documents with one id, among which the draw can still tell
OPEN = "?"  # a coder's way to say that a text cannot be decided


@dataclass(frozen=True, eq=False)
class CodedLabels:
    name: str
    rows: pl.DataFrame  # each label's `key`, `id`, `coder` and `label`; `has_key` if the draw's key came with it

    @classmethod
    def read(cls, labels: Any) -> "CodedLabels":
        """From a file, a data frame or dicts; or from several files, each a coder's unless it names its own."""
        if is_paths(labels) and isinstance(labels, list | tuple):
            copies = [cls.read(path) for path in labels]
            rows = pl.concat(one.rows.with_columns(pl.col("coder").replace(coders.UNNAMED, one.name)) for one in copies)
            name = " with ".join(one.name for one in copies)
        else:
            name, table, places = as_table(labels)
            rows = codings(name, table, places)
        return cls(name, coders.unify_spellings(rows).unique(maintain_order=True))

    def matched(self, ids: pl.Series, lots: Array) -> pl.DataFrame:
        """A row for each coded document: its `id`, the `labels` that most coders gave, and the `rows` that it could be.

        Those are several where documents share an id, and none where the results lack it.
        """
        coders.check_one_each(self.rows, self.name, "id")
        coded = self.rows.group_by("key", maintain_order=True).agg(
            pl.first("id", "has_key"), labels=coders.most_chosen()
        )
        keyed, rows = coded["key"].str.contains(KEY), pl.Series(dtype=pl.List(pl.UInt32)).clear(len(coded))
        if keyed.any():
            rows = rows_with(coded["key"], keys_of(lots))
        spare = coded["id"].set(coded["has_key"], None) if rows.count() else coded["id"]
        for spelling in (pl.first().str.strip_chars(), as_number(pl.first())):
            if (rows.is_null() & spare.is_not_null()).any():
                found = rows_with(*(side.to_frame().select(spelling).to_series() for side in (spare, ids)))
                rows = rows.zip_with(rows.is_not_null(), found)
        self.check_found(coded := coded.with_columns(rows=rows), ids)
        return coded

    def check_found(self, coded: pl.DataFrame, ids: pl.Series) -> None:
        lost = coded.filter(pl.col("rows").is_null()).select(pl.coalesce("id", "key")).to_series()
        if rounded := next(filter(ROUNDED.fullmatch, lost), None):
            raise IngroupError(
                f"A spreadsheet has rounded the ids in {self.name}, such as {rounded}. "
                "Put back the column `key` that the draw wrote."
            )
        if len(shared := coded.filter(pl.col("rows").list.len() > MOST_SHARING)):
            raise IngroupError(
                f"The id {shared['id'][0]!r} in {self.name} fits {len(shared['rows'][0]):,} documents. "
                "Put back the column `key` that the draw wrote."
            )
        if len(lost) == len(coded):
            raise IngroupError(
                f"No row of {self.name} matches a document. Its ids are like {lost.head(2).to_list()}, and those of "
                f"the results like {ids.head(2).to_list()}."
            )

    def counts(self) -> Counter[str]:
        return Counter(self.rows["label"])


def codings(name: str, table: pl.DataFrame, places: pl.Series) -> pl.DataFrame:
    table, places = coders.with_coders(table, places)
    if "label" not in table or not {"id", "key"} & set(table.columns):
        raise IngroupError(
            f"{name} needs a column `id` and a column `label` with some labels in it. "
            f"Its columns are: {', '.join(table.columns)}."
        )
    absent = {"id": None, "key": None, "coder": coders.UNNAMED}
    table = table.with_columns(pl.lit(value, pl.String).alias(n) for n, value in absent.items() if n not in table)
    key, own = pl.col("key").str.strip_chars().str.to_lowercase(), from_csv_cells(pl.col("id")).str.strip_chars()
    table = table.with_columns(has_key=key.str.contains(KEY))
    if {"digest", coders.OWN_LABEL} <= set(table.columns) and not table["has_key"].any():
        table = with_derived_keys(table)
    label = pl.select(from_csv_cells(pl.lit(table["label"]))).to_series()
    rows = table.select(
        "coder",
        key=pl.coalesce(pl.when(key.str.contains(KEY)).then(key), own),
        id=own,
        has_key=pl.col("has_key").fill_null(False),
        label=read_column("label", label, places).replace(OPEN, None),
    ).drop_nulls(["key", "label"])
    if rows.is_empty():
        raise IngroupError(f"{name} has no labels yet. Fill in its column `label`, from the top.")
    return rows


def with_derived_keys(table: pl.DataFrame) -> pl.DataFrame:
    """A case's export has no `key`, but its digests give it, and so tell apart the texts that share an id."""
    texts = table.select("id", "digest").drop_nulls().unique()
    keys = texts.hstack([keys_of(lots_of(texts))])
    return table.drop("key").join(keys, ["id", "digest"], "left", maintain_order="left")


def rows_with(wanted: pl.Series, values: pl.Series) -> pl.Series:
    """For each wanted value, the list of the rows that have it; null if none does."""
    asked = wanted.to_frame("value")
    found = values.to_frame("value").with_row_index("rows").join(asked, "value", "semi").group_by("value").all()
    return asked.join(found, "value", "left", maintain_order="left")["rows"].cast(pl.List(pl.UInt32))


def as_table(labels: Any) -> tuple[str, pl.DataFrame, pl.Series]:
    """Its name, its cells as strings, and the place of each row."""
    if isinstance(labels, str | PathLike):
        return str(labels), *table_with_sources(Path(labels))
    columns = columns_of(labels, Fields())
    table = pl.DataFrame({tidy(name): as_strings(to_series(cells)) for name, cells in columns.items()})
    return "The sample", table, pl.int_range(len(table), eager=True).cast(pl.String)


def as_number(ids: pl.Expr) -> pl.Expr:
    """What a spreadsheet keeps of an id that is a number: its size and first digits, without leading zeros."""
    digits = ids.str.replace(r"\.0+$", "").str.strip_chars_start("0")
    exponent = ids.str.extract(r"[eE]\+?(\d\d)$").cast(pl.UInt32)
    mantissa = ids.str.replace(r"[eE].*", "").str.replace(".", "", literal=True).str.pad_end(15, "0")
    kept = pl.when(exponent.is_null()).then(digits).otherwise(mantissa).str.head(13)
    return pl.when(ids.str.contains(NUMBER)).then(
        pl.format("{} {}", kept, pl.coalesce(exponent + 1, digits.str.len_bytes()))
    )
