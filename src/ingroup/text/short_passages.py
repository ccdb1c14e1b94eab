"""Passages of a few whole sentences, about the size of a post."""

import numpy as np

from ingroup.native.jit import Array, inlined, kernel
from ingroup.text.characters import BLOCK, PAUSE, SENTENCE
from ingroup.text.tokens import Spans, Tokens

SHORTEST, USUAL, LONGEST = 12, 40, 60  # tokens
WIDEST_GAP = 200  # bytes between two sentences of one passage, where a quotation was taken out


def short_passages(tokens: Tokens, spans: Spans) -> tuple[Spans, Array]:
    """Passages that cover each span without overlap, and the span of each. A span up to LONGEST is one passage."""
    found = np.empty((3, np.sum(spans.last - spans.first)), np.int64)
    first, last, span_ids = found[:, : cut_passages(tokens.marks, tokens.start, tokens.end, *spans, found)].copy()
    return Spans(first, last), span_ids


@inlined
def passage_end(marks: Array, start: Array, end: Array, first: int, limit: int, is_short: bool) -> int:
    """At the end of a paragraph, or else of the last sentence that fits, or else at a pause."""
    is_last, sentence, pause = limit - first <= LONGEST, 0, first + USUAL
    if is_short and np.int64(end[limit - 1]) - start[first] <= WIDEST_GAP:
        return limit
    for token in range(first + 1, min(limit, first + LONGEST)):
        mark, size = marks[np.uint64(token)], token - first
        if size > USUAL and sentence and not is_last:
            break
        if mark & SENTENCE:
            if np.int64(start[token]) - end[token - 1] > WIDEST_GAP:
                return token
            if size >= SHORTEST and not is_short:
                if mark & BLOCK:
                    return token
                sentence = token
        elif mark & PAUSE and 2 * SHORTEST <= size <= LONGEST - SHORTEST:
            pause = token
    return limit if is_last else sentence or pause


@kernel
def cut_passages(marks: Array, start: Array, end: Array, begins: Array, ends: Array, found: Array) -> int:
    """`marks`, `start` and `end` are columns of Tokens, and span `i` is `begins[i]` to `ends[i]`.

    Fills the rows of `found` with each passage's first token, the token just past it, and its span. Gives their count.
    """
    count = 0
    for span in range(len(begins)):
        first = begins[span]
        while first < ends[span]:
            last = passage_end(marks, start, end, first, ends[span], ends[span] - begins[span] <= LONGEST)
            found[0, count], found[1, count], found[2, count] = first, last, span
            first, count = last, count + 1
    return count
