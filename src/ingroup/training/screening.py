"""Training a screening model: its voice, its markers, and thresholds that hold on sites that it has not seen."""

from dataclasses import replace
from functools import partial
from operator import call
from typing import Any, cast

import numpy as np
import polars as pl

from ingroup.errors import IngroupError
from ingroup.features.markers.discovery import as_markers, discover
from ingroup.features.markers.matcher import Marker
from ingroup.features.ngrams.design import known_words
from ingroup.methods.calibration import Calibrator
from ingroup.methods.method import Method, Settings
from ingroup.methods.registry import method_named
from ingroup.methods.scorer import Scorer, SpanScorer
from ingroup.methods.targets import Targets
from ingroup.methods.training_set import TrainingSet, evenly_spaced
from ingroup.native.jit import Array
from ingroup.screening.curve import ONE_KEY_FROM
from ingroup.screening.predictor import ScreeningPredictor
from ingroup.screening.rule import ScreeningRule
from ingroup.text.framing import are_framed
from ingroup.text.language_filter import LanguageFilter
from ingroup.text.passages import passages
from ingroup.text.quotations import separate_quotations
from ingroup.text.tokens import Spans
from ingroup.threads import in_threads
from ingroup.training.budget import budget_limits
from ingroup.training.card import FitReport
from ingroup.training.communities import augmented, communities_for, communities_limits
from ingroup.training.config import TrainConfig
from ingroup.training.folds import inner_folds, labelled_splits, split_apart
from ingroup.training.listed_markers import ListedMarkers
from ingroup.training.search import Split, search
from ingroup.training.thresholds import HeldOutFold, budget_curve, metrics, score_fold, set_thresholds

FOLDS = 4
MOST_MARKERS = 1000  # for each group
LEAST_RATIO = 2.25
NEAR_SHARE = 1.5  # how much of the background counts as near, against the length of the group's text
MOST_PASSAGES = 4  # from one document, so that long pages do not drown short ones
MANY_SITES = 6  # with so many in every class, a term must be used on several sites and not only in several documents
ALL_THE_SAME = "Screening needs documents to hold out, and these are all the same. Add different ones."


def fit_screening(config: TrainConfig, dataset: TrainingSet) -> tuple[ScreeningPredictor, LanguageFilter, FitReport]:
    method, budget = method_named(config.method), config.max_false_positives
    dataset, language_filter = with_sources(dataset)
    sample = dataset.sample()
    assigned = inner_folds(sample, FOLDS)
    if len(rows := labelled_splits(sample, assigned)) < 2:
        raise IngroupError(ALL_THE_SAME)
    threads, sides = config.folds_at_once(len(dataset.tokens.word)), [split_apart(sample, *pair) for pair in rows]
    communities, given = communities_for(dataset), ListedMarkers.of(config.markers, dataset)
    sides = in_threads(given.for_split, sides, threads)
    splits = in_threads(lambda split: (augmented(split[0], communities), split[1]), sides, threads)
    best, _ = search(config, splits, as_passages, threads, keep_scorers=True)
    whole = partial(final_rule, method, best.settings, dataset, communities)
    held_out = [partial(held_out_fold, *pair, language_filter) for pair in zip(best.scorers, splits, strict=True)]
    tasks: list[Any] = [whole, *held_out]
    results: list[Any] = in_threads(call, tasks, threads)
    rule, *folds = results
    rated = dataset.targets.values[:, -1] if dataset.targets.outputs.rated else np.zeros(0)
    ratings = [float(np.nanmin(rated)), float(np.nanmax(rated))] if len(rated) else []
    thresholds = set_thresholds(folds, budget, ratings)
    limits = budget_limits(sum(int(fold.ordinary.sum()) for fold in folds), budget)
    stated = check_markers(rule, int(thresholds.markers.min()), config) + limits
    stated += communities_limits(dataset, communities) + given.limits
    strongest = [fold.passages.scores.raw[thresholds.decide(fold.passages, ratings).strongest] for fold in folds]
    calibrator = Calibrator.fit(
        np.concatenate(strongest), Targets.join([one.targets for one in folds]), method.balances
    )
    report = FitReport(best.settings, scale(ratings), assigned.by_site, metrics(folds, budget, ratings), stated)
    curve = budget_curve(folds, thresholds, budget, ratings)
    return ScreeningPredictor(rule, calibrator, thresholds, ratings, curve, budget), language_filter, report


def as_passages(split: Split) -> Split:
    return to_learn_from(split[0]), to_learn_from(split[1])


def final_rule(method: Method, settings: Settings, dataset: TrainingSet, communities: pl.DataFrame) -> ScreeningRule:
    dataset = augmented(dataset, communities)
    return rule_for(method.fit(replace(to_learn_from(dataset), settings=settings)), dataset)


def held_out_fold(scorer: Scorer, split: Split, language_filter: LanguageFilter) -> HeldOutFold:
    return score_fold(rule_for(scorer, split[0]), split[1], language_filter)


def check_markers(rule: ScreeningRule, needed: int, config: TrainConfig) -> list[str]:
    """A limit for each group with too few markers for the second key; an error if the user's list leaves all so."""
    own = rule.weights >= 0
    counts = own[~rule.neutral].sum(axis=0) + own[rule.neutral].any(axis=0)
    lacking = [
        f"The class {name!r} is ranked, but can never be flagged with a budget under {ONE_KEY_FROM:.0%}: that takes "
        f"{needed} distinct markers, and it has {counts[label]}."
        for label, name in enumerate(rule.classes)
        if label != rule.background and counts[label] < needed
    ]
    if config.markers is not None and config.must_flag and len(lacking) == len(rule.classes) - 1:
        raise IngroupError(
            f"{' '.join(lacking)} List more with --markers, where a marker's `group` is empty or names its class."
        )
    return lacking


def with_sources(dataset: TrainingSet) -> tuple[TrainingSet, LanguageFilter]:
    """The documents with the source that each counts as, and a filter that knows the words of enough sources."""
    dataset = replace(dataset, sources=sources_of(dataset))
    known = known_words(dataset.tokens, dataset.sources)
    return dataset, LanguageFilter.learn(dataset.tokens, dataset.languages, known)


def sources_of(dataset: TrainingSet) -> Array:
    sites, labels = dataset.sites, dataset.targets.label
    origins = np.where(sites >= 0, sites, sites.max() + 1 + dataset.duplicates)
    spread = min(len(np.unique(origins[labels == label])) for label in np.unique(labels[labels >= 0]))
    return origins if spread >= MANY_SITES else dataset.duplicates


def own_words(dataset: TrainingSet) -> TrainingSet:
    """What a reporter quotes is not the reporter's voice."""
    tokens, parts = separate_quotations(dataset.tokens)
    own = parts.take(np.arange(0, 2 * len(tokens), 2))
    last = np.where(are_framed(tokens, parts), own.last, tokens.documents.last)
    return dataset.take(np.arange(len(tokens)), tokens.excerpt(Spans(own.first, last)))


def by_passage(dataset: TrainingSet, most: int | None = None) -> TrainingSet:
    """Passages as documents: all of them, or evenly spaced ones up to `most` from each."""
    spans, row_ids = passages(dataset.tokens, dataset.tokens.documents)
    chosen = evenly_spaced(row_ids, most or len(row_ids))
    return dataset.take(row_ids[chosen], dataset.tokens.excerpt(spans.take(chosen)))


def to_learn_from(dataset: TrainingSet) -> TrainingSet:
    return by_passage(own_words(dataset), MOST_PASSAGES)


def rule_for(scorer: Scorer, dataset: TrainingSet) -> ScreeningRule:
    assert dataset.background is not None
    markers = find_markers(scorer, dataset) if dataset.markers is None else dataset.markers
    classes = dataset.targets.outputs.classes
    return ScreeningRule(cast(SpanScorer, scorer), markers, classes, dataset.background, dataset.languages)


def find_markers(scorer: Scorer, dataset: TrainingSet) -> list[Marker]:
    """Markers must be rare both in the background and in the part of it that sounds most like the group.

    Against a background of mostly news, every informal word would pass the first test.
    """
    if dataset.presumed is not None:  # self-training repeats the labelled documents, and a marker must be in several
        dataset = dataset.take(np.unique(dataset.duplicates, return_index=True)[1])
    whole, markers = own_words(dataset), []
    cut = by_passage(whole)
    raw, sizes, labels = scorer.score(cut.tokens), np.diff(cut.tokens.offsets), whole.targets.label
    ordinary = np.flatnonzero(cut.targets.label == dataset.background)
    for label, name in enumerate(dataset.targets.outputs.classes):
        if label == dataset.background or not (labels == label).any():
            continue
        nearest = ordinary[np.argsort(-raw[ordinary, label], kind="stable")]
        near = np.zeros(len(sizes), bool)
        enough = NEAR_SHARE * sizes[cut.targets.label == label].sum()
        near[nearest[: np.cumsum(sizes[nearest]).searchsorted(enough) + 1]] = True
        options = dataset.languages, 3 * MOST_MARKERS, LEAST_RATIO
        rare = discover(whole.tokens, labels == label, labels == dataset.background, whole.site_names, *options)
        distinctive = discover(cut.tokens, cut.targets.label == label, near, cut.site_names, *options)
        markers += as_markers(distinctive.join(rare, "marker", "semi", maintain_order="left").head(MOST_MARKERS), name)
    return markers


def scale(ratings: list[float]) -> str:
    degree = (
        f"predicted rating (0 to about {ratings[1] - min(ratings[0], 0):g})" if ratings else "marker weight (from 1 up)"
    )
    return f"the strongest passage's {degree}, times a gate from 0 to 1 that opens as both keys turn"
