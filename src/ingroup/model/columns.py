"""Documents given column by column: a dict of lists, as Hugging Face `datasets` passes, or an Arrow table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ingroup.errors import UsageError


@dataclass(frozen=True)
class Columns:
    """A dict of columns, in the shape of a data frame."""

    columns: dict[str, list[Any]]

    def __getitem__(self, name: str) -> list[Any]:
        return self.columns[name]


def from_mapping(mapping: Mapping[str, Any], keep: Sequence[str] = ()) -> Columns | dict[str, Any]:
    """Columns if every value is one, and otherwise one document."""
    if not isinstance(mapping, dict):
        lazy = getattr(mapping, "pa_table", None)  # of `datasets`, which would decode an image if it were asked for
        media = set() if lazy is None else media_columns(lazy, keep)
        mapping = {name: mapping[name] for name in mapping if name not in media}
    if not mapping or not all(map(is_column, mapping.values())):
        return mapping
    if len(set(map(len, mapping.values()))) > 1:
        lengths = ", ".join(f"{name} has {len(values)}" for name, values in mapping.items())
        raise UsageError(f"The columns differ in length: {lengths}. Give each a value for every document.")
    return Columns({name: as_list(values) for name, values in mapping.items()})


def is_column(value: Any) -> bool:
    return not isinstance(value, str | bytes | Mapping) and hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0


def as_list(column: Any) -> list[Any]:
    convert = getattr(column, "to_pylist", None) or getattr(column, "tolist", None)
    return list(convert() if convert else column)


def is_arrow(value: Any) -> bool:
    return type(value).__module__.partition(".")[0] == "pyarrow"


def media_columns(table: Any, keep: Sequence[str]) -> set[str]:
    """Those that hold files, as images and sound are stored, and are not to be kept."""
    return {field.name for field in table.schema if "<bytes: binary" in str(field.type)} - set(keep)


def arrow_table(data: Any, keep: Sequence[str]) -> Any:
    """A copy with no media. A slice would be pickled with all of the table that it was cut from."""
    import pyarrow as pa

    table = pa.table({"text": data} if isinstance(data, pa.Array | pa.ChunkedArray) else data)
    table = table.drop_columns(list(media_columns(table, keep)))
    columns = [pa.concat_arrays(column.chunks or [pa.array([], column.type)]) for column in table.columns]
    return pa.table(columns, table.column_names)
