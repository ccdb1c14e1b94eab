"""The vector-space model: terms, their weights, and the dictionary that turns bags into rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ingroup.features.graphs.bags import Bags, CountedTokens
from ingroup.features.idf import idf
from ingroup.features.sparse import SparseRows
from ingroup.native.checks import are_settings, ascending, expect, expect_array
from ingroup.native.jit import Array
from ingroup.text.characters import PAUSE
from ingroup.text.keys import chained, find, key_table
from ingroup.text.stems import Stemmed
from ingroup.text.tokens import Tokens

TERMS, WEIGHTS = ("words", "ngrams", "keyphrases"), ("binary", "tf", "tfidf")
LONGEST_KEYPHRASE = 3


@dataclass(frozen=True)
class TermVectorizer:
    """How a document becomes a bag of terms."""

    terms: str
    weight: str
    nodes: int  # words and n-grams are made of so many of the commonest words, as a graph is
    n: int  # the longest n-gram
    keyphrases: int

    def bags(self, tokens: Tokens, stemmed: Stemmed) -> Bags:
        words = CountedTokens.of(tokens, stemmed, ~stemmed.stop)
        if self.terms == "keyphrases":
            follows = (np.diff(words.places) == 1) & (tokens.marks[words.places[1:]] & PAUSE == 0)
            counted = count_ngrams(words, np.ones(len(words.keys), bool), follows, LONGEST_KEYPHRASE).commonest(
                self.keyphrases
            )
        else:
            usable = words.among_commonest(self.nodes)
            counted = count_ngrams(words, usable, words.joined(1, usable)[:-1], self.n if self.terms == "ngrams" else 1)
        if self.weight == "tf":
            return counted.relative()
        return counted.binary() if self.weight == "binary" else counted

    def name(self, words: list[str], label: int) -> str:
        return " ".join(words)

    def check(self) -> None:
        named = self.terms in TERMS and self.weight in WEIGHTS
        expect(named and are_settings(self.nodes, self.n, self.keyphrases), "settings of the terms")


def count_ngrams(words: CountedTokens, usable: Array, follows: Array, longest: int) -> Bags:
    """Count runs of up to `longest` words, where `follows` joins each word to the next. The longer comes first."""
    first, follows = np.flatnonzero(usable), np.append(follows, False)
    found = [(words.keys[first], first, first)]
    for _ in range(longest - 1):
        keys, first, last = (column[follows[found[0][2]]] for column in found[0])
        found.insert(0, (chained(keys, words.keys[last + 1]), first, last + 1))
    keys, first, last = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(first, kind="stable")
    return words.bags(keys[order], first[order], last[order], np.zeros(len(order), np.int32))


@dataclass(frozen=True, eq=False)
class Dictionary:
    """A column for each of `keys`, numbered from 1. Column 0 stands for all other items."""

    keys: Array
    scales: Array  # by which each column's weights are multiplied; 0 leaves it out

    @classmethod
    def learn(cls, bags: Bags, least: int, with_idf: bool = False) -> "Dictionary":
        """The items of `least` documents or more."""
        keys, documents = np.unique(bags.keys, return_counts=True)
        kept = documents >= least
        scales = idf(len(bags.starts) - 1, documents[kept]) if with_idf else np.ones(kept.sum())
        return cls(keys[kept], np.append(0, scales).astype(np.float32))

    @classmethod
    def whole(cls, bags: Bags) -> "Dictionary":
        """Every item. New ones are kept too, since they add to the size of a graph."""
        keys = np.unique(bags.keys)
        return cls(keys, np.ones(len(keys) + 1, np.float32))

    @cached_property
    def table(self) -> Array:
        return key_table(self.keys)

    def rows(self, bags: Bags) -> SparseRows:
        columns = find(self.table, bags.keys)
        values = bags.weights * self.scales[columns]
        kept = np.flatnonzero(values)
        return SparseRows.of(np.searchsorted(kept, bags.starts), columns[kept], values[kept], len(self.scales))

    def parts(self, column: int) -> Array:
        """The keys of the items that make up a column."""
        return self.keys[column - 1 : column]

    def examples(self, bags: Bags) -> Array:
        """For each column, a place in `bags` where its item stands."""
        places = np.zeros(len(self.scales), np.int64)
        places[find(self.table, bags.keys)] = np.arange(len(bags.keys))
        return places

    @property
    def width(self) -> int:
        return len(self.scales)

    def check(self) -> None:
        expect_array(self.keys, "keys of a dictionary", np.uint64, None)
        expect_array(self.scales, "scales of a dictionary", np.float32, len(self.keys) + 1, low=0)
        expect(ascending(self.keys), "order of a dictionary")
