"""When a file's pages were seen, so that scans can be put in order however they are given."""

from collections.abc import Iterable
from contextlib import closing
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import polars as pl

from ingroup.documents import Batch
from ingroup.readers.inputs import Source
from ingroup.sites.originals import Originals
from ingroup.sites.sightings import IS_CAPTURE, file_of

SECONDS = "%Y-%m-%dT%H:%M:%S"
MOST_READ = 100  # of the files behind one file of results


class Dated(NamedTuple):
    date: str  # of the file's latest capture or post, or else of its last change; ISO 8601 to the second
    modified: float  # settles ties


UNDATED = Dated("0", 0.0)  # earlier than any


def dated(latest: str | None, path: Path) -> Dated:
    """What is no file here is as new as this moment."""
    modified = path.stat().st_mtime if path.is_file() else datetime.now(UTC).timestamp()
    return Dated(latest or datetime.fromtimestamp(modified, UTC).strftime(SECONDS), modified)


def latest_date(batches: Iterable[Batch]) -> str | None:
    """Dates that are not ISO 8601, or yet to come, tell nothing."""
    date = pl.col("date").cast(pl.String).str.extract(r"^([0-9]{4}-[01][0-9]-[0-3][0-9](?:[T ][0-9:]{8})?)")
    date = date.str.replace(" ", "T").filter(date <= datetime.now(UTC).strftime("%Y-%m-%dT24"))
    return max(filter(None, (batch.select(date.max()).item() for batch in batches)), default=None)


class FileDates:
    """The dates of some files, as their documents go by."""

    def __init__(self, files: Iterable[Source]) -> None:
        self.paths = {file.name: Path(file.location) for file in files}
        self.latest: dict[str, str | None] = {}
        self.read: dict[str, Path] = {}

    def add(self, batch: Batch) -> None:
        for (file,), rows in batch.select("date", "source").group_by(file_of(pl.col("source")).alias("file")):
            self.latest[file] = max(filter(None, [self.latest.get(file), latest_date([rows])]), default=None)
            self.read[file] = self.paths.get(file) or self.paths.get(rows["source"][0]) or self.holder(file)

    def holder(self, file: str) -> Path:
        """The workbook of a sheet, or the archive of a member."""
        return next((path for name, path in self.paths.items() if file.startswith(f"{name}:")), Path())

    @property
    def found(self) -> dict[str, Dated]:
        return {file: dated(date, self.read[file]) for file, date in self.latest.items()}


def file_heads(rows: pl.LazyFrame) -> pl.DataFrame:
    """The first result from each file, with the latest `date` that was kept. It can stand in for the results."""
    kept = pl.col("date") if "date" in rows.collect_schema() else pl.lit(None)
    rows = rows.select(pl.col("id", "source").cast(pl.String), date=kept.cast(pl.String))
    files = rows.group_by(file=file_of(pl.col("source")), maintain_order=True)
    return files.agg(pl.first("id", "source"), pl.max("date")).collect(engine="streaming")


def result_dates(rows: pl.LazyFrame, path: Path | None, originals: Originals) -> dict[str, Dated]:
    """For each file that was scanned. Results have no dates unless they were kept, so the files are asked.

    One that cannot tell has the date of the results at `path`, or is left out.
    """
    dates = {}
    for place, (file, first, _, date) in enumerate(file_heads(rows).iter_rows()):
        own = dated(latest_date([pl.DataFrame({"date": [date]})]), path) if path else None
        if known := (place < MOST_READ and original_date(file, first, own, originals)) or own:
            dates[file] = known
    return dates


def original_date(name: str, first: str | None, results: Dated | None, originals: Originals) -> Dated | None:
    """None if the file is gone, or has been replaced since the scan. A crawl is dated by its first captures."""
    with closing(originals.read([name], once=True)) as batches:
        if (head := next(filter(len, batches), None)) is None:
            return None
        path = Path(originals.locate(name)[0].location)
        if head.select(IS_CAPTURE.first()).item():
            return dated(latest_date([head]), path) if (head["id"] == first).any() else None
        if results and path.stat().st_mtime > results.modified:
            return None
        return dated(latest_date(chain([head], batches)) if head["date"].count() else None, path)


def turns(rows: pl.DataFrame, dates: pl.DataFrame) -> pl.Series:
    """For each of the `sightings`, its place in the order of time. `dates` has `file`, `date` and `modified`."""
    digits = pl.col("date").str.replace_all("[^0-9]", "").str.pad_end(14, "0").cast(pl.Int64)
    rows = rows.select("row", "file", "stamp").join(dates.with_columns(date=digits), "file", "left")
    stamp = pl.when(pl.col("stamp") > 0).then("stamp").otherwise("date")
    return rows.sort(stamp, "modified", "row")["row"].arg_sort()
