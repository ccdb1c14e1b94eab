"""Training a screening model: its voice, its markers, and thresholds that hold on sites that it has not seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ingroup.errors import IngroupError
from ingroup.features.markers.discovery import as_markers, discover
from ingroup.features.markers.matcher import Marker
from ingroup.features.ngrams.design import known_words
from ingroup.methods.calibration import Calibrator
from ingroup.methods.registry import Method
from ingroup.methods.targets import Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.native.jit import Array
from ingroup.screening.passages import Passages, split_passages
from ingroup.screening.predictor import Decisions, ScreeningPredictor, Thresholds, are_framed, degrees
from ingroup.screening.rule import PassageScores, ScreeningRule
from ingroup.text.language_filter import ACCEPTED, LanguageFilter
from ingroup.text.passages import LONGEST_WHOLE, passages
from ingroup.text.quotations import separate_quotations
from ingroup.text.tokens import Spans
from ingroup.training import budget as budgets
from ingroup.training.budget import FEWEST_MARKERS, LENGTHS, Samples
from ingroup.training.card import FitReport
from ingroup.training.folds import inner_folds
from ingroup.training.metrics import rate, spearman

FOLDS = 4
MOST_MARKERS = 1000  # for each group
LEAST_RATIO = 2.25
NEAR_SHARE = 1.5  # how much of the background counts as near, against the length of the group's text
MOST_PASSAGES = 4  # from one document, so that long pages do not drown short ones
MANY_SITES = 6  # with so many in every class, a term must be used on several sites and not only in several documents
SLOPE = 4.0


@dataclass(frozen=True, eq=False)
class HeldOutFold:
    """What keys learned without some documents make of them."""

    targets: Targets
    ordinary: Array
    layout: Passages
    scores: PassageScores
    samples: list[Samples]  # for each of LENGTHS

    def decide(self, thresholds: Thresholds, ratings: list[float]) -> Decisions:
        return thresholds.decide(self.layout, self.scores, degrees(self.scores, ratings))


def fit_screening(
    method: Method, dataset: TrainingSet, candidates: list[dict[str, Any]], budget: float
) -> tuple[ScreeningPredictor, LanguageFilter, FitReport]:
    dataset = replace(dataset, sources=sources_of(dataset))
    language_filter = LanguageFilter.learn(
        dataset.tokens, dataset.languages, known_words(dataset.tokens, dataset.sources)
    )
    sample = dataset.sample()
    folds = inner_folds(sample, FOLDS)
    pairs = [(sample.take(trained), sample.take(tested)) for trained, tested in folds]
    if len(pairs) < 2:
        raise IngroupError("Screening needs documents to hold out, and these are all the same. Add different ones.")
    settings, scorers = choose_settings(method, pairs, candidates)
    trials = [
        score_fold(rule_for(scorer, part), tested, language_filter)
        for scorer, (part, tested) in zip(scorers, pairs, strict=True)
    ]
    rule = rule_for(method.fit(replace(to_learn_from(dataset), settings=settings)), dataset)
    if not rule.markers:
        raise IngroupError(
            "Found no markers: no word is both common in the group's documents and rare in the background. "
            "Add more of the group's documents, or give a list with --markers."
        )
    rated = dataset.targets.values[:, -1] if dataset.targets.outputs.rated else np.zeros(0)
    ratings = [float(np.nanmin(rated)), float(np.nanmax(rated))] if len(rated) else []
    thresholds = set_thresholds(trials, budget, ratings)
    unmarked = check_markers(rule, dataset.targets.outputs.classes, int(thresholds.markers.min()))
    strongest = [trial.scores.raw[trial.decide(thresholds, ratings).strongest] for trial in trials]
    calibrator = Calibrator.fit(np.concatenate(strongest), joined(trials), method.balances)
    report = FitReport(
        settings, scale(ratings), folds.by_site, metrics(trials, budget, ratings), unmarked + limits(trials, budget)
    )
    return ScreeningPredictor(rule, calibrator, thresholds, ratings), language_filter, report


def check_markers(rule: ScreeningRule, classes: list[str], needed: int) -> list[str]:
    """A limit for each group that has too few markers ever to be flagged; an error if that is all of them."""
    own = rule.weights >= 0
    counts = own[~rule.neutral].sum(axis=0) + own[rule.neutral].any(axis=0)
    lacking = [
        f"The class {name!r} can never be flagged: that takes {needed} distinct markers, and it has {counts[label]}."
        for label, name in enumerate(classes)
        if label != rule.background and counts[label] < needed
    ]
    if len(lacking) == len(classes) - 1:
        raise IngroupError(
            f"{' '.join(lacking)} Add more of its documents, or list more with --markers, where a marker's `group` "
            "is empty or names its class."
        )
    return lacking


def sources_of(dataset: TrainingSet) -> Array:
    sites, labels = dataset.sites, dataset.targets.label
    origins = np.where(sites >= 0, sites, sites.max() + 1 + dataset.duplicates)
    spread = min(len(np.unique(origins[labels == label])) for label in np.unique(labels[labels >= 0]))
    return origins if spread >= MANY_SITES else dataset.duplicates


def own_words(dataset: TrainingSet) -> TrainingSet:
    """What a reporter quotes is not the reporter's voice."""
    tokens, parts = separate_quotations(dataset.tokens)
    own = parts.take(np.arange(0, 2 * len(tokens), 2))
    last = np.where(are_framed(tokens.marks, *parts), own.last, tokens.documents.last)
    return dataset.take(np.arange(len(tokens)), tokens.excerpt(Spans(own.first, last)))


def by_passage(dataset: TrainingSet, most: int | None = None) -> TrainingSet:
    """Passages as documents: all of them, or evenly spaced ones up to `most` from each."""
    spans, row_ids = passages(dataset.tokens, dataset.tokens.documents)
    steps = 1 if most is None else -(-np.bincount(row_ids)[row_ids] // most)
    chosen = np.flatnonzero((np.arange(len(row_ids)) - row_ids.searchsorted(row_ids)) % steps == 0)
    return dataset.take(row_ids[chosen], dataset.tokens.excerpt(spans.take(chosen)))


def to_learn_from(dataset: TrainingSet) -> TrainingSet:
    return by_passage(own_words(dataset), MOST_PASSAGES)


def choose_settings(
    method: Method, pairs: list[tuple[TrainingSet, TrainingSet]], candidates: list[dict[str, Any]]
) -> tuple[dict[str, Any], list[Any]]:
    """The settings that best foretell held-out passages, and each fold's scorer with them."""
    tests, scorers = [to_learn_from(tested) for _, tested in pairs], []
    for trained, _ in pairs:
        part = to_learn_from(trained)
        scorers.append([method.fit(replace(part, settings=settings)) for settings in candidates])
    targets, losses = Targets(tests[0].targets.outputs, np.concatenate([test.targets.values for test in tests])), []
    for fitted in zip(*scorers, strict=True):
        raw = np.concatenate([scorer.score(test.tokens) for scorer, test in zip(fitted, tests, strict=True)])
        losses.append(Calibrator.fit(raw, targets, tune=False).loss(raw, targets))
    best = int(np.argmin(losses))
    return candidates[best], [fitted[best] for fitted in scorers]


def rule_for(scorer: Any, dataset: TrainingSet) -> ScreeningRule:
    classes, background = dataset.targets.outputs.classes, dataset.background
    assert background is not None
    return ScreeningRule.of(
        scorer, dataset.markers or find_markers(scorer, dataset), classes, background, dataset.languages
    )


def find_markers(scorer: Any, dataset: TrainingSet) -> list[Marker]:
    """Markers must be rare both in the background and in the part of it that sounds most like the group.

    Against a background of mostly news, every informal word would pass the first test.
    """
    whole, markers = own_words(dataset), []
    cut = by_passage(whole)
    raw, sizes, labels = scorer.score(cut.tokens), np.diff(cut.tokens.offsets), whole.targets.label
    ordinary = np.flatnonzero(cut.targets.label == dataset.background)
    for label, name in enumerate(dataset.targets.outputs.classes):
        if label == dataset.background or not (labels == label).any():
            continue
        nearest = ordinary[np.argsort(-raw[ordinary, label], kind="stable")]
        near = np.zeros(len(sizes), bool)
        near[
            nearest[: np.cumsum(sizes[nearest]).searchsorted(NEAR_SHARE * sizes[cut.targets.label == label].sum()) + 1]
        ] = True
        options = dataset.languages, 3 * MOST_MARKERS, LEAST_RATIO
        rare = discover(whole.tokens, labels == label, labels == dataset.background, whole.site_names, *options)
        telling = discover(cut.tokens, cut.targets.label == label, near, cut.site_names, *options)
        markers += as_markers(telling.join(rare, "marker", "semi", maintain_order="left").head(MOST_MARKERS), name)
    return markers


def score_fold(rule: ScreeningRule, tested: TrainingSet, language_filter: LanguageFilter) -> HeldOutFold:
    tested = tested.take(np.lexsort((tested.duplicates, tested.sites, tested.targets.label)))
    layout, labels = split_passages(tested.tokens, rule, language_filter), tested.targets.label
    scores = rule.read(layout.tokens, layout.spans, layout.matches)
    samples = []
    for length in LENGTHS:
        # Stretches run on across the documents of a class, so that every length is covered.
        first = np.arange(0, len(layout.tokens.word) - length + 1, length)
        begins, ends = (
            labels[layout.tokens.offsets.searchsorted(at, "right") - 1] for at in (first, first + length - 1)
        )
        whole = (begins == ends) & (begins >= 0)
        read = rule.read(layout.tokens, Spans(first[whole], first[whole] + length), layout.matches)
        samples.append(Samples(read.strength, read.markers * (read.voice > 0), begins[whole] == rule.background))
    return HeldOutFold(tested.targets, labels == rule.background, layout, scores, samples)


def joined(trials: list[HeldOutFold]) -> Targets:
    return Targets(trials[0].targets.outputs, np.concatenate([trial.targets.values for trial in trials]))


def set_thresholds(trials: list[HeldOutFold], budget: float, ratings: list[float]) -> Thresholds:
    """Each length keeps to the budget, asking no less than a longer one; then all rise until whole documents do too."""
    pooled = [
        Samples(*map(np.concatenate, zip(*parts, strict=True)))
        for parts in zip(*(t.samples for t in trials), strict=True)
    ]
    strength, markers = zip(
        *(budgets.choose(*pair, budget) for pair in zip(pooled, FEWEST_MARKERS, strict=True)), strict=True
    )
    sizes = np.concatenate([np.diff(t.layout.tokens.offsets)[t.ordinary] for t in trials])
    usual = float(np.percentile([0, *sizes], 99).clip(LONGEST_WHOLE))
    thresholds = Thresholds(LENGTHS, np.maximum.accumulate(strength[::-1])[::-1], np.array(markers), SLOPE, usual)
    decided = [trial.decide(thresholds, ratings) for trial in trials]
    leads = np.concatenate(
        [d.lead[t.ordinary & (d.skip_reason == ACCEPTED)] for t, d in zip(trials, decided, strict=True)]
    )
    rise = budgets.clearing(leads, budgets.allowed(len(leads), budget))
    return replace(thresholds, strength=thresholds.strength + max(0.0, rise + 1e-6))


def metrics(trials: list[HeldOutFold], budget: float, ratings: list[float]) -> dict[str, Any]:
    """Each fold is judged by thresholds that were set without it."""
    others = [set_thresholds([other for other in trials if other is not trial], budget, ratings) for trial in trials]
    decided = [trial.decide(thresholds, ratings) for trial, thresholds in zip(trials, others, strict=True)]
    targets, ordinary = joined(trials), np.concatenate([trial.ordinary for trial in trials])
    whole = Decisions(*map(np.concatenate, zip(*decided, strict=True)))
    flagged, scored = whole.lead > 0, whole.skip_reason == ACCEPTED
    found: dict[str, Any] = {"ordinary documents flagged": rate(np.sum(flagged & ordinary), np.sum(scored & ordinary))}
    for label, name in enumerate(targets.outputs.classes):
        if (own := scored & (targets.label == label) & ~ordinary).any():
            found[f"recall, {name}"] = rate(np.sum(flagged & own), own.sum())
    for place, length in enumerate(LENGTHS):
        hits = [
            ((one.strength > chosen.strength[place]) & (one.markers >= chosen.markers[place]))[~one.ordinary]
            for chosen, one in zip(others, (trial.samples[place] for trial in trials), strict=True)
        ]
        found[f"recall at {length} words"] = rate(sum(map(np.sum, hits)), sum(map(len, hits)))
    if ratings:
        found["Spearman with the ratings"] = spearman(whole.militancy[scored], targets.values[scored, -1])
    return found


def limits(trials: list[HeldOutFold], budget: float) -> list[str]:
    count, needed = sum(int(trial.ordinary.sum()) for trial in trials), budgets.needed(budget)
    general = (
        "False flags were measured only on text like the background that it was trained with. A flag is a reason for "
        "a person to read, not a finding."
    )
    if count >= needed:
        return [f"Thresholds are set to flag at most {budget:.2%} of ordinary documents.", general]
    return [
        f"The budget of {budget:.2%} false positives cannot be shown with {count:,} background documents: at best they "
        f"show a rate under {float(budgets.bound(0, count)):.1%}. Add {needed - count:,} more background labels.",
        general,
    ]


def scale(ratings: list[float]) -> str:
    degree = (
        f"predicted rating (0 to about {ratings[1] - min(ratings[0], 0):g})" if ratings else "marker weight (from 1 up)"
    )
    return f"the strongest passage's {degree}, times a gate from 0 to 1 that opens as both keys turn"
