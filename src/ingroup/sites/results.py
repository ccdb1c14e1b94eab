"""Results from any of the four output formats, a block at a time."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, cast

import polars as pl
from isal import igzip, isal_zlib
from polars.io.plugins import register_io_source

from ingroup.documents import class_names, null_columns, result_schema
from ingroup.errors import IngroupError
from ingroup.files import File, file_names
from ingroup.model.inputs import is_pandas
from ingroup.readers.cells import from_csv_cells
from ingroup.readers.inputs import RECEIPT_SUFFIX, sources
from ingroup.scan.formats import FORMATS

Schema = dict[str, Any]
BLOCK = 4 << 20
STARTS = {b"PAR1": ".parquet", b"\x1f\x8b": ".jsonl.gz", b"{": ".jsonl"}
GzipError = cast(type[Exception], isal_zlib.error)


def read_results(paths: File | Sequence[File]) -> pl.LazyFrame:
    """The rows of result files, folders or globs, with the columns and types that the scan gave them."""
    frames = [read_file(path) for path in result_files(paths)]
    return frames[0] if len(frames) == 1 else pl.concat(frames, how="diagonal_relaxed", parallel=False)


def result_files(paths: File | Sequence[File]) -> list[Path]:
    names = file_names(paths)
    named = (source for source in sources(names) if not source.name.endswith(RECEIPT_SUFFIX))
    found = [source for source in named if not source.found or source.name.lower().endswith(FORMATS)]
    if not found or any(source.remote or source.size is None for source in found):
        raise IngroupError(f"No local file of results is in {' '.join(names)}. Write one with `ingroup scan -o`.")
    return [Path(source.location) for source in found]


def stored_format(path: Path) -> str:
    """Told from the first bytes, since what was piped to a file may have any name."""
    with path.open("rb") as file:
        head = file.read(4)
    return next((name for start, name in STARTS.items() if head.startswith(start)), ".csv" if head else ".jsonl")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, EOFError, OSError, GzipError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise IngroupError(f"Cannot read {path} as results ({cause}). It may be cut off: scan again.") from error


def read_file(path: Path) -> pl.LazyFrame:
    with reading(path):
        is_parquet = stored_format(path) == ".parquet"
        schema = dict(pl.scan_parquet(path, glob=False).collect_schema()) if is_parquet else infer_schema(path)
    check_columns(list(schema), str(path))
    return register_io_source(partial(frames, path, schema), schema=schema)


def check_columns(names: Sequence[str], where: str) -> None:
    if "assessment" in names and "top_id" in names:
        raise IngroupError(f"{where} is a ranking of sites. Give the results that `ingroup scan` wrote.")
    if {"militancy", "scores"}.isdisjoint(names):
        raise IngroupError(f"{where} has no `militancy` or `scores`. Give the results that `ingroup scan` wrote.")


def infer_schema(path: Path) -> Schema:
    """The file's columns. It is read only until it has shown a scored row and a value of each passthrough field."""
    known, found = result_schema([]), dict[str, Any]()
    scored = False
    for block in blocks(path):
        rows = guess_csv(block) if stored_format(path) == ".csv" else pl.read_ndjson(block, infer_schema_length=None)
        check_columns(rows.columns, str(path))
        found |= {name: dtype for name, dtype in rows.schema.items() if found.get(name, pl.Null) == pl.Null}
        scored |= "status" not in rows or (rows["status"].cast(pl.String) == "scored").any()
        if scored and all(dtype != pl.Null for name, dtype in found.items() if name not in known):
            break
    classes = class_names(found.get("scores", pl.Null))
    return result_schema(classes) | {name: dtype for name, dtype in found.items() if name not in known}


def guess_csv(block: bytes) -> pl.DataFrame:
    rows = csv_text(block)
    return rows.with_columns(rows["scores"].str.json_decode(infer_schema_length=None)) if "scores" in rows else rows


def csv_text(block: bytes) -> pl.DataFrame:
    rows = pl.read_csv(block, infer_schema=False)
    names = pl.select(from_csv_cells(pl.lit(pl.Series(rows.columns)))).to_series()
    return rows.rename(dict(zip(rows.columns, names, strict=True)))


def blocks(path: Path) -> Iterator[bytes]:
    """Whole rows, each block of a CSV under its header. Polars itself would map or unpack the whole file."""
    suffix = stored_format(path)
    with igzip.IGzipFile(path) if suffix == ".jsonl.gz" else path.open("rb") as file:  # type: ignore[no-untyped-call]
        header = file.readline() if suffix == ".csv" else b""
        if header:
            yield header
        while block := file.read(BLOCK):
            pieces = [header, block, file.readline()]
            in_quotes = bool(header) and (block.count(b'"') + pieces[-1].count(b'"')) % 2 == 1
            while in_quotes and (line := file.readline()):
                pieces.append(line)
                in_quotes ^= line.count(b'"') % 2 == 1
            rows = b"".join(pieces)
            if header and not rows.endswith(b"\n") and cells_in_last_row(rows) < cells_in_last_row(header.rstrip()):
                raise EOFError("its last row is short")
            yield rows


def cells_in_last_row(rows: bytes) -> int:
    unquoted = b"".join(rows.split(b'"')[::2])
    return unquoted.rpartition(b"\n")[2].count(b",") + 1


def frames(
    path: Path, schema: Schema, columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, _: int | None
) -> Iterator[pl.DataFrame]:
    with reading(path):
        for rows in read_blocks(path, {name: schema[name] for name in columns or schema}):
            if limit is not None:
                rows, limit = rows.head(limit), limit - len(rows)
            yield rows if predicate is None else rows.filter(predicate)
            if limit is not None and limit <= 0:
                return


def read_blocks(path: Path, schema: Schema) -> Iterator[pl.DataFrame]:
    if (suffix := stored_format(path)) == ".parquet":
        table = pl.scan_parquet(path, glob=False)
        count = table.select(pl.len()).collect().item()
        step = 1 + count * BLOCK // path.stat().st_size
        columns = table.select(pl.selectors.by_name(*schema))
        return (rows for at in range(0, count, step) for rows in columns.slice(at, step).collect().iter_slices())
    return (read_csv(b, schema) if suffix == ".csv" else pl.read_ndjson(b, schema=schema) for b in blocks(path))


def read_csv(block: bytes, schema: Schema) -> pl.DataFrame:
    rows = csv_text(block)
    absent = pl.Series(dtype=pl.String).clear(len(rows))
    return pl.DataFrame({name: typed(rows.get_column(name, default=absent), dtype) for name, dtype in schema.items()})


def typed(cells: pl.Series, dtype: Any) -> pl.Series:
    if cells.null_count() == len(cells):
        return pl.Series(dtype=dtype).clear(len(cells))
    if dtype == pl.String:
        return pl.select(from_csv_cells(pl.lit(cells))).to_series()
    if dtype == pl.Boolean:
        return cells.str.to_lowercase() == "true"  # a spreadsheet saves TRUE
    return cells.str.json_decode(dtype) if dtype.is_nested() else cells.cast(dtype)


def as_lazy(results: Any) -> pl.LazyFrame:
    """Results as paths, a polars or pandas frame, or dicts, with every column of a result."""
    if is_paths(results):
        frame = read_results(results)
    elif isinstance(results, pl.DataFrame | pl.LazyFrame):
        frame = results.lazy()
    else:
        rows = results
        if is_pandas(results):  # which holds a list as an array where it came through Arrow
            rows = results.astype(object).where(results.notna(), None).to_dict("records")
            rows = [{name: v.tolist() if hasattr(v, "tolist") else v for name, v in row.items()} for row in rows]
        frame = pl.LazyFrame(list(rows), infer_schema_length=None, strict=False) if rows else pl.LazyFrame()
    if not (names := frame.collect_schema().names()):
        return pl.LazyFrame(schema=result_schema([]))
    check_columns(names, "The table")
    return frame.with_columns(null_columns(result_schema([]), names))


def is_paths(results: Any) -> bool:
    first = results[0] if isinstance(results, list | tuple) and results else results
    return isinstance(first, str | os.PathLike)
