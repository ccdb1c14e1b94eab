"""The layouts whose fields are flat, read a column at a time."""

from functools import lru_cache, reduce
from operator import and_

import polars as pl

from ingroup.readers.hosts import site_of
from ingroup.readers.layouts.table import ColumnLayout, Entries
from ingroup.readers.paths import PLACEHOLDER
from ingroup.readers.values import DATE_FORMAT, filled, first_of

Columns = dict[str, pl.Series]
SECONDS = pl.col("date").cast(pl.Float64, strict=False).cast(pl.Int64, strict=False).clip(0, 1 << 37)
AS_DATE = pl.from_epoch(SECONDS).dt.strftime(DATE_FORMAT).fill_null(pl.col("date"))
FILE_NAME = r"([^/\\]+?)(?: \((?:after |before |\d{4}-)[^()]+\))?(?: \[part \d+\])?(?:\.\w+)+:\d+$"  # in a row's source


def rows_of(layout: ColumnLayout, columns: Columns) -> pl.Series | None:
    """Which rows have this layout. None if no row can."""
    if not all(sign in columns for sign in layout.signs):
        return None
    return reduce(and_, (filled(columns[sign]).is_not_null() for sign in layout.signs))


def described(layout: ColumnLayout, columns: Columns, rows: pl.Series) -> Columns:
    """Those of `site`, `url`, `date` and `forwarded` that the layout gives, null in all other rows."""
    if "file" in layout.site:
        columns = columns | {"file": columns["source"].str.extract(FILE_NAME)}
    found = {"site": first_of(*(sites(entry, columns) for entry in layout.site))}
    if (url := values(layout.url, columns)) is not None:
        found["url"] = (layout.origin + url).zip_with(url.str.starts_with("/"), url)
    if (date := values(layout.date, columns)) is not None:
        found["date"] = date.to_frame("date").select(AS_DATE).to_series()
    if (original := values(layout.forwarded, columns)) is not None:
        found["forwarded"] = original.is_not_null().cast(pl.String)
    present = {key: column for key, column in found.items() if column is not None}
    return present if rows.all() else {key: column.set(~rows, None) for key, column in present.items()}


def values(entries: Entries, columns: Columns) -> pl.Series | None:
    return first_of(*map(columns.get, entries))


def sites(entry: str, columns: Columns) -> pl.Series | None:
    """A field as it is, or the site of a URL that is made from one."""
    if not (placeholder := PLACEHOLDER.search(entry)):
        return columns.get(entry)
    if (names := columns.get(placeholder[1])) is None:
        return None
    start = entry[: placeholder.start()]
    return pl.Series([site_under(start, name) if name else None for name in names.to_list()], dtype=pl.String)


@lru_cache(1 << 16)
def site_under(start: str, name: str) -> str | None:
    """The name may repeat the last part of the start, as `r/moths` does."""
    return site_of(start + name.strip().rpartition("/")[2])
