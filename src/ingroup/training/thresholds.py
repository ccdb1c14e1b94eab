"""Setting a screening model's thresholds on held-out folds, and measuring them there."""

from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ingroup.methods.targets import Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.native.jit import Array
from ingroup.screening.curve import AS_TRAINED, ONE_KEY_FROM, BudgetCurve, OperatingPoint
from ingroup.screening.decisions import Decisions, Thresholds, judged_passages
from ingroup.screening.passages import ScoredPassages, score_passages
from ingroup.screening.rule import ScreeningRule
from ingroup.text.language_filter import ACCEPTED, LanguageFilter
from ingroup.text.passages import PASSAGE
from ingroup.text.tokens import Spans
from ingroup.training.budget import (
    FEWEST_MARKERS,
    LENGTHS,
    HeldOutStretches,
    allowed_flags,
    choose_threshold,
    lowest_threshold,
    upper_bound,
)
from ingroup.training.length import covered_length, length_cost, safe_length
from ingroup.training.metrics import rate, spearman

SLOPE = 4.0
POST_MILITANCY = 0.002  # of an ordinary post, at least
JOINED = 1.25  # times the covered length
FOUND_IF_JOINED = 0.8  # of the groups' held-out stretches
LEAST_JOINED = 20  # of those stretches
ANY_LENGTH = 1e12
BUDGETS = np.outer([1e-5, 1e-4, 1e-3, 1e-2, 1e-1], [1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 7.5, 8, 9]).ravel().round(9)
Columns = TypeVar("Columns", HeldOutStretches, Decisions)


class HeldOutFold(NamedTuple):
    """What a rule that was learned without some documents makes of them."""

    targets: Targets
    ordinary: Array  # which documents are background
    budgeted: Array  # which of those could be scored
    passages: ScoredPassages
    samples: list[HeldOutStretches]  # for each of LENGTHS


def score_fold(rule: ScreeningRule, tested: TrainingSet, language_filter: LanguageFilter) -> HeldOutFold:
    tested = tested.take(np.lexsort((tested.duplicates, tested.sites, tested.targets.label)))
    scored, labels, samples = score_passages(tested.tokens, rule, language_filter), tested.targets.label, []
    for length in LENGTHS:
        # Stretches run on across the documents of a class, so that every length is covered.
        first = np.arange(0, len(scored.tokens.word) - length + 1, length)
        begins, ends = (labels[scored.tokens.rows_of(at)] for at in (first, first + length - 1))
        whole = (begins == ends) & (begins >= 0)
        found = rule.score(scored.tokens, Spans(first[whole], first[whole] + length), scored.matches)
        samples.append(
            HeldOutStretches(found.strength, found.markers * (found.voice > 0), begins[whole] == rule.background)
        )
    ordinary, (_, skip_reason) = labels == rule.background, judged_passages(scored.part_ids, scored.grades, len(labels))
    return HeldOutFold(tested.targets, ordinary, ordinary & (skip_reason == ACCEPTED), scored, samples)


def set_thresholds(folds: list[HeldOutFold], budget: float, ratings: list[float]) -> Thresholds:
    """Each length of passage keeps to the budget, then documents of all lengths together, and then the long ones."""
    budget, pooled = min(budget, ONE_KEY_FROM), samples_of(folds)
    chosen = [choose_threshold(samples, fewest, budget) for samples, fewest in zip(pooled, FEWEST_MARKERS, strict=True)]
    strength, markers = map(np.array, zip(*chosen, strict=True))
    sizes = np.concatenate([np.diff(fold.passages.tokens.offsets)[fold.budgeted] for fold in folds])
    usual = covered_length(sizes, budget)
    strength = np.maximum.accumulate(strength[::-1])[::-1]  # a shorter passage is asked no less than a longer one
    strength = np.maximum(strength, floors(pooled, usual))
    cost = max(length_cost(one.strength[one.ordinary], usual) for one in pooled)
    thresholds = Thresholds(LENGTHS, strength, markers, SLOPE, usual, cost, ANY_LENGTH)
    thresholds = replace(thresholds, strength=strength + rise_for(ordinary_leads(folds, thresholds, ratings), budget))

    def flagged(length: float) -> Array:
        return ordinary_leads(folds, replace(thresholds, usual_length=length), ratings) > 0

    thresholds = replace(thresholds, usual_length=safe_length(usual, sizes, budget, flagged))
    return thresholds if usual >= PASSAGE else for_posts(thresholds, folds, ratings)


def only_joined(usual: float) -> Array:
    """Which of LENGTHS the held-out text reaches only where posts are joined."""
    return np.asarray(JOINED * usual < LENGTHS)


def floors(pooled: list[HeldOutStretches], usual: float) -> Array:
    """The least strength for each of LENGTHS. Joined posts say little of a real page, so it must sound as members do.

    Where members wrote too little to show how that is, a page must outdo all that was held out.
    """
    own = [one.strength[~one.ordinary] for one in pooled]
    least = np.array([np.quantile(one, 1 - FOUND_IF_JOINED) if len(one) else 0.0 for one in own])
    if len(own[-1]) < LEAST_JOINED:
        least[-1] = max(one.strength.max(initial=0.0) for one in pooled)
    return np.where(only_joined(usual), least, 0.0)


def for_posts(thresholds: Thresholds, folds: list[HeldOutFold], ratings: list[float]) -> Thresholds:
    """Posts lie so far below the thresholds that their militancy would round to 0, and no longer rank them."""
    militancy = np.concatenate([thresholds.decide(fold.passages, ratings).militancy[fold.budgeted] for fold in folds])
    usual = np.clip(np.median([*militancy, POST_MILITANCY]), np.finfo(float).tiny, POST_MILITANCY)
    return replace(thresholds, power=float(np.log(POST_MILITANCY) / np.log(usual)))


def budget_curve(folds: list[HeldOutFold], thresholds: Thresholds, own: float, ratings: list[float]) -> BudgetCurve:
    """From the least budget that the held-out documents can show, or else from the model's `own`."""
    leads = ordinary_leads(folds, thresholds, ratings)
    least = min(own, float(upper_bound(0, len(leads))))
    budgets = np.union1d(BUDGETS[least < BUDGETS], [least, own])
    points = [operating_point(folds, thresholds, leads, budget, ratings) for budget in budgets]
    alone = np.array([point.alone for point in points if point.alone is not None])
    return BudgetCurve(budgets, np.array([point.rise for point in points]), np.maximum.accumulate(alone[::-1])[::-1])


def operating_point(
    folds: list[HeldOutFold], thresholds: Thresholds, leads: Array, budget: float, ratings: list[float]
) -> OperatingPoint:
    """A small budget raises the thresholds. What two keys leave of a large one is spent on strength alone.

    `leads` are the `ordinary_leads` of these thresholds.
    """
    if budget < ONE_KEY_FROM:
        return OperatingPoint(rise_for(leads, budget))
    by_length = [one.strength[one.ordinary] for one in samples_of(folds)]
    alone = np.maximum.accumulate([lowest_threshold(one, allowed_flags(len(one), budget)) for one in by_length])
    alone = np.where(np.isfinite(alone), alone, thresholds.strength)
    if only_joined(thresholds.usual_length)[-1]:  # a budget that was measured on posts is spent on posts
        alone[-1] = max(alone[-1], thresholds.strength[-1])
    loose = ordinary_leads(folds, thresholds, ratings, OperatingPoint(np.inf, alone))
    return OperatingPoint(0.0, alone + rise_for(np.where(leads > 0, np.inf, loose), budget))


def rise_for(leads: Array, budget: float) -> float:
    """What a threshold must rise by, for ordinary documents that lead it by so much to keep to the budget."""
    return max(0.0, lowest_threshold(leads, allowed_flags(len(leads), budget)) + 1e-6)


def ordinary_leads(
    folds: list[HeldOutFold], thresholds: Thresholds, ratings: list[float], point: OperatingPoint = AS_TRAINED
) -> Array:
    return np.concatenate([thresholds.decide(fold.passages, ratings, point).lead[fold.budgeted] for fold in folds])


def samples_of(folds: list[HeldOutFold]) -> list[HeldOutStretches]:
    return [pool([fold.samples[place] for fold in folds]) for place in range(len(LENGTHS))]


def pool(parts: list[Columns]) -> Columns:
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))


def set_without(
    fold: HeldOutFold, folds: list[HeldOutFold], budget: float, ratings: list[float]
) -> tuple[Thresholds, OperatingPoint]:
    others = [other for other in folds if other is not fold]
    thresholds = set_thresholds(others, budget, ratings)
    return thresholds, operating_point(others, thresholds, ordinary_leads(others, thresholds, ratings), budget, ratings)


def stretches_found(fold: HeldOutFold, place: int, thresholds: Thresholds, point: OperatingPoint) -> Array:
    """For each of the groups' stretches of one length, whether it would be flagged."""
    samples = fold.samples[place]
    found = (samples.strength > thresholds.strength[place]) & (samples.markers >= thresholds.markers[place])
    if point.alone is not None:
        found |= samples.strength > point.alone[place]
    return np.asarray(found[~samples.ordinary])


def metrics(folds: list[HeldOutFold], budget: float, ratings: list[float]) -> dict[str, Any]:
    """Each fold is decided by thresholds that were set without it."""
    judged = [(fold, *set_without(fold, folds, budget, ratings)) for fold in folds]
    whole = pool([thresholds.decide(fold.passages, ratings, point) for fold, thresholds, point in judged])
    targets, ordinary = Targets.join([fold.targets for fold in folds]), np.concatenate([one.ordinary for one in folds])
    flagged, scored = whole.lead > 0, whole.skip_reason == ACCEPTED
    found: dict[str, Any] = {"ordinary documents flagged": rate(np.sum(flagged & ordinary), np.sum(scored & ordinary))}
    for label, name in enumerate(targets.outputs.classes):
        if (own := scored & (targets.label == label) & ~ordinary).any():
            found[f"recall, {name}"] = rate(np.sum(flagged & own), own.sum())
    for place, length in enumerate(LENGTHS):
        hits = np.concatenate([stretches_found(fold, place, chosen, point) for fold, chosen, point in judged])
        found[f"recall at {length} words"] = rate(hits.sum(), len(hits))
    if ratings:
        found["Spearman with the ratings"] = spearman(whole.militancy[scored], targets.values[scored, -1])
    return found
