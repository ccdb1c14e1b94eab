"""C4.5's error-based pruning, with subtree raising. Trees over words are deep, so nothing here recurses."""

from collections import defaultdict
from math import sqrt
from statistics import NormalDist

import numpy as np

from ingroup.features.sparse import SparseRows
from ingroup.learners.tree import LEAF, Tree
from ingroup.native.jit import Array

CONFIDENCE = 0.25
Z = NormalDist().inv_cdf(1 - CONFIDENCE)
FOR_THE_SMALLER = 0.1  # errors by which a smaller tree may be worse, and still be chosen


def prune(tree: Tree, rows: SparseRows, labels: Array) -> Tree:
    """The pruned tree. The one that is given is changed, and must not be used again."""
    collapse(tree)
    Pruner(tree, rows, labels).run()
    kept = np.array(tree.walk())
    numbers = np.zeros(len(tree.columns), np.int64)
    numbers[kept] = np.arange(len(kept))
    return Tree(tree.columns[kept], tree.thresholds[kept], numbers[tree.children[kept]], tree.counts[kept])


def collapse(tree: Tree) -> None:
    """Make a leaf of each subtree that gets no more training rows right than a leaf would."""
    right = tree.counts.max(axis=1)
    for node in reversed(tree.walk()):
        if (below := right[tree.below(node)].sum()) > right[node]:
            right[node] = below
        else:
            tree.columns[node] = LEAF


def expected_errors(counts: Array) -> float:
    """The upper confidence limit of the errors at a leaf."""
    size = sum(listed := counts.tolist())
    if (errors := size - max(listed)) == 0:
        return float(size and size * (1 - CONFIDENCE ** (1 / size)))
    rate = (errors + 0.5) / size
    limit = rate + Z * Z / (2 * size) + Z * sqrt(rate * (1 - rate) / size + (Z / (2 * size)) ** 2)
    return float(size * limit / (1 + Z * Z / size))


class Pruner:
    """Settles each node after its children: it stays, becomes a leaf, or gives way to its larger branch."""

    def __init__(self, tree: Tree, rows: SparseRows, labels: Array) -> None:
        self.tree, self.rows, self.labels = tree, rows, labels
        self.parents = dict(tree.parents)
        self.members = self.send(list(range(len(rows))), 0)  # the rows at each leaf
        self.errors: dict[int, float] = {}  # expected under each settled node

    def run(self) -> None:
        waiting = [0]
        while waiting:
            if unsettled := [child for child in self.tree.below(waiting[-1]) if child not in self.errors]:
                waiting += unsettled
            elif waiting[-1] in self.errors:
                waiting.pop()
            else:
                self.settle(waiting[-1])

    def settle(self, node: int) -> None:
        as_leaf = expected_errors(self.tree.counts[node])
        if not (children := self.tree.below(node)):
            self.errors[node] = as_leaf
            return
        small, large = sorted(children, key=lambda child: self.tree.counts[child].sum())
        moved = self.send(self.gather(small), large)
        as_it_is = self.errors[small] + self.errors[large]
        raised = self.errors[large] + sum(
            expected_errors(self.tree.counts[leaf] + self.count(rows)) - self.errors[leaf]
            for leaf, rows in moved.items()
        )
        if as_leaf <= min(as_it_is, raised) + FOR_THE_SMALLER:
            self.members[node] = self.gather(node)
            self.tree.columns[node], self.errors[node] = LEAF, as_leaf
        elif raised <= as_it_is + FOR_THE_SMALLER:
            self.lift(large, node, moved)
        else:
            self.errors[node] = as_it_is

    def lift(self, branch: int, node: int, moved: dict[int, list[int]]) -> None:
        """Put a branch in its parent's place. Whatever gains rows has to be settled again."""
        for array in (self.tree.columns, self.tree.thresholds, self.tree.children):
            array[node] = array[branch]
        self.parents |= dict.fromkeys(self.tree.below(node), node)
        for below, rows in moved.items():
            self.members[below] += rows
            added = self.count(rows)
            while below != node:
                self.tree.counts[below] += added
                self.errors.pop(below, None)
                below = self.parents[below]

    def send(self, rows: list[int], top: int) -> dict[int, list[int]]:
        reached = defaultdict(list)
        for row, leaf in zip(rows, self.tree.leaves(self.rows, top, np.array(rows, np.int64)).tolist(), strict=True):
            reached[leaf].append(row)
        return reached

    def gather(self, top: int) -> list[int]:
        return [row for node in self.tree.walk(top) if self.tree.columns[node] == LEAF for row in self.members[node]]

    def count(self, rows: list[int]) -> Array:
        return np.bincount(self.labels[rows], minlength=self.tree.counts.shape[1])
