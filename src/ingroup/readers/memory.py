"""Documents that are already in memory: strings, dicts, data frames and fetched pages."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from ingroup.documents import DOCUMENT, Batch
from ingroup.errors import IngroupError, UsageError
from ingroup.readers.fields import OTHER_TEXTS, PASSTHROUGH, PLAIN, TEXTS, Fields, tidy
from ingroup.readers.hosts import site_of
from ingroup.readers.layouts.posts import HOLDER_KEYS, SIGN_KEYS, is_post
from ingroup.readers.layouts.table import DELETED_TEXTS
from ingroup.readers.limits import MAX_DOCUMENT
from ingroup.readers.nested import as_frame, as_record, checked_field_map, flattened, is_flat
from ingroup.readers.pages import Page, extract, title_section
from ingroup.readers.paths import Record
from ingroup.readers.responses import links_of
from ingroup.readers.rows import page_rows, rename_fields, to_batch
from ingroup.readers.shown import STORED, as_shown
from ingroup.readers.targets import unify_classes
from ingroup.readers.values import as_text, is_nested, to_series


def from_memory(data: Any, fields: Fields, labels: Iterable[Any] | None = None) -> Batch:
    """One batch from strings, dicts, or a pandas or polars frame. A row's `source` is its number, from 0.

    `labels` gives one for each row: classes, lists of classes, or floats, which are ratings.
    """
    columns = columns_of(data, fields)
    was_read = {"sections", "reason"} <= columns.keys()
    nested = (name for name, values in columns.items() if holds_nested(values))
    if was_read or (is_flat(columns, nested, fields) and not is_mixed(columns)):
        field_map = fields.field_map(columns, "The data")
        frame = pl.DataFrame({name: to_series(columns[name]) for name in field_map.values()})
    else:
        frame, field_map = from_records(columns, fields)
    if missing := [name for name in fields.extra if PASSTHROUGH + name not in field_map]:
        raise IngroupError(f"The data has no field {missing[0]!r} to keep. Its fields are: {', '.join(columns)}.")
    rows = rename_fields(frame, field_map, "", pl.int_range(frame.height))
    if was_read:
        rows = rows.rename({"text": "shown"}, strict=False)
        rows = rows.with_columns(forwarded=to_series(columns["forwarded"])) if "forwarded" in columns else rows
    if labels is not None:
        rows, fields = rows.with_columns(target_column(labels, rows.height)), Fields(fields.text, fields.keep, True)
    batch = to_batch(rows, fields, {name: rows[PASSTHROUGH + name].dtype for name in fields.extra})
    if was_read:
        batch = restore_sections(batch, to_series(columns["sections"]), to_series(columns["reason"]))
    return unify_classes(batch) if fields.targets else batch


def holds_nested(values: Any) -> bool:
    if isinstance(values, pl.Series):
        return values.dtype.is_nested()
    if getattr(values, "dtype", None) is not None and values.dtype.kind != "O":
        return False
    return any(map(is_nested, dict(zip(map(type, values), values, strict=True)).values()))  # one of each type


def is_mixed(columns: dict[str, Any]) -> bool:
    """Whether some of the dicts lack the text that others have, and may be a platform's posts."""
    if (SIGN_KEYS | HOLDER_KEYS).isdisjoint(columns.keys() - PLAIN):
        return False
    texts = [values for name, values in columns.items() if tidy(name) in (*TEXTS, *OTHER_TEXTS)]
    return any(isinstance(values, list) and any(value is None for value in values) for values in texts)


def from_records(columns: dict[str, Any], fields: Fields) -> tuple[pl.DataFrame, dict[str, str]]:
    """Nested rows made flat, one for each, and their field map."""
    lists = [values.to_list() if isinstance(values, pl.Series) else values for values in columns.values()]
    records = [as_record(dict(zip(columns, cells, strict=True))) for cells in zip(*lists, strict=True)]
    rows, numbers = flattened(records, fields)
    rows = own_rows(records, rows, numbers)
    absent = dict.fromkeys(name for name in columns if tidy(name) in (*TEXTS, *map(tidy, fields.keep), fields.text))
    field_map = checked_field_map(fields.field_map, [*rows, absent], "The data")
    return as_frame(rows, field_map, columns, list(range(len(rows)))), field_map


def own_rows(records: list[Record], rows: list[Record], numbers: list[int]) -> list[Record]:
    """Each document has one result: a post's replies are left out, and a page of posts is refused."""
    for number, count in Counter(numbers).items():
        if count > 1 and not is_post(records[number]):
            raise IngroupError(
                f"Document {number} holds {count} posts. Give each by itself, or save them and give the file's path."
            )
    firsts = dict(zip(reversed(numbers), reversed(rows), strict=True))
    return [firsts.get(number, {}) for number in range(len(records))]


def export_sections(batch: Batch) -> pl.DataFrame:
    """A batch for a user to hold. Its sections become strings, each marked with a checksum of the text."""
    pairs = batch.select("text", "sections").iter_rows()
    sections = [checksum(text) + found.hex() if found else None for text, found in pairs]
    return batch.with_columns(sections=pl.Series(sections, dtype=pl.String))


def restore_sections(batch: Batch, exported: pl.Series, reasons: pl.Series) -> Batch:
    """Give rows from `export_sections` their quotations again, unless the text has changed, and their reasons."""
    found = [
        bytes.fromhex(cell.removeprefix(checksum(text))) if cell and text and cell.startswith(checksum(text)) else None
        for text, cell in zip(batch["text"], exported.cast(pl.String), strict=True)
    ]
    unread = (pl.col("text") == "") & reasons.cast(pl.String).is_not_null()
    return batch.with_columns(
        sections=pl.coalesce(pl.Series(found, dtype=pl.Binary), "sections"),
        reason=pl.when(unread).then(reasons.cast(pl.String)).otherwise("reason"),
        text=pl.when(~unread).then("text"),
    )


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}:"


def columns_of(data: Any, fields: Fields) -> dict[str, Any]:
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if hasattr(data, "columns"):
        return {str(name): data[name] for name in data.columns}
    if isinstance(data, bytes) or not isinstance(data, Iterable):
        raise UsageError(f"Documents are strings, dicts, a data frame or a path, not {type(data).__name__}.")
    text = fields.text or "text"
    items = data if isinstance(data, pl.Series) else [data] if isinstance(data, str | Mapping) else list(data)
    if isinstance(items, pl.Series) or not any(issubclass(kind, Mapping) for kind in set(map(type, items))):
        return {text: items}
    rows = [item if isinstance(item, Mapping) else {text: item} for item in items]
    return {str(name): [row.get(name) for row in rows] for name in {name: None for row in rows for name in row}}


def target_column(labels: Iterable[Any], height: int) -> pl.Series:
    values = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    if len(values) != height:
        raise UsageError(f"There are {height} documents but {len(values)} labels. Give one for each, or None.")
    present = [value for value in values if as_text(value) is not None]
    if any(isinstance(value, list | tuple | set) for value in present):
        name = "labels"
    else:
        name = "rating" if present and all(isinstance(value, float) for value in present) else "label"
    return pl.Series(name, [as_text(value) for value in values], pl.String)


def one_document(document: str | Mapping[str, Any]) -> dict[str, Any]:
    """The row that `from_memory` would give. Only unusual fields are left to polars."""
    row: dict[str, Any] = dict.fromkeys(DOCUMENT) | {"source": "0", "forwarded": False}
    if isinstance(document, str):
        values = {"text": as_text(document)}
    elif not is_flat(map(str, document), (str(name) for name in document if is_nested(document[name])), Fields()):
        return from_memory([document], Fields()).row(0, named=True)
    else:
        field_map = Fields().field_map(map(str, document), "The document")
        values = {key: as_text(document[name]) for key, name in field_map.items()}
    title, text = (values.get("title") or "").strip(), values.get("text") or ""
    unusual = not values.keys() <= set(PLAIN) or (not isinstance(document, str) and "sections" in document)
    if unusual or text in DELETED_TEXTS or STORED.search(title) or 4 * (len(title) + len(text) + 1) > MAX_DOCUMENT:
        return from_memory([document], Fields()).row(0, named=True)
    row |= {key: (values.get(key) or "").strip() or None for key in ("url", "site", "date", "lang")}
    row["id"] = values.get("id") or "0"
    row["site"] = row["site"] or (row["url"] and site_of(row["url"]))
    html = None if text else values.get("html")
    if STORED.search(text):
        shown, html = as_shown(text)
        text = shown or ""
    if html:
        extract([page := Page(title=title).load_html(html.encode())])
        shown = None if page.text is None else page.text.decode()
        return row | {"text": shown, "sections": page.sections, "reason": page.reason}
    return row | {"text": "\n".join(filter(None, [title, text])), "sections": title_section(len(title.encode()))}


def read_page(body: bytes, url: str, content_type: str | None) -> tuple[Batch, list[str]]:
    """A fetched page as a batch of one row, and the distinct web addresses that it links to."""
    page = Page(url, url=url).load(body, content_type)
    batch = to_batch(page_rows([page]), Fields(), {})
    return batch, [] if page.reason else list(dict.fromkeys(links_of(body, url, content_type)))
