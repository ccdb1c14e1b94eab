"""From documents to margins. Training sets its budget by this, and a scan flags by it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ingroup.methods.cascade.scorer import CascadeScorer
from ingroup.native.jit import Array
from ingroup.screening.decisions import log_excess
from ingroup.screening.predictor import ScreeningPredictor
from ingroup.screening.two_stage.passages import ShortPassages
from ingroup.screening.two_stage.pooling import LENGTH_COST, log_lengths, pool
from ingroup.text.language_filter import LanguageFilter
from ingroup.text.tokens import Spans, Tokens

VOICE_CREDIT = 0.15  # of margin, for a passage whose surroundings turn a movement's two keys


class Margins(NamedTuple):
    """The columns are the signals, and last the strength: the best margin that accuses, with a voice's credit."""

    passages: ShortPassages
    skip_reason: Array  # (documents,)
    at_gate: Array  # (passages,): the first stage's strength, less the cost of its part's length
    by_passage: Array  # (passages, columns)
    movement: Array  # (passages,): the class of the voice whose keys turned, or -1
    by_part: Array  # (2 * documents, columns): own words, then quoted ones
    best: Array  # the same shape: the passage with the highest margin

    @property
    def own(self) -> Array:
        return self.by_part[::2]

    @property
    def strength(self) -> Array:
        return self.by_part[::2, -1]

    @property
    def best_at_gate(self) -> Array:
        """For each document; minus infinity if it has no passage."""
        best = np.full(len(self.skip_reason), -np.inf)
        np.maximum.at(best, self.passages.part_ids // 2, self.at_gate)
        return best


@dataclass(frozen=True, eq=False)
class Stages:
    """The scorer's outputs are the signals: the classes other than the background, and then the topics."""

    scorer: CascadeScorer
    groups: int  # how many of the signals are classes. Each of these accuses
    gate: float  # the first stage's margin above which the encoder reads a passage
    aggravating: int | None = None  # a topic that accuses too, and raises militancy
    voices: ScreeningPredictor | None = None
    most_read: int | None = None  # passages of one part, where that is limited
    usual_length: float = 1.0  # in tokens, that the held-out documents covered
    length_cost: float = 0.0  # of strength, for each factor of e by which a part is longer than that

    def margins(self, tokens: Tokens, language_filter: LanguageFilter, fast: bool) -> Margins:
        passages, skip_reason = ShortPassages.of(tokens).in_known_language(language_filter, self.pass_gate)
        signals, lengths = self.scorer.linear.score(passages.tokens, passages.spans), log_lengths(passages)
        strength, movement = self.accusations(signals).max(axis=0), np.full(len(signals), -1)
        at_gate = strength - LENGTH_COST * lengths[passages.part_ids]
        passed = np.flatnonzero(at_gate > self.gate)
        if len(passed) and not fast:
            passed, unread = self.to_read(passed, passages.part_ids, at_gate)
            signals[unread] -= (at_gate[unread] - self.gate)[:, None]
            strength[unread] -= at_gate[unread] - self.gate
            read = self.scorer.read(passages.tokens, passages.spans.take(passed))
            signals[passed] = self.scorer.mixed(signals[passed], read)
            strength[passed] = self.accusations(signals[passed]).max(axis=0)
        if len(passed) and self.voices:
            movement[passed] = self.voices.turned(passages.tokens.excerpt(passages.surroundings(passed)))
            strength[passed] += VOICE_CREDIT * (movement[passed] >= 0)
        margins = np.column_stack([signals, strength])
        by_part, best = pool(passages.part_ids, margins, lengths)
        if self.length_cost:
            by_part[:, -1] -= self.length_cost * log_excess(passages.part_sizes, self.usual_length)
        return Margins(passages, skip_reason, at_gate, margins, movement, by_part, best)

    def pass_gate(self, tokens: Tokens, spans: Spans) -> Array:
        return np.asarray(self.accusations(self.scorer.linear.score(tokens, spans)).max(axis=0) > self.gate)

    def to_read(self, passed: Array, part_ids: Array, at_gate: Array) -> tuple[Array, Array]:
        """Each part's highest passages, and the others. Those count as no more than one that the gate stopped."""
        if self.most_read is None:
            return passed, passed[:0]
        order = passed[np.lexsort((-at_gate[passed], part_ids[passed]))]
        read = np.arange(len(order)) - part_ids[order].searchsorted(part_ids[order]) < self.most_read
        return np.sort(order[read]), order[~read]

    def accusations(self, signals: Array) -> Array:
        """(signals, rows), from (rows, signals); minus infinity for a signal that does not accuse."""
        accusing = np.array(
            [column < self.groups or column == self.aggravating for column in range(len(self.scorer.bias))]
        )
        return np.add(signals.T[: len(accusing)], np.where(accusing, 0, -np.inf)[:, None], order="C")
