"""Working out, after documents have joined a case, which scans are repeats and which documents are one page."""

from typing import TYPE_CHECKING

import polars as pl

from ingroup.review.store.documents import SIGHTED
from ingroup.review.store.scans import StoredScan
from ingroup.sites.dates import UNDATED, Dated, turns
from ingroup.sites.hashes import hashed
from ingroup.sites.linking import page_numbers
from ingroup.sites.sightings import BATCH_ROWS, file_of, sightings

if TYPE_CHECKING:
    from ingroup.review.case import Case


def link(case: "Case") -> None:
    """Only one process may be adding."""
    rows = pl.concat(case.documents.frames(SIGHTED))
    seen = sightings(rows.iter_slices(BATCH_ROWS)).with_columns(document=rows["number"])
    repeats, copies = find_repeats(seen, scans := case.scans.all())
    if repeats:
        rows, scans = rows.filter(~pl.col("scan").is_in(repeats)), [one for one in scans if one.number not in repeats]
        seen = sightings(rows.iter_slices(BATCH_ROWS))
    found = versions(rows, seen, scans)
    with case.database.transaction():
        for sources, targets in copies:
            case.documents.copy_results(sources, targets)
        for number in repeats:
            case.scans.remove(number)
        case.documents.set_versions(found)


def versions(rows: pl.DataFrame, seen: pl.DataFrame, scans: list[StoredScan]) -> pl.DataFrame:
    """For the documents of pages that have several. A page has the number of its first document."""
    firsts, of_scan = seen["file"].unique(), scan_dates(scans)  # a file is known by its first row
    of_file = {(scan.number, file): date for scan in scans for file, date in (scan.dates or {}).items()}
    files = rows[firsts].select("scan", file_of(pl.col("source"))).rows()
    dates = pl.DataFrame([of_file.get(file, of_scan[file[0]]) for file in files], Dated._fields, orient="row")
    dates = dates.cast({"date": pl.String}).with_columns(file=firsts)
    found = rows.select("number", page=rows["number"].gather(page_numbers(seen)), turn=turns(seen, dates))
    return found.filter(pl.col("page").is_duplicated())


def scan_dates(scans: list[StoredScan]) -> dict[int, Dated]:
    """A scan with no date comes after the one that was added before it."""
    dates, last = {}, UNDATED
    for scan in scans:
        dates[scan.number] = last = scan.dated or last
    return dates


def find_repeats(seen: pl.DataFrame, scans: list[StoredScan]) -> tuple[list[int], list[tuple[pl.Series, pl.Series]]]:
    """The numbers of the scans that only repeat another; and their documents, each beside the one that it repeats."""
    seen = seen.with_columns(mark=hashed("record", "site", "address", "text"))
    rows = {key[0]: part.sort("mark", "document") for key, part in seen.partition_by("scan", as_dict=True).items()}
    kept, copies = list[StoredScan](), []
    for scan in scans:
        if (own := rows.get(scan.number)) is None:
            continue
        alike = [old for old in kept if rows[old.number]["mark"].equals(own["mark"])]
        if scan.dates is None:  # it was stopped part-way, and may have been added whole since
            later = (rows[n]["mark"].implode() for n in rows if n > scan.number)
            kept += [] if any(own["mark"].is_in(marks).all() for marks in later) else [scan]
        elif twin := next((old for old in alike if own["capture"].all() or is_same_file(old, scan, kept)), None):
            copies.append((own["document"], rows[twin.number]["document"]))
        else:
            kept.append(scan)
    return [scan.number for scan in scans if scan not in kept], copies


def is_same_file(old: StoredScan, new: StoredScan, scans: list[StoredScan]) -> bool:
    """Two exports may be alike because an edit was taken back. Then a scan lies between them, and the file is new."""
    since = [scan for scan in scans if scan.number > old.number]
    is_renewed = old.name != new.name or any(scan.name == new.name for scan in since)
    return not (since and is_renewed and (old.dated or new.dated) != new.dated)
