"""The six graph representations of Schenker, Bunke, Last and Kandel.

No two nodes have the same label, so a graph is just a bag of nodes and labelled edges.
"""

from dataclasses import dataclass

import numpy as np

from ingroup.documents import Section
from ingroup.features.graphs.bags import Bags, CountedTokens
from ingroup.native.checks import are_settings, expect
from ingroup.native.jit import Array
from ingroup.text.keys import U64, chained
from ingroup.text.stems import Stemmed
from ingroup.text.tokens import Tokens

GRAPHS = ("standard", "simple", "distance", "n-simple", "absolute", "relative")
SECTIONS = ("title", "link", "text")


@dataclass(frozen=True)
class GraphVectorizer:
    """How a document becomes a graph.

    A stop word does not break an edge. The end of a sentence or block does, and so does a word too rare to be a node.
    """

    graph: str
    nodes: int
    n: int  # how far the `distance` and `n-simple` graphs look ahead

    def bags(self, tokens: Tokens, stemmed: Stemmed) -> Bags:
        counted = ~stemmed.stop
        if self.graph != "standard":
            counted &= tokens.marks & np.uint8(Section.TITLE) == 0
        words = CountedTokens.of(tokens, stemmed, counted)
        is_node = words.among_commonest(self.nodes)
        kinds = [(0, 0, is_node), *self.edges(is_node, tokens.marks[words.places])]
        present = np.column_stack([words.joined(distance, usable) for distance, _, usable in kinds])
        first, kind = np.divmod(np.flatnonzero(present), len(kinds))
        distances, labels = np.array([one[:2] for one in kinds], np.int32).T
        last, labels, keys = first + distances[kind], labels[kind], words.keys[first]
        edges = np.flatnonzero(kind)
        keys[edges] = chained(chained(keys[edges], words.keys[last[edges]]), labels[edges].astype(U64))
        return self.weigh(words.bags(keys, first, last, labels))

    def edges(self, is_node: Array, marks: Array) -> list[tuple[int, int, Array]]:
        """For each kind of edge: how far apart its words are, its label, and the words that it may join."""
        if self.graph == "standard":
            title, link = (marks & np.uint8(section) != 0 for section in (Section.TITLE, Section.LINK))
            return [(1, label, is_node & inside) for label, inside in enumerate((title, link, ~title))]
        reach = self.n if self.graph in ("distance", "n-simple") else 1
        return [(distance, distance * (self.graph == "distance"), is_node) for distance in range(1, reach + 1)]

    def weigh(self, counted: Bags) -> Bags:
        if self.graph == "relative":
            return counted.relative(apart=counted.first != counted.last)
        return counted if self.graph == "absolute" else counted.binary()

    def label(self, number: int) -> str:
        """An edge's label, in words."""
        if self.graph == "standard":
            return SECTIONS[number]
        return f"{number} apart" if self.graph == "distance" else ""

    def name(self, words: list[str], label: int) -> str:
        """A node or an edge, given the words from its first to its last."""
        if len(words) == 1:
            return words[0]
        return f"{words[0]} → {words[-1]}" + (f" ({self.label(label)})" if self.label(label) else "")

    def check(self) -> None:
        expect(self.graph in GRAPHS and are_settings(self.nodes, self.n), "settings of the graphs")
