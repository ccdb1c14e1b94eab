"""A case's random sample, as the labels of an estimate. It is a sample of distinct texts, so copies count once."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ingroup.errors import IngroupError, UsageError
from ingroup.prevalence.estimate import Estimate, check_scores, estimate_shares
from ingroup.prevalence.groups import Grouping
from ingroup.prevalence.intervals import Labels
from ingroup.prevalence.population import Population
from ingroup.prevalence.sample import Sample
from ingroup.review.case import Case
from ingroup.review.question import Question
from ingroup.review.queue import Queue

MOST_LACKING = 0.001  # of the results' texts; a case keeps none that has no letters


def estimate_from_case(path: Path, results: Any, label: str | None, grouping: Grouping, labels_only: bool) -> Estimate:
    """Without `results`, the case's own scores are used, and the overall share is the one that the app shows."""
    queue = Queue(Case.open(path))
    choices = choices_for(queue.question, label)
    label = label or ", ".join(queue.question.classes[choice] for choice in choices)
    if results is None:
        if grouping.column not in (None, "site"):
            raise UsageError(f"A case keeps no dates or other fields. Name the scan's results, with --labels {path}.")
        results, labels_only = own_results(queue), labels_only or not queue.scores_came_first()
        whole = replace(Population.of(results), cards=list(queue.case.models.cards().values()))
    else:
        whole = Population.of(results)
    population = held_by(queue, whole)
    sample = case_sample(queue, population, choices)
    scores = population.scores(None if choices == queue.question.sought else label)
    check_scores(population, sample, scores, labels_only)
    return estimate_shares(population, sample, label, grouping, None if labels_only else scores)


def choices_for(question: Question, label: str | None) -> list[str]:
    """A class is named as the app offers it, or as it is exported."""
    if label is None:
        return question.sought
    folded = label.strip().casefold()
    if found := [choice for choice, name in question.classes.items() if folded in (choice.casefold(), name.casefold())]:
        return found
    names = ", ".join(dict.fromkeys([*question.classes.values(), *question.choices]))
    raise UsageError(f"The case has no class {label!r}, which --label names. It has: {names}.")


def own_results(queue: Queue) -> pl.DataFrame:
    return queue.index.readable.select(pl.col("site", "digest", "status", "reason").cast(pl.String), militancy="score")


def held_by(queue: Queue, whole: Population) -> Population:
    population = whole.distinct_texts(queue.index.readable["digest"])
    texts = whole.documents.filter(~pl.col("wordless"))["digest"].unique()
    lacking = int((~texts.is_in(population.documents["digest"].implode())).sum())
    if lacking > MOST_LACKING * len(texts) or not len(population):
        raise IngroupError(
            f"{queue.case.path} lacks {lacking:,} of the results' {len(texts):,} texts, so its sample is not a random "
            "sample of them. Add the results to the case with `ingroup review`, and go on deciding."
        )
    return population


def case_sample(queue: Queue, population: Population, choices: list[str]) -> Sample:
    seen, digests = queue.prevalence.seen(queue.states()), population.documents["digest"]
    drawn = queue.index.texts.filter(pl.col("number").is_in(seen.tolist()))["digest"]
    rows, standing = digests.is_in(drawn.implode()).arg_true(), queue.log.standing()
    entries = [standing[digest] for digest in digests.gather(rows)]
    values = np.array([np.nan if entry.choice is None else entry.choice in choices for entry in entries], float)
    if np.isnan(values).all():
        raise IngroupError(
            f"The random sample of {queue.case.path} has no decisions yet, and the others were chosen by their scores. "
            "Go on in the whole queue of `ingroup review`; with --random-share 1, every text is drawn at random."
        )
    return Sample(Labels(rows.to_numpy(), values), "by the queue of ingroup review")
