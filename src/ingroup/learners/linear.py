"""The default learner: features scaled by their naive-Bayes ratio, then an SVM for a class or ridge for a rating."""

import numpy as np
from scipy import sparse

from ingroup.learners.svm import fit_ridge, fit_svm
from ingroup.native.jit import Array

RIDGE_COST = 5 / 3  # ridge's alpha is 1 where an SVM's cost is 0.3


def ones_like(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array((np.ones_like(matrix.data), matrix.indices, matrix.indptr), matrix.shape)


def balanced_weights(positive: Array, known: Array) -> Array:
    """Costs under which both sides weigh the same; 0 for a row without a label."""
    sides = np.bincount(positive[known], minlength=2)
    return np.asarray(known * known.sum() / (2 * np.maximum(sides, 1)[positive.astype(int)]))


def naive_bayes_ratios(rows: sparse.csr_array, expansion: sparse.csr_array, positive: Array, known: Array) -> Array:
    """For each term, about the square root of its absolute log ratio between the two sides, and never quite 0."""
    sides = np.column_stack([known & positive, known & ~positive]).astype(np.float32)
    counts = ones_like(expansion).T @ (ones_like(rows).T @ sides) + 1
    shares = counts / counts.sum(axis=0)
    return np.asarray((np.log(shares[:, 0] / shares[:, 1]) ** 2 + 0.03) ** 0.3, np.float32)


def fit_output(
    rows: sparse.csr_array, expansion: sparse.csr_array, target: Array, is_rating: bool, cost: float, dense: int = 0
) -> tuple[Array, float]:
    """Weights and a bias for one column of targets, which is NaN where a row has none.

    The last `dense` columns are an encoder's features, which are not scaled.
    """
    known = ~np.isnan(target)
    if not known.any():
        return np.zeros(expansion.shape[1], np.float32), 0.0
    positive = target > (target[known].mean() if is_rating else 0.5)
    scales = naive_bayes_ratios(rows, expansion, positive, known)
    scales[len(scales) - dense :] = 1
    values = expansion.data * scales[expansion.indices]
    scaled = sparse.csr_array((values, expansion.indices, expansion.indptr), expansion.shape)
    if is_rating:
        weights, bias = fit_ridge(rows, target, cost * RIDGE_COST, scaled)
    else:
        weights, bias = fit_svm(rows, positive, cost * np.sqrt(balanced_weights(positive, known)), scaled)
    return weights * scales, bias
