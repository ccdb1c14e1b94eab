"""The sentences that open an evaluation: which method leads, and which of its figures to quote."""

from collections.abc import Callable
from typing import Any

from ingroup.evaluation.intervals import Metric
from ingroup.evaluation.outcome import Outcome
from ingroup.evaluation.tables import show
from ingroup.model.card import show_figure

Result = dict[str, Any]

# What methods are compared by: the first that all of them have. The keys are those of their leads.
MEASURES: dict[str, tuple[str, Callable[[Result], Metric]]] = {
    "matched_recall": ("recall", lambda result: result["matched"]["points"][0]["recall"]),
    "label_f1": ("macro-F1", lambda result: result["label"]["f1"]),
    "labels_f1": ("macro-F1 of labels", lambda result: result["labels"]["f1"]),
    "spearman": ("Spearman's correlation", lambda result: result["rating"]["spearman"]["page"]),
}


def conclusion(results: dict[str, Result], outcomes: dict[str, Outcome]) -> str:
    """A model that learned the tested documents is neither quoted nor compared."""
    if learned := next((name for name, result in results.items() if result.get("learned")), None):
        others = {name: result for name, result in results.items() if name != learned}
        rest = conclusion(others, outcomes) if others else "Test it on others, or leave out --model to hold some out."
        return f"The {learned} was trained on many of these documents, so they give no error rate for it. {rest}"
    best, comparison = next(iter(results)), ""
    if len(results) > 1:
        best, comparison = leader(results, outcomes)
    if not (figures := to_quote(results[best])):
        return f"{comparison}There is no error rate to quote for {best}: see the warnings."
    return f"{comparison}The figures to quote for {best}: {figures}."


def value_of(result: Result, measure: str) -> float | None:
    try:
        value: float | None = MEASURES[measure][1](result)["value"]
    except KeyError:
        return None
    return value


def leader(results: dict[str, Result], outcomes: dict[str, Outcome]) -> tuple[str, str]:
    """The best method, and a sentence on its lead over the next."""
    screening = any(result["screens"] for result in results.values())
    for measure, (title, _) in MEASURES.items():
        values = {name: value for name, result in results.items() if (value := value_of(result, measure)) is not None}
        if len(values) < len(results) or (screening and measure == "label_f1"):
            continue
        best, second = sorted(values, key=lambda name: -values[name])[:2]
        if (lead := outcomes[best].lead_over(outcomes[second]).get(measure)) is None or lead["value"] is None:
            continue
        if measure == "matched_recall":
            title += f" at {100 * results[best]['matched']['points'][0]['false_positives']:g}% false flags"
        against = f"{title} is {show(values[best])[0]} against {show(values[second])[0]}"
        if lead["low"] > 0:
            return best, f"{best} leads {second}: its {against}. "
        return best, f"No method clearly leads: these documents do not tell {best} from {second} ({against}). "
    return next(iter(results)), "These methods share no figure by which to compare them. "


def to_quote(result: Result) -> str:
    flags, parts = result.get("screening", {}), []
    if flags.get("recall", {}).get("of"):
        parts.append(f"it flags {show_figure(flags['recall'])} of the groups' documents")
    if flags.get("false_positives", {}).get("of"):
        parts.append(f"it wrongly flags {show_figure(flags['false_positives'])} of the background")
    for measure in ["label_f1"] * (not flags or not result["screens"]) + ["labels_f1", "spearman"]:
        if value_of(result, measure) is not None:
            title, metric = MEASURES[measure]
            parts.append(f"its {title} is {' '.join(show(metric(result)))}")
    if not flags and "label" in result:
        parts.append(f"it gives the right class to {show_figure(result['label']['accuracy'])} of documents")
    return ", and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
