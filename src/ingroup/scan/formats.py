"""The four output formats."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import polars as pl
from isal import igzip

from ingroup.errors import UsageError
from ingroup.files import File, OutputFile
from ingroup.readers.cells import FORMULA
from ingroup.scan.receipt import load_receipt, receipt_path

FORMATS = (".jsonl", ".jsonl.gz", ".csv", ".parquet")


def format_of(path: File) -> str:
    for suffix in FORMATS:
        if Path(path).name.lower().endswith(suffix):
            return suffix
    raise UsageError(f"Cannot tell the format of {path} from its name. End it in one of {', '.join(FORMATS)}.")


def table_output(path: Path, command: str, force: bool = False) -> OutputFile:
    format_of(path)
    return OutputFile(path, command, force)


def write_table(frame: pl.DataFrame, output: OutputFile) -> None:
    """Write any frame in the format of the file's extension. Results that it replaces take their receipt with them."""
    output.write(table_pieces(frame, format_of(output.path)))
    if output.force and load_receipt(receipt := receipt_path(output.path)):
        receipt.unlink()


def table_pieces(frame: pl.DataFrame, suffix: str) -> Iterator[bytes]:
    slices = [frame.clear(), *frame.iter_slices()]
    if suffix == ".parquet":
        yield written(frame.write_parquet)
    elif suffix == ".csv":
        yield csv_header(frame.columns)
        yield from map(csv_rows, slices)
    else:
        yield from (gzipped(json_lines(rows)) if suffix == ".jsonl.gz" else json_lines(rows) for rows in slices)


def written(write: Callable[..., Any], **options: Any) -> bytes:
    write(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def json_lines(frame: pl.DataFrame) -> bytes:
    return written(pl.DataFrame(map(with_text_for_bytes, frame)).write_ndjson)


def with_text_for_bytes(column: pl.Series) -> pl.Series:
    return column.bin.encode("base64") if column.dtype == pl.Binary else column


def gzipped(content: Any) -> bytes:
    """One gzip member. Members that follow each other are one gzip file."""
    return igzip.compress(content, mtime=0)


def as_json(column: pl.Series) -> pl.Series:
    """Each value as JSON text. A null stays null."""
    wrapped = column.alias("v").to_frame().to_struct().struct.json_encode()
    return wrapped.str.slice(len('{"v":')).str.strip_suffix("}").set(column.is_null(), None).alias(column.name)


def csv_header(names: list[str]) -> bytes:
    return csv_rows(pl.DataFrame([names], orient="row"))


def csv_rows(frame: pl.DataFrame) -> bytes:
    return written(pl.DataFrame(map(csv_cells, frame)).write_csv, include_header=False)


def csv_cells(column: pl.Series) -> pl.Series:
    """Lists and objects become JSON, and text that looks like a formula gets an apostrophe."""
    if column.dtype.is_nested():
        return as_json(column) if column.null_count() < len(column) else pl.Series(column.name).clear(len(column))
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null):
        return column
    text = column.dt.to_string() if column.dtype.is_temporal() else with_text_for_bytes(column).cast(pl.String)
    return text.str.replace(f"^({FORMULA})", "'${1}")
