"""Cutting documents into passages, and scoring those that could be flagged."""

from typing import NamedTuple

import numpy as np

from ingroup.features.markers.matcher import Matches
from ingroup.native.jit import Array, kernel
from ingroup.screening.rule import PassageScores, ScreeningRule
from ingroup.text.language_filter import UNKNOWN_LANGUAGE, LanguageFilter
from ingroup.text.passages import PASSAGE, passages
from ingroup.text.quotations import separate_quotations
from ingroup.text.tokens import Spans, Tokens

SEVERAL = 2  # no passage is flagged with fewer markers


class ScoredPassages(NamedTuple):
    tokens: Tokens  # with each document's quoted words after its own
    parts: Spans  # two for each document: its own words, then those that it quotes
    matches: Matches
    spans: Spans  # the passages; the rest has a value for each
    part_ids: Array
    grades: Array  # from the language filter
    scores: PassageScores


def score_passages(
    tokens: Tokens, rule: ScreeningRule, language_filter: LanguageFilter, fewest: int = SEVERAL
) -> ScoredPassages:
    """`fewest` is the count of markers that a whole passage needs, where that is known."""
    tokens, parts = separate_quotations(tokens)
    matches = rule.matcher.match(tokens)
    spans, part_ids = passages(tokens, parts, matches.first)
    grades = language_filter.grade(tokens, spans)
    kept = worth_scoring(*spans, part_ids, grades, most_markers(*spans, *matches, rule.weights), fewest)
    spans = spans.take(kept)
    return ScoredPassages(
        tokens, parts, matches, spans, part_ids[kept], grades[kept], rule.score(tokens, spans, matches)
    )


@kernel
def most_markers(first: Array, last: Array, starts: Array, ends: Array, marker: Array, weights: Array) -> Array:
    """For each passage `first:last` (passages,), the most uses of any one group's markers.

    `starts`, `ends` and `marker` are the Matches, and `weights` (markers, classes) is negative for another group's.
    """
    most, match = np.zeros(len(first), np.int64), 0
    for passage in range(len(first)):
        while match > 0 and starts[match - 1] >= first[passage]:
            match -= 1
        while match < len(starts) and starts[match] < first[passage]:
            match += 1
        stop = match
        while stop < len(ends) and ends[stop] <= last[passage]:
            stop += 1
        for group in range(weights.shape[1]):
            count = 0
            for use in range(match, stop):
                count += weights[marker[use], group] >= 0
            most[passage] = max(most[passage], count)
    return most


@kernel
def worth_scoring(first: Array, last: Array, part_ids: Array, grades: Array, markers: Array, fewest: int) -> Array:
    """Which passages have `markers` enough to be flagged, or the most of their part and grade. All are (passages,)."""
    kept, best, most = np.zeros(len(first), np.bool_), np.zeros(4, np.int64), np.full(4, -1)
    for passage in range(len(first)):
        grade, needed = grades[passage], fewest if last[passage] - first[passage] >= PASSAGE else SEVERAL
        kept[passage] = markers[passage] >= needed and grade != UNKNOWN_LANGUAGE
        if markers[passage] > most[grade]:
            best[grade], most[grade] = passage, markers[passage]
        if passage + 1 == len(first) or part_ids[passage + 1] != part_ids[passage]:
            for grade in range(len(best)):
                kept[best[grade]] |= most[grade] >= 0
                most[grade] = -1
    return kept
