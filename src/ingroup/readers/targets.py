"""Labels and ratings, from the ways people write them."""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from ingroup.documents import TARGETS
from ingroup.errors import IngroupError
from ingroup.readers.fields import TRAINING

NO_RATING = frozenset({"", "-", "?", "na", "n/a", "nan", "null", "none"})


def read_label(cell: str) -> str | None:
    return re.sub(r"^(-?\d+)\.0$", r"\1", unicodedata.normalize("NFC", cell.strip())) or None


def read_list(cell: str) -> list[str]:
    """The items of a JSON or Python list, or of a cell divided by `;`, `|` or `,`."""
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]"):
        try:
            items = json.loads(cell, parse_int=str, parse_float=str)
        except (ValueError, RecursionError):
            return [item.strip(" '\"") for item in cell[1:-1].split(",")]
        return [item if isinstance(item, str) else "" if item is None else json.dumps(item) for item in items]
    return cell.split(next((mark for mark in ";|" if mark in cell), ","))


def read_labels(cell: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(read_label, read_list(cell)))))


def read_rating(cell: str) -> float | None:
    if cell.strip().lower() in NO_RATING or cell.startswith("#"):  # as in #DIV/0!
        return None
    rating = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-").replace("٫", "."))
    if not math.isfinite(rating):
        raise ValueError(cell)
    return rating


def read_ratings(cell: str) -> list[float | None] | None:
    ratings = [read_rating(item) for item in read_list(cell)]
    return ratings if any(rating is not None for rating in ratings) else None


READERS: dict[str, Callable[[str], Any]] = {"labels": read_labels, "rating": read_rating, "ratings": read_ratings}


def read_targets(columns: Mapping[str, pl.Series], source: pl.Series) -> list[pl.Series]:
    """Every column of `TRAINING` in its type, from those of them that are here as strings."""
    targets = {name: read_column(name, columns.get(name), source) for name in TRAINING}
    rating = targets["rating"]
    targets["rating"] = rating.zip_with(rating.is_not_null(), targets["ratings"].list.mean())
    if "labels" in columns:  # an empty cell means "none of them" only in a row that someone has plainly judged
        judged = targets["label"].is_not_null() | targets["rating"].is_not_null()
        is_known = judged | (columns["labels"].str.strip_chars() != "")
        targets["labels"] = targets["labels"].zip_with(is_known, targets["labels"].clear(len(source)))
    return list(targets.values())


def read_column(name: str, cells: pl.Series | None, source: pl.Series) -> pl.Series:
    """Read each distinct cell once."""
    dtype = TARGETS.get(name, pl.String)
    if cells is None or cells.null_count() == len(cells):
        return pl.Series(name, dtype=dtype).clear(len(source))
    distinct, values = cells.drop_nulls().unique(maintain_order=True), []
    for cell in distinct:
        try:
            values.append(READERS.get(name, read_label)(cell))
        except ValueError:
            place = source.filter(cells == cell)[0]
            raise IngroupError(f"{place}: the {name} {cell[:40]!r} is not a number. Correct or empty it.") from None
    places = cells.replace_strict(distinct, pl.int_range(len(distinct), eager=True), default=None)
    return pl.Series(name, values, dtype).gather(places)


def unify_classes(batch: pl.DataFrame) -> pl.DataFrame:
    """Make one class, in its commonest spelling, of labels that differ only in case. Drop targets that no row has."""
    batch = batch.drop(name for name in TRAINING if name in batch and batch[name].null_count() == batch.height)
    if "label" in batch:
        batch = batch.with_columns(pl.col("label").replace(respellings(batch["label"])))
    if "labels" in batch and (changes := respellings(batch["labels"].explode())):
        respelt = pl.element().replace(changes).unique(maintain_order=True)
        batch = batch.with_columns(pl.col("labels").list.eval(respelt))
    return batch


def respellings(labels: pl.Series) -> dict[str, str]:
    counts = labels.drop_nulls().alias("label").value_counts().sort("count", "label", descending=True)
    commonest: dict[str, str] = {}
    spellings = {label: commonest.setdefault(label.casefold(), label) for label in counts["label"]}
    return {label: spelling for label, spelling in spellings.items() if label != spelling}
