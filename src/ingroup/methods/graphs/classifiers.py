"""From a matrix of terms or subgraphs to scores, and to what contributed to them: by trees, by weights or by votes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ingroup.features.sparse import SparseRows
from ingroup.learners.neighbours import FORMULAS, NO_NEIGHBOUR, Neighbours
from ingroup.learners.tree import LEAF, Tree
from ingroup.learners.tree_text import TreeText
from ingroup.methods.evidence import MOST_EVIDENCE, strongest
from ingroup.methods.targets import Outputs
from ingroup.native.checks import are_settings, expect, expect_array
from ingroup.native.jit import Array

TOP_FEATURES = 20
QUOTED_NEIGHBOURS, QUOTES_EACH = 3, 4

Names = Mapping[int, str]


class Contribution(NamedTuple):
    row: int
    column: int | None  # the feature to quote
    weight: float
    kind: str
    note: str


def task_classes(outputs: Outputs) -> list[list[str]]:
    return [outputs.classes] * bool(outputs.classes) + [[f"not {topic}", topic] for topic in outputs.topics]


def output_tasks(outputs: Outputs) -> list[tuple[int, int]]:
    """For each output, its task and its class there. A topic is the second class of its own task."""
    classes = [(0, label) for label in range(len(outputs.classes))]
    return classes + [(bool(classes) + topic, 1) for topic in range(len(outputs.topics))]


@dataclass(frozen=True, eq=False)
class TreeClassifier:
    """A C4.5 tree for each task."""

    outputs: Outputs
    trees: list[Tree]

    def named(self) -> Array:
        return np.setdiff1d(np.concatenate([tree.columns for tree in self.trees]), [LEAF])

    def score(self, rows: SparseRows) -> Array:
        odds = [tree.log_odds[tree.leaves(rows)] for tree in self.trees]
        return np.column_stack([odds[task][:, label] for task, label in output_tasks(self.outputs)])

    def texts(self, names: Names) -> list[TreeText]:
        return [TreeText(tree, names, own) for tree, own in zip(self.trees, task_classes(self.outputs), strict=True)]

    def contributions(self, rows: SparseRows, outputs: Array, names: Names) -> Iterator[Contribution]:
        texts, leaves, where = self.texts(names), [tree.leaves(rows) for tree in self.trees], output_tasks(self.outputs)
        for row, output in enumerate(outputs):
            task, label = where[output]
            yield from path_contributions(texts[task], leaves[task][row], label, row)

    def describe(self, names: Names) -> str:
        lines = []
        for text in self.texts(names):
            lines += [f"Tree for {', '.join(text.classes)} (each leaf: right, of the training documents there):"]
            lines += [f"  {line}" for line in text.questions()]
            lines += ["", "Rules (the first that fits applies):", *(f"  {line}" for line in text.rules()), ""]
        return "\n".join(lines[:-1])

    def check(self, width: int) -> None:
        tasks = task_classes(self.outputs)
        expect(len(self.trees) == len(tasks), "number of trees")
        for tree, classes in zip(self.trees, tasks, strict=True):
            tree.check(width, len(classes))


def path_contributions(text: TreeText, leaf: int, label: int, row: int) -> Iterator[Contribution]:
    """The tests from the root to a leaf, each weighed by how it moved the log odds. Failed tests in a row are one."""
    tree, odds = text.tree, text.tree.log_odds[:, label]
    for passed, group in groupby(tree.path(leaf), lambda step: step[1] == tree.children[step[0], 1]):
        steps = list(group)
        if passed:
            for node, child in steps:
                yield Contribution(row, tree.columns[node], odds[child] - odds[node], "test", f"has {text.test(node)}")
        else:
            lacking = ", ".join(text.test(node) for node, _ in steps)
            yield Contribution(row, None, odds[steps[-1][1]] - odds[steps[0][0]], "absence", f"lacks {lacking}")


@dataclass(frozen=True, eq=False)
class LinearClassifier:
    """A weight for each feature and output."""

    outputs: Outputs
    weights: Array
    bias: Array
    normalises: bool  # rows to unit length

    def values(self, rows: SparseRows) -> Array:
        return (rows.of_unit_length() if self.normalises else rows).values

    def top(self) -> list[Array]:
        best = np.argsort(-self.weights, axis=0, kind="stable")[:TOP_FEATURES].T
        return [columns[weights[columns] > 0] for columns, weights in zip(best, self.weights.T, strict=True)]

    def named(self) -> Array:
        return np.unique(np.concatenate(self.top()))

    def score(self, rows: SparseRows) -> Array:
        values = self.values(rows)
        sums = [rows.sums(weights[rows.columns] * values) for weights in self.weights.T]
        return np.asarray(np.column_stack(sums) + self.bias)

    def contributions(self, rows: SparseRows, outputs: Array, names: Names) -> Iterator[Contribution]:
        row_ids = rows.row_ids()
        added = self.weights[rows.columns, outputs[row_ids]] * self.values(rows)
        for entry in strongest(added, rows.starts, MOST_EVIDENCE):
            yield Contribution(row_ids[entry], rows.columns[entry], added[entry], "feature", "")

    def describe(self, names: Names) -> str:
        return "\n".join(
            f"Features for {name}: {', '.join(f'[{names[column]}]' for column in columns) or 'none'}"
            for name, columns in zip(self.outputs.names, self.top(), strict=True)
        )

    def check(self, width: int) -> None:
        expect_array(self.weights, "weights", np.float32, width, len(self.outputs))
        expect_array(self.bias, "bias", np.float64, len(self.outputs))


@dataclass(frozen=True, eq=False)
class NeighbourClassifier:
    """The training documents, of which the nearest vote."""

    outputs: Outputs
    neighbours: Neighbours
    values: Array  # their targets
    ids: list[str]

    def named(self) -> Array:
        return np.zeros(0, np.int64)

    def score(self, rows: SparseRows) -> Array:
        """The share of the votes, less a half. Nearness settles a tie, and the training shares a lack of votes."""
        nearest, distances = self.neighbours.nearest(rows)
        votes = np.where(nearest == NO_NEIGHBOUR, 0, 1 + 1 / (1 + distances) / (self.neighbours.k + 1))
        known, values = ~np.isnan(self.values), np.nan_to_num(self.values)
        cast, won = np.zeros((2, len(rows), len(self.outputs)))
        for voters, weights in zip(nearest.T, votes.T, strict=True):
            cast += known[voters] * weights[:, None]
            won += values[voters] * weights[:, None]
        usual = values.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        return np.asarray(np.where(cast > 0, won / np.maximum(cast, 1), usual) - 0.5)

    def contributions(self, rows: SparseRows, outputs: Array, names: Names) -> Iterator[Contribution]:
        """For the nearest neighbours that voted for the output, the rarest of what they share with the document."""
        holders = np.diff(self.neighbours.index[0])
        for row, (nearest, distances) in enumerate(zip(*self.neighbours.nearest(rows), strict=True)):
            agreeing = np.flatnonzero((nearest != NO_NEIGHBOUR) & (self.values[nearest, outputs[row]] == 1))
            if not len(agreeing):
                yield Contribution(row, None, 0.0, "absence", "no neighbour voted for it")
            for rank in agreeing[:QUOTED_NEIGHBOURS]:
                columns, shared = self.neighbours.shared(rows, row, nearest[rank])
                note = f"neighbour {self.ids[nearest[rank]]}, at distance {distances[rank]:.3f}, shares {len(columns)}"
                note += " of its nodes and edges" if self.neighbours.of_graphs else " of its terms"
                rarity = np.log1p(len(self.ids) / holders[columns])
                for place in np.argsort(-shared * rarity, kind="stable")[:QUOTES_EACH]:
                    yield Contribution(row, columns[place], shared[place] / shared.sum(), "neighbour", note)

    def describe(self, names: Names) -> str:
        return (
            f"The {self.neighbours.k} nearest of {len(self.ids):,} training documents vote, by the "
            f"{self.neighbours.distance} distance. `ingroup scan --explain all` names them."
        )

    def check(self, width: int) -> None:
        known, distance, k = self.neighbours.known, self.neighbours.distance, self.neighbours.k
        known.check(width)
        expect(0 < len(known) == len(self.ids) and distance in FORMULAS and are_settings(k), "neighbours")
        expect_array(np.nan_to_num(self.values), "votes", np.float32, len(known), len(self.outputs), low=0, high=1)
