"""Cells and columns of any type as text."""

from typing import Any

import orjson
import polars as pl

DATE_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
NESTED = (list, dict, tuple, set)


def is_nested(value: Any) -> bool:
    return isinstance(value, NESTED) or getattr(value, "ndim", 0) > 0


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


def typed(column: pl.Series | None, name: str, dtype: Any, height: int) -> pl.Series:
    if column is None:
        return pl.Series(name, dtype=dtype).clear(height)
    if column.dtype != dtype:
        column = as_strings(column)
        column = column == "true" if dtype == pl.Boolean else column.cast(dtype)
    return column.alias(name)


def filled(column: pl.Series) -> pl.Series:
    """Null in place of the empty string."""
    empty = column == ""
    return column.zip_with(~empty, column.clear(1)) if empty.any() else column


def first_of(*columns: pl.Series | None) -> pl.Series | None:
    """For each row, the first value that is not empty."""
    present = [filled(column) for column in columns if column is not None]
    while len(present) > 1 and present[0].has_nulls():
        present[:2] = [present[0].zip_with(present[0].is_not_null(), present[1])]
    return present[0] if present else None


def to_series(values: Any) -> pl.Series:
    """A column in its own type if it has one, or else as strings."""
    if isinstance(values, pl.Series):
        return values
    values = values if isinstance(values, list) else values.tolist()
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) == 1 and kinds <= {str, int, float, bool}:
        try:
            column = pl.Series(values)
            return column.fill_nan(None) if kinds == {float} else column
        except (TypeError, OverflowError, UnicodeError):
            pass
    return pl.Series([as_text(value) for value in values], dtype=pl.String)
