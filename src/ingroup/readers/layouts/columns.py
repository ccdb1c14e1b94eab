"""The layouts whose fields are flat, read a column at a time."""

import polars as pl

from ingroup.readers.hosts import sites_of
from ingroup.readers.layouts.table import ColumnLayout, Entries
from ingroup.readers.paths import PLACEHOLDER
from ingroup.readers.values import DATE_FORMAT, filled, first_of

Columns = dict[str, pl.Series]
FILE_NAME = r"([^/\\]+?)(?: \[part \d+\])?(?:\.\w+)+:\d+$"  # in a row's source


def rows_of(layout: ColumnLayout, columns: Columns) -> pl.Series | None:
    """Which rows have this layout. None if no row can."""
    if not all(sign in columns for sign in layout.signs):
        return None
    return pl.select(pl.all_horizontal(filled(columns[sign]).is_not_null() for sign in layout.signs)).to_series()


def described(layout: ColumnLayout, columns: Columns, rows: pl.Series) -> Columns:
    """Those of `site`, `url`, `date` and `forwarded` that the layout gives, null in all other rows."""
    if "file" in layout.site:
        columns = columns | {"file": columns["source"].str.extract(FILE_NAME)}
    found = {"site": first_of(*(sites(entry, columns) for entry in layout.site))}
    if (url := values(layout.url, columns)) is not None:
        found["url"] = url.str.replace("^/", layout.origin + "/")
    if (date := values(layout.date, columns)) is not None:
        seconds = date.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False).clip(0, 1 << 37)
        found["date"] = first_of(pl.from_epoch(seconds).dt.strftime(DATE_FORMAT), date)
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
    names = columns[placeholder[1]]
    distinct = names.drop_nulls().unique()
    urls = entry[: placeholder.start()] + distinct.str.strip_chars().str.replace("^/?r/", "")
    return names.replace_strict(distinct, sites_of(urls), default=None, return_dtype=pl.String)
