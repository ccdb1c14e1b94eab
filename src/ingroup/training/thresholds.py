"""Setting a screening model's thresholds on held-out folds, and measuring them there."""

from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ingroup.methods.targets import Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.native.jit import Array
from ingroup.screening.decisions import Decisions, Thresholds
from ingroup.screening.passages import ScoredPassages, score_passages
from ingroup.screening.rule import ScreeningRule
from ingroup.text.language_filter import ACCEPTED, LanguageFilter
from ingroup.text.passages import LONGEST_WHOLE
from ingroup.text.tokens import Spans
from ingroup.training.budget import (
    FEWEST_MARKERS,
    LENGTHS,
    Samples,
    allowed_flags,
    choose_threshold,
    lowest_threshold,
)
from ingroup.training.metrics import rate, spearman

SLOPE = 4.0
Columns = TypeVar("Columns", Samples, Decisions)


class HeldOutFold(NamedTuple):
    """What a rule that was learned without some documents makes of them."""

    targets: Targets
    ordinary: Array  # which documents are background
    passages: ScoredPassages
    samples: list[Samples]  # for each of LENGTHS


def score_fold(rule: ScreeningRule, tested: TrainingSet, language_filter: LanguageFilter) -> HeldOutFold:
    tested = tested.take(np.lexsort((tested.duplicates, tested.sites, tested.targets.label)))
    scored, labels, samples = score_passages(tested.tokens, rule, language_filter), tested.targets.label, []
    for length in LENGTHS:
        # Stretches run on across the documents of a class, so that every length is covered.
        first = np.arange(0, len(scored.tokens.word) - length + 1, length)
        begins, ends = (labels[scored.tokens.rows_of(at)] for at in (first, first + length - 1))
        whole = (begins == ends) & (begins >= 0)
        found = rule.score(scored.tokens, Spans(first[whole], first[whole] + length), scored.matches)
        samples.append(Samples(found.strength, found.markers * (found.voice > 0), begins[whole] == rule.background))
    return HeldOutFold(tested.targets, labels == rule.background, scored, samples)


def set_thresholds(folds: list[HeldOutFold], budget: float, ratings: list[float]) -> Thresholds:
    """Each length keeps to the budget, asking no less than a longer one; then all rise until whole documents do too."""
    pooled = [pool([fold.samples[place] for fold in folds]) for place in range(len(LENGTHS))]
    chosen = [choose_threshold(samples, fewest, budget) for samples, fewest in zip(pooled, FEWEST_MARKERS, strict=True)]
    strength, markers = zip(*chosen, strict=True)
    sizes = np.concatenate([np.diff(fold.passages.tokens.offsets)[fold.ordinary] for fold in folds])
    usual = float(np.percentile([0, *sizes], 99).clip(LONGEST_WHOLE))
    thresholds = Thresholds(LENGTHS, np.maximum.accumulate(strength[::-1])[::-1], np.array(markers), SLOPE, usual)
    decided = pool([thresholds.decide(fold.passages, ratings) for fold in folds])
    leads = decided.lead[np.concatenate([fold.ordinary for fold in folds]) & (decided.skip_reason == ACCEPTED)]
    rise = lowest_threshold(leads, allowed_flags(len(leads), budget))
    return replace(thresholds, strength=thresholds.strength + max(0.0, rise + 1e-6))


def pool(parts: list[Columns]) -> Columns:
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))


def metrics(folds: list[HeldOutFold], budget: float, ratings: list[float]) -> dict[str, Any]:
    """Each fold is decided by thresholds that were set without it."""
    others = [set_thresholds([other for other in folds if other is not fold], budget, ratings) for fold in folds]
    whole = pool([thresholds.decide(fold.passages, ratings) for fold, thresholds in zip(folds, others, strict=True)])
    targets, ordinary = Targets.join([fold.targets for fold in folds]), np.concatenate([one.ordinary for one in folds])
    flagged, scored = whole.lead > 0, whole.skip_reason == ACCEPTED
    found: dict[str, Any] = {"ordinary documents flagged": rate(np.sum(flagged & ordinary), np.sum(scored & ordinary))}
    for label, name in enumerate(targets.outputs.classes):
        if (own := scored & (targets.label == label) & ~ordinary).any():
            found[f"recall, {name}"] = rate(np.sum(flagged & own), own.sum())
    for place, length in enumerate(LENGTHS):
        hits = [
            ((one.strength > chosen.strength[place]) & (one.markers >= chosen.markers[place]))[~one.ordinary]
            for chosen, one in zip(others, (fold.samples[place] for fold in folds), strict=True)
        ]
        found[f"recall at {length} words"] = rate(sum(map(np.sum, hits)), sum(map(len, hits)))
    if ratings:
        found["Spearman with the ratings"] = spearman(whole.militancy[scored], targets.values[scored, -1])
    return found
