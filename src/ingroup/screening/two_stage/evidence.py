"""The pieces of a two-stage model's evidence. Their rows count the passages that are given."""

from functools import cache

import numpy as np

from ingroup.methods.evidence import Evidence
from ingroup.methods.linear.scorer import LinearScorer
from ingroup.native.jit import Array
from ingroup.screening.rule import ScreeningRule
from ingroup.screening.two_stage.passages import ShortPassages
from ingroup.screening.two_stage.stages import Margins
from ingroup.text.identify import word_list
from ingroup.text.lexicon import keys_of

LEAST_WEIGHT = 0.08  # of margin
LEAST_SHARE = 0.2  # of the strongest word's weight


def passage_pieces(margins: Margins, shown: Array, signals: Array | int, notes: object) -> Evidence:
    tokens, spans = margins.passages.tokens, margins.passages.spans.take(shown)
    rows, weights = np.arange(len(shown)), margins.by_passage[shown, signals]
    return Evidence.of(rows, tokens.start[spans.first], tokens.end[spans.last - 1], weights, "passage", notes)


def deciding_words(
    linear: LinearScorer, passages: ShortPassages, shown: Array, signals: Array, languages: list[str]
) -> Evidence:
    """What did most for the linear stage's margin, less function words, which would tell a reader nothing."""
    tokens = passages.tokens.excerpt(passages.spans.take(shown))
    added = linear.contributions(tokens, signals)
    empty = np.isin(tokens.lexicon.keys[tokens.word], function_keys(*languages))
    empty |= tokens.lexicon.scripts[tokens.word] == 0
    added[empty, 0] = added[empty & np.roll(empty, 1), 1] = 0
    words = linear.pieces(tokens, added)
    strongest = words.weight[words.row.searchsorted(words.row)]
    return words.take(words.weight >= np.maximum(LEAST_WEIGHT, LEAST_SHARE * strongest))


@cache
def function_keys(*languages: str) -> Array:
    lists = "common", "stop", "us", "them", "keep"
    return keys_of(sorted({word for code in languages for word in word_list(code, *lists)}))


def voice_markers(rule: ScreeningRule, margins: Margins, shown: Array) -> Evidence:
    tokens = margins.passages.tokens.excerpt(margins.passages.surroundings(shown))
    return rule.explain(tokens, tokens.documents, rule.matcher.match(tokens), margins.movement[shown])
