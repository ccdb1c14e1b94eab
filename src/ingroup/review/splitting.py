"""Telling which files make one scan, where nobody has said so: in a folder of several crawls, and in an old case."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ingroup.review.store.documents import SIGHTED
from ingroup.sites.dates import Dated, result_dates
from ingroup.sites.linking import page_numbers
from ingroup.sites.originals import Originals
from ingroup.sites.sightings import BATCH_ROWS, IS_CAPTURE, file_of, sightings

if TYPE_CHECKING:
    from ingroup.review.case import Case

OVERLAP = 0.2  # a file that repeats this share of its own pages, or of those before it, starts another scan
MOST_OLD_SCANS = 50  # more files than this were one folder's


def split_scan(case: "Case", scan: int, dates: Mapping[str, Dated]) -> None:
    """The files of one scan have next to no page in common. Those that do, saw the same pages at different times."""
    if len(dates) < 2:
        return
    rows = pl.concat(batch.filter(scan=scan) for batch in case.documents.frames(SIGHTED))
    rows = rows.with_columns(page=page_numbers(sightings(rows.iter_slices(BATCH_ROWS))), file=file_of(pl.col("source")))
    files = rows.group_by("file", maintain_order=True).agg(pl.col("page").unique()).rows()
    parts, part_of = {}, np.full(len(rows), -1)  # of each file, and the last of each page
    part = size = 0
    for file, pages in sorted(files, key=lambda one: dates.get(one[0], max(dates.values()))):
        if size and (part_of[pages] == part).sum() >= OVERLAP * min(len(pages), size):
            part, size = part + 1, 0
        parts[file], part_of[pages], size = part, part, size + len(pages)
    if part:
        with case.database.transaction():
            make_scans(case, rows.with_columns(part=pl.col("file").replace_strict(parts)).sort("part", "number"), dates)
            case.scans.remove(scan)


def restore_scans(case: "Case") -> None:
    """A case of format 1 did not record its scans, but each document names the file that it came from.

    A post with an id names only the last file that had it, so all files of such posts make one scan.
    """
    rows = pl.concat(case.documents.frames(SIGHTED)).with_columns(file=file_of(pl.col("source")))
    dates = result_dates(rows.lazy(), None, case.originals(Originals.near([])))
    has_ids = (pl.col("id").ne_missing(pl.col("source")) & ~IS_CAPTURE).any().over("file")
    is_pooled = has_ids | (pl.col("file").n_unique() > MOST_OLD_SCANS)
    make_scans(case, rows.with_columns(part=pl.when(~is_pooled).then("file")), dates)


def make_scans(case: "Case", rows: pl.DataFrame, dates: Mapping[str, Dated]) -> None:
    """The documents of each `part` become a scan, named after its last `file`."""
    for _, part in rows.group_by("part", maintain_order=True):
        files = part["file"].unique(maintain_order=True).to_list()
        name = (PurePath(files[-1]).name or "pages") + f" and {len(files) - 1} more" * (len(files) > 1)
        case.scans.finish(number := case.scans.begin(name), {file: dates[file] for file in files if file in dates})
        case.documents.update(part.select("number", scan=pl.lit(number)))
