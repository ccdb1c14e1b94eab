"""Learning from an encoder's vectors."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ingroup.native.jit import Array


class DenseBlock(NamedTuple):
    """Vectors as a block of a design matrix: centred, and scaled to a typical length of 1."""

    rows: sparse.csr_array  # documents by dimensions
    expansion: sparse.csr_array  # the identity
    centre: Array
    spread: float

    @classmethod
    def of(cls, vectors: Array) -> "DenseBlock":
        centre, spread = vectors.mean(axis=0), float(np.sqrt(vectors.var(axis=0).sum())) + 1e-6
        identity = sparse.eye_array(len(centre), dtype=np.float32, format="csr")
        return cls(sparse.csr_array((vectors - centre) / spread), identity, centre, spread)
