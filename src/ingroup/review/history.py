"""A case's scans in the order of time, and what each saw of a page."""

from typing import Any

import polars as pl

from ingroup.errors import UsageError
from ingroup.review.linking import scan_dates
from ingroup.review.store.scans import StoredScan
from ingroup.sites.sightings import HAS_TEXT

UNCHANGED = "revisit record|HTTP 304"  # reasons for which a capture has no text, though the page is as it was
LOSSES = {"gone": "^deleted|HTTP 4(?:04|10|51)", "moved": "HTTP 3"}


class History:
    """`sightings` has a row for each page in each scan, with its `page`, and its `turn` among that page's."""

    def __init__(self, scans: list[StoredScan], sightings: pl.DataFrame) -> None:
        dates = scan_dates(scans)
        self.scans, self.sightings = sorted(scans, key=lambda scan: dates[scan.number]), sightings

    def earlier(self, since: int = 0) -> StoredScan | None:
        """The scan with this number, or else the one before the latest."""
        choices = self.scans[:-1]
        return next((scan for scan in choices if scan.number == since), choices[-1] if choices else None)

    def find(self, text: str) -> StoredScan:
        """The last of the earlier scans whose name, or else whose date, starts so."""
        for field in ("name", "date"):
            if found := [scan for scan in self.scans[:-1] if (getattr(scan, field) or "").startswith(text)]:
                return found[-1]
        titles = "; ".join(scan.title for scan in self.scans[:-1]) or "none"
        raise UsageError(f"The case has no earlier scan {text!r}, which --since names. It has: {titles}.")

    def pages(self, until: StoredScan | None = None) -> pl.DataFrame:
        """Each page as it was last read, up to and with that scan."""
        return latest(self.until(until))

    def until(self, scan: StoredScan | None) -> pl.DataFrame:
        return self.seen_by(self.scans[: self.scans.index(scan) + 1]) if scan else self.sightings

    def seen_by(self, scans: list[StoredScan]) -> pl.DataFrame:
        return self.sightings.filter(pl.col("scan").is_in([scan.number for scan in scans]))

    def versions(self, page: int) -> list[dict[str, Any]]:
        """What became of a page, the latest first. Each has the scans that saw it so, as `first` and `last`."""
        rows = self.sightings.filter(pl.col("page") == page).with_columns(digest=pl.when(HAS_TEXT).then("digest"))
        rows = rows.filter(HAS_TEXT | (~HAS_TEXT.any().over("scan") & ~reason_is(UNCHANGED))).sort("turn")
        runs = rows.group_by(run=pl.col("digest").rle_id(), maintain_order=True).agg(
            pl.last("number", "digest", "text", "reason", "flagged", "score"),
            first=pl.first("scan"),
            last=pl.last("scan"),
        )
        scans = {scan.number: scan for scan in self.scans}
        return [run | {end: scans[run[end]] for end in ("first", "last")} for run in runs.reverse().to_dicts()]

    def sites_in_order(self) -> list[str]:
        """As they first joined the case. No later scan changes it."""
        return self.sightings.sort("number")["site"].cast(pl.String).drop_nulls().unique(maintain_order=True).to_list()


def reason_is(pattern: str) -> pl.Expr:
    return pl.col("reason").str.contains(pattern).fill_null(False)


def latest(sightings: pl.DataFrame) -> pl.DataFrame:
    """A row for each page, with its last text. `lost` says why a later scan could not read it, if one could not.

    Of that text's sightings, one that can be ranked is chosen.
    """
    is_single = pl.col("turn").is_null()
    rows = sightings.filter(~is_single).sort("turn").with_columns(readable=HAS_TEXT)
    why = pl.coalesce(*(pl.when(reason_is(p)).then(pl.lit(loss)) for loss, p in LOSSES.items()), pl.lit("unreadable"))
    scan, readable = pl.col("scan"), pl.col("readable")
    pages = rows.group_by("page").agg(
        last_text=pl.col("digest").filter(readable).last(),
        is_lost=scan.filter(readable | reason_is(UNCHANGED)).last() != scan.last(),
        why=why.last(),
    )
    rows = rows.join(pages, "page").with_columns(lost=pl.when(pl.col("is_lost") & readable).then("why"))
    is_last, is_scored = pl.col("digest").eq_missing(pl.col("last_text")), pl.col("status").eq_missing("scored")
    merits = readable & is_last, is_scored, ~pl.col("apart"), "turn"
    chosen = rows.sort(merits).unique("page", keep="last").select(*sightings.columns, "lost")
    return pl.concat([sightings.filter(is_single).with_columns(lost=pl.lit(None, pl.String)), chosen])
