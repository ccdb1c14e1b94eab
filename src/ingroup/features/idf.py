"""Inverse document frequency."""

import numpy as np

from ingroup.native.jit import Array

LEAST_DOCUMENTS = 3
"""No model holds a term seen in fewer documents: it would tell nothing, and might name someone."""


def idf(documents: int, frequencies: Array, smooth: bool = False) -> Array:
    """Both papers' log(N / df), where an unseen term counts as seen once; or scikit-learn's, which is 1 at least."""
    if smooth:
        return np.asarray(1 + np.log((1 + documents) / (1 + frequencies)))
    return np.asarray(np.log(documents / np.maximum(frequencies, 1)))
