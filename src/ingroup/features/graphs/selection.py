"""Choosing the subgraphs that become columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ingroup.features.graphs.bags import Bags
from ingroup.features.graphs.mining import MinedSubgraphs, MiningRule, mine
from ingroup.features.graphs.subgraphs import Subgraphs
from ingroup.features.graphs.vector_space import Dictionary
from ingroup.features.sparse import SparseRows
from ingroup.native.jit import Array
from ingroup.text.keys import find
from ingroup.text.stems import Stemmed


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

    def mine(self, sides: Array, rule: MiningRule) -> MinedSubgraphs:
        return mine(self.holders, self.ends, sides, rule, self.least)

    def select(self, classes: Sequence[Array], found: Sequence[MinedSubgraphs], most: int) -> Subgraphs:
        """The `most` best subgraphs of each class, which is given by its sides. Of duplicates, the smallest stays."""
        smallest: dict[int, Array] = {}
        for sides, mined in zip(classes, found, strict=True):
            for subgraph in most_informative(mined, sides, most):
                parts, key = mined.parts.columns[mined.parts.entries(subgraph)], int(mined.fingerprints[subgraph])
                smallest.setdefault(key, parts)  # duplicates have the same counts, so every class finds the same one
        used, columns = np.unique(np.concatenate([np.zeros(0, int), *smallest.values()]), return_inverse=True)
        members = SparseRows.of(np.cumsum([0, *map(len, smallest.values())]), columns + 1, None, len(used) + 1)
        return Subgraphs(Dictionary(self.items.keys[used - 1], self.items.scales[np.append(0, used)]), members)


def most_informative(mined: MinedSubgraphs, sides: Array, most: int) -> Array:
    """The first of each set of duplicates, by how much it tells the class from the rest: its information gain."""
    firsts = np.sort(np.unique(mined.fingerprints, return_index=True)[1])
    inside, outside = mined.inside[firsts], mined.outside[firsts]
    left = entropy(inside, outside) + entropy(np.sum(sides == 1) - inside, np.sum(sides == 0) - outside)
    return np.asarray(firsts[np.argsort(left, kind="stable")[:most]])


def entropy(ones: Array, others: Array) -> Array:
    """The entropy of two counts, times their sum."""
    total, one, other = (count * np.log2(np.maximum(count, 1)) for count in (ones + others, ones, others))
    return np.asarray(total - one - other)
