"""Results in which each page stands once, as it was last read, however many scans saw it."""

from pathlib import Path
from typing import Any

import polars as pl

from ingroup.scan.receipt import read_receipt
from ingroup.sites.dates import Dated, result_dates, turns
from ingroup.sites.linking import page_numbers
from ingroup.sites.originals import Originals
from ingroup.sites.results import as_lazy, is_paths, result_files
from ingroup.sites.sightings import NAMES, file_of, sightings
from ingroup.sites.tally import BATCH_ROWS
from ingroup.sites.urls import page_addresses

GLANCE = 1000  # rows


def latest_results(results: Any, by: str = "site") -> pl.LazyFrame:
    """`results` as `as_lazy` takes them; frames and dicts are taken to be in the order of time.

    Posts that differ in the field `by` are not one.
    """
    rows, paths = as_lazy(results), result_files(results) if is_paths(results) else []
    if len(paths) < 2 and not may_repeat(rows, paths):
        return rows
    scans = [as_lazy(path) for path in paths] or [rows]
    columns = (with_site(scan, by).select(*NAMES, scan=pl.lit(number, pl.UInt32)) for number, scan in enumerate(scans))
    seen = sightings(batch for scan in columns for batch in scan.collect_batches(chunk_size=BATCH_ROWS))
    seen = seen.with_columns(page=page_numbers(seen))
    if (seen["page"] == seen["row"]).all():
        return rows
    turn = turns(seen, file_dates(seen, paths)) if paths else seen["row"]
    latest = seen.sort(pl.col("text").is_not_null(), turn).unique("page", keep="last")["row"]
    return rows.with_row_index("ingroup:row").filter(pl.col("ingroup:row").is_in(latest.implode())).drop("ingroup:row")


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
    return (every := pl.concat(addresses)).n_unique() < len(every)


def file_dates(seen: pl.DataFrame, paths: list[Path]) -> pl.DataFrame:
    originals = Originals.near(paths)
    dates = [one for path in paths for one in result_dates(as_lazy(path), path, originals).values()]
    return pl.DataFrame(dates, Dated._fields, orient="row").with_columns(seen["file"].unique(maintain_order=True))
