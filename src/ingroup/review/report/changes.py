"""What a report says has changed since an earlier scan."""

from typing import Any

import polars as pl

from ingroup.readers.chats import addresses
from ingroup.review.rendering import Axis
from ingroup.review.report.data import ReportData
from ingroup.review.report.selection import quoted_sites
from ingroup.review.session import ReviewSession

MOST_SITES = MOST_PAGES = 30
MOST_COURSES, MOST_SCANS = 10, 12
COUNTS = ("new", "new_pages", "edited", "newly_flagged")


def change_facts(data: ReportData) -> dict[str, Any] | None:
    """None if there is no earlier scan. Results tell only of sites, and a case also of pages and courses."""
    if not data.session:
        return site_facts(data.ranking) | {"since": None, "pages": [], "courses": []} if "new" in data.ranking else None
    if not (earlier := data.session.history.earlier(data.since)):
        return None
    changes = data.session.site_changes(data.since).cast({"site": pl.String})
    ranking = data.ranking.join(changes, addresses(pl.col("site")), nulls_equal=True, maintain_order="left")
    pages = data.session.index.changes(data.since).filter("newly_flagged")
    return site_facts(ranking) | {
        "since": earlier,
        "pages": data.session.with_locations(pages.head(MOST_PAGES)).to_dicts(),
        "digests": set(pages["digest"]),
        "courses": (found := courses(data.session, data.ranking)),
        "axis": Axis.of(row for _, rows in found for row in rows),
        "scans": {scan.number: scan for scan in data.session.history.scans},
    }


def site_facts(ranking: pl.DataFrame) -> dict[str, Any]:
    counts = [name for name in COUNTS if name in ranking]
    ranking = ranking.with_columns(pl.col("new") & pl.col("site").is_not_null())  # pages with no site are no new one
    changed = ranking.filter(pl.any_horizontal(pl.col(counts).cast(pl.Int64) > 0))
    return {
        "totals": ranking.select(pl.col(counts).sum()).row(0, named=True),
        "sites": changed.sort("newly_flagged", descending=True, maintain_order=True).head(MOST_SITES).to_dicts(),
        "changed": len(changed),
        "new_sites": set(ranking.filter("new")["site"]),
        "digests": set(),
    }


def courses(session: ReviewSession, ranking: pl.DataFrame) -> list[tuple[str | None, list[dict[str, Any]]]]:
    """For the highest sites that more than one scan saw, their latest scans."""
    sites = quoted_sites(ranking)["site"].to_list()
    rows = session.course(sites).partition_by("site", as_dict=True)
    seen_again = [site for site in sites if len(rows.get((site,), ())) > 1]
    return [(site, rows[site,].tail(MOST_SCANS).to_dicts()) for site in seen_again[:MOST_COURSES]]
