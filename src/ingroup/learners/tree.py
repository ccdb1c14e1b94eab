"""A decision tree as flat arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ingroup.features.sparse import SparseRows
from ingroup.native.checks import expect, expect_array
from ingroup.native.jit import Array, Arrays, kernel

LEAF = -1


@dataclass(frozen=True, eq=False)
class Tree:
    """Node 0 is the root. A row whose value in a node's column is above its threshold goes to the second child."""

    columns: Array  # LEAF at a leaf
    thresholds: Array
    children: Array
    counts: Array  # of the training rows that reach each node, by class

    def below(self, node: int) -> list[int]:
        """The children of a node; a leaf has none."""
        return [] if self.columns[node] == LEAF else self.children[node].tolist()

    def walk(self, top: int = 0) -> list[int]:
        """The nodes from `top` down, each before its second branch, and that before its first."""
        nodes, waiting = [], [top]
        while waiting:
            nodes.append(waiting.pop())
            waiting += self.below(nodes[-1])
        return nodes

    @cached_property
    def parents(self) -> dict[int, int]:
        return {child: node for node in self.walk() for child in self.below(node)}

    def path(self, node: int) -> list[tuple[int, int]]:
        """Each step from the root to a node, as a parent and its child."""
        steps = []
        while node:
            steps.append((self.parents[node], node))
            node = self.parents[node]
        return steps[::-1]

    def leaves(self, rows: SparseRows, top: int = 0, chosen: Array | None = None) -> Array:
        """Where each row, or each of the chosen, ends if it sets out from `top`."""
        chosen = np.arange(len(rows)) if chosen is None else chosen
        tree = self.columns, self.thresholds, self.children
        return descend((rows.starts, rows.columns, rows.values), rows.width, chosen, top, tree)

    @cached_property
    def log_odds(self) -> Array:
        """The log odds (nodes, classes), with half a row added to either side."""
        return np.asarray(np.log((self.counts + 0.5) / (self.counts.sum(axis=1, keepdims=True) - self.counts + 0.5)))

    def check(self, width: int, classes: int) -> None:
        """Every node but the root is the child of one earlier node, so every path ends."""
        expect_array(self.columns, "tests of a tree", np.int64, None, low=LEAF, high=width - 1)
        size, inner = len(self.columns), np.flatnonzero(self.columns != LEAF)
        expect_array(self.thresholds, "thresholds of a tree", np.float64, size, low=0)
        expect_array(self.counts, "counts of a tree", np.int64, size, classes, low=0, high=2**32)
        expect_array(self.children, "branches of a tree", np.int64, size, 2, low=0, high=size - 1)
        children = self.children[inner]
        each_once = np.array_equal(np.sort(children, axis=None), np.arange(1, size))
        expect(size and each_once and (children > inner[:, None]).all(), "branches of a tree")


@kernel
def descend(rows: Arrays, width: int, chosen: Array, top: int, tree: Arrays) -> Array:
    """The leaf that each `chosen` row reaches from node `top`. `rows` has the arrays of SparseRows, `tree` of Tree."""
    (starts, columns, values), (tested, thresholds, children) = rows, tree
    leaves, dense = np.empty(len(chosen), np.int64), np.zeros(width, np.float32)
    for place, row in enumerate(chosen):
        for entry in range(starts[row], starts[row + 1]):
            dense[columns[entry]] = values[entry]
        node = top
        while tested[node] != LEAF:
            node = children[node, int(dense[tested[node]] > thresholds[node])]
        leaves[place] = node
        for entry in range(starts[row], starts[row + 1]):
            dense[columns[entry]] = 0
    return leaves
