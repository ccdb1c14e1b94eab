"""A decision tree in words: as nested questions, and as a list of rules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ingroup.learners.tree import LEAF, Tree


@dataclass(frozen=True)
class TreeText:
    tree: Tree
    features: Mapping[int, str]  # the name of each column that the tree tests
    classes: Sequence[str]

    def test(self, node: int) -> str:
        """What a document must have to take the second branch."""
        name, threshold = self.features[self.tree.columns[node]], self.tree.thresholds[node]
        return f"[{name}] above {threshold:.4g}" if threshold else f"[{name}]"

    def prediction(self, leaf: int) -> str:
        counts = self.tree.counts[leaf]
        return f"{self.classes[counts.argmax()]} ({counts.max():,} of {counts.sum():,})"

    def questions(self) -> Iterator[str]:
        """Only a test that is passed indents what follows, which keeps the long chains of a tree over words flat."""
        waiting = [(0, "", False)]
        while waiting:
            node, indent, follows = waiting.pop()
            if not self.tree.below(node):
                yield f"{indent}{'else: ' * follows}{self.prediction(node)}"
                continue
            failed, passed = self.tree.below(node)
            question = f"{indent}{'else ' * follows}if it has {self.test(node)}:"
            waiting.append((failed, indent, True))
            if self.tree.below(passed):
                waiting.append((passed, f"{indent}    ", False))
                yield question
            else:
                yield f"{question} {self.prediction(passed)}"

    def rules(self) -> Iterator[str]:
        """One for each leaf. The first that fits a document applies, so a rule need not list the tests it fails."""
        leaves = [node for node in self.tree.walk() if self.tree.columns[node] == LEAF]
        for number, leaf in enumerate(leaves, 1):
            tests = [self.test(node) for node, child in self.tree.path(leaf) if child == self.tree.children[node, 1]]
            yield f"{number}. {'If it has ' + ' and '.join(tests) if tests else 'Otherwise'}: {self.prediction(leaf)}"
