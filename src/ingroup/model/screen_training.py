"""Training a screening model: its voice, its markers, and thresholds that hold on sites that it has not seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ingroup.compiled import Array
from ingroup.errors import IngroupError
from ingroup.features.design import known_words
from ingroup.features.discovery import as_markers, discover
from ingroup.features.markers import Marker
from ingroup.model import budget as budgets
from ingroup.model.budget import FEWEST_MARKERS, LENGTHS, Samples
from ingroup.model.figures import rate, spearman
from ingroup.model.fitting import Findings
from ingroup.model.heads import Heads
from ingroup.model.layout import Layout, lay_out
from ingroup.model.lesson import Lesson
from ingroup.model.methods import Method
from ingroup.model.screening import Decisions, Screen, Thresholds, are_framed, degrees
from ingroup.model.targets import Targets
from ingroup.model.two_keys import Keys, Readings
from ingroup.text.familiarity import FAMILIAR, Familiarity
from ingroup.text.passages import LONGEST_WHOLE, passages
from ingroup.text.quotations import set_apart
from ingroup.text.tokens import Spans

FOLDS = 4
MOST_MARKERS = 1000  # for each group
LEAST_RATIO = 2.25
NEAR_SHARE = 1.5  # how much of the background counts as near, against the length of the group's text
MOST_PASSAGES = 4  # from one document, so that long pages do not drown short ones
MANY_SITES = 6  # with so many in every class, a term must be used on several sites and not only in several documents
SLOPE = 4.0


@dataclass(frozen=True, eq=False)
class Trial:
    """What keys learned without some documents make of them."""

    targets: Targets
    ordinary: Array
    layout: Layout
    readings: Readings
    samples: list[Samples]  # for each of LENGTHS

    def decide(self, thresholds: Thresholds, ratings: list[float]) -> Decisions:
        return thresholds.decide(self.layout, self.readings, degrees(self.readings, ratings))


def fit_screen(
    method: Method, lesson: Lesson, candidates: list[dict[str, Any]], budget: float
) -> tuple[Screen, Familiarity, Findings]:
    lesson = replace(lesson, sources=sources_of(lesson))
    familiarity = Familiarity.learn(lesson.tokens, lesson.languages, known_words(lesson.tokens, lesson.sources))
    sample = lesson.sample()
    folds = sample.folds(FOLDS)
    pairs = [(sample.take(trained), sample.take(tested)) for trained, tested in folds]
    if len(pairs) < 2:
        raise IngroupError("Screening needs documents to hold out, and these are all the same. Add different ones.")
    settings, scorers = choose_settings(method, pairs, candidates)
    trials = [
        try_keys(keys_for(scorer, part), tested, familiarity)
        for scorer, (part, tested) in zip(scorers, pairs, strict=True)
    ]
    keys = keys_for(method.fit(replace(to_learn_from(lesson), settings=settings)), lesson)
    if not keys.markers:
        raise IngroupError(
            "Found no markers: no word is both common in the group's documents and rare in the background. "
            "Add more of the group's documents, or give a list with --markers."
        )
    rated = lesson.targets.values[:, -1] if lesson.targets.outputs.rated else np.zeros(0)
    ratings = [float(np.nanmin(rated)), float(np.nanmax(rated))] if len(rated) else []
    thresholds = set_thresholds(trials, budget, ratings)
    unmarked = check_markers(keys, lesson.targets.outputs.classes, int(thresholds.markers.min()))
    strongest = [trial.readings.raw[trial.decide(thresholds, ratings).strongest] for trial in trials]
    heads = Heads.fit(np.concatenate(strongest), joined(trials), method.balances)
    findings = Findings(
        settings, scale(ratings), folds.by_site, figures(trials, budget, ratings), unmarked + limits(trials, budget)
    )
    return Screen(keys, heads, thresholds, ratings), familiarity, findings


def check_markers(keys: Keys, classes: list[str], needed: int) -> list[str]:
    """A limit for each group that has too few markers ever to be flagged; an error if that is all of them."""
    own = keys.weights >= 0
    counts = own[~keys.neutral].sum(axis=0) + own[keys.neutral].any(axis=0)
    lacking = [
        f"The class {name!r} can never be flagged: that takes {needed} distinct markers, and it has {counts[label]}."
        for label, name in enumerate(classes)
        if label != keys.background and counts[label] < needed
    ]
    if len(lacking) == len(classes) - 1:
        raise IngroupError(
            f"{' '.join(lacking)} Add more of its documents, or list more with --markers, where a marker's `group` "
            "is empty or names its class."
        )
    return lacking


def sources_of(lesson: Lesson) -> Array:
    sites, labels = lesson.sites, lesson.targets.label
    origins = np.where(sites >= 0, sites, sites.max() + 1 + lesson.twins)
    spread = min(len(np.unique(origins[labels == label])) for label in np.unique(labels[labels >= 0]))
    return origins if spread >= MANY_SITES else lesson.twins


def own_words(lesson: Lesson) -> Lesson:
    """What a reporter quotes is not the reporter's voice."""
    tokens, parts = set_apart(lesson.tokens)
    own = parts.take(np.arange(0, 2 * len(tokens), 2))
    last = np.where(are_framed(tokens.marks, *parts), own.last, tokens.documents.last)
    return lesson.take(np.arange(len(tokens)), tokens.excerpt(Spans(own.first, last)))


def by_passage(lesson: Lesson, most: int | None = None) -> Lesson:
    """Passages as documents: all of them, or evenly spaced ones up to `most` from each."""
    spans, owners = passages(lesson.tokens, lesson.tokens.documents)
    steps = 1 if most is None else -(-np.bincount(owners)[owners] // most)
    chosen = np.flatnonzero((np.arange(len(owners)) - owners.searchsorted(owners)) % steps == 0)
    return lesson.take(owners[chosen], lesson.tokens.excerpt(spans.take(chosen)))


def to_learn_from(lesson: Lesson) -> Lesson:
    return by_passage(own_words(lesson), MOST_PASSAGES)


def choose_settings(
    method: Method, pairs: list[tuple[Lesson, Lesson]], candidates: list[dict[str, Any]]
) -> tuple[dict[str, Any], list[Any]]:
    """The settings that best foretell held-out passages, and each fold's scorer with them."""
    tests, scorers = [to_learn_from(tested) for _, tested in pairs], []
    for trained, _ in pairs:
        part = to_learn_from(trained)
        scorers.append([method.fit(replace(part, settings=settings)) for settings in candidates])
    targets, losses = Targets(tests[0].targets.outputs, np.concatenate([test.targets.values for test in tests])), []
    for fitted in zip(*scorers, strict=True):
        raw = np.concatenate([scorer.score(test.tokens) for scorer, test in zip(fitted, tests, strict=True)])
        losses.append(Heads.fit(raw, targets, tune=False).loss(raw, targets))
    best = int(np.argmin(losses))
    return candidates[best], [fitted[best] for fitted in scorers]


def keys_for(scorer: Any, lesson: Lesson) -> Keys:
    classes, background = lesson.targets.outputs.classes, lesson.background
    assert background is not None
    return Keys.of(scorer, lesson.markers or find_markers(scorer, lesson), classes, background, lesson.languages)


def find_markers(scorer: Any, lesson: Lesson) -> list[Marker]:
    """Markers must be rare both in the background and in the part of it that sounds most like the group.

    Against a background of mostly news, every informal word would pass the first test.
    """
    whole, markers = own_words(lesson), []
    cut = by_passage(whole)
    raw, sizes, labels = scorer.score(cut.tokens), np.diff(cut.tokens.offsets), whole.targets.label
    ordinary = np.flatnonzero(cut.targets.label == lesson.background)
    for label, name in enumerate(lesson.targets.outputs.classes):
        if label == lesson.background or not (labels == label).any():
            continue
        nearest = ordinary[np.argsort(-raw[ordinary, label], kind="stable")]
        near = np.zeros(len(sizes), bool)
        near[
            nearest[: np.cumsum(sizes[nearest]).searchsorted(NEAR_SHARE * sizes[cut.targets.label == label].sum()) + 1]
        ] = True
        options = lesson.languages, 3 * MOST_MARKERS, LEAST_RATIO
        rare = discover(whole.tokens, labels == label, labels == lesson.background, whole.site_names, *options)
        telling = discover(cut.tokens, cut.targets.label == label, near, cut.site_names, *options)
        markers += as_markers(telling.join(rare, "marker", "semi", maintain_order="left").head(MOST_MARKERS), name)
    return markers


def try_keys(keys: Keys, tested: Lesson, familiarity: Familiarity) -> Trial:
    tested = tested.take(np.lexsort((tested.twins, tested.sites, tested.targets.label)))
    layout, labels = lay_out(tested.tokens, keys, familiarity), tested.targets.label
    readings = keys.read(layout.tokens, layout.spans, layout.matches)
    samples = []
    for length in LENGTHS:
        # Stretches run on across the documents of a class, so that every length is covered.
        first = np.arange(0, len(layout.tokens.word) - length + 1, length)
        begins, ends = (
            labels[layout.tokens.offsets.searchsorted(at, "right") - 1] for at in (first, first + length - 1)
        )
        whole = (begins == ends) & (begins >= 0)
        read = keys.read(layout.tokens, Spans(first[whole], first[whole] + length), layout.matches)
        samples.append(Samples(read.strength, read.markers * (read.voice > 0), begins[whole] == keys.background))
    return Trial(tested.targets, labels == keys.background, layout, readings, samples)


def joined(trials: list[Trial]) -> Targets:
    return Targets(trials[0].targets.outputs, np.concatenate([trial.targets.values for trial in trials]))


def set_thresholds(trials: list[Trial], budget: float, ratings: list[float]) -> Thresholds:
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
    leads = np.concatenate([d.lead[t.ordinary & (d.basis == FAMILIAR)] for t, d in zip(trials, decided, strict=True)])
    rise = budgets.clearing(leads, budgets.allowed(len(leads), budget))
    return replace(thresholds, strength=thresholds.strength + max(0.0, rise + 1e-6))


def figures(trials: list[Trial], budget: float, ratings: list[float]) -> dict[str, Any]:
    """Each fold is judged by thresholds that were set without it."""
    others = [set_thresholds([other for other in trials if other is not trial], budget, ratings) for trial in trials]
    decided = [trial.decide(thresholds, ratings) for trial, thresholds in zip(trials, others, strict=True)]
    targets, ordinary = joined(trials), np.concatenate([trial.ordinary for trial in trials])
    whole = Decisions(*map(np.concatenate, zip(*decided, strict=True)))
    flagged, scored = whole.lead > 0, whole.basis == FAMILIAR
    found: dict[str, Any] = {"ordinary documents flagged": rate(np.sum(flagged & ordinary), np.sum(scored & ordinary))}
    for label, name in enumerate(targets.outputs.classes):
        if (own := scored & (targets.label == label) & ~ordinary).any():
            found[f"recall, {name}"] = rate(np.sum(flagged & own), own.sum())
    for place, length in enumerate(LENGTHS):
        hits = [
            ((one.strength > rule.strength[place]) & (one.markers >= rule.markers[place]))[~one.ordinary]
            for rule, one in zip(others, (trial.samples[place] for trial in trials), strict=True)
        ]
        found[f"recall at {length} words"] = rate(sum(map(np.sum, hits)), sum(map(len, hits)))
    if ratings:
        found["Spearman with the ratings"] = spearman(whole.militancy[scored], targets.values[scored, -1])
    return found


def limits(trials: list[Trial], budget: float) -> list[str]:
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
