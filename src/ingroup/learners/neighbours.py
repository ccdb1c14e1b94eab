"""Nearest neighbours by an inverted index, for graphs and for vectors.

Every distance is a function of two sizes and of what the two documents have in common. For graphs that is the size
of the maximum common subgraph, and the minimum common supergraph is the rest of both. For vectors it is their
product, and a size is a squared length.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ingroup.features.sparse import SparseRows
from ingroup.native.jit import Array, Arrays, inlined, kernel

LARGER, UNION, DIFFERENCE, COSINE = range(4)
GRAPH_DISTANCES = {"mcs": LARGER, "wgu": UNION, "mmcsn": UNION, "ugu": DIFFERENCE, "mmcs": DIFFERENCE}
FORMULAS = GRAPH_DISTANCES | {"cosine": COSINE, "jaccard": UNION}
NO_NEIGHBOUR = -1


@dataclass(frozen=True, eq=False)
class Neighbours:
    known: SparseRows
    distance: str
    k: int

    @property
    def of_graphs(self) -> bool:
        return self.distance in GRAPH_DISTANCES

    @cached_property
    def index(self) -> Arrays:
        holders = self.known.transposed()
        return holders.starts, holders.columns, holders.values, self.sizes(self.known)

    def sizes(self, rows: SparseRows) -> Array:
        return rows.sums(rows.values.astype(float) ** (1 if self.of_graphs else 2))

    def nearest(self, rows: SparseRows) -> tuple[Array, Array]:
        """For each row, the `k` nearest known rows and their distances. The earlier of two equals comes first.

        A row with nothing in common is no neighbour, so the last places may hold NOBODY.
        """
        query, k = (rows.starts, rows.columns, rows.values, self.sizes(rows)), min(self.k, len(self.known))
        return nearest_rows(query, self.index, self.of_graphs, FORMULAS[self.distance], k)

    def shared(self, rows: SparseRows, row: int, neighbour: int) -> tuple[Array, Array]:
        """The columns that a row has in common with a neighbour, and how much each adds."""
        own, other = rows.entries(row), self.known.entries(neighbour)
        columns, here, there = np.intersect1d(rows.columns[own], self.known.columns[other], return_indices=True)
        combine = np.minimum if self.of_graphs else np.multiply
        return columns, combine(rows.values[own][here], self.known.values[other][there])


@inlined
def distance(formula: int, common: float, one: float, other: float) -> float:
    if formula == LARGER:
        return 1 - common / max(one, other)
    if formula == UNION:
        return 1 - common / (one + other - common)
    if formula == DIFFERENCE:
        return one + other - 2 * common
    return float(1 - common / np.sqrt(one * other))


@kernel
def nearest_rows(query: Arrays, index: Arrays, of_graphs: bool, formula: int, k: int) -> tuple[Array, Array]:
    """The nearest known rows and their distances, both (rows, k).

    `query` is the three arrays of the rows as SparseRows, and their sizes (rows,). `index` is the same for the known
    rows transposed, with their sizes (known rows,).
    """
    (starts, columns, values, sizes), (holder_starts, holders, held, known_sizes) = query, index
    nearest, distances = np.full((len(sizes), k), NO_NEIGHBOUR), np.full((len(sizes), k), np.inf)
    common = np.empty(len(known_sizes))
    for row in range(len(sizes)):
        common.fill(0)
        for entry in range(starts[row], starts[row + 1]):
            column, value = columns[entry], values[entry]
            for place in range(np.uint64(holder_starts[column]), np.uint64(holder_starts[column + 1])):
                shared = min(value, held[place]) if of_graphs else np.float64(value) * held[place]
                common[np.uint32(holders[place])] += shared
        for other in range(len(common)):
            apart = distance(formula, common[other], sizes[row], known_sizes[other]) if common[other] else np.inf
            if apart < distances[row, k - 1]:
                slot = k - 1
                while slot and distances[row, slot - 1] > apart:
                    nearest[row, slot], distances[row, slot] = nearest[row, slot - 1], distances[row, slot - 1]
                    slot -= 1
                nearest[row, slot], distances[row, slot] = other, apart
    return nearest, distances
