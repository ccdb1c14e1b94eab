"""From the margins of passages to those of a document of any length."""

import numpy as np

from ingroup.native.jit import Array, kernel
from ingroup.screening.decisions import log_excess
from ingroup.screening.two_stage.passages import ShortPassages
from ingroup.text.short_passages import USUAL

# The more passages a document has, the higher its best ones score by chance; and middling margins rise most.
LENGTH_COST = 0.12  # of margin, for each factor of e in the length
STRETCH, SURE = 0.3, 0.6  # the distance below SURE grows by this share, for each factor of e
SOFTNESS = 0.25  # three equal passages score this times log 3 more than one
LOWEST = -5.0  # the margin of a part with no passage


def log_lengths(passages: ShortPassages) -> Array:
    """For each part, the log of its length in usual passages, and at least 0."""
    return log_excess(passages.part_sizes, USUAL)


@kernel
def pool(part_ids: Array, margins: Array, lengths: Array) -> tuple[Array, Array]:
    """`margins` is (passages, columns), in the order of their `part_ids`, and `lengths` is `log_lengths`.

    Gives, as (parts, columns), a soft maximum of each part's three best margins, allowing for its length; and its best
    passage, or -1.
    """
    pooled = np.full((len(lengths), margins.shape[1]), LOWEST)
    best, last = np.full(pooled.shape, -1), 0
    while last < len(part_ids):
        first, part = last, part_ids[last]
        while last < len(part_ids) and part_ids[last] == part:
            last += 1
        for column in range(margins.shape[1]):
            top, second, third = -np.inf, -np.inf, -np.inf
            for passage in range(first, last):
                margin = margins[passage, column]
                if margin > top:
                    best[part, column] = passage
                top, second, third = max(top, margin), max(second, min(top, margin)), max(third, min(second, margin))
            if last - first > 1:
                top += SOFTNESS * np.log1p(np.exp((second - top) / SOFTNESS) + np.exp((third - top) / SOFTNESS))
            top -= LENGTH_COST * lengths[part]
            pooled[part, column] = top - STRETCH * lengths[part] * max(0.0, SURE - top)
    return pooled, best
