"""From rows as a format gives them to a batch of documents.

Raw rows are a frame with `source`, and a column for each key of `Fields.field_map`. A reader may add those of
`fields.INTERNAL`, such as `shown` for a text that is already as its reader saw it.
"""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any

import numpy as np
import polars as pl

from ingroup.documents import DOCUMENT, Batch, SkipReason
from ingroup.readers.fields import PASSTHROUGH, TEXTS, Fields, passthrough_column
from ingroup.readers.hosts import sites_of
from ingroup.readers.layouts.columns import described, rows_of
from ingroup.readers.layouts.table import COLUMN_LAYOUTS, DELETED_TEXTS, REDDIT_COLUMNS
from ingroup.readers.limits import BLOCK, MAX_DOCUMENT
from ingroup.readers.pages import TOO_LARGE, Page, extract, title_section
from ingroup.readers.shown import shown_texts, shown_titles
from ingroup.readers.targets import read_targets
from ingroup.readers.values import as_strings, filled, first_of, typed

RawRows = pl.DataFrame
DELETED = pl.Series([DELETED_TEXTS])
REDDIT_SPACES = "&amp;(#x200B|nbsp);"  # its editor writes these entities into Markdown, which is escaped once more


def rename_fields(frame: pl.DataFrame, field_map: Mapping[str, str], name: str, places: pl.Series | pl.Expr) -> RawRows:
    """Raw rows from a frame with the input's own names. Each row's source is `name` and then its place."""
    columns = [frame[field].alias(key) for key, field in field_map.items()]
    return pl.DataFrame([*columns, frame.select(source=pl.format("{}{}", pl.lit(name), places)).to_series()])


def page_rows(pages: list[Page]) -> RawRows:
    extract(pages)
    names = ("source", "id", "url", "date", "label", "sections", "reason")
    columns: dict[str, Any] = {name: list(map(attrgetter(name), pages)) for name in names}
    columns["shown"] = pl.Series([page.text for page in pages], dtype=pl.Binary).cast(pl.String)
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
        key: as_sections(column) if key == "sections" else as_strings(column)
        for key, column in columns.items()
        if not key.startswith(PASSTHROUGH) and column.null_count() < rows.height
    }
    columns |= identity(columns) | content(columns, rows.height, as_shown=fields.reads_posts)
    marks = columns.get("forwarded")
    columns["forwarded"] = pl.Series(np.zeros(rows.height, bool)) if marks is None else marks.eq_missing("true")
    documents = [typed(columns.get(name), name, dtype, rows.height) for name, dtype in DOCUMENT.items()]
    return pl.DataFrame([*documents, *(read_targets(columns, rows["source"]) if fields.targets else ()), *passthrough])


def as_sections(column: pl.Series) -> pl.Series:
    """JSON has them in hexadecimal."""
    return column if column.dtype == pl.Binary else filled(column).str.decode("hex")


def identity(columns: dict[str, pl.Series]) -> dict[str, pl.Series]:
    """Each row's id, address, site, date and language, and whether it is a forward."""
    found = {"id": first_of(columns.get("id"), columns.get("source")), "forwarded": columns.get("forwarded")}
    found |= {key: filled(columns[key].str.strip_chars()) for key in ("url", "site", "date", "lang") if key in columns}
    for layout in COLUMN_LAYOUTS:
        if (rows := rows_of(layout, columns)) is not None:
            for key, column in described(layout, columns, rows).items():
                own = found.get(key)  # a post's own `url` is where it links to
                found[key] = first_of(column, own) if key == "url" else first_of(own, column)
    url, site = found.get("url"), found.get("site")
    if url is not None and (site is None or site.has_nulls()):
        found["site"] = first_of(site, sites_of(url))
    return {key: column for key, column in found.items() if column is not None}


def content(columns: dict[str, pl.Series], height: int, *, as_shown: bool) -> dict[str, pl.Series]:
    """Each row's text and sections, or its reason."""
    columns = without_kept_texts(columns)
    text, html = first_of(*map(columns.get, ("text", "body", "selftext"))), first_of(columns.get("html"))
    title, reason = filled(columns["title"].str.strip_chars()) if "title" in columns else None, columns.get("reason")
    if as_shown and title is not None:
        title = shown_titles(title)
    if as_shown and text is not None:
        text, reason = without_deleted(text, title, reason)
        text = text.str.replace_all(REDDIT_SPACES, "&$1;") if "subreddit" in columns else text
        text, markup = shown_texts(text)
        html = first_of(markup, html)
    if "shown" in columns:
        text = columns["shown"] if text is None else first_of(columns["shown"], text)
    html = first_of(columns.get("markup"), html)
    parts = {"text": text, "sections": columns.get("sections"), "reason": reason}
    frame = pl.DataFrame([typed(column, name, DOCUMENT[name], height) for name, column in parts.items()])
    untitled = frame
    if title is not None:
        frame = with_titles(frame, title, rows_of(REDDIT_COLUMNS, columns))
    if html is not None:
        frame = with_pages(frame, html, untitled["text"].is_null() & untitled["reason"].is_null(), title)
    if frame["text"].estimated_size() > MAX_DOCUMENT:
        too_large = pl.col("text").str.len_bytes() > MAX_DOCUMENT
        frame = frame.with_columns(reason=pl.when(too_large).then(pl.lit(TOO_LARGE)).otherwise("reason"))
    if frame["text"].has_nulls() or frame["reason"].null_count() < height:
        readable = pl.when(pl.col("reason").is_null())
        frame = frame.with_columns(readable.then(pl.col("text").fill_null("")), readable.then("sections"))
    return {column.name: column for column in frame}


def without_kept_texts(columns: dict[str, pl.Series]) -> dict[str, pl.Series]:
    """A flat row has a `title` or a `content` only because it is to be kept."""
    flat = [columns[key].is_not_null() for key in ("shown", "markup") if key in columns]
    kept = [key for key in (*TEXTS, "title") if flat and key in columns]
    return columns | {key: columns[key].set(flat[0] | flat[-1], None) for key in kept}


def without_deleted(
    text: pl.Series, title: pl.Series | None, reason: pl.Series | None
) -> tuple[pl.Series, pl.Series | None]:
    """A post whose text was removed is read by its title, or else skipped."""
    if not (deleted := text.is_in(DELETED)).any():
        return text, reason
    text = text.clone().scatter(deleted.arg_true(), None)
    if title is not None:
        deleted &= title.is_in(DELETED).fill_null(True)
    reasons = text.clear(len(text)).scatter(deleted.arg_true(), SkipReason.DELETED.value)
    return text, reasons if reason is None else reason.fill_null(reasons)


def with_titles(frame: pl.DataFrame, title: pl.Series, on_reddit: pl.Series | None) -> pl.DataFrame:
    """Put each title before its text. On Reddit it is the author's first sentence, and so no section."""
    sizes = title.str.len_bytes()
    sizes = sizes if on_reddit is None else sizes.set(on_reddit, None)
    distinct = sizes.drop_nulls().unique().to_list()
    sections = sizes.replace_strict(distinct, list(map(title_section, distinct)), default=None, return_dtype=pl.Binary)
    return frame.with_columns(
        text=pl.concat_str(title, "text", separator="\n", ignore_nulls=True),
        sections=pl.coalesce(sections, "sections"),
    )


def with_pages(frame: pl.DataFrame, html: pl.Series, textless: pl.Series, title: pl.Series | None) -> pl.DataFrame:
    """Fill the rows that have HTML in place of text."""
    if not (wanted := textless & html.is_not_null()).any():
        return frame
    pages, start, size, markup = [], 0, 0, html.cast(pl.Binary)
    for row in wanted.arg_true():
        pages.append(Page(title=None if title is None else title[row]))
        size += pages[-1].load_html(markup[row]).size
        if size > BLOCK:
            extract(pages[start:])
            start, size = len(pages), 0
    parsed = page_rows(pages).rename({"shown": "text"}).select(frame.columns)[wanted.cum_sum().clip(1) - 1]
    return frame.select(pl.when(wanted).then(parsed[name]).otherwise(name).alias(name) for name in frame.columns)
