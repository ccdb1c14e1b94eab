"""Results in which each page stands once, as it was last read, however many scans saw it."""

from pathlib import Path
from typing import Any

import polars as pl

from ingroup.scan.receipt import read_receipt
from ingroup.sites.dates import Dated, result_dates, turns
from ingroup.sites.linking import page_numbers
from ingroup.sites.originals import Originals
from ingroup.sites.results import as_lazy, is_paths, result_files
from ingroup.sites.sightings import NAMES, sightings

GLANCE = 1000  # rows


def latest_results(results: Any) -> pl.LazyFrame:
    """`results` as `as_lazy` takes them. Frames and dicts are taken to be in the order of time."""
    rows, paths = as_lazy(results), result_files(results) if is_paths(results) else []
    if len(paths) == 1 and is_one_export(paths[0], rows):
        return rows
    scans = [as_lazy(path) for path in paths] or [rows]
    batches = (
        batch
        for number, scan in enumerate(scans)
        for batch in scan.select(*NAMES, scan=pl.lit(number, pl.UInt32)).collect_batches()
    )
    seen = sightings(batches)
    seen = seen.with_columns(page=page_numbers(seen))
    if (seen["page"] == seen["row"]).all():
        return rows
    turn = turns(seen, file_dates(seen, paths)) if paths else seen["row"]
    latest = seen.sort(pl.col("text").is_not_null(), turn).unique("page", keep="last")["row"]
    return rows.with_row_index("ingroup:row").filter(pl.col("ingroup:row").is_in(latest.implode())).drop("ingroup:row")


def is_one_export(path: Path, rows: pl.LazyFrame) -> bool:
    """One file of posts with no addresses has no page twice, and is worth sparing a second pass."""
    receipt = read_receipt(path)
    return bool(receipt and receipt["files"] == 1 and not rows.select("url").head(GLANCE).collect()["url"].count())


def file_dates(seen: pl.DataFrame, paths: list[Path]) -> pl.DataFrame:
    originals = Originals.near(paths)
    dates = [one for path in paths for one in result_dates(as_lazy(path), path, originals).values()]
    return pl.DataFrame(dates, Dated._fields, orient="row").with_columns(seen["file"].unique(maintain_order=True))
