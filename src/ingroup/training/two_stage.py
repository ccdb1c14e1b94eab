"""Training a two-stage screening model: its stages, its gate, and thresholds that hold on documents it has not seen."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from ingroup.errors import IngroupError
from ingroup.features.embeddings.sentences import plain_texts
from ingroup.methods.cascade.scorer import MOST_READ
from ingroup.methods.cascade.training import Counterfactuals, fit_cascade
from ingroup.methods.method import Settings
from ingroup.methods.targets import Outputs, Targets
from ingroup.methods.training_set import TrainingSet, evenly_spaced
from ingroup.native.jit import Array
from ingroup.screening.predictor import ScreeningPredictor
from ingroup.screening.two_stage.passages import ShortPassages
from ingroup.screening.two_stage.predictor import AGGRAVATING_SHARE, TwoStagePredictor, signal_names
from ingroup.screening.two_stage.stages import Stages
from ingroup.text.language_filter import LanguageFilter
from ingroup.training.budget import budget_limits
from ingroup.training.card import FitReport
from ingroup.training.communities import augmented, communities_for, communities_limits
from ingroup.training.config import TrainConfig
from ingroup.training.folds import Folds, inner_folds, labelled_splits
from ingroup.training.held_out import HeldOut
from ingroup.training.screening import ALL_THE_SAME, FOLDS, with_sources
from ingroup.training.search import best_of

MOST_PASSAGES = 24  # from one document
LEAST_PASSED = 4  # times the budget


@dataclass(frozen=True)
class Plan:
    """What a script may decide, beyond the options of `train`. The arrays are masks over the documents."""

    held_out: Array | None = None  # in place of folds
    ordinary: Array | None = None  # the part of the background that the budget is for
    counterfactuals: TrainingSet | None = None
    aggravating: str | None = None  # a topic
    voices: ScreeningPredictor | None = None
    any_length: bool = False  # pooling alone keeps the budget on long documents, and the encoder reads them whole


class Attempt(NamedTuple):
    """One candidate's settings, tried on every split."""

    settings: Settings
    stages: list[Stages]
    held_out: HeldOut


def fit_two_stage(
    config: TrainConfig, dataset: TrainingSet, plan: Plan | None = None
) -> tuple[TwoStagePredictor, LanguageFilter, FitReport]:
    assert dataset.background is not None
    plan, budget, background = plan or Plan(), config.max_false_positives, dataset.background
    dataset, language_filter = with_sources(dataset)
    folds = held_out_folds(dataset, plan, config.candidates[0]["tune"])
    if not (splits := labelled_splits(dataset, folds)):
        raise IngroupError(ALL_THE_SAME)
    ordinary = dataset.targets.label == background if plan.ordinary is None else plan.ordinary
    score = partial(HeldOut.of, dataset, ordinary, language_filter, [tested for _, tested in splits])
    communities, attempts = communities_for(dataset), []
    parts = [to_learn_from(dataset.take(trained), communities) for trained, _ in splits]
    for settings in config.candidates:
        ungated = [fit_stages(part, settings, dataset, plan) for part in parts]
        stages = limited(ungated, score(ungated, fast=True), settings["passed"], budget, plan)
        attempts.append(Attempt(settings, stages, score(stages, fast=False)))
    settings, stages, both = attempts[best_of([(one.held_out.raw, one.held_out.documents.targets) for one in attempts])]
    first, final = score(stages, fast=True), stages[0]
    if len(stages) > 1:
        final = replace(final, scorer=fit_stages(to_learn_from(dataset, communities), settings, dataset, plan).scorer)
    predictor = TwoStagePredictor(final, background, both.curve(), first.curve(), dataset.languages, budget)
    metrics = both.metrics(budget) | {f"{name}, with --fast": value for name, value in first.metrics(budget).items()}
    limits = budget_limits(int(both.ordinary.sum()), budget) + communities_limits(dataset, communities)
    if len(stages) == 1:
        limits.append(f"Of its documents, {len(splits[0][1]):,} only set its thresholds, and were not learned from.")
    return predictor, language_filter, FitReport(settings, scale(plan.aggravating), folds.by_site, metrics, limits)


def fit_stages(passages: TrainingSet, settings: Settings, documents: TrainingSet, plan: Plan) -> Stages:
    """With a gate that nothing passes."""
    extra = None if plan.counterfactuals is None else counterfactuals(plan.counterfactuals)
    aggravating = None if plan.aggravating is None else passages.targets.outputs.topics.index(plan.aggravating)
    scorer = fit_cascade(replace(passages, settings=settings), extra)
    return Stages(scorer, len(documents.targets.outputs.classes) - 1, np.inf, aggravating, plan.voices)


def limited(ungated: list[Stages], linear: HeldOut, passed: float, budget: float, plan: Plan) -> list[Stages]:
    """With the gate, and the limits on long documents, that the linear stage's held-out margins call for."""
    gated = [replace(one, gate=linear.gate(max(passed, LEAST_PASSED * budget))) for one in ungated]
    if plan.any_length:
        return gated
    usual, cost = linear.length_allowance(budget)
    return [replace(one, most_read=MOST_READ, usual_length=usual, length_cost=cost) for one in gated]


def held_out_folds(dataset: TrainingSet, plan: Plan, tunes: bool) -> Folds:
    """An encoder is tuned only once."""
    folds = inner_folds(dataset, FOLDS)
    if plan.held_out is not None:
        return replace(folds, fold=plan.held_out - 1, by_site=False)
    return replace(folds, fold=np.where(folds.fold == 0, 0, -1)) if tunes else folds


def to_learn_from(dataset: TrainingSet, communities: pl.DataFrame) -> TrainingSet:
    return as_passages(augmented(dataset, communities))


def as_passages(dataset: TrainingSet) -> TrainingSet:
    """Passages of each document's own words, with a target for each signal."""
    assert dataset.background is not None
    passages = ShortPassages.of(dataset.tokens)
    passages = passages.take(np.flatnonzero(passages.part_ids % 2 == 0))
    passages = passages.take(evenly_spaced(passages.part_ids // 2, MOST_PASSAGES))
    signals = Outputs([], signal_names(dataset.targets.outputs, dataset.background), False)
    targets = Targets(signals, np.delete(dataset.targets.values, dataset.background, axis=1))
    cut = replace(dataset, targets=targets, background=None)
    return cut.take(passages.part_ids // 2, passages.tokens.excerpt(passages.spans))


def counterfactuals(dataset: TrainingSet) -> Counterfactuals:
    cut = as_passages(dataset)
    return Counterfactuals(plain_texts(cut.tokens, cut.tokens.documents), cut.targets.values)


def scale(aggravating: str | None) -> str:
    chance = "from 0 to 1, how likely it is that the writer's own words are not background, allowing for length"
    return (
        f"{chance}; the top {AGGRAVATING_SHARE:.0%} of the scale needs `{aggravating}` too" if aggravating else chance
    )
