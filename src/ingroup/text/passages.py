"""Overlapping passages, so that one paragraph of a long page counts."""

import numpy as np

from ingroup.compiled import Array, kernel
from ingroup.text.tokens import Spans

PASSAGE = 150  # tokens
LONGEST_WHOLE = 200  # a text up to this long is one passage


def passages(spans: Spans, stride: int = PASSAGE // 2) -> tuple[Spans, Array]:
    """Evenly spaced passages that cover each span, and the span of each. An empty span has none."""
    first, last, owners = place_passages(spans.first, spans.last, stride)
    return Spans(first, last), owners


@kernel
def place_passages(begins: Array, ends: Array, stride: int) -> tuple[Array, Array, Array]:
    room = 2 * len(begins)
    for span in range(len(begins)):
        room += (ends[span] - begins[span]) // stride
    first, last, owners, count = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64), 0
    for span in range(len(begins)):
        length = ends[span] - begins[span]
        size = length if length <= LONGEST_WHOLE else PASSAGE
        steps = (length - size + stride - 1) // stride
        for step in range(steps + 1 if length else 0):
            first[count] = begins[span] + (length - size) * step // max(steps, 1)
            last[count], owners[count] = first[count] + size, span
            count += 1
    return first[:count], last[:count], owners[:count]
