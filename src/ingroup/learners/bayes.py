"""Naive Bayes, whose log probabilities are linear in the features."""

import numpy as np

from ingroup.features.sparse import SparseRows
from ingroup.native.jit import Array


def naive_bayes(rows: SparseRows, labels: Array, classes: int) -> tuple[Array, Array]:
    """A column of weights and a bias for each class: Bernoulli for a Boolean matrix, and otherwise multinomial.

    Counts are smoothed as Laplace did. A column that no row has says nothing.
    """
    sizes = np.bincount(labels, minlength=classes)
    cells = rows.columns.astype(np.int64) * classes + labels[rows.row_ids()]
    sums = np.bincount(cells, rows.values, rows.width * classes).reshape(rows.width, classes)
    used, weights, bias = sums.any(axis=1), np.zeros(sums.shape), np.log((sizes + 1) / (len(rows) + classes))
    if rows.is_boolean:
        probabilities = (sums[used] + 1) / (sizes + 2)
        weights[used], bias = np.log(probabilities / (1 - probabilities)), bias + np.log(1 - probabilities).sum(axis=0)
    else:
        weights[used] = np.log((sums[used] + 1) / (sums[used] + 1).sum(axis=0))
    if not sizes.all():  # smoothing alone must not let a class with no rows win
        weights[:, sizes == 0] = weights[:, [sizes.argmax()]]
        bias[sizes == 0] = bias[sizes.argmax()] - np.log(sizes.max() + 1)
    return weights, bias
