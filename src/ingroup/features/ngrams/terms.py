"""The terms of the default method: words, bigrams and character n-grams, by section."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ingroup.documents import Section
from ingroup.native.jit import Array, kernel
from ingroup.native.simd import AHEAD, later, prefetch
from ingroup.text.characters import SENTENCE
from ingroup.text.keys import ODD, U64, find_sorted, mix, sorted_index
from ingroup.text.lexicon import Lexicon
from ingroup.text.tokens import Spans, Tokens

SHORTEST_NGRAM, LONGEST_NGRAM = 3, 5
LEAD = 30
SECTIONS = {"title": Section.TITLE, "link": Section.LINK}

TEXT_BLOCKS = {"words": "text", "bigrams": "text", "char_ngrams": "char_ngrams"}
BLOCKS = TEXT_BLOCKS | {"title": "title", "link": "link", "lead": "lead"}
"""Each kind of term, and the block in which it is normalised."""

STRENGTHS = {"text": 1.0, "char_ngrams": 1.1, "title": 0.5, "link": 0.5, "lead": 0.5}


@dataclass(frozen=True, eq=False)
class Terms:
    """The vocabulary of one kind of term. Each token has a row, and each row stands for some terms.

    For bigrams a row is one bigram. For the rest it is a word of the lexicon, which stands for itself or its n-grams.
    """

    kind: str
    keys: Array  # ascending
    scales: Array  # the square root of each term's IDF

    @cached_property
    def index(self) -> tuple[Array, Array]:
        return sorted_index(self.keys)

    def find(self, keys: Array) -> Array:
        """Each key's number from 1, or 0."""
        return find_sorted(*self.index, keys)

    def rows(self, tokens: Tokens) -> Array:
        """The row of each token."""
        if self.kind == "bigrams":
            return self.find(bigram_keys(tokens.word, tokens.marks, tokens.lexicon.keys))
        if self.kind in SECTIONS:
            return np.asarray(tokens.word * (tokens.marks & np.uint8(SECTIONS[self.kind]) != 0))
        return tokens.word

    def within(self, spans: Spans) -> Spans:
        """The tokens of each span that count. A bigram belongs to its second word, so the first token has none."""
        if self.kind == "bigrams":
            return Spans(spans.first + 1, spans.last)
        return Spans(spans.first, np.minimum(spans.last, spans.first + LEAD)) if self.kind == "lead" else spans

    def expand(self, lexicon: Lexicon, first: int = 0) -> tuple[Array, Array]:
        """For the rows from `first` on, the bounds of their terms, and those terms numbered from 1."""
        if self.kind == "bigrams":
            return np.arange(len(self.keys) + 2), np.arange(len(self.keys) + 1, dtype=np.uint32)
        bounds, keys = word_terms(self.kind, lexicon, first)
        return bounds, self.find(keys)


def word_terms(kind: str, lexicon: Lexicon, first: int = 0) -> tuple[Array, Array]:
    if kind == "char_ngrams":
        return char_ngram_keys(*lexicon.letters(first))
    return np.arange(len(lexicon) - first + 1), lexicon.keys[first:]


def candidates(kind: str, tokens: Tokens, least: int) -> Array:
    """The keys of terms that may be frequent enough, in order."""
    if kind != "bigrams":
        keys = np.sort(word_terms(kind, tokens.lexicon, 1)[1])
    else:
        keys = np.sort(bigram_keys(tokens.word, tokens.marks, tokens.lexicon.keys))
        keys = keys[least - 1 :][keys[least - 1 :] == keys[: max(0, len(keys) - least + 1)]]
    return np.asarray(keys[np.diff(keys, prepend=U64(0)) != 0])


@kernel
def char_ngram_keys(letters: Array, bounds: Array) -> tuple[Array, Array]:
    """Each word's runs of 3 to 5 characters, its two ends among them: their bounds (words + 1,), and their keys.

    Word `w` is the code points `letters[bounds[w]:bounds[w + 1]]`.
    """
    starts = np.zeros(len(bounds), np.int64)
    keys, count = np.empty((LONGEST_NGRAM - SHORTEST_NGRAM + 1) * (bounds[-1] - bounds[0]), U64), 0
    for word in range(len(bounds) - 1):
        begin, end = bounds[word], bounds[word + 1]
        for first in range(begin - 1, end - 1):
            key = ODD
            for place in range(first, min(first + LONGEST_NGRAM, end + 1)):
                key = mix(key, letters[place] if begin <= place < end else np.uint32(ord(" ")))
                if place - first + 1 >= SHORTEST_NGRAM:
                    keys[count] = key
                    count += 1
        starts[word + 1] = count
    return starts, keys[:count]


@kernel
def bigram_keys(word: Array, marks: Array, keys: Array) -> Array:
    """The key of the bigram that ends at each token, from `word` and `marks` (tokens,) and the words' `keys`.

    It is 0 at the start of a sentence.
    """
    bigrams, before = np.empty(len(word), U64), U64(0)
    for token in range(len(word)):
        prefetch(keys, later(word, token, AHEAD))
        key = keys[word[token]]
        bigrams[token], before = mix(before, key) * U64(marks[token] & SENTENCE == 0), key
    return bigrams
