"""A case's random sample, as the labels of an estimate. It is a sample of distinct texts, so copies count once."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ingroup.errors import IngroupError, UsageError
from ingroup.native.jit import Array
from ingroup.prevalence.estimate import Estimate, check_scores, estimate_shares
from ingroup.prevalence.groups import Grouping
from ingroup.prevalence.intervals import Labels
from ingroup.prevalence.population import Population
from ingroup.prevalence.sample import Sample
from ingroup.review.case import Case
from ingroup.review.outcome import TeamOutcome
from ingroup.review.question import is_ordinary
from ingroup.review.queue import Queue
from ingroup.review.sample import Basis, sought_values
from ingroup.review.store.decisions import Decision

MOST_LACKING = 0.001  # of the results' texts; a case keeps none that has no letters


def estimate_from_case(path: Path, results: Any, label: str | None, grouping: Grouping, labels_only: bool) -> Estimate:
    """Without `results`, the case's own scores are used, and the overall share is the one that the app shows."""
    queue = Queue(Case.open(path))
    bases = queue.prevalence.bases(queue.states(), queue.log.draws())
    if results is None:
        if grouping.column not in (None, "site"):
            raise UsageError(f"A case keeps no dates or other fields. Name the scan's results, with --labels {path}.")
        results, labels_only = own_results(queue, bases[0].population), labels_only or not queue.scores_came_first()
        whole = replace(Population.of(results), cards=list(queue.case.models.cards().values()))
    else:
        whole = Population.of(results)
    population, basis = held_by(queue, whole, bases)
    name, sample = label or sought_name(queue), case_sample(queue, population, basis, label)
    is_sought = label is None or [queue.question.choice_for(label)] == queue.question.sought
    scores = population.scores(None if is_sought else label)
    check_scores(population, sample, scores, labels_only)
    return estimate_shares(population, sample, name, grouping, None if labels_only else scores)


def sought_name(queue: Queue) -> str:
    """The classes of the decisions that found what is sought."""
    question, verdicts = queue.question, queue.log.decided().values()
    found = {entry.label or "" for entry in verdicts if entry.choice in question.sought and not queue.is_unclear(entry)}
    return ", ".join(sorted(found) or (question.classes[choice] for choice in question.sought))


def check_label(queue: Queue, label: str) -> None:
    """A class is named as the app offers it, or as it is exported."""
    given = (entry.label for entry in queue.log.entries() if entry.label)
    names = dict.fromkeys([*queue.question.classes.values(), *queue.question.choices, *given])
    if label.casefold() not in map(str.casefold, names):
        raise UsageError(f"The case has no class {label!r}, which --label names. It has: {', '.join(names)}.")


def value_of(outcome: TeamOutcome, label: str) -> float:
    """1 if a text has the class, 0 if not, and NaN if that is open."""
    values = {
        has_class(entry, label.casefold()) for entry in ([outcome.verdict] if outcome.verdict else outcome.codings)
    }
    return np.nan if len(values) != 1 or None in values else float(True in values)


def has_class(entry: Decision, label: str) -> bool | None:
    """A stance says nothing of a group that was not sought then, nor which of several is endorsed."""
    if label in ((entry.choice or "").casefold(), (entry.label or "").casefold()):
        return True
    if entry.imported or is_ordinary(label) or label == "endorses":
        return False
    was_sought = not entry.subject or f", {label}," in f", {entry.subject},"
    return False if was_sought and entry.choice != "endorses" else None


def own_results(queue: Queue, numbers: Array) -> pl.DataFrame:
    rows = queue.index.every_text.filter(pl.col("text").is_in(pl.Series(numbers).implode()))
    return rows.select(pl.col("site", "digest", "status", "reason").cast(pl.String), militancy="score")


def held_by(queue: Queue, whole: Population, bases: list[Basis]) -> tuple[Population, Basis]:
    """The results' distinct texts, and the largest sample that was drawn from among all of them."""
    texts = whole.documents.filter(~pl.col("wordless"))["digest"].unique()
    numbers = queue.index.numbers(texts.to_list())
    lacking = [int(np.isin(numbers, basis.population, invert=True).sum()) for basis in bases]
    for basis, count in zip(bases, lacking, strict=True):
        if count <= MOST_LACKING * len(texts) and count < len(texts):
            return whole.distinct_texts(queue.index.texts["digest"].gather(basis.population - 1)), basis
    raise IngroupError(
        f"{queue.case.path} lacks {min(lacking):,} of the results' {len(texts):,} texts, so its sample is not a random "
        "sample of them. Add the results to the case with `ingroup review`, and go on deciding."
    )


def case_sample(queue: Queue, population: Population, basis: Basis, label: str | None) -> Sample:
    digests = population.documents["digest"]
    numbers = queue.index.numbers(digests.to_list())
    rows = np.flatnonzero(np.isin(numbers, basis.seen))
    if label is None:
        values = sought_values(queue.states()[numbers[rows]])
    else:
        check_label(queue, label)
        outcomes = queue.log.outcomes()
        values = np.array([value_of(outcomes[digest], label) for digest in digests.gather(rows)], float)
    due, added = queue.prevalence.due(basis, queue.states(), queue.log.draws()), queue.prevalence.added(basis)
    if len(values) and np.isnan(values).all():
        raise IngroupError(
            f"The {len(values):,} texts in the random sample of {queue.case.path} were skipped, are in dispute, or "
            "were decided while another class was sought. Name that class with --label, or go on deciding."
        )
    if not len(values):
        raise IngroupError(
            f"The random sample of {queue.case.path} has no decisions yet on these texts, and the others were not "
            "chosen at random. Go on in the whole queue of `ingroup review`; with --random-share 1, every text is "
            "drawn at random."
        )
    notes = [f"This leaves out the {added:,} texts that joined the case later."] * bool(added)
    notes += [f"{due:,} random draws are due in the case's queue."] * (due > 1)
    return Sample(Labels(rows, values), "by the queue of ingroup review", notes=notes)
