"""Writing the report. Every list and every string in it has a bound, so that no input makes it large."""

from importlib.metadata import version
from itertools import islice
from typing import Any

import polars as pl

from ingroup.files import OutputFile
from ingroup.model.card import language_names, show_figure
from ingroup.review.rendering import Axis, render
from ingroup.review.report.changes import change_facts
from ingroup.review.report.citations import Citations
from ingroup.review.report.data import ReportData
from ingroup.review.report.excerpts import Excerpt
from ingroup.review.report.masking import mask
from ingroup.review.report.selection import add_sections, quoted_sites, top_documents
from ingroup.review.report.team import review_facts, with_cleared
from ingroup.review.report.verify import Verification
from ingroup.review.store.table import now
from ingroup.sites.originals import Originals

MOST_SITES = 100
MOST_ITEMS = 30  # in any other list
MOST_MODELS = 4
KEY = dict.fromkeys(["shown", "stands_for", "digest"], pl.String)
RULES = {
    "pooled": "a cautious average of its distinct pages' scores, which is lowered where there are few pages",
    "mean": "the average of its pages' scores",
    "max": "the score of its highest page, so that one mistake can put a large site at the top",
}


def write_report(data: ReportData, output: OutputFile) -> None:
    output.write([report_page(data)[0]])


def report_page(
    data: ReportData,
    title: str | None = None,
    verification: Verification | None = None,
    originals: Originals | None = None,
) -> tuple[bytes, pl.DataFrame]:
    """The page, and its key: what each of its pseudonyms and masked citations stands for."""
    ranking = with_cleared(data.ranking, data.session)
    sites = quoted_sites(ranking)
    tops, quoting = top_documents(data.explained(), sites["site"].to_list())
    review, changes = data.session and review_facts(data.session), change_facts(data)
    shown = [row for top in (*tops.values(), quoting) for row in top.rows]
    if originals:
        add_sections(shown, originals)
    cited = [*shown, *(review["pages"].values() if review else ()), *(changes["pages"] if changes else ())]
    unit = "site" if data.by == "site" else mask(data.by, 40)
    citations = Citations(data.site_numbers(), cited, unit, review["reviewers"] if review else ())
    page = render(
        "report.html",
        **ranking_facts(ranking),
        mask=mask,
        cite=citations,
        title=title,
        written=now(),
        version=version("ingroup"),
        unit=unit,
        rule=RULES[data.rule],
        label=data.label and mask(data.label),
        flags=bool(ranking["flagged"].sum()) or any(card and card["background"] for card in data.cards),
        evidence=[(site, tops[site["site"]]) for site in sites.to_dicts() if tops[site["site"]].rows],
        quoted=quoting.rows,
        excerpt_of=Excerpt.of,
        reasons=data.reasons()[:MOST_ITEMS],
        models=[card and model_facts(card) for card in data.cards[:MOST_MODELS]],
        apart=data.session.index.totals.get("scored by another model", 0) if data.session else 0,
        review=review,
        changes=changes,
        verification=verification,
    )
    return page.encode(errors="replace"), pl.DataFrame(list(citations.key), KEY, orient="row")


def ranking_facts(ranking: pl.DataFrame) -> dict[str, Any]:
    assessed, unassessed = ranking.drop_nulls("militancy"), ranking.filter(pl.col("militancy").is_null())
    totals = ranking.select(pl.col("documents", "flagged", "quoted", "skipped").sum()).row(0, named=True)
    sites = assessed.head(MOST_SITES).to_dicts()
    return {
        "totals": totals | {"sites": len(assessed), "flagged_sites": (assessed["flagged"] > 0).sum()},
        "sites": sites,
        "axis": Axis.of(sites),
        "unassessed": {"names": unassessed["site"].head(MOST_ITEMS).to_list(), "count": len(unassessed)},
    }


def model_facts(card: dict[str, Any]) -> dict[str, Any]:
    metrics = islice(card["held_out"]["figures"].items(), 2 * MOST_ITEMS)
    return {
        "subject": mask(card["subject"]),
        "languages": mask(language_names(card)),
        "method": mask(card["method"]),
        "scale": card["scale"] and mask(card["scale"]),
        "screening": card["screening"],
        "training": card["training"],
        "by_site": card["held_out"]["by_site"],
        "metrics": [(mask(name), show_figure(metric)) for name, metric in metrics],
        **{key: [mask(line, 800) for line in card.get(key, [])[:MOST_ITEMS]] for key in ("limits", "sources")},
    }
