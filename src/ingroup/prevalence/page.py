"""An estimate in words, as an SVG figure, and as an HTML page that holds both."""

import re
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import numpy as np

from ingroup.prevalence.figure import layout
from ingroup.templating import templates

if TYPE_CHECKING:
    from ingroup.prevalence.estimate import Estimate

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
COUNTED = "Each share is that of the sample. Intervals are 95% Wilson intervals, with a finite population correction."


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.{2 if 0 < share < 0.001 else 1}%}"


def summary(estimate: "Estimate") -> str:
    whole = estimate.table.row(-1, named=True)
    share, low, high = (percent(whole[name]) for name in ("share", "low", "high"))
    return (
        f"{share} of {whole['documents']:,} {estimate.population.unit} are “{estimate.label}” "
        f"(95% interval {low} to {high}), from {whole['labelled']:,} labels."
    )


def method_paragraph(estimate: "Estimate") -> str:
    sample, population, grouping = estimate.sample, estimate.population, estimate.grouping
    values = sample.labels.values
    left = int(np.isnan(values).sum())
    sentences = [
        f"A simple random sample of {len(values):,} of the {len(population):,} {population.unit} was drawn "
        f"{sample.origin}, and {np.nansum(values):,g} of them were coded as “{estimate.label}”.",
        f"There were {sample.coders} coders; the majority decided, and a tie was divided equally."
        * (sample.coders > 1),
        *(use_of_scores(estimate) if estimate.uses_scores else [COUNTED]),
        f"Each {grouping.every or 'group'} rests on its own labels, and its interval holds for it alone."
        * bool(grouping.column),
        f"{population.unread:,} rows that could not be read are excluded." * bool(population.unread),
        f"{left:,} drawn documents were not coded, and the intervals allow for all or none of them having the class."
        * bool(left),
        f"The intervals do not allow for errors in the coding. The software was ingroup {version('ingroup')}.",
    ]
    return " ".join(filter(None, sentences))


def use_of_scores(estimate: "Estimate") -> list[str]:
    models = "; ".join(dict.fromkeys(f"{card['method']}: {card['subject']}" for card in estimate.population.cards))
    skipped = estimate.table["skipped"][-1]
    return [
        f"A classifier{f' ({models})' * bool(models)} scored the documents.",
        f"The {skipped:,} that it skipped are included, by the labels alone." * bool(skipped),
        "Its outputs, with their means over each document's site where that was known, were combined by logistic "
        "regression on the sample." * estimate.combines_scores,
        "The scores were calibrated on the sample by bagged isotonic regression. Each share is the mean calibrated "
        "score plus the mean held-out error in the sample (prediction-powered inference; Angelopoulos et al., Science, "
        "2023). Intervals are 95% score intervals from the variance and skew of those errors, with a finite population "
        "correction.",
        "For a group with at most a fifth of the labels, the tails are 4.5% and 0.5%, the greater on the side away "
        "from its mean calibrated score (Pratt, Annals of Mathematical Statistics, 1963)."
        * bool(estimate.grouping.column),
    ]


def render(template: str, estimate: "Estimate", **values: Any) -> str:
    environment = templates("ingroup.prevalence", percent=percent)
    figure = layout(estimate.table, estimate.grouping)
    page = environment.get_template(template).render(
        estimate=estimate, summary=summary(estimate), figure=figure, **values
    )
    return NOT_XML.sub("\ufffd", page)


def as_figure(estimate: "Estimate") -> str:
    return render("figure.svg", estimate)


def as_page(estimate: "Estimate") -> str:
    return render("page.html", estimate, rows=estimate.table.rows(named=True))
