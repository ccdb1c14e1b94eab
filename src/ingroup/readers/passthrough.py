"""Settling the type of each passthrough field before any batch is made, so that all batches agree."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from ingroup.errors import IngroupError
from ingroup.readers import formats
from ingroup.readers.fields import PASSTHROUGH, Fields, NoText
from ingroup.readers.inputs import PAGE_SUFFIXES, Source
from ingroup.readers.tasks import OpenFile

MAX_INFERRED = 1 << 30  # bytes of input that are worth reading twice to keep a type
JSON_TYPES = {
    frozenset({bool}): pl.Boolean,
    frozenset({int}): pl.Int64,
    frozenset({float}): pl.Float64,
    frozenset({int, float}): pl.Float64,
}


def passthrough_types(sources: list[Source], fields: Fields) -> dict[str, Any]:
    """The type on which all files agree, or else String. A field that no file has is an error."""
    if not (fields.extra and fields.requires_kept) or any(source.size is None or source.remote for source in sources):
        return {}
    if sum(source.size or 0 for source in sources) > MAX_INFERRED and len(sources) > 1:
        return {}
    found: dict[str, set[Any]] = {name: set() for name in fields.extra}
    for source in sources:
        for name, dtype in infer_types(source, fields):
            found[name].add(dtype)
    if missing := [name for name, dtypes in found.items() if not dtypes]:
        raise IngroupError(f"The input has no field {missing[0]!r} to keep. Check its spelling against the input.")
    return {name: dtypes.pop() for name, dtypes in found.items() if len(dtypes) == 1}


def infer_types(source: Source, fields: Fields) -> Iterator[tuple[str, Any]]:
    """The passthrough fields that a file has or may have, with their types."""
    titles = [("title", pl.String)] if "title" in fields.extra else []
    if source.suffix in PAGE_SUFFIXES:
        yield from titles
        return
    try:
        with formats.open_source(source, fields) as opened:
            if opened.format in ("json", "jsonl"):
                yield from infer_json_types(opened, fields)
            elif opened.format in ("csv", "workbook", "parquet"):
                yield from column_types(next(frames(opened, fields), pl.DataFrame()), fields)
            else:
                yield from titles
    except NoText:
        if not source.found:
            raise


def frames(opened: OpenFile, fields: Fields) -> Iterator[pl.DataFrame]:
    return (item for task in formats.cut(opened, fields) for item in task() if isinstance(item, pl.DataFrame))


def column_types(rows: pl.DataFrame, fields: Fields) -> list[tuple[str, Any]]:
    return [(name, rows[PASSTHROUGH + name].dtype) for name in fields.extra if PASSTHROUGH + name in rows]


def infer_json_types(opened: OpenFile, fields: Fields) -> Iterator[tuple[str, Any]]:
    """The first rows suggest the types. Any but String holds only if every later row bears it out."""
    from ingroup.readers.json_lines import first_rows

    rows, reader = first_rows(opened, fields)
    field_map = reader.field_map
    kinds = {
        name: frozenset(type(row.get(field_map[PASSTHROUGH + name])) for row in rows) - {type(None)}
        for name in fields.extra
    }
    types = {name: JSON_TYPES.get(kinds[name], pl.String) if kinds[name] else None for name in fields.extra}
    if (opened.source.size or 0) > MAX_INFERRED or not rows:
        types = dict.fromkeys(types, pl.String)
    found = frames(opened, fields)
    while any(dtype != pl.String for dtype in types.values()) and (frame := next(found, None)) is not None:
        columns = {name: frame[PASSTHROUGH + name] for name in types if PASSTHROUGH + name in frame}
        types |= {name: widened(types[name], column.drop_nulls()) for name, column in columns.items()}
    named = {key for row in rows for key in row}
    present = [name for name, dtype in types.items() if dtype or field_map[PASSTHROUGH + name] in named]
    return ((name, types[name] or pl.String) for name in present)


def widened(dtype: Any, values: pl.Series) -> Any:
    """The type that also holds these values exactly."""
    if values.is_empty():
        return dtype
    if dtype == pl.Boolean and values.is_in(["true", "false"]).all():
        return dtype
    if dtype == pl.Int64 and values.cast(pl.Int64, strict=False).cast(pl.String).eq_missing(values).all():
        return dtype
    number = r"^-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?$"
    return pl.Float64 if dtype == pl.Float64 and values.str.contains(number).all() else pl.String
