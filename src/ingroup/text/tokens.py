"""Tokens: what one pass over the bytes of a batch gives, as flat arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from ingroup.native.jit import Array, kernel
from ingroup.text.characters import BLOCK_BITS, KINDS, PAUSE, SENTENCE, learn_block
from ingroup.text.lexicon import Lexicon
from ingroup.text.texts import NO_SECTIONS, Texts
from ingroup.text.tokenizer import PRESUMED, find_tokens, mark_sections


class Spans(NamedTuple):
    """Runs of tokens, such as documents or passages: `first` is in each and `last` is just past it."""

    first: Array
    last: Array

    def take(self, rows: Array) -> "Spans":
        return Spans(self.first[rows], self.last[rows])

    def members(self) -> tuple[Array, Array]:
        """The tokens of all spans in a row, and the offset of each span among them."""
        offsets = np.concatenate([[0], np.cumsum(self.last - self.first)])
        return np.repeat(self.first - offsets[:-1], np.diff(offsets)) + np.arange(offsets[-1]), offsets


@dataclass(frozen=True, eq=False)
class Tokens:
    """Every word, number and symbol of a batch, in flat arrays. Document `i` has `offsets[i]` to `offsets[i + 1]`."""

    texts: Texts
    lexicon: Lexicon
    word: Array  # its number in the lexicon
    start: Array  # in the bytes of `texts.data`
    end: Array
    marks: Array  # its Section, and what stands before it: PAUSE, SENTENCE, BLOCK and QUOTATION_MARK
    offsets: Array

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def columns(self) -> tuple[Array, Array, Array, Array]:
        return self.word, self.start, self.end, self.marks

    @property
    def documents(self) -> Spans:
        return Spans(self.offsets[:-1], self.offsets[1:])

    def row_ids(self) -> Array:
        """The document of each token."""
        return row_ids(self.offsets)

    def rows_of(self, tokens: Array) -> Array:
        """The document of each of some tokens."""
        return np.searchsorted(self.offsets, tokens, side="right") - 1

    def quote(self, first: int, last: int) -> str:
        """The text as written, from token `first` to just before token `last`."""
        return self.texts.quote(self.start[first], self.end[last - 1])

    def take(self, rows: Array) -> "Tokens":
        """Some of the documents, by their numbers."""
        return self._gather(self.documents.take(rows), rows, self.texts.begins[rows], self.texts.ends[rows])

    def excerpt(self, spans: Spans) -> "Tokens":
        """Spans that are not empty, each as a document of its own. Byte positions stay as they are."""
        rows = self.rows_of(spans.first)
        begins, ends = self.start[spans.first].astype(np.int64), self.end[spans.last - 1].astype(np.int64)
        excerpt = self._gather(spans, rows, begins, ends)
        excerpt.marks[excerpt.offsets[:-1]] |= PAUSE | SENTENCE
        return excerpt

    def _gather(self, spans: Spans, rows: Array, begins: Array, ends: Array) -> "Tokens":
        offsets, langs = np.concatenate([[0], np.cumsum(spans.last - spans.first)]), self.texts.langs
        langs = langs.gather(rows) if isinstance(langs, pl.Series) else [langs[row] for row in rows]
        texts = Texts(self.texts.data, begins, ends, NO_SECTIONS, langs)
        word, start, end, marks = (gather(column, spans.first.astype(np.int64), offsets) for column in self.columns)
        return Tokens(texts, self.lexicon, word, start, end, marks, offsets)


def row_ids(offsets: Array) -> Array:
    """The row of each entry, where row `i` has the entries from `offsets[i]` to `offsets[i + 1]`."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


@kernel
def gather(values: Array, first: Array, offsets: Array) -> Array:
    """Runs of `values` end to end: run `i` begins at `first[i]`, and fills `offsets[i]:offsets[i + 1]`."""
    gathered = np.empty(offsets[-1], values.dtype)
    for run in range(len(first)):
        source, target = np.uint64(first[run]), np.uint64(offsets[run])
        for place in range(np.uint64(offsets[run + 1] - offsets[run])):
            gathered[target + place] = values[source + place]
    return gathered


@cache
def learn_presumed() -> None:
    for character in PRESUMED:
        learn_block(ord(character) >> BLOCK_BITS)


def cut(texts: Texts) -> tuple[Array, Array, Array, Array]:
    """`start`, `end`, `marks` and `offsets`, as in Tokens. Characters are learned as they are met."""
    learn_presumed()
    room = 2 * len(texts.data) // 3 + 2  # at worst, as in 1°1°, two tokens take three bytes
    start, end, marks = columns = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.uint8)
    offsets, unseen, done = np.zeros(len(texts) + 1, np.int64), np.zeros(len(KINDS) >> BLOCK_BITS, np.bool_), 0
    arguments = texts.data, texts.begins, texts.ends, KINDS, unseen, columns, offsets
    while (done := find_tokens(*arguments, done)) < len(texts):
        for block in unseen.nonzero()[0].tolist():
            learn_block(block)
            unseen[block] = False
    return start[: offsets[-1]], end[: offsets[-1]], marks[: offsets[-1]], offsets


def tokenize(texts: Texts, lexicon: Lexicon | None = None) -> Tokens:
    lexicon = Lexicon() if lexicon is None else lexicon
    start, end, marks, offsets = cut(texts)
    if len(texts.sections):
        mark_sections(start, end, marks, texts.sections)
    return Tokens(texts, lexicon, lexicon.number(texts.data, start, end), start, end, marks, offsets)


def tokenize_strings(strings: Iterable[str], lexicon: Lexicon | None = None) -> Tokens:
    """Tokenize plain strings, such as word lists and marker phrases."""
    return tokenize(Texts.of_strings(strings), lexicon)


def fold_words(words: Iterable[str]) -> list[str]:
    """The folded form of each token in these strings."""
    tokens = tokenize_strings(words)
    folded = tokens.lexicon.words()
    return [folded[word] for word in tokens.word.tolist()]
