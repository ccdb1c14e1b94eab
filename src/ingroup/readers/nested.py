"""What every reader of nested rows does: choosing the text, and never taking a list or an object for one."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import polars as pl

from ingroup.readers.fields import INTERNAL, NOT_ONE_TEXT, PASSTHROUGH, SHOWN, SKIPPED, TEXTS, Fields, NoText
from ingroup.readers.layouts.posts import TELLING_KEYS, flat_rows
from ingroup.readers.paths import Record, text_paths
from ingroup.readers.values import as_text, is_nested, to_series

FieldMap = dict[str, str]
SAMPLE = 200  # rows from which paths are offered


def text_fields(field_map: Mapping[str, str]) -> list[str]:
    return [field_map[key] for key in TEXTS if key in field_map]


def checked_field_map(choose: Callable[[Iterable[str], str], FieldMap], rows: list[Record], where: str) -> FieldMap:
    """What `choose` makes of the names of flat rows. If that holds no text, the error offers the likely paths."""
    try:
        field_map = choose({str(name): None for row in rows for name in row if name != SKIPPED}, where)
        texts = [(name, row[name]) for name in text_fields(field_map) for row in rows[:SAMPLE] if name in row]
        nested = [name for name, value in texts if is_nested(value)]
        if nested and not any(isinstance(value, str) for _, value in texts) and not any(SHOWN in row for row in rows):
            raise NoText(
                f"{where} has a list or an object under {nested[0]!r}, which is not one text. "
                "Name the field to read with --text-field."
            )
    except NoText as refusal:
        if paths := text_paths(rows[:SAMPLE]):
            raise NoText(f"{refusal} The likeliest: {', '.join(paths)}") from None
        raise
    return field_map | INTERNAL


def with_one_text(row: Record, field_map: Mapping[str, str]) -> Record:
    """Without a list or an object for a text or a title. A row that is left with no text is skipped."""
    if SHOWN in row:
        return row
    texts = text_fields(field_map)
    if not (nested := [name for name in (*texts, field_map.get("title", "")) if name in row and is_nested(row[name])]):
        return row
    lost = any(len(row[name]) for name in nested if name in texts)
    row = row | dict.fromkeys(nested)
    return row | {SKIPPED: NOT_ONE_TEXT} if lost and not any(map(row.get, texts)) else row


def is_flat(names: Iterable[str], nested: Iterable[str], fields: Fields) -> bool:
    """Whether a table with these columns can be read a column at a time. `nested` are those of lists or objects."""
    names, nested = list(names), set(nested)
    if not fields.reads_posts:
        return True
    telling = [name for name in names if name in TELLING_KEYS and (name in nested or not TELLING_KEYS[name])]
    if telling or not set(fields.paths) <= set(names):
        return False
    try:
        field_map = fields.field_map(names, "")
    except NoText:
        return False
    return {*text_fields(field_map), field_map.get("title")}.isdisjoint(nested)


def as_record(row: Mapping[Any, Any]) -> Record:
    """A row of a table, which has an empty cell for each key that its post lacked."""
    cells = ((str(name), value.tolist() if hasattr(value, "tolist") else value) for name, value in row.items())
    return {name: value for name, value in cells if is_nested(value) or as_text(value) is not None}


def flattened(records: Iterable[Record], fields: Fields) -> tuple[list[Record], list[int]]:
    """The flat rows, and the number of the record that each came from."""
    found = [(row, number) for number, record in enumerate(records) for row in flat_rows(record, fields)]
    return [row for row, _ in found], [number for _, number in found]


def as_frame(rows: list[Record], field_map: FieldMap, table: Mapping[str, Any], numbers: list[int]) -> pl.DataFrame:
    """The mapped fields of flat rows. A kept field keeps the type that it has in the polars columns of `table`."""
    rows = [*map(partial(with_one_text, field_map=field_map), rows)]
    columns = {name: to_series([row.get(name) for row in rows]) for name in field_map.values()}
    kept = {name for key, name in field_map.items() if key.startswith(PASSTHROUGH)} - {*text_fields(field_map)}
    typed = {name: table[name].gather(numbers) for name in kept if isinstance(table.get(name), pl.Series)}
    return pl.DataFrame(columns | typed)
