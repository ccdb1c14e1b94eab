"""The default method, compiled to weight tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from typing import NamedTuple

import numpy as np

from ingroup.features.ngrams.scoring import accumulate, add_terms, contribute, normalise, term_table, vector_count
from ingroup.features.ngrams.terms import BLOCKS, STRENGTHS, TEXT_BLOCKS, Terms
from ingroup.methods.evidence import MOST_EVIDENCE, Evidence, strongest
from ingroup.methods.scorer import SpanScorer
from ingroup.methods.targets import Outputs
from ingroup.native.checks import ascending, expect, expect_array
from ingroup.native.jit import Array
from ingroup.native.vectors import VECTOR_WIDTH
from ingroup.text.lexicon import Lexicon, keys_of
from ingroup.text.tokens import Spans, Tokens

TOP_WORDS = 20


class KernelArguments(NamedTuple):
    """The first arguments of `accumulate`, which fills `gains`."""

    rows: Array
    first: Array
    last: Array
    table: Array
    gains: Array


@dataclass(frozen=True, eq=False)
class TermWeights:
    """One kind of term, with a weight for each term and output."""

    terms: Terms
    weights: Array

    @cached_property
    def table(self) -> Array:
        return term_table(self.terms.scales, self.weights)


class TermGroup:
    """Kinds of term that the same tokens stand for, as words and their n-grams do, side by side in one table."""

    def __init__(self, weighted: Sequence[TermWeights], blocks: list[str]) -> None:
        self.weighted, self.terms = weighted, weighted[0].terms
        self.blocks = [blocks.index(BLOCKS[one.terms.kind]) for one in weighted]
        each = vector_count(weighted[0].weights.shape[1])
        self.places = np.array([block * each + vector for block in self.blocks for vector in range(each)])

    def compile(self, lexicon: Lexicon, first: int) -> Array:
        """The rows of the words from `first` on."""
        table = np.zeros((len(lexicon) - first, VECTOR_WIDTH * len(self.places)), np.float32)
        for place, one in enumerate(self.weighted):
            add_terms(*one.terms.expand(lexicon, first), one.table, table, place * one.table.shape[1])
        return table

    def accumulate(self, tokens: Tokens, spans: Spans, sums: Array) -> KernelArguments:
        lexicon, rows = tokens.lexicon, self.terms.rows(tokens)
        by_word = self.terms.kind != "bigrams"
        table = lexicon.column(self, partial(self.compile, lexicon)) if by_word else self.weighted[0].table
        done = KernelArguments(rows, *self.terms.within(spans), table, np.empty(len(rows), np.float32))
        accumulate(*done, lexicon.scratch(len(table)), self.places, sums)
        return done


@dataclass(frozen=True, eq=False)
class LinearScorer(SpanScorer):
    weighted: list[TermWeights]
    priors: dict[str, float]
    bias: Array
    words: list[str]  # those that speak most for an output, for `describe`

    @cached_property
    def layers(self) -> list[TermGroup]:
        words, bigrams, ngrams, *sections = self.weighted
        others = [one for one in (bigrams, *sections) if len(one.terms.keys)]
        return [TermGroup(kinds, list(self.priors)) for kinds in ([words, ngrams], *zip(others))]

    @cached_property
    def norms(self) -> tuple[Array, Array]:
        return np.array(list(self.priors.values())), np.array([STRENGTHS[block] for block in self.priors])

    def trace(self, tokens: Tokens, spans: Spans) -> tuple[Array, Array, list[KernelArguments]]:
        """The scores, each span's factor for each block, and the kernel's pass over each layer."""
        sums = np.zeros((len(spans.first), len(self.priors) * VECTOR_WIDTH * vector_count(len(self.bias))), np.float32)
        passes = [layer.accumulate(tokens, spans, sums) for layer in self.layers]
        return *normalise(sums, *self.norms, self.bias), passes

    def score(self, tokens: Tokens, spans: Spans | None = None) -> Array:
        return self.trace(tokens, spans or tokens.documents)[0]

    def contributions(self, tokens: Tokens, outputs: Array) -> Array:
        """What each token adds to its document's chosen output, as a word and as the end of a bigram."""
        added = np.zeros((2, len(tokens.word)), np.float32)
        _, factors, passes = self.trace(tokens, tokens.documents)
        for layer, done in zip(self.layers, passes, strict=True):
            for at, block in zip(count(0, VECTOR_WIDTH * vector_count(len(self.bias))), layer.blocks):
                contribute(*done, at, factors[:, block].copy(), outputs, added[int(layer.terms.kind == "bigrams")])
        return np.ascontiguousarray(added.T)

    def explain(self, tokens: Tokens, outputs: Array) -> Evidence:
        return self.pieces(tokens, self.contributions(tokens, outputs))

    def pieces(self, tokens: Tokens, contributions: Array) -> Evidence:
        """Each document's strongest words and phrases."""
        added = contributions.ravel()
        places = strongest(added, 2 * tokens.offsets, MOST_EVIDENCE)
        last, is_bigram = np.divmod(places, 2)
        rows = tokens.rows_of(last)
        kinds = np.array(["word", "phrase"], object)[is_bigram]
        return Evidence.of(rows, tokens.start[last - is_bigram], tokens.end[last], added[places], kinds)

    def describe(self, outputs: Outputs) -> str:
        terms, weights = self.weighted[0].terms, self.weighted[0].weights
        weights = weights[terms.find(keys_of(self.words)).astype(int) - 1]
        best = np.argsort(-weights, axis=0, kind="stable")[:TOP_WORDS].T
        return "\n".join(
            f"Words for {name}: {', '.join(self.words[word] for word in best[output] if weights[word, output] > 0)}"
            for output, name in enumerate(outputs.names)
        )

    def check(self, outputs: Outputs, background: int | None) -> None:
        kinds = [one.terms.kind for one in self.weighted]
        expect(len(outputs) and kinds in (list(TEXT_BLOCKS), list(BLOCKS)), "kinds of term")
        expect(self.priors.keys() == {BLOCKS[kind] for kind in kinds} and min(self.priors.values()) > 1e-9, "priors")
        expect_array(self.bias, "bias", np.float64, len(outputs))
        for kind, one in zip(kinds, self.weighted, strict=True):
            expect_array(one.terms.keys, f"keys of {kind}", np.uint64, None)
            expect(ascending(one.terms.keys), f"order of {kind}")
            expect_array(one.terms.scales, f"scales of {kind}", np.float32, len(one.terms.keys), low=1)
            expect_array(one.weights, f"weights of {kind}", np.float32, len(one.terms.keys), len(outputs))
        expect(self.weighted[0].terms.find(keys_of(self.words)).all(), "words to show")
