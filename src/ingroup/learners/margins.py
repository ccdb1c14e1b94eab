"""The learners of Gawron et al.: a threshold on a plain sum, an SVM's margin, and ridge for their extension."""

import numpy as np
from scipy import sparse

from ingroup.learners.svm import fit_ridge, fit_svm
from ingroup.native.jit import Array

RIDGE_COST = 0.2  # for each unit of an SVM's cost


def best_threshold(scores: Array, positive: Array) -> float:
    """The threshold with the best F-score, midway between two scores. Only a score above it is positive."""
    levels, level = np.unique(-scores, return_inverse=True)
    hits, chosen = np.cumsum(np.bincount(level, positive)), np.cumsum(np.bincount(level))
    # The lowest score is never above the threshold, or a text with none of the words would be flagged.
    best = int(np.argmax((hits / (chosen + positive.sum()))[: max(len(levels) - 1, 1)]))
    return float(-levels[best : best + 2].mean())


def fit_margin(vectors: sparse.csr_array, target: Array, cost: float, is_rating: bool = False) -> tuple[Array, float]:
    """As in SVM Light, the cost is relative to the mean squared length of a vector."""
    length = float(np.sqrt(np.sum(vectors.data**2) / max(len(target), 1))) or 1.0
    rows = vectors / length
    weights, bias = fit_ridge(rows, target, cost * RIDGE_COST) if is_rating else fit_svm(rows, target, cost)
    return weights.astype(float) / length, bias
