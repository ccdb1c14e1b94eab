"""Telling which files make one scan, where nobody has said so: in a folder of several crawls, and in an old case."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ingroup.review.store.documents import SIGHTED
from ingroup.sites.dates import UNDATED, Dated, result_dates
from ingroup.sites.linking import page_numbers
from ingroup.sites.originals import Originals
from ingroup.sites.sightings import BATCH_ROWS, IS_CAPTURE, file_of, sightings

if TYPE_CHECKING:
    from ingroup.review.case import Case

OVERLAP = 0.2  # a file that repeats this share of its own pages, or of those before it, starts another scan


def split_scan(case: "Case", scan: int, dates: Mapping[str, Dated]) -> None:
    if len(dates) < 2:
        return
    rows = with_parts(pl.concat(batch.filter(scan=scan) for batch in case.documents.frames(SIGHTED)), dates)
    if rows["part"].n_unique() > 1:
        with case.database.transaction():
            make_scans(case, rows.sort("part", "number"), dates)
            case.scans.remove(scan)


def restore_scans(case: "Case") -> None:
    """A case of format 1 did not record its scans, but each document names the file that it came from.

    A post with an id names only the last file that had it, so all files of such posts make one scan.
    """
    rows = pl.concat(case.documents.frames(SIGHTED))
    dates = result_dates(rows.lazy(), None, case.originals(Originals.near([])))
    has_ids = (pl.col("id").ne_missing(pl.col("source")) & ~IS_CAPTURE).any().over(file_of(pl.col("source")))
    posts = rows.filter(has_ids).with_columns(file=file_of(pl.col("source")), part=pl.lit(-1, pl.Int64))
    make_scans(case, pl.concat([posts, with_parts(rows.filter(~has_ids), dates)]).sort("number"), dates)


def with_parts(rows: pl.DataFrame, dates: Mapping[str, Dated]) -> pl.DataFrame:
    """Each document's `file`, and the `part` of the files that it is in. A part's have next to no page in common."""
    rows = rows.with_columns(file=file_of(pl.col("source")))
    pages = page_numbers(sightings(rows.iter_slices(BATCH_ROWS)))
    files = rows.select("file", page=pages).group_by("file", maintain_order=True).agg(pl.col("page").unique())
    parts, last_part = {}, np.full(len(rows), -1)  # of each file; of each page
    part = size = 0
    for file, own in sorted(files.rows(), key=lambda one: dates.get(one[0], UNDATED)):
        if size and (last_part[own] == part).sum() >= OVERLAP * min(len(own), size):
            part, size = part + 1, 0
        parts[file], last_part[own], size = part, part, size + len(own)
    return rows.with_columns(part=pl.col("file").replace_strict(parts).cast(pl.Int64))


def make_scans(case: "Case", rows: pl.DataFrame, dates: Mapping[str, Dated]) -> None:
    """The documents of each `part` become a scan, named after its last `file`."""
    for _, part in rows.group_by("part", maintain_order=True):
        files = part["file"].unique(maintain_order=True).to_list()
        name = (PurePath(files[-1]).name or "pages") + f" and {len(files) - 1} more" * (len(files) > 1)
        case.scans.finish(number := case.scans.begin(name), {file: dates[file] for file in files if file in dates})
        case.documents.update(part.select("number", scan=pl.lit(number)))
