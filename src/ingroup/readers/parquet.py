"""Parquet, in slices of rows."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import polars as pl

from ingroup.documents import SkipReason
from ingroup.errors import IngroupError
from ingroup.readers.fields import PASSTHROUGH, Fields
from ingroup.readers.layouts.posts import kept_values
from ingroup.readers.limits import BLOCK
from ingroup.readers.nested import SAMPLE, as_frame, as_record, checked_field_map, flattened, is_flat
from ingroup.readers.pages import Page
from ingroup.readers.rows import RawRows, rename_fields
from ingroup.readers.tasks import OpenFile, ReadTask, ready

MAX_ROWS = 50_000


def scan(opened: OpenFile) -> tuple[pl.LazyFrame, pl.Schema]:
    """A local file is read where it lies. Any other has to be fetched whole, since its index is at the end."""
    local = opened.plain and not opened.source.remote
    frame = pl.scan_parquet(opened.source.location if local else b"".join(opened.pieces), glob=False)
    try:
        return frame, frame.collect_schema()
    except pl.exceptions.PolarsError as error:
        raise IngroupError(f"Cannot read {opened.source.name} as Parquet. It may be cut off: copy it again.") from error


def cut(opened: OpenFile, fields: Fields) -> Iterator[ReadTask]:
    source = opened.source
    frame, schema = scan(opened)
    if is_flat(schema, (name for name, dtype in schema.items() if dtype.is_nested()), fields):
        field_map, nested = fields.field_map(schema, source.name), None
        frame = frame.select(pl.selectors.by_name(*dict.fromkeys(field_map.values())))
    else:
        field_map, nested = nested_field_map(frame, schema, fields, source.name), fields
    opened.note_fields(schema)
    height = frame.select(pl.len()).collect().item()
    step = rows_in_block(frame, (source.size or 0) / max(height, 1))
    for start in range(0, height, step):
        task = partial(read_slice, frame, start, min(step, height - start), field_map, source.name, nested)
        opened.progress = (source.size or 0) * min(start + step, height) // height
        yield task if opened.plain and not source.remote else ready(*task())


def nested_field_map(frame: pl.LazyFrame, schema: pl.Schema, fields: Fields, name: str) -> dict[str, str]:
    """Going by the first rows, as for JSON Lines."""
    try:
        first = frame.head(SAMPLE).collect().iter_rows(named=True)
    except pl.exceptions.PolarsError:
        first = iter(())
    shape = example(pl.Struct(schema))
    declared = dict.fromkeys(kept_values(shape, (*fields.keep, *filter(None, [fields.text]))))
    rows = [*flattened(map(as_record, first), fields)[0], declared]
    field_map = checked_field_map(fields.possible_field_map, rows, name)
    present = {key for row in rows for key in row}
    return {key: field for key, field in field_map.items() if field in present or not key.startswith(PASSTHROUGH)}


def example(dtype: Any) -> Any:
    """A value that has every path of a type."""
    if isinstance(dtype, pl.Struct):
        return {field.name: example(field.dtype) for field in dtype.fields}
    return [example(dtype.inner)] if isinstance(dtype, pl.List | pl.Array) else ""


def rows_in_block(frame: pl.LazyFrame, stored_size: float) -> int:
    """How many rows make a few blocks' worth, going by the first rows and by the mean size on disk."""
    try:
        first = frame.head(100).collect()
    except pl.exceptions.PolarsError:
        return MAX_ROWS
    size = max(first.estimated_size() / max(first.height, 1), stored_size, 1)
    return max(1, min(MAX_ROWS, int(4 * BLOCK / size)))


def read_slice(
    frame: pl.LazyFrame, start: int, count: int, field_map: dict[str, str], name: str, nested: Fields | None
) -> Iterator[RawRows | Page]:
    """With `nested`, each row is taken as an object of JSON would be."""
    try:
        rows = frame.slice(start, count).collect()
    except pl.exceptions.PolarsError:
        reason = f"{SkipReason.BROKEN_ROW}: this part of the file is damaged"
        yield from (Page(f"{name}:{start + row + 1}", reason=reason) for row in range(count))
        return
    places = pl.int_range(count, eager=True)
    if nested:
        flat, numbers = flattened(map(as_record, rows.iter_rows(named=True)), nested)
        rows, places = as_frame(flat, field_map, rows.to_dict(), numbers), pl.Series(numbers, dtype=pl.Int64)
    yield rename_fields(rows, field_map, f"{name}:", places + (start + 1))
