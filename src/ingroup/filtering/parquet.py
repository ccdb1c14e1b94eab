"""Parquet without some of its rows, with the same schema, metadata, compression and row groups."""

import base64
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from ingroup.documents import SkipReason
from ingroup.errors import IngroupError
from ingroup.filtering.marks import Mark, Marks
from ingroup.filtering.removed import Removed
from ingroup.readers import formats
from ingroup.readers.fields import Fields
from ingroup.readers.inputs import Source

GROUP_BYTES = 128 << 20  # a larger row group is written in parts
BATCH_ROWS = 8192
CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "LZO": "SNAPPY", "UNKNOWN": "LZ4"}  # as read: as written
DAMAGED = f"{SkipReason.BROKEN_ROW}: this part of the file is damaged, and cannot be copied"


class Sink(io.RawIOBase):
    """A file that hands on what is written to it."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self.pieces.append(bytes(content))
        return len(self.pieces[-1])

    def drain(self) -> list[bytes]:
        pieces, self.pieces = self.pieces, []
        return pieces


@contextmanager
def open_parquet(source: Source, int96_unit: str = "ns") -> Iterator[Any]:
    with formats.open_source(source, Fields()) as opened:
        try:
            content = opened.file if opened.plain else pa.BufferReader(b"".join(opened.pieces))
            file = pq.ParquetFile(content, coerce_int96_timestamp_unit=int96_unit)
        except (pa.ArrowException, OSError) as error:
            raise IngroupError(f"Cannot read {source.name} as Parquet. It may be cut off: copy it again.") from error
        yield file


def schema_of(source: Source) -> Any:
    with open_parquet(source) as file:
        return file.schema_arrow


def has_far_times(source: Source) -> bool:
    """Whether an INT96 timestamp is beyond Arrow's nanoseconds, as Spark's 9999-12-31 is. It would wrap around."""
    with open_parquet(source, "us") as file:
        if not (paths := [column.path for column in file.schema if column.physical_type == "INT96"]):
            return False
        with open_parquet(source) as exact:
            in_nanoseconds = exact.read_row_groups([], paths).schema
        try:
            for group in range(file.num_row_groups):
                for batch in readable_batches(file, group, paths):
                    batch.cast(in_nanoseconds)
        except pa.ArrowInvalid:
            return True
    return False


def writer_like(file: Any, sink: Sink) -> Any:
    """The file's own metadata holds its Arrow schema, if it has one, so that is copied and not made anew."""
    columns = list(file.schema)
    chunks = [file.metadata.row_group(0).column(at) for at in range(len(columns))] if file.num_row_groups else []
    codecs = [chunk.compression for chunk in chunks]
    codec = max(codecs, key=codecs.count, default="SNAPPY")
    writer = pq.ParquetWriter(
        sink,
        file.schema_arrow,
        compression=CODECS.get(codec, codec),
        use_dictionary=[chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page] if chunks else True,
        store_schema=False,
        use_compliant_nested_type=False,  # a list's items keep their name
        use_deprecated_int96_timestamps=any(column.physical_type == "INT96" for column in columns),
        store_decimal_as_integer=any(c.converted_type == "DECIMAL" and "INT" in c.physical_type for c in columns),
    )
    if file.metadata.metadata:
        writer.add_key_value_metadata(file.metadata.metadata)
    return writer


def copy_parquet(sources: Sequence[Source], marks: Marks, removed: Removed) -> Iterator[bytes]:
    """The kept rows of files that have one schema, with the first one's metadata."""
    int96_unit = "us" if any(map(has_far_times, sources)) else "ns"
    with open_parquet(sources[0], int96_unit) as first:
        writer = writer_like(first, sink := Sink())
    with writer:
        for source in sources:
            with open_parquet(source, int96_unit) as file:
                for table, start in read_tables(file, source.name, removed):
                    flagged = [mark for mark in marks.of(source.name, start + len(table)) if mark.flagged]
                    if kept := without_rows(table, start, flagged, removed):
                        writer.write_table(kept, len(kept))
                    yield from sink.drain()
            list(marks.of(source.name))  # of a damaged end
    yield from sink.drain()


def read_tables(file: Any, name: str, removed: Removed) -> Iterator[tuple[Any, int]]:
    """Each row group, in parts if it is large, with the number of rows before it. Damaged rows count as removed."""
    start = 0
    for group in range(file.num_row_groups):
        end, batches, size = start + file.metadata.row_group(group).num_rows, [], 0
        for batch in readable_batches(file, group):
            batches.append(batch)
            if (size := size + batch.nbytes) > GROUP_BYTES:
                yield (table := pa.Table.from_batches(batches)), start
                start, batches, size = start + len(table), [], 0
        if batches:
            yield (table := pa.Table.from_batches(batches)), start
            start += len(table)
        if lost := [f"{name}:{row + 1}" for row in range(start, end)]:
            rows = [{"id": place, "source": place, "status": "skipped", "reason": DAMAGED} for place in lost]
            removed.damage.append(f"{lost[0]} and the {len(lost) - 1:,} rows after it")
            removed.add_unflagged(rows, [b""] * len(rows))
        start = end


def readable_batches(file: Any, group: int, columns: list[str] | None = None) -> Iterator[Any]:
    try:
        yield from file.iter_batches(BATCH_ROWS, [group], columns, use_threads=False)
    except (pa.ArrowException, OSError) as error:
        is_damage = not (getattr(error, "errno", None) or isinstance(error, MemoryError | NotImplementedError))
        if not is_damage:
            raise IngroupError(f"Cannot copy a Parquet file: {error}") from error


def without_rows(table: Any, start: int, flagged: list[Mark], removed: Removed) -> Any:
    """By slices, which every Arrow type allows."""
    parts, at = [], 0
    for mark in flagged:
        if (row := mark.number - 1 - start) >= at:
            parts.append(table.slice(at, row - at))
            at = row + 1
        if row >= 0:  # or else it was among damaged rows
            removed.add(mark, as_json(table.slice(row, 1)) if removed.wants_originals else b"")
    return pa.concat_tables([*parts, table.slice(at)]).combine_chunks() if parts else table


def as_json(row: Any) -> bytes:
    values = {name: as_python(column[0]) for name, column in zip(row.column_names, row.columns, strict=True)}
    return orjson.dumps(values, default=as_string)


def as_python(scalar: Any) -> Any:
    try:
        return scalar.as_py()
    except (ValueError, OverflowError):  # a date beyond Python's, or text that is not UTF-8
        return str(getattr(scalar, "value", None))


def as_string(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
