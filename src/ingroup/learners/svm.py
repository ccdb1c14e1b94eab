"""A linear SVM for each class against the rest."""

import numpy as np

from ingroup.features.sparse import SparseRows
from ingroup.native.jit import Array


def svm(rows: SparseRows, labels: Array, classes: int) -> tuple[Array, Array]:
    """A column of weights and a bias for each class, at a cost of 1."""
    from scipy import sparse

    from ingroup.learners.newton import solve

    matrix = sparse.csr_array((rows.values, rows.columns, rows.starts), (len(rows), rows.width))

    def against_rest(label: int) -> Array:
        return np.append(*solve(matrix, None, 2.0 * (labels == label) - 1, np.ones(len(rows)), hinge=True))

    table = (
        np.outer(against_rest(1), [-1, 1]) if classes == 2 else np.column_stack([*map(against_rest, range(classes))])
    )
    return table[:-1], table[-1]
