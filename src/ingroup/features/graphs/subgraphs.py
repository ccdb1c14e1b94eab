"""The hybrid representation: a document as a Boolean vector, with a column for each chosen subgraph."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ingroup.features.graphs.bags import Bags
from ingroup.features.graphs.vector_space import Dictionary
from ingroup.features.sparse import SparseRows
from ingroup.native.checks import ascending, expect
from ingroup.native.jit import Array, kernel


@dataclass(frozen=True, eq=False)
class Subgraphs:
    items: Dictionary  # the nodes and edges that any subgraph has
    members: SparseRows  # subgraphs by items

    @cached_property
    def users(self) -> SparseRows:
        return self.members.transposed()

    def rows(self, bags: Bags) -> SparseRows:
        held, sizes = self.items.rows(bags), np.diff(self.members.starts)
        starts, columns = match(held.starts, held.columns, self.users.starts, self.users.columns, sizes)
        return SparseRows.of(starts, columns, None, len(sizes))

    def parts(self, column: int) -> Array:
        return np.asarray(self.items.keys[self.members.columns[self.members.entries(column)] - 1])

    @property
    def width(self) -> int:
        return len(self.members)

    def check(self) -> None:
        self.items.check()
        self.members.check(self.items.width)
        expect(ascending(self.members.starts) and self.members.columns.all(), "subgraphs")


@kernel
def match(starts: Array, items: Array, user_starts: Array, users: Array, sizes: Array) -> tuple[Array, Array]:
    """The subgraphs of which each document has every item, as the starts and columns of a sparse matrix.

    Document `d` has `items[starts[d]:starts[d + 1]]`. `user_starts` and `users` likewise give the subgraphs that
    each item is in, and `sizes` (subgraphs,) counts the items of each.
    """
    bounds, found, count = np.zeros(len(starts), np.int64), np.empty(len(sizes), np.int32), 0
    for document in range(len(starts) - 1):
        missing = sizes.copy()
        if count + len(sizes) > len(found):
            found = np.concatenate((found, found))
        for item in items[starts[document] : starts[document + 1]]:
            for subgraph in users[user_starts[item] : user_starts[item + 1]]:
                missing[subgraph] -= 1
                if missing[subgraph] == 0:
                    found[count] = subgraph
                    count += 1
        bounds[document + 1] = count
    return bounds, found[:count]
