"""Which passages an encoder learns from. It is slow, so it gets only likely positives and hard negatives."""

import numpy as np

from ingroup.native.jit import Array

NEGATIVES = 2.3  # for each positive
LEAST_NEGATIVES = 2000
HARD_SHARE = 0.75  # of the negatives; the rest are drawn at random
MOST_POSITIVES = 6  # from one document


def telling_passages(scores: Array, targets: Array, documents: Array) -> Array:
    """The rows to learn from. `scores`, the linear stage's, and `targets` are passages by outputs.

    A label belongs to a whole document, and may be true of only a part. So of a positive document, the higher-scoring
    half of the passages is taken. Of the negative passages, mostly those are taken that score highest.
    """
    applies = targets > 0.5
    positive, negative = np.flatnonzero(applies.any(axis=1)), np.flatnonzero(~applies.any(axis=1))
    support = np.where(applies, scores, -np.inf).max(axis=1)
    positive = positive[np.lexsort((-support[positive], documents[positive]))]
    first, last = (documents[positive].searchsorted(documents[positive], side) for side in ("left", "right"))
    positive = positive[np.arange(len(positive)) - first < np.minimum((last - first) / 2, MOST_POSITIVES)]
    wanted = max(LEAST_NEGATIVES, int(NEGATIVES * len(positive)))
    hard, easy = np.split(
        negative[np.argsort(-scores[negative].max(axis=1), kind="stable")], [int(HARD_SHARE * wanted)]
    )
    drawn = np.random.default_rng(0).permutation(easy)[: wanted - len(hard)]
    return np.sort(np.concatenate([positive, hard, drawn]))
