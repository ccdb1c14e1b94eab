"""Results in which each page stands once, as it was last read, however many scans saw it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ingroup.scan.receipt import read_receipt
from ingroup.sites.dates import Dated, file_heads, result_dates, turns
from ingroup.sites.hashes import is_repeated
from ingroup.sites.linking import page_numbers
from ingroup.sites.originals import Originals
from ingroup.sites.results import as_lazy, is_paths, result_files
from ingroup.sites.sightings import BATCH_ROWS, NAMES, file_of, sightings
from ingroup.sites.urls import page_addresses

GLANCE = 1000  # rows


def latest_results(results: Any, by: str = "site") -> pl.LazyFrame:
    """`results` as `as_lazy` takes them; frames and dicts are taken to be in the order of time.

    Posts that differ in the field `by` are not one.
    """
    rows, paths = as_lazy(results), result_files(results) if is_paths(results) else []
    if len(paths) < 2 and not may_repeat(rows, paths):
        return rows
    scans = [with_site(scan, by) for scan in [as_lazy(path) for path in paths] or [rows]]
    heads: list[list[pl.DataFrame]] = [[] for _ in scans]

    def batches() -> Iterator[pl.DataFrame]:
        for number, scan in enumerate(scans):
            columns = scan.select(*NAMES, pl.selectors.by_name("date", require_all=False))
            for batch in columns.collect_batches(chunk_size=BATCH_ROWS):
                heads[number].append(file_heads(batch.lazy()))
                yield batch.with_columns(scan=pl.lit(number, pl.UInt32))

    seen = sightings(batches())
    if (pages := page_numbers(seen)).equals(seen["row"]):
        return rows
    is_latest = latest_sightings(seen, pages, turns(seen, file_dates(seen, heads, paths)) if paths else seen["row"])
    chosen = pl.col("ingroup:row").map_batches(is_latest.gather, pl.Boolean, is_elementwise=True)
    return rows.with_row_index("ingroup:row").filter(chosen).drop("ingroup:row")


def latest_sightings(seen: pl.DataFrame, pages: pl.Series, turn: pl.Series) -> pl.Series:
    """Whether each is its page's last. One that has a text beats any that has none."""
    merit = turn.to_numpy() + seen["text"].is_not_null().to_numpy() * len(seen)
    best = np.zeros_like(merit)
    np.maximum.at(best, pages.to_numpy(), merit)
    return pl.Series(merit == best[pages.to_numpy()])


def with_site(rows: pl.LazyFrame, by: str) -> pl.LazyFrame:
    if by == "site" or (dtype := rows.collect_schema().get(by)) is None or dtype.is_nested():
        return rows
    return rows.with_columns(site=pl.concat_str("site", by, separator=" ", ignore_nulls=True))


def may_repeat(rows: pl.LazyFrame, paths: list[Path]) -> bool:
    """One file has no page twice, unless it has an address twice. Most results are spared the work so."""
    receipt = read_receipt(paths[0]) if paths else None
    if receipt and receipt["files"] == 1 and not rows.select("url").head(GLANCE).collect()["url"].count():
        return False
    files, addresses = set[str](), [pl.Series(dtype=pl.UInt64)]
    for batch in rows.select(pl.col("url", "source").cast(pl.String)).collect_batches(chunk_size=BATCH_ROWS):
        files.update(batch.select(file_of(pl.col("source")).unique()).to_series())
        if len(files) > 1:
            return True
        addresses.append(page_addresses(batch["url"].drop_nulls())["address"].hash())
    return is_repeated(pl.concat(addresses)).any()


def file_dates(seen: pl.DataFrame, heads: list[list[pl.DataFrame]], paths: list[Path]) -> pl.DataFrame:
    originals, dates = Originals.near(paths), list[Dated]()
    for path, rows in zip(paths, heads, strict=True):
        dates += result_dates(pl.concat(rows).lazy(), path, originals).values() if rows else ()
    return pl.DataFrame(dates, Dated._fields, orient="row").with_columns(seen["file"].unique(maintain_order=True))
