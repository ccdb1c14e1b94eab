"""Overlapping passages, so that one paragraph of a long page counts."""

import numpy as np

from ingroup.native.jit import Array, kernel
from ingroup.text.characters import BLOCK
from ingroup.text.quoted_lines import next_marked
from ingroup.text.tokens import Spans, Tokens

PASSAGE = 150  # tokens
STRIDE = 100
LONGEST_WHOLE = 200  # a text up to this long is one passage
SHORTEST_PARAGRAPH = 30
LEAST_CUES = 3
NO_CUES = np.zeros(0, np.int64)


def passages(tokens: Tokens, spans: Spans, cues: Array = NO_CUES) -> tuple[Spans, Array]:
    """Evenly spaced passages that cover each span, and the span of each. An empty span has none.

    A paragraph with several `cues` (tokens, in order) is also a passage by itself, undiluted by its neighbours.
    """
    first, last, row_ids = place_passages(spans.first, spans.last, tokens.marks, cues)
    return Spans(first, last), row_ids


@kernel
def place_passages(begins: Array, ends: Array, marks: Array, cues: Array) -> tuple[Array, Array, Array]:
    """The first token, the token just past it, and the span of each passage, all (passages,).

    `begins` and `ends` (spans,) and `cues` are ascending token numbers, and `marks` is (tokens,).
    """
    room = 2 * len(begins) + len(marks) // STRIDE + len(cues) // LEAST_CUES
    first, last, row_ids = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64)
    count = cue = 0
    for span in range(len(begins)):
        begin, end = begins[span], ends[span]
        size = end - begin if end - begin <= LONGEST_WHOLE else PASSAGE
        steps = (end - begin - size + STRIDE - 1) // STRIDE
        for step in range(steps + 1 if size else 0):
            first[count] = begin + (end - begin - size) * step // max(steps, 1)
            last[count], row_ids[count] = first[count] + size, span
            count += 1
        longest = min(LONGEST_WHOLE, end - begin - SHORTEST_PARAGRAPH)
        start = begin if longest >= SHORTEST_PARAGRAPH and len(cues) else end
        while start < end:
            stop = next_marked(marks, start + 1, end, BLOCK)
            if SHORTEST_PARAGRAPH <= stop - start <= longest:
                while cue < len(cues) and cues[cue] < start:
                    cue += 1
                if cue + LEAST_CUES <= len(cues) and cues[cue + LEAST_CUES - 1] < stop:
                    first[count], last[count], row_ids[count] = start, stop, span
                    count += 1
            start = stop
    return first[:count], last[:count], row_ids[:count]
