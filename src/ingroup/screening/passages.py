"""Cutting documents into passages, and scoring those that could be flagged."""

from typing import NamedTuple

import numpy as np

from ingroup.features.markers.matcher import Matches, matches_within
from ingroup.native.jit import Array, inlined, kernel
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
    kept = worth_scoring(*spans, part_ids, grades, matches, rule.weights, fewest)
    spans = spans.take(kept)
    return ScoredPassages(
        tokens, parts, matches, spans, part_ids[kept], grades[kept], rule.score(tokens, spans, matches)
    )


@inlined
def most_markers(marker: Array, start: int, stop: int, weights: Array) -> int:
    """The most uses of any one group's markers among `marker[start:stop]`."""
    most = 0
    for group in range(weights.shape[1]):
        count = 0
        for use in range(np.uint64(start), np.uint64(stop)):
            count += weights[np.uint64(marker[use]), group] >= 0
        most = max(most, count)
    return most


@kernel
def worth_scoring(
    first: Array, last: Array, part_ids: Array, grades: Array, matches: Matches, weights: Array, fewest: int
) -> Array:
    """Which passages have markers enough to be flagged, or the most of their part and grade.

    The first four arrays are (passages,), and `weights` (markers, classes) is negative for another group's.
    """
    kept, best, most = np.zeros(len(first), np.bool_), np.zeros(4, np.int64), np.zeros(4, np.int64)
    match = past = 0
    while past < len(first):
        earliest, past = past, past + 1
        while past < len(first) and part_ids[past] == part_ids[earliest]:
            past += 1
        if past == earliest + 1:
            kept[earliest] = True
            continue
        for passage in range(earliest, past):
            match, stop = matches_within(matches, first[passage], last[passage], match)
            grade, count = grades[passage], most_markers(matches.marker, match, stop, weights)
            needed = fewest if last[passage] - first[passage] >= PASSAGE else SEVERAL
            kept[passage] = count >= needed and grade != UNKNOWN_LANGUAGE
            if count >= most[grade]:
                best[grade], most[grade] = passage, count + 1
        for grade in range(len(best)):
            kept[best[grade]] |= most[grade] > 0
            most[grade] = 0
    return kept
