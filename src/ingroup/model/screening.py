"""Screening: a document is flagged only when one passage of its writer's own words turns both keys."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ingroup.compiled import Array, inlined, kernel
from ingroup.documents import Section
from ingroup.features.markers import Marker
from ingroup.model.evidence import Evidence
from ingroup.model.heads import Heads
from ingroup.model.layout import Layout, lay_out
from ingroup.model.targets import Outputs
from ingroup.model.two_keys import Keys, Readings
from ingroup.model.verdicts import Explain, Verdicts
from ingroup.text.characters import SENTENCE
from ingroup.text.familiarity import DOUBTFUL, FAMILIAR, UNFAMILIAR, WORDLESS, Familiarity
from ingroup.text.tokens import Tokens

LEAST_OWN_WORDS = 6  # with fewer of prose, a document is no more than what it quotes
NOT_PROSE = int(Section.TITLE | Section.LINK) | SENTENCE  # in a menu, nearly every word starts a line
LENGTH_COST, LONG = 0.15, 2000  # strength for each factor of e in a document's length, counted up to so many tokens
MARKER_SLOPE = 1.5
MARKERS_SHOWN = 40


class Decisions(NamedTuple):
    """A value for each document."""

    basis: Array
    strongest: Array  # the passage that gives its scores
    shown: Array  # the passage that explains it
    lead: Array  # of its best passage with enough markers over the threshold; above 0 it is flagged
    quoted: Array
    militancy: Array


@dataclass(frozen=True, eq=False)
class Thresholds:
    """What turns each key, by a passage's length. Between two lengths the strength needed is interpolated."""

    lengths: Array
    strength: Array
    markers: Array
    slope: float  # of the gate, for each unit of strength
    usual_length: float  # of the longer documents in training; a longer one has more chances of a false flag

    def decide(self, layout: Layout, readings: Readings, degrees: Array) -> Decisions:
        sizes = layout.spans.last - layout.spans.first
        leads = readings.strength - np.interp(sizes, self.lengths, self.strength)
        if self.usual_length < LONG:
            surplus = np.clip(layout.parts.last - layout.parts.first, self.usual_length, LONG) / self.usual_length
            leads -= LENGTH_COST * np.log(surplus)[layout.owners]
        spare = readings.markers - self.markers[self.lengths[:-1].searchsorted(sizes)]
        framed = are_framed(layout.tokens.marks, *layout.parts)
        return Decisions(
            *decide(layout.owners, layout.grades, readings.voice, leads, spare, degrees, framed, self.slope)
        )


@dataclass(frozen=True, eq=False)
class Screen:
    keys: Keys
    heads: Heads
    thresholds: Thresholds
    ratings: list[float]  # the lowest and highest in training, if it had any

    @property
    def outputs(self) -> Outputs:
        return self.heads.outputs

    @property
    def markers(self) -> list[Marker]:
        return self.keys.markers

    def judge(self, tokens: Tokens, familiarity: Familiarity, explain: Explain) -> Verdicts:
        layout = lay_out(tokens, self.keys, familiarity, int(self.thresholds.markers[-1]))
        if not len(layout.owners):
            return Verdicts(np.full(len(tokens), WORDLESS, np.uint8), np.zeros((len(tokens), len(self.outputs.scored))))
        readings = self.keys.read(layout.tokens, layout.spans, layout.matches)
        found = self.thresholds.decide(layout, readings, degrees(readings, self.ratings))
        raw, flagged = readings.raw[found.strongest], found.lead > 0
        label = np.where(flagged, readings.group[found.strongest], self.keys.background)
        labels = self.heads.labels(raw) if self.outputs.topics else None
        verdicts = Verdicts(
            found.basis, self.heads.probabilities(raw), label, labels, flagged, found.quoted, found.militancy
        )
        if len(rows := verdicts.wanted(explain)):
            verdicts.explained, verdicts.evidence = (
                rows,
                self.explain(layout, readings, found.shown[rows]).of_rows(rows),
            )
        return verdicts

    def explain(self, layout: Layout, readings: Readings, shown: Array) -> Evidence:
        """The passage, its markers, and the words that most made it sound like the group."""
        tokens, spans, groups = layout.tokens, layout.spans.take(shown), readings.group[shown]
        start, end = tokens.start[spans.first], tokens.end[spans.last - 1]
        passage = Evidence.of(np.arange(len(shown)), start, end, readings.voice[shown], "passage")
        markers = self.keys.explain(tokens, spans, layout.matches, groups)
        words = self.keys.scorer.explain(tokens.excerpt(spans), groups)
        return Evidence.join(
            [passage.noting(self.outputs.names, groups), markers, words.noting(self.outputs.names, groups)]
        )

    def describe(self) -> str:
        rules = zip(self.thresholds.lengths, self.thresholds.strength, self.thresholds.markers, strict=True)
        lines = [
            f"A passage of {size} words needs {count} markers and a strength of {strength:.2f}."
            for size, strength, count in rules
        ]
        for group in dict.fromkeys(marker.group for marker in self.markers):
            phrases = [marker.phrase for marker in self.markers if marker.group == group]
            shown = ", ".join(phrases[:MARKERS_SHOWN]) + ", ..." * (len(phrases) > MARKERS_SHOWN)
            lines.append(f"Markers of {group or 'any group'} ({len(phrases)}): {shown}")
        return "\n".join([*lines, self.keys.scorer.describe(self.outputs)])


def degrees(readings: Readings, ratings: list[float]) -> Array:
    """Always above 0, so that the gate alone can order passages that have no markers or the lowest rating."""
    if not ratings:
        return np.asarray(1 + readings.weight)
    shift = min(ratings[0], 0)
    return np.asarray(np.maximum(readings.raw[:, -1] - shift, 0.05 * (ratings[1] - shift)))


@kernel
def are_framed(marks: Array, first: Array, last: Array) -> Array:
    """Which documents have enough prose of their own around what they quote."""
    framed = np.ones(len(first) // 2, np.bool_)
    for document in range(len(framed)):
        if last[2 * document + 1] > first[2 * document + 1]:
            prose = 0
            for token in range(first[2 * document], last[2 * document]):
                prose += marks[token] & NOT_PROSE == 0
            framed[document] = prose >= LEAST_OWN_WORDS
    return framed


@inlined
def sigmoid(value: float) -> float:
    return float(1 / (1 + np.exp(-value)))


@inlined
def survey(owners: Array, grades: Array, leads: Array, first: int, last: int) -> tuple[bool, bool]:
    """Whether a document's doubtful passages are judged, and whether its own words have the voice on the whole."""
    sure = foreign = False
    voice = 0.0
    for passage in range(first, last):
        sure |= grades[passage] == FAMILIAR
        foreign |= grades[passage] == UNFAMILIAR
        if owners[passage] % 2 == 0:
            voice += leads[passage] if grades[passage] != UNFAMILIAR else -1.0
    return sure or not foreign, voice > 0


@kernel
def decide(
    owners: Array, grades: Array, voices: Array, leads: Array, spare: Array, degrees: Array, framed: Array, slope: float
) -> tuple[Array, Array, Array, Array, Array, Array]:
    count, last = len(framed), 0
    basis, strongest, shown = np.empty(count, np.uint8), np.zeros(count, np.int64), np.zeros(count, np.int64)
    lead, quoted, militancy = np.empty(count), np.zeros(count, np.bool_), np.zeros(count)
    for document in range(count):
        first = last
        while last < len(owners) and owners[last] // 2 == document:
            last += 1
        lenient, own_voice = survey(owners, grades, leads, first, last)
        basis[document], lead[document] = WORDLESS, -np.inf
        strongest[document] = shown[document] = min(first, len(owners) - 1)
        best, best_quoted = (False, -1.0), 0.0
        for passage in range(first, last):
            if grades[passage] != FAMILIAR and not (grades[passage] == DOUBTFUL and lenient):
                if grades[passage] != WORDLESS and basis[document] == WORDLESS:
                    basis[document] = UNFAMILIAR
                continue
            basis[document] = FAMILIAR
            eligible = voices[passage] > 0 and spare[passage] >= 0
            turned = eligible and leads[passage] > 0
            degree = (
                degrees[passage]
                * sigmoid(slope * min(leads[passage], voices[passage]))
                * sigmoid(MARKER_SLOPE * (spare[passage] + 0.5))
            )
            if owners[passage] % 2 == 1 and framed[document] and not own_voice:
                if turned and degree > best_quoted:
                    quoted[document], shown[document], best_quoted = True, passage, degree
                continue
            if eligible:
                lead[document] = max(lead[document], leads[passage])
            if (turned, degree) > best:
                best, strongest[document], militancy[document] = (turned, degree), passage, degree
        quoted[document] &= lead[document] <= 0
        if not quoted[document]:
            shown[document] = strongest[document]
    return basis, strongest, shown, lead, quoted, militancy
