"""The one pass from UTF-8 bytes to tokens, for every script."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numba.cpython.unsafe.numbers import trailing_zeros

from ingroup.compiled import Array, inlined, kernel
from ingroup.text.characters import (
    BLOCK,
    BLOCK_BITS,
    GAP,
    JOINER,
    KINDS,
    LETTER,
    PAUSE,
    SENTENCE,
    SINGLE,
    UNSEEN,
    decode,
    learn_block,
    learn_characters,
)
from ingroup.text.keys import U64, eight_bytes
from ingroup.text.lexicon import Lexicon
from ingroup.text.texts import NO_SECTIONS, Texts

AT, DOT, SPACE = ord("@"), ord("."), ord(" ")
EACH = U64(0x0101010101010101)
IN_ADDRESS = np.array([chr(byte).isascii() and (chr(byte).isalnum() or chr(byte) in "._-+") for byte in range(256)])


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
    def documents(self) -> Spans:
        return Spans(self.offsets[:-1], self.offsets[1:])

    def owners(self) -> Array:
        """The document of each token."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.offsets))

    def sentences(self) -> Spans:
        first = np.flatnonzero(self.marks & SENTENCE)
        return Spans(first, np.append(first, len(self.word))[1:])

    def quote(self, first: int, last: int) -> str:
        """The text as written, from token `first` to just before token `last`."""
        return self.texts.quote(self.start[first], self.end[last - 1])

    def take(self, rows: Array) -> "Tokens":
        """Some of the documents, by their numbers."""
        return self._gather(self.documents.take(rows), rows, self.texts.begins[rows], self.texts.ends[rows])

    def excerpt(self, spans: Spans) -> "Tokens":
        """Spans that are not empty, each as a document of its own. Byte positions stay as they are."""
        rows = np.searchsorted(self.offsets, spans.first, side="right") - 1
        begins, ends = self.start[spans.first].astype(np.int64), self.end[spans.last - 1].astype(np.int64)
        excerpt = self._gather(spans, rows, begins, ends)
        excerpt.marks[excerpt.offsets[:-1]] |= PAUSE | SENTENCE
        return excerpt

    def _gather(self, spans: Spans, rows: Array, begins: Array, ends: Array) -> "Tokens":
        (chosen, offsets), langs = spans.members(), self.texts.langs
        langs = langs.gather(rows) if isinstance(langs, pl.Series) else [langs[row] for row in rows]
        texts = Texts(self.texts.data, begins, ends, NO_SECTIONS, langs)
        word, start, end, marks = (column[chosen] for column in (self.word, self.start, self.end, self.marks))
        return Tokens(texts, self.lexicon, word, start, end, marks, offsets)


def tokenize(texts: Texts, lexicon: Lexicon | None = None) -> Tokens:
    lexicon = Lexicon() if lexicon is None else lexicon
    if KINDS[SPACE] == UNSEEN:
        learn_characters("A ")  # `cut` passes over ASCII without looking it up
    start, end, marks, offsets, unseen = cut(texts.data, texts.begins, texts.ends, KINDS)
    if len(unseen):
        for block in np.unique(unseen).tolist():
            learn_block(block)
        return tokenize(texts, lexicon)
    if len(texts.sections):
        mark_sections(start, end, marks, texts.sections)
    return Tokens(texts, lexicon, lexicon.number(texts.data, start, end), start, end, marks, offsets)


def tokenize_strings(strings: Iterable[str], lexicon: Lexicon | None = None) -> Tokens:
    """For word lists and marker phrases."""
    frame = pl.DataFrame({"text": list(strings)}, {"text": pl.String}).with_columns(sections=None, lang=None)
    return tokenize(Texts.of_batch(frame), lexicon)


def fold_words(words: Iterable[str]) -> list[str]:
    """The folded form of each token in these strings."""
    tokens = tokenize_strings(words)
    folded = tokens.lexicon.words()
    return [folded[word] for word in tokens.word.tolist()]


@inlined
def ascii_run(data: Array, at: int) -> int:
    """How many of the next eight bytes are ASCII letters and digits, found without a branch."""
    bytes_ = eight_bytes(data, at)
    low = bytes_ & EACH * U64(0x7F)
    lower = low | EACH * U64(0x20)
    letters = (lower + EACH * U64(0x80 - ord("a"))) & ~(lower + EACH * U64(0x7F - ord("z")))
    digits = (low + EACH * U64(0x80 - ord("0"))) & ~(low + EACH * U64(0x7F - ord("9")))
    return int(np.int64(trailing_zeros((~(letters | digits) | bytes_) & EACH * U64(0x80)) >> U64(3)))


@inlined
def word_end(data: Array, at: int, kinds: Array) -> int:
    while True:
        run = ascii_run(data, at)
        at += run
        if run < 8:
            if data[U64(at)] < 0x80:
                return at
            while data[U64(at)] >= 0x80:
                point, width = decode(data, at)
                if kinds[point] != LETTER and kinds[point] != JOINER:
                    return at
                at += width


@inlined
def single_end(data: Array, at: int, kinds: Array) -> int:
    point, width = decode(data, at)
    while kinds[point] == JOINER:
        at += width
        point, width = decode(data, at)
    return at


@inlined
def address_end(data: Array, at: int, kinds: Array) -> int:
    while True:
        end = word_end(data, at + 1, kinds)
        if end == at + 1:
            return at
        if not IN_ADDRESS[data[end]]:
            return end
        at = end


@kernel
def cut(data: Array, begins: Array, ends: Array, kinds: Array) -> tuple[Array, Array, Array, Array, Array]:
    """Find the tokens. They are right only if the last array, of blocks of characters not yet learned, is empty."""
    room = len(data) // 2 + 1
    start, end, marks = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.uint8)
    offsets, unseen = np.zeros(len(begins) + 1, np.int64), np.empty(len(kinds) >> BLOCK_BITS, np.int64)
    listed = np.empty(0, np.bool_)
    count = missing = 0
    for document in range(len(begins)):
        at, stop, before = begins[document], ends[document], PAUSE | SENTENCE | BLOCK
        while at < stop:
            point, width = decode(data, at)
            kind, first = kinds[point], at
            if kind == LETTER:
                at = word_end(data, at, kinds)
            elif kind == SINGLE:
                at = single_end(data, at + width, kinds)
            elif point == AT and address_end(data, at, kinds) > at:
                at = address_end(data, at, kinds)
                while (
                    count > offsets[document]
                    and data[start[count - 1]] != AT
                    and is_joined(data, end[count - 1], first)
                ):
                    count -= 1  # the mailbox name is part of the address
                    first, before = np.int64(start[count]), np.int64(marks[count])
            else:
                if kind == UNSEEN:
                    listed = listed if missing else np.zeros(len(unseen), np.bool_)
                    if not listed[point >> BLOCK_BITS]:
                        listed[point >> BLOCK_BITS], unseen[missing] = True, point >> BLOCK_BITS
                        missing += 1
                inner_dot = point == DOT and count > 0 and end[count - 1] == at and ascii_run(data, at + 1) > 0
                before |= PAUSE if inner_dot else kind - GAP if kind >= GAP else 0
                at += width
                continue
            start[U64(count)], end[U64(count)], marks[U64(count)] = first, at, before
            count, before = count + 1, 0
            at += data[U64(at)] == SPACE
        offsets[document + 1] = count
    return start[:count], end[:count], marks[:count], offsets, unseen[:missing]


@inlined
def is_joined(data: Array, end: int, start: int) -> bool:
    return bool(IN_ADDRESS[data[end - 1]] and (end == start or (end + 1 == start and IN_ADDRESS[data[end]])))


@kernel
def mark_sections(start: Array, end: Array, marks: Array, sections: Array) -> None:
    for row in range(len(sections)):
        low, high = 0, len(end)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if end[middle] <= sections[row, 0] else (low, middle)
        while low < len(start) and start[low] < sections[row, 1]:
            marks[low] |= sections[row, 2]
            low += 1
