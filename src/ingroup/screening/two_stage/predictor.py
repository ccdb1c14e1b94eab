"""A document is flagged when the margins of its writer's own passages, pooled, pass the threshold for the budget."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from ingroup.features.markers.matcher import Marker
from ingroup.methods.evidence import Evidence
from ingroup.methods.predictions import Explain, Predictions, Predictor
from ingroup.methods.targets import Outputs
from ingroup.native.checks import expect
from ingroup.native.jit import Array
from ingroup.screening.predictor import ScreeningPredictor
from ingroup.screening.two_stage.curve import HeldOutCurve
from ingroup.screening.two_stage.evidence import deciding_words, passage_pieces, voice_markers
from ingroup.screening.two_stage.stages import Margins, Stages
from ingroup.text.language_filter import LanguageFilter
from ingroup.text.tokens import Tokens

AGGRAVATING_SHARE = 0.3  # of the scale of militancy


@dataclass(frozen=True, eq=False)
class TwoStagePredictor(Predictor):
    """With voices, the classes are the movements, and what was learned as a class is given as a topic."""

    stages: Stages
    ordinary: int  # the background, among the classes that were learned
    both: HeldOutCurve
    first: HeldOutCurve  # of the linear stage alone
    languages: list[str]
    budget: float
    fast: bool = False

    @property
    def curve(self) -> HeldOutCurve:
        return self.first if self.fast else self.both

    @cached_property
    def signals(self) -> list[str]:
        return signal_names(self.both.calibrator.outputs, self.ordinary)

    @cached_property
    def outputs(self) -> Outputs:
        voices = self.stages.voices
        return Outputs(voices.outputs.classes, self.signals, False) if voices else self.both.calibrator.outputs

    @property
    def background(self) -> int:
        return self.stages.voices.background if self.stages.voices else self.ordinary

    @property
    def markers(self) -> list[Marker]:
        return self.stages.voices.markers if self.stages.voices else []

    @property
    def budgets(self) -> tuple[float, float]:
        return min(self.budget, float(self.both.rates[0])), self.budget

    def with_options(self, fast: bool, budget: float | None) -> "TwoStagePredictor":
        self.check_budget(budget)
        if not fast and budget is None:
            return self
        return replace(self, fast=self.fast or fast, budget=budget or self.budget)

    def predict(self, tokens: Tokens, language_filter: LanguageFilter, explain: Explain) -> Predictions:
        margins, threshold = self.stages.margins(tokens, language_filter, self.fast), self.curve.threshold(self.budget)
        raw, calibrator = with_background(margins.own, self.ordinary), self.curve.calibrator
        scores, militancy = calibrator.probabilities(raw), self.curve.probability(margins.strength)
        flagged, quotes = margins.strength > threshold, margins.by_part[1::2, -1] > threshold
        aggravated = np.zeros(len(raw))
        if self.stages.aggravating is not None:
            aggravated = scores[:, self.stages.aggravating + 1]
            militancy *= 1 - AGGRAVATING_SHARE * (1 - aggravated)
        labels = calibrator.labels(raw) if self.outputs.topics and not self.stages.voices else None
        scores = self.with_voices(self.stages.voices, scores, margins) if self.stages.voices else scores
        label = np.full(len(raw), self.background)
        label[flagged] = self.label(margins, np.flatnonzero(flagged))
        found = Predictions(margins.skip_reason, scores, label, labels, flagged, quotes & ~flagged, militancy)
        if len(rows := found.wanted(explain)):
            parts = 2 * rows + (quotes & ~flagged)[rows]
            evidence = self.explain(margins, parts, (flagged | quotes)[rows], (flagged & (aggravated > 0.5))[rows])
            found.explained, found.evidence = rows, evidence.of_rows(rows)
        return found

    def label(self, margins: Margins, flagged: Array) -> Array:
        if self.stages.voices:
            movement = margins.movement[margins.best[2 * flagged, -1]]
            return np.where(movement < 0, len(self.outputs.classes), movement)
        deciding = self.stages.accusations(margins.own[flagged]).argmax(axis=0)
        return np.asarray(deciding + (deciding >= self.ordinary))

    def with_voices(self, voices: ScreeningPredictor, scores: Array, margins: Margins) -> Array:
        """The movements' probabilities, from around each document's strongest passage; and then the signals'."""
        heard, best = np.zeros((len(scores), len(self.outputs.classes))), margins.best[::2, -1]
        around = margins.passages.surroundings(best[best >= 0])
        heard[best >= 0] = voices.calibrator.probabilities(voices.rule.scorer.score(margins.passages.tokens, around))
        signals = np.delete(scores.T, self.ordinary, axis=0)
        heard[:, voices.background] = 1 - reduce(np.maximum, signals)
        return np.hstack([heard, signals.T])

    def explain(self, margins: Margins, parts: Array, accused: Array, aggravated: Array) -> Evidence:
        """For each part, its passage and what that was judged to be, the words that decided, and any markers."""
        stages, shown = self.stages, margins.best[parts, -1]
        shown = np.where(shown < 0, margins.best[parts | 1, -1], shown)
        signals = stages.accusations(margins.by_passage[shown]).argmax(axis=0)
        notes = np.where(accused, np.array(self.signals, object)[signals], self.outputs.classes[self.background])
        pieces = [passage_pieces(margins, shown, signals, notes)]
        if (column := stages.aggravating) is not None:
            also = np.flatnonzero(aggravated & (signals != column))
            pieces += [
                passage_pieces(margins, margins.best[parts[also], column], column, self.signals[column]).of_rows(also)
            ]
        if stages.voices:
            named = np.flatnonzero(accused & (margins.movement[shown] >= 0))
            pieces += [voice_markers(stages.voices.rule, margins, shown[named]).of_rows(named)]
        words = deciding_words(stages.scorer.linear, margins.passages, shown, signals, self.languages)
        return Evidence.join([*pieces, words.noting(self.signals, np.where(accused, signals, len(self.signals)))])

    def describe(self) -> str:
        stages, lines = self.stages, []
        lines += [f"The encoder reads passages whose linear margin is above {stages.gate:.2f}."]
        for name, curve in (("A flag needs", self.both), ("With --fast it needs", self.first)):
            lines += [f"{name} a pooled margin of {curve.threshold(self.budget):.2f}."]
        lines += [stages.scorer.describe(Outputs([], self.signals, False))]
        return "\n".join(lines + ([stages.voices.rule.describe()] if stages.voices else []))

    def check(self) -> None:
        stages, learned = self.stages, self.both.calibrator.outputs
        for curve in (self.both, self.first):
            curve.check(self.ordinary)
        expect(learned == self.first.calibrator.outputs and not learned.rated, "classes")
        expect(stages.groups == len(learned.classes) - 1, "number of groups")
        expect(stages.aggravating in (None, *range(stages.groups, len(self.signals))), "aggravating topic")
        expect(0 < self.budget < 1 and self.languages and abs(stages.gate) < 100, "budget, languages or gate")
        expect(stages.usual_length >= 1 and 0 <= stages.length_cost < 100, "cost of length")
        expect(stages.most_read is None or stages.most_read > 0, "number of passages to read")
        stages.scorer.check(Outputs([], self.signals, False), None)
        if stages.voices:
            stages.voices.check()
            expect(stages.voices.outputs.names == stages.voices.outputs.classes, "outputs of the voices")


def signal_names(outputs: Outputs, background: int) -> list[str]:
    return [name for column, name in enumerate(outputs.scored) if column != background]


def with_background(margins: Array, background: int) -> Array:
    """Raw scores for the classes and topics, from the columns of Margins. The background's is 0."""
    return np.insert(margins[:, :-1], background, 0.0, axis=1)
