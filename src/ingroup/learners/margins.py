"""The learners of Gawron et al.: a threshold on a plain sum, an SVM's margin, and ridge for their extension."""

import numpy as np
from scipy import sparse

from ingroup.learners.newton import solve
from ingroup.native.jit import Array

RIDGE_COST = 0.2  # for each unit of an SVM's cost


def best_threshold(scores: Array, positive: Array) -> float:
    """The threshold with the best F-score, midway between two scores. Only a score above it is positive."""
    levels, level = np.unique(-scores, return_inverse=True)
    hits, chosen = np.cumsum(np.bincount(level, positive)), np.cumsum(np.bincount(level))
    # The lowest score is never above the threshold, or a text with none of the words would be flagged.
    best = int(np.argmax((hits / (chosen + positive.sum()))[: max(len(levels) - 1, 1)]))
    return float(-levels[best : best + 2].mean())


def fit_weights(vectors: sparse.csr_array, wanted: Array, cost: float, hinge: bool) -> tuple[Array, float]:
    """As in SVM Light, the cost is relative to the mean squared length of a vector."""
    length = float(np.sqrt(np.sum(vectors.data**2) / max(len(wanted), 1))) or 1.0
    weights, bias = solve(vectors / length, None, wanted, np.full(len(wanted), cost), hinge)
    return weights.astype(float) / length, bias


def fit_margin(vectors: sparse.csr_array, positive: Array, cost: float) -> tuple[Array, float]:
    return fit_weights(vectors, 2.0 * positive - 1, cost, hinge=True)


def fit_rating(vectors: sparse.csr_array, ratings: Array, cost: float) -> tuple[Array, float]:
    weights, bias = fit_weights(vectors, ratings - ratings.mean(), cost * RIDGE_COST, hinge=False)
    return weights, bias + float(ratings.mean())
