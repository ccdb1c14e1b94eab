"""Allowing for length: the more passages a document has, the higher its best one scores by chance."""

from collections.abc import Callable

import numpy as np

from ingroup.native.jit import Array
from ingroup.text.passages import PASSAGE

SHORTEST = 40  # tokens; nothing shorter pays for its length
COVERING_SHARE = 0.2  # of a small background
STEP = 1.2
TAIL_SCALE = 0.55  # standard deviations, over which a high score becomes e times rarer


def covered_length(sizes: Array, budget: float) -> float:
    """The length that enough of these ordinary documents reach for the budget to allow one flag among them."""
    count = int(np.ceil(min(1 / budget, COVERING_SHARE * len(sizes))))
    return float(max(SHORTEST, np.sort(sizes)[-count])) if count else SHORTEST


def length_cost(scores: Array, covered: float) -> float:
    """What a threshold must rise by for each factor of e in length, from the `scores` of ordinary passages.

    A background of short posts shows too thin a tail, since a long text keeps to its subject and a run of posts does
    not. There the cost is up to doubled.
    """
    scale = TAIL_SCALE * scores.std() if len(scores) else 0.0
    return float(scale * (1 + np.clip(np.log2(PASSAGE / covered), 0, 1)))


def safe_length(covered: float, sizes: Array, budget: float, flagged: Callable[[float], Array]) -> float:
    """The length from which to charge: the covered one, or less if long documents would take too much of the budget.

    `flagged` says which of the ordinary documents are flagged when the charge starts at a given length.
    """
    while covered > PASSAGE and not long_ones_keep_to(budget, flagged(covered), sizes):
        covered = max(PASSAGE, covered / STEP)
    return covered


def long_ones_keep_to(budget: float, flagged: Array, sizes: Array) -> bool:
    """Whether the budget holds for those of these ordinary documents that reach any given length."""
    _, rank = np.unique(-sizes, return_inverse=True)
    return bool(np.all(np.bincount(rank, flagged).cumsum() <= np.ceil(budget * np.bincount(rank).cumsum())))
