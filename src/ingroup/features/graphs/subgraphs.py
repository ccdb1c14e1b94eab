"""The hybrid representation: a document as a Boolean vector, with a column for each chosen subgraph."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ingroup.features.graphs.bags import Bags
from ingroup.features.graphs.mining import Mined, MiningRule, mine
from ingroup.features.graphs.vector_space import Dictionary
from ingroup.features.sparse import SparseRows
from ingroup.native.checks import ascending, expect
from ingroup.native.jit import Array, kernel
from ingroup.text.keys import find
from ingroup.text.stems import Stemmed


@dataclass(frozen=True, eq=False)
class Subgraphs:
    items: Dictionary  # the nodes and edges that any subgraph has
    members: SparseRows  # subgraphs by items

    @cached_property
    def users(self) -> SparseRows:
        return self.members.transposed()

    def rows(self, bags: Bags) -> SparseRows:
        held, sizes = self.items.rows(bags), np.diff(self.members.starts)
        return SparseRows.of(
            *match(held.starts, held.columns, self.users.starts, self.users.columns, sizes), None, len(sizes)
        )

    def parts(self, column: int) -> Array:
        return np.asarray(self.items.keys[self.members.columns[self.members.entries(column)] - 1])

    @property
    def width(self) -> int:
        return len(self.members)

    def check(self) -> None:
        self.items.check()
        self.members.check(self.items.width)
        expect(ascending(self.members.starts) and self.members.columns.all(), "subgraphs")


@dataclass(frozen=True, eq=False)
class GraphIndex:
    """The training graphs, as the miner reads them."""

    items: Dictionary
    holders: SparseRows  # items by documents
    ends: Array  # the two nodes of each item
    least: int  # documents of a class that must hold a subgraph

    @classmethod
    def of(cls, bags: Bags, stemmed: Stemmed, least: int) -> "GraphIndex":
        items = Dictionary.learn(bags, least)
        examples = items.examples(bags)[1:]
        tokens = np.column_stack([bags.first[examples], bags.last[examples]])
        ends = find(items.table, stemmed.lexicon.keys[stemmed.stem[tokens.ravel()]])
        return cls(items, items.rows(bags).transposed(), np.append([0, 0], ends).reshape(-1, 2), least)

    def mine(self, sides: Array, rule: MiningRule) -> Mined:
        return mine(self.holders, self.ends, sides, rule, self.least)

    def select(self, classes: Sequence[Array], found: Sequence[Mined], most: int) -> Subgraphs:
        """The `most` best subgraphs of each class, which is given by its sides. Of twins, only the smallest is kept."""
        smallest: dict[int, Array] = {}
        for sides, mined in zip(classes, found, strict=True):
            for subgraph in most_telling(mined, sides, most):
                parts, twins = mined.parts.columns[mined.parts.entries(subgraph)], int(mined.fingerprints[subgraph])
                smallest.setdefault(twins, parts)  # twins have the same counts, so every class finds the same smallest
        used, columns = np.unique(np.concatenate([np.zeros(0, int), *smallest.values()]), return_inverse=True)
        members = SparseRows.of(np.cumsum([0, *map(len, smallest.values())]), columns + 1, None, len(used) + 1)
        return Subgraphs(Dictionary(self.items.keys[used - 1], self.items.scales[np.append(0, used)]), members)


def most_telling(mined: Mined, sides: Array, most: int) -> Array:
    """The first of each set of twins, by how much it tells the class from the rest: its information gain."""
    firsts = np.sort(np.unique(mined.fingerprints, return_index=True)[1])
    inside, outside = mined.inside[firsts], mined.outside[firsts]
    left = entropy(inside, outside) + entropy(np.sum(sides == 1) - inside, np.sum(sides == 0) - outside)
    return np.asarray(firsts[np.argsort(left, kind="stable")[:most]])


def entropy(ones: Array, others: Array) -> Array:
    """The entropy of two counts, times their sum."""
    total, one, other = (count * np.log2(np.maximum(count, 1)) for count in (ones + others, ones, others))
    return np.asarray(total - one - other)


@kernel
def match(starts: Array, items: Array, user_starts: Array, users: Array, sizes: Array) -> tuple[Array, Array]:
    """The subgraphs of which each document has every item, as the starts and columns of a matrix."""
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
