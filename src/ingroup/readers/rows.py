"""From rows as a format gives them to a batch of documents.

Raw rows are a frame with `source`, perhaps `reason` and `sections`, and a column for each key of `Fields.field_map`.
"""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any

import orjson
import polars as pl

from ingroup.documents import DOCUMENT, Batch
from ingroup.readers.fields import PASSTHROUGH, Fields, passthrough_column
from ingroup.readers.hosts import sites_of
from ingroup.readers.limits import BLOCK, MAX_DOCUMENT
from ingroup.readers.pages import TOO_LARGE, Page, extract, title_section
from ingroup.readers.targets import read_targets

RawRows = pl.DataFrame
REDDIT_URL = "https://www.reddit.com"
REDDIT_ESCAPES = {"&gt;": ">", "&lt;": "<", "&amp;": "&"}  # > begins a quoted line
DATE_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


def rename_fields(frame: pl.DataFrame, field_map: Mapping[str, str], name: str, places: pl.Series | pl.Expr) -> RawRows:
    """Raw rows from a frame with the input's own names. Each row's source is `name` and then its place."""
    columns = [frame[field].alias(key) for key, field in field_map.items()]
    return frame.select(*columns, source=pl.format("{}{}", pl.lit(name), places))


def as_text(value: Any) -> str | None:
    """A cell or a Python value as JSON Lines would give it."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if hasattr(value, "tolist"):
        return as_text(value.tolist())
    if isinstance(value, float):
        return None if value != value else repr(value).removesuffix(".0")
    if isinstance(value, bool | list | tuple | set | dict):
        return orjson.dumps(sorted(value) if isinstance(value, set) else value, default=as_text).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def as_strings(column: pl.Series) -> pl.Series:
    if column.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Null) or column.dtype.is_integer():
        return column.cast(pl.String)
    return pl.Series(column.name, [as_text(value) for value in column.to_list()], pl.String)


def page_rows(pages: list[Page]) -> RawRows:
    extract(pages)
    names = ("source", "id", "url", "date", "label", "text", "sections", "reason")
    columns = {name: list(map(attrgetter(name), pages)) for name in names}
    columns[PASSTHROUGH + "title"] = [page.title for page in pages]
    return pl.DataFrame(columns, {key: DOCUMENT.get(key, pl.String) for key in columns})


def to_batch(rows: RawRows, fields: Fields, types: Mapping[str, Any]) -> Batch:
    """Finish raw rows. Passthrough fields get the given types, and the others become strings."""
    columns = {column.name: column for column in rows}
    passthrough = [
        typed(columns.get(PASSTHROUGH + name), passthrough_column(name), types.get(name, pl.String), rows.height)
        for name in fields.extra
    ]
    columns = {
        key: column if key == "sections" else as_strings(column)
        for key, column in columns.items()
        if not key.startswith(PASSTHROUGH) and column.null_count() < rows.height
    }
    columns |= identity(columns) | content(columns, rows.height)
    columns["forwarded"] = typed(columns.get("forwarded"), "forwarded", pl.Boolean, rows.height).fill_null(False)
    documents = [typed(columns.get(name), name, dtype, rows.height) for name, dtype in DOCUMENT.items()]
    return pl.DataFrame([*documents, *(read_targets(columns, rows["source"]) if fields.targets else ()), *passthrough])


def typed(column: pl.Series | None, name: str, dtype: Any, height: int) -> pl.Series:
    if column is None:
        return pl.Series(name, dtype=dtype).clear(height)
    if column.dtype != dtype:
        column = as_strings(column)
        column = column == "true" if dtype == pl.Boolean else column.cast(dtype)
    return column.alias(name)


def filled(column: pl.Series) -> pl.Series:
    """Null in place of the empty string."""
    empty = column.str.len_bytes() == 0
    return column.set(empty.fill_null(False), None) if empty.any() else column


def first_of(*columns: pl.Series | None) -> pl.Series | None:
    """For each row, the first value that is not empty."""
    present = [filled(column) for column in columns if column is not None]
    while len(present) > 1 and present[0].has_nulls():
        present[:2] = [present[0].zip_with(present[0].is_not_null(), present[1])]
    return present[0] if present else None


def identity(columns: dict[str, pl.Series]) -> dict[str, pl.Series]:
    """Each row's id, address, site, date and language."""
    plain = {key: columns[key].str.strip_chars() for key in ("url", "site", "date", "lang") if key in columns}
    link, created = columns.get("permalink"), columns.get("created_utc")
    url = first_of(None if link is None else filled(link).str.replace("^/", REDDIT_URL + "/"), plain.get("url"))
    site = first_of(plain.get("site"), columns.get("subreddit"))
    if url is not None and (site is None or site.has_nulls()):
        site = first_of(site, sites_of(url))
    if created is not None:
        seconds = created.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False).clip(0, 1 << 37)
        created = first_of(pl.from_epoch(seconds).dt.strftime(DATE_FORMAT), created)
    found = {
        "id": first_of(columns.get("id"), columns.get("source")),
        "url": url,
        "site": site,
        "date": first_of(plain.get("date"), created),
        "lang": first_of(plain.get("lang")),
    }
    return {key: column for key, column in found.items() if column is not None}


def content(columns: dict[str, pl.Series], height: int) -> dict[str, pl.Series]:
    """Each row's text and sections, or its reason."""
    text = typed(first_of(*map(columns.get, ("text", "body", "selftext"))), "text", pl.String, height)
    frame = pl.DataFrame([text, *(typed(columns.get(n), n, DOCUMENT[n], height) for n in ("sections", "reason"))])
    title = filled(columns["title"].str.strip_chars()) if "title" in columns else None
    if title is not None:
        frame = with_titles(frame, title, columns.get("subreddit"))
    if "subreddit" in columns:
        unescaped = frame["text"].str.replace_many(REDDIT_ESCAPES)
        frame = frame.with_columns(unescaped.zip_with(filled(columns["subreddit"]).is_not_null(), frame["text"]))
    if "html" in columns:
        frame = with_pages(frame, filled(columns["html"]), text.is_null(), title)
    if (too_large := frame["text"].str.len_bytes() > MAX_DOCUMENT).any():
        frame = frame.with_columns(reason=pl.when(too_large).then(pl.lit(TOO_LARGE)).otherwise("reason"))
    if frame["text"].has_nulls() or frame["reason"].null_count() < height:
        readable = pl.when(pl.col("reason").is_null())
        frame = frame.with_columns(readable.then(pl.col("text").fill_null("")), readable.then("sections"))
    return {column.name: column for column in frame}


def with_titles(frame: pl.DataFrame, title: pl.Series, subreddit: pl.Series | None) -> pl.DataFrame:
    """Put each title before its text. On Reddit it is the author's first sentence, and so no section."""
    sizes = title.str.len_bytes()
    distinct = sizes.drop_nulls().unique().to_list()
    sections = sizes.replace_strict(distinct, list(map(title_section, distinct)), default=None, return_dtype=pl.Binary)
    return frame.with_columns(
        text=pl.concat_str(title, "text", separator="\n", ignore_nulls=True),
        sections=sections if subreddit is None else pl.when(filled(subreddit).is_null()).then(sections),
    )


def with_pages(frame: pl.DataFrame, html: pl.Series, textless: pl.Series, title: pl.Series | None) -> pl.DataFrame:
    """Fill the rows that have HTML in place of text."""
    wanted = textless & html.is_not_null()
    pages, start, size = [Page() for _ in range(frame.height)], 0, 0
    markup = html.cast(pl.Binary)
    for row in wanted.arg_true():
        pages[row].title = None if title is None else title[row]
        size += pages[row].load_html(markup[row]).size
        if size > BLOCK:
            extract(pages[start : row + 1])
            start, size = row + 1, 0
    parsed = page_rows(pages)
    return frame.select(pl.when(wanted).then(parsed[name]).otherwise(name).alias(name) for name in frame.columns)
