"""The two keys of screening: how much a passage sounds like a group, and how many of its markers it holds."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ingroup.features.markers.identities import are_neutral
from ingroup.features.markers.matcher import ROLES, Marker, Matches, PhraseMatcher, matches_within
from ingroup.methods.evidence import Evidence
from ingroup.methods.scorer import SpanScorer
from ingroup.methods.targets import Outputs
from ingroup.native.checks import expect
from ingroup.native.jit import Array, kernel
from ingroup.text.tokens import Spans, Tokens, tokenize_strings

MARKER_CREDIT = 0.1
MOST_WEIGHT = 12
MARKERS_SHOWN = 40


class PassageScores(NamedTuple):
    """A value for each passage."""

    raw: Array  # the scorer's outputs
    group: Array  # the class, other than the background, that it sounds most like
    voice: Array  # by how much that class leads the background
    markers: Array  # distinct markers of that group; neutral names together count as one
    weight: Array  # of those markers

    @property
    def strength(self) -> Array:
        """A passage with only weak markers needs a clearer voice."""
        return np.asarray(self.voice + MARKER_CREDIT * np.minimum(self.weight, MOST_WEIGHT))


@dataclass(frozen=True, eq=False)
class ScreeningRule:
    """It holds its markers as phrases. Their keys are worked out anew in each process, by today's stemmer."""

    scorer: SpanScorer
    markers: list[Marker]
    classes: list[str]
    background: int
    languages: list[str]

    @cached_property
    def phrases(self) -> list[str]:
        return [marker.phrase for marker in self.markers]

    @cached_property
    def matcher(self) -> PhraseMatcher:
        return PhraseMatcher.of(self.phrases, self.languages)

    @cached_property
    def neutral(self) -> Array:
        return are_neutral(self.phrases, self.languages)

    @cached_property
    def weights(self) -> Array:
        """(markers, classes); negative where a marker is not that group's."""
        groups, listed = [name.casefold() for name in self.classes], tokenize_strings(self.phrases)
        own = [[one.weight if one.group.casefold() in ("", name) else -1.0 for name in groups] for one in self.markers]
        weights, found = np.full((len(self.markers), len(groups)), -1.0), self.matcher.match(listed)
        # Two groups may share a phrase, which is then always found under its first number.
        np.maximum.at(weights, found.marker, np.reshape(own, weights.shape)[listed.rows_of(found.first)])
        return weights

    def score(self, tokens: Tokens, spans: Spans, matches: Matches) -> PassageScores:
        raw = np.ascontiguousarray(self.scorer.score(tokens, spans), float)
        return PassageScores(raw, *score_groups(raw, self.background, *spans, matches, self.weights, self.neutral))

    def explain(self, tokens: Tokens, spans: Spans, matches: Matches, groups: Array) -> Evidence:
        """The first use of each of its group's markers in each span."""
        begins, ends = matches.first.searchsorted(spans.first), matches.last.searchsorted(spans.last, "right")
        chosen, _ = Spans(begins, np.maximum(begins, ends)).members()
        rows = np.repeat(np.arange(len(begins)), np.maximum(ends - begins, 0))
        marker = matches.marker[chosen]
        firsts = np.sort(np.unique(rows * len(self.markers) + marker, return_index=True)[1])
        firsts = firsts[self.weights[marker[firsts], groups[rows[firsts]]] >= 0]
        rows, chosen, marker = rows[firsts], chosen[firsts], marker[firsts]
        start, end = tokens.start[matches.first[chosen]], tokens.end[matches.last[chosen] - 1]
        return Evidence.of(rows, start, end, self.weights[marker, groups[rows]], self.kinds[marker], self.roles[marker])

    @cached_property
    def kinds(self) -> Array:
        return np.array(["habit" if marker.habit else "marker" for marker in self.markers], object)

    @cached_property
    def roles(self) -> Array:
        return np.array([marker.role or None for marker in self.markers], object)

    def describe(self) -> str:
        lines = []
        for group in dict.fromkeys(marker.group for marker in self.markers):
            phrases = [marker.phrase for marker in self.markers if marker.group == group and not marker.habit]
            shown = ", ".join(phrases[:MARKERS_SHOWN]) + ", ..." * (len(phrases) > MARKERS_SHOWN)
            lines.append(f"Markers of {group or 'any group'} ({len(phrases)}): {shown}")
        return "\n".join(lines)

    def check(self, outputs: Outputs) -> None:
        expect(self.classes == outputs.classes and self.languages, "classes or languages of the markers")
        expect(all(one.weight >= 0 and one.role in ("", *ROLES) for one in self.markers), "markers")
        self.scorer.check(outputs, self.background)


@kernel
def score_groups(
    raw: Array, background: int, first: Array, last: Array, matches: Matches, weights: Array, neutral: Array
) -> tuple[Array, Array, Array, Array]:
    """The last four arrays of PassageScores, from the scorer's `raw` (spans, outputs).

    `first` and `last` are (spans,), and `weights` and `neutral` those of the ScreeningRule.
    """
    groups, voices = np.empty(len(raw), np.int64), np.empty(len(raw))
    counts, totals, seen = np.zeros(len(raw), np.int64), np.zeros(len(raw)), np.zeros(len(weights), np.int64)
    start = 0
    for span in range(len(raw)):
        group = 1 if background == 0 else 0
        for other in range(weights.shape[1]):
            if other != background and raw[span, other] > raw[span, group]:
                group = other
        (start, stop), named = matches_within(matches, first[span], last[span], start), -1.0
        for match in range(start, stop):
            marker = np.uint64(matches.marker[match])
            weight = weights[marker, group]
            if neutral[marker]:
                named = max(named, weight)
            elif weight >= 0 and seen[marker] != span + 1:
                seen[marker] = span + 1
                counts[span] += 1
                totals[span] += weight
        counts[span] += named >= 0
        totals[span] += max(named, 0.0)
        groups[span], voices[span] = group, raw[span, group] - raw[span, background]
    return groups, voices, counts, totals
