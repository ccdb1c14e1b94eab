"""Documents given column by column: a dict of lists, as Hugging Face `datasets` passes, or an Arrow table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ingroup.errors import UsageError
from ingroup.readers.fields import OWN, TEXTS, Fields


@dataclass(frozen=True)
class Columns:
    """A dict of columns, in the shape of a data frame."""

    columns: dict[str, list[Any]]

    def __getitem__(self, name: str) -> list[Any]:
        return self.columns[name]


def as_columns(mapping: Mapping[str, Any], fields: Fields) -> Columns | None:
    """None if it is one document. Only the columns that are read are touched, since others may be images to decode."""
    if isinstance(mapping.get("text"), str):
        return None
    field_map = fields.field_map(map(str, mapping), "The document")
    texts = [mapping.get(field_map[key]) for key in TEXTS if key in field_map]
    if not any(map(is_column, texts)):
        return None
    columns = {name: mapping[name] for name in read_names(map(str, mapping), fields)}
    if single := [name for name, values in columns.items() if not is_column(values)]:
        raise UsageError(f"The text is a list, but {single[0]!r} is not. Give one document, or a list for each field.")
    if len(set(map(len, columns.values()))) > 1:
        lengths = ", ".join(f"{name} has {len(values)}" for name, values in columns.items())
        raise UsageError(f"The columns differ in length: {lengths}. Give each a value for every document.")
    return Columns({name: as_list(values) for name, values in columns.items()})


def read_names(names: Iterable[str], fields: Fields) -> list[str]:
    names = list(names)
    wanted = {*fields.field_map(names, "The data").values(), *OWN}
    return [name for name in names if name in wanted]


def is_column(value: Any) -> bool:
    return hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0 and not isinstance(value, str | bytes | Mapping)


def as_list(column: Any) -> list[Any]:
    convert = getattr(column, "to_pylist", None) or getattr(column, "tolist", None)
    return list(convert() if convert else column)


def is_arrow(value: Any) -> bool:
    return type(value).__module__.partition(".")[0] == "pyarrow"


def arrow_table(data: Any, keep: Sequence[str]) -> Any:
    """A copy of the columns that are read. A slice would be pickled with all of the table that it was cut from."""
    import pyarrow as pa

    table = pa.table({"text": data} if isinstance(data, pa.Array | pa.ChunkedArray) else data)
    names = read_names(table.column_names, Fields(keep=tuple(keep)))
    return pa.table({name: pa.concat_arrays(table[name].chunks or [pa.array([], table[name].type)]) for name in names})
