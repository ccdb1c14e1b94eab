"""Batches of results as bytes that can be appended to those before them, in each output format."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from ingroup.scan.formats import csv_header, csv_rows, gzipped, json_lines, written

Serializer = Callable[[pl.DataFrame], Any]
TEMPLATE_ROWS = 4_000  # fewer do not repay the making of a template
GROUP_BYTES = 2_000_000  # of compressed blocks, in one row group of Parquet


def result_lines(results: pl.DataFrame) -> Any:
    """JSON Lines, as bytes or as an array of them."""
    if len(results) < TEMPLATE_ROWS:
        return json_lines(results)
    from ingroup.scan.json_rows import templated_lines

    return templated_lines(results)


def gzipped_lines(results: pl.DataFrame) -> bytes:
    return gzipped(result_lines(results))


def arrow_block(results: pl.DataFrame) -> bytes:
    """Parquet cannot be appended to, so its rows wait as Arrow streams, each after its length."""
    content = written(results.write_ipc_stream, compression="lz4")
    return len(content).to_bytes(8, "little") + content


SERIALIZERS: dict[str, Serializer] = {
    ".jsonl": result_lines,
    ".jsonl.gz": gzipped_lines,
    ".csv": csv_rows,
    ".parquet": arrow_block,
}


def opening(suffix: str, no_results: pl.DataFrame) -> Any:
    """What a file of results starts with, so that it is valid even with no rows."""
    return csv_header(no_results.columns) if suffix == ".csv" else SERIALIZERS[suffix](no_results)


def block_frame(block: bytes) -> pl.DataFrame:
    return pl.read_ipc_stream(block[8:])


def arrow_blocks(path: Path) -> Iterator[pl.DataFrame]:
    with path.open("rb") as file:
        while size := int.from_bytes(file.read(8), "little"):
            yield pl.read_ipc_stream(file.read(size))


def blocks_to_parquet(blocks: Path, target: Path, count: int) -> None:
    """Write a file of Arrow blocks, which holds `count` rows, as Parquet."""
    rows = register_io_source(lambda *_: arrow_blocks(blocks), schema=next(arrow_blocks(blocks)).schema)
    try:
        with target.open("wb") as file:  # polars takes no path that is not valid Unicode
            rows.sink_parquet(file, row_group_size=1 + count * GROUP_BYTES // blocks.stat().st_size)
    except pl.exceptions.ComputeError as error:  # as polars reports a full disk
        raise OSError(str(error).rpartition("IO error: ")[2]) from error
