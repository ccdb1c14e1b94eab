"""Writing the report. Every list and every string in it has a bound, so that no input makes it large."""

from collections import Counter
from importlib.metadata import version
from itertools import islice
from typing import Any

import polars as pl

from ingroup.files import Output
from ingroup.model.card import language_names, show_figure
from ingroup.review.rendering import Axis, render
from ingroup.review.report import masking
from ingroup.review.report.data import ReportData, quoted_sites
from ingroup.review.report.excerpts import choose
from ingroup.review.report.masking import mask
from ingroup.review.report.verify import Verification
from ingroup.review.session import ReviewSession
from ingroup.review.store.table import now

MOST_SITES = 100
MOST_DECISIONS = 200
MOST_ITEMS = 30  # in any other list
MOST_MODELS = 4
RULES = {
    "pooled": "a cautious average of its distinct pages' scores, which is lowered where there are few pages",
    "mean": "the average of its pages' scores",
    "max": "the score of its highest page, so that one mistake can put a large site at the top",
}


def write_report(
    data: ReportData, output: Output, title: str | None = None, verification: Verification | None = None
) -> None:
    ranking = data.ranking
    assessed, unassessed = ranking.drop_nulls("militancy"), ranking.filter(pl.col("militancy").is_null())
    totals = ranking.select(pl.col("documents", "flagged", "quoted", "skipped").sum()).row(0, named=True)
    quoting = quoted_sites(ranking)
    excerpts, quoted = choose(data.explained(), quoting["site"].to_list())
    sites = assessed.head(MOST_SITES).to_dicts()
    page = render(
        "report.html",
        masking=masking,
        title=title,
        written=now(),
        version=version("ingroup"),
        unit="site" if data.by == "site" else mask(data.by, 40),
        rule=RULES[data.rule],
        label=data.label and mask(data.label),
        totals=totals | {"sites": len(assessed), "flagged_sites": (assessed["flagged"] > 0).sum()},
        flags=bool(totals["flagged"]) or any(card and card["background"] for card in data.cards),
        sites=sites,
        axis=Axis.of(sites),
        evidence=[(site, excerpts[site["site"]]) for site in quoting.to_dicts() if excerpts[site["site"]]],
        quoted=quoted,
        reasons=data.reasons()[:MOST_ITEMS],
        unassessed={"names": unassessed["site"].head(MOST_ITEMS).to_list(), "count": len(unassessed)},
        models=[card and model_facts(card) for card in data.cards[:MOST_MODELS]],
        review=data.session and review_facts(data.session),
        verification=verification,
    )
    output.write([page.encode(errors="replace")])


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


def review_facts(session: ReviewSession) -> dict[str, Any] | None:
    """Those decisions that found what was sought come first."""
    decided = session.log.decided()
    if not decided:
        return None
    entries = sorted(decided.values(), key=lambda entry: entry.choice not in session.question.sought)[:MOST_DECISIONS]
    documents = session.documents_of([entry.digest for entry in entries])
    counts = Counter(entry.choice for entry in decided.values())
    return {
        "decided": decided,
        "counts": [(choice, counts[choice]) for choice in session.question.choices[:MOST_ITEMS]],
        "stances": session.question.meanings,
        "sought": mask(", ".join(session.question.sought)),
        "estimates": session.queue.estimates(),
        "entries": [(entry, documents[entry.digest]) for entry in entries if entry.digest in documents],
    }
