"""The one linear SVM and the one ridge regression. Methods differ only in how they scale the rows and the costs."""

import numpy as np
from scipy.sparse import csr_array

from ingroup.features.sparse import SparseRows
from ingroup.learners.newton import solve
from ingroup.native.jit import Array


def fit_svm(
    rows: csr_array, positive: Array, costs: Array | float, expansion: csr_array | None = None
) -> tuple[Array, float]:
    """Weights and a bias for the features `rows @ expansion`. `costs` is one for all rows, or one for each."""
    return solve(rows, expansion, 2.0 * positive - 1, np.full(len(positive), costs), hinge=True)


def fit_ridge(rows: csr_array, ratings: Array, cost: float, expansion: csr_array | None = None) -> tuple[Array, float]:
    """Weights and a bias that predict `ratings` (rows,), which are NaN where a row has none."""
    known = ~np.isnan(ratings)
    mean = float(ratings[known].mean())
    weights, bias = solve(rows, expansion, np.nan_to_num(ratings - mean), known * cost, hinge=False)
    return weights, bias + mean


def one_vs_rest(rows: SparseRows, labels: Array, classes: int) -> tuple[Array, Array]:
    """Weights (columns, classes) and a bias (classes,), at a cost of 1. Two classes take one SVM."""
    matrix = csr_array((rows.values, rows.columns, rows.starts), (len(rows), rows.width))
    fitted = [np.append(*fit_svm(matrix, labels == label, 1.0)) for label in ([1] if classes == 2 else range(classes))]
    table = np.outer(fitted[0], [-1, 1]) if classes == 2 else np.column_stack(fitted)
    return table[:-1], table[-1]
