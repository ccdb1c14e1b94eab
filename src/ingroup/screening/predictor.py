"""Screening: a document is flagged only when one passage of its writer's own words turns both keys."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ingroup.features.markers.matcher import Marker
from ingroup.methods.calibration import Calibrator
from ingroup.methods.evidence import Evidence
from ingroup.methods.predictions import Explain, Predictions, Predictor
from ingroup.methods.targets import Outputs
from ingroup.native.checks import ascending, expect
from ingroup.native.jit import Array
from ingroup.screening.curve import AS_TRAINED, BudgetCurve, OperatingPoint
from ingroup.screening.decisions import Thresholds
from ingroup.screening.passages import SEVERAL, ScoredPassages, score_passages
from ingroup.screening.rule import ScreeningRule
from ingroup.text.language_filter import NO_WORDS, LanguageFilter
from ingroup.text.tokens import Tokens


@dataclass(frozen=True, eq=False)
class ScreeningPredictor(Predictor):
    rule: ScreeningRule
    calibrator: Calibrator
    thresholds: Thresholds
    ratings: list[float]  # the lowest and highest in training, if it had any
    curve: BudgetCurve | None = None  # format 1 has none
    budget: float = 0.0  # the point on it

    @property
    def outputs(self) -> Outputs:
        return self.calibrator.outputs

    @property
    def background(self) -> int:
        return self.rule.background

    @property
    def markers(self) -> list[Marker]:
        return self.rule.markers

    @property
    def budgets(self) -> tuple[float, float] | None:
        return (float(self.curve.budgets[0]), self.budget) if self.curve else None

    @cached_property
    def point(self) -> OperatingPoint:
        return self.curve.at(self.budget) if self.curve else AS_TRAINED

    def with_options(self, fast: bool, budget: float | None) -> "ScreeningPredictor":
        self.check_budget(budget)
        return self if budget is None else replace(self, budget=budget)

    def predict(self, tokens: Tokens, language_filter: LanguageFilter, explain: Explain) -> Predictions:
        passages = score_passages(tokens, self.rule, language_filter, int(self.thresholds.markers[-1]))
        if not len(passages.part_ids):
            no_scores = np.zeros((len(tokens), len(self.outputs.scored)))
            return Predictions(np.full(len(tokens), NO_WORDS, np.uint8), no_scores)
        found = self.thresholds.decide(passages, self.ratings, self.point)
        raw, flagged = passages.scores.raw[found.strongest], found.lead > 0
        label = np.where(flagged, passages.scores.group[found.strongest], self.rule.background)
        scores, labels = (
            self.calibrator.probabilities(raw),
            self.calibrator.labels(raw) if self.outputs.topics else None,
        )
        predictions = Predictions(found.skip_reason, scores, label, labels, flagged, found.quoted, found.militancy)
        if len(rows := predictions.wanted(explain)):
            predictions.explained, predictions.evidence = rows, self.explain(passages, found.shown[rows]).of_rows(rows)
        return predictions

    def turned(self, passages: Tokens) -> Array:
        """For each of these passages, the group for which it turns both keys, or -1."""
        matches, groups = self.rule.matcher.match(passages), np.full(len(passages), -1)
        rows = np.flatnonzero(np.diff(matches.first.searchsorted(passages.offsets)) >= SEVERAL)
        scores = self.rule.score(passages, spans := passages.documents.take(rows), matches)
        leads, spare = self.thresholds.surplus(scores, spans)
        groups[rows] = np.where((scores.voice > 0) & (leads > 0) & (spare >= 0), scores.group, -1)
        return groups

    def explain(self, passages: ScoredPassages, shown: Array) -> Evidence:
        """The passage, its markers, and the words that most made it sound like the group."""
        tokens, spans, groups = passages.tokens, passages.spans.take(shown), passages.scores.group[shown]
        start, end, names = tokens.start[spans.first], tokens.end[spans.last - 1], self.outputs.names
        passage = Evidence.of(np.arange(len(shown)), start, end, passages.scores.voice[shown], "passage")
        markers = self.rule.explain(tokens, spans, passages.matches, groups)
        words = self.rule.scorer.explain(tokens.excerpt(spans), groups)
        return Evidence.join([passage.noting(names, groups), markers, words.noting(names, groups)])

    def describe(self) -> str:
        thresholds, (rise, alone), lines = self.thresholds, self.point, []
        for place, size in enumerate(thresholds.lengths):
            both = f"{thresholds.markers[place]} markers and a strength of {thresholds.strength[place] + rise:.2f}"
            one = "" if alone is None else f", or a strength of {alone[place]:.2f} alone"
            lines.append(f"A passage of {size} words needs {both}{one}.")
        if self.curve:
            added = thresholds.length_cost * np.log(2)
            lines.append(f"Past {thresholds.usual_length:,.0f} words, each doubling of a document adds {added:.2f}.")
        return "\n".join([*lines, self.rule.describe(), self.rule.scorer.describe(self.outputs)])

    def check(self) -> None:
        self.calibrator.check(self.background)
        self.rule.check(self.outputs)
        self.thresholds.check()
        if self.curve:
            self.curve.check(len(self.thresholds.lengths))
            expect(0 < self.budget < 1, "budget")
        expect(len(self.ratings) == 2 * self.outputs.rated and ascending(np.array(self.ratings)), "range of ratings")
