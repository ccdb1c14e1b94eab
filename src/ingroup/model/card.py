"""The model card: what a model was trained on, how it did on held-out data, and what it cannot do."""

from collections.abc import Iterator
from textwrap import fill
from typing import Any, NotRequired, TypedDict

from ingroup.listing import first_few
from ingroup.text.languages import language


class Rate(TypedDict):
    value: float | None  # None if it is a share of nothing
    count: int
    of: int
    low: float
    high: float


class TrainingCounts(TypedDict):
    documents: int
    sites: int
    counts: dict[str, int]


class HeldOutMetrics(TypedDict):
    by_site: bool
    figures: dict[str, Rate | float | None]


class Card(TypedDict):
    """What every card has. It may have more."""

    subject: str
    method: str
    settings: dict[str, Any]
    languages: dict[str, int]  # the documents in each
    classes: list[str]
    labels: list[str]
    background: str | None
    screening: bool
    scale: str | None  # of militancy
    flags_as: NotRequired[str]  # the label that a flag stands for, where the classes only name a voice
    training: TrainingCounts
    held_out: HeldOutMetrics
    limits: list[str]
    sources: NotRequired[list[str]]
    licence: NotRequired[list[str]]
    sketch: NotRequired[str]  # by which `estimate` knows a sample that was trained on


def without_sketch(card: dict[str, Any]) -> dict[str, Any]:
    """The card as it is shown."""
    return {name: value for name, value in card.items() if name != "sketch"}


def language_names(card: dict[str, Any]) -> str:
    """The model's languages, in words. One with no training documents is known only to its encoder."""

    def listed(trained: bool) -> str:
        names = [language(code).name for code, count in card["languages"].items() if bool(count) == trained]
        return first_few(names, 12)

    use = " (which it ranks, but flags only by markers listed in them)" * card["screening"]
    trained, others = listed(True), listed(False)
    return f"{trained}; by its encoder alone, {others}{use}" if trained and others else trained or others


def headline(card: dict[str, Any]) -> str:
    """What every run says, so that no flags are never read as an all-clear for something else."""
    known = f"Model: {card['subject']}. Languages: {language_names(card)}."
    return f"{known} It says nothing about other subjects or languages."


def show_figure(metric: Any) -> str:
    if not isinstance(metric, dict):
        return "not known" if metric is None else f"{metric:.3f}"
    if not metric["of"]:
        return "not known: there were no such documents"
    return "{value:.1%} ({count:,} of {of:,}; 95% interval {low:.1%} to {high:.1%})".format(**metric)


def held_out_lines(card: dict[str, Any]) -> Iterator[str]:
    if metrics := card["held_out"]["figures"]:
        how = "whole sites held out" if card["held_out"]["by_site"] else "held-out documents, not tested on new sites"
        yield f"Measured on {how}:"
        yield from (f"  {name}: {show_figure(metric)}" for name, metric in metrics.items())


def card_lines(card: dict[str, Any]) -> Iterator[str]:
    training = card["training"]
    settings = ", ".join(f"{name}={value}" for name, value in card["settings"].items())
    yield f"Subject: {card['subject']}"
    yield f"Method: {card['method']}" + (f" ({settings})" if settings else "")
    yield f"Languages: {language_names(card)}"
    yield f"Militancy: {card['scale'] or 'none; rank sites with `ingroup sites --label CLASS`'}"
    sites = f" from {training['sites']:,} sites" if training["sites"] else ""
    yield f"Trained on: {training['documents']:,} documents{sites}"
    yield from (f"  {name}: {count:,}" for name, count in training["counts"].items())
    yield from held_out_lines(card)
    for heading in ("limits", "sources", "licence"):
        if card.get(heading):
            yield f"{heading.capitalize()}:"
            yield from (fill(line, 116, initial_indent="  - ", subsequent_indent="    ") for line in card[heading])
