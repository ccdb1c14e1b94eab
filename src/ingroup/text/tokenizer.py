"""The compiled pass that finds where tokens start and end, for every script."""

from typing import Any

import numpy as np

from ingroup.native.jit import Array, Arrays, inlined, kernel, leading_zeros, trailing_zeros
from ingroup.native.simd import WINDOW, bytes_between, popcount
from ingroup.text.characters import (
    BLOCK,
    BLOCK_BITS,
    GAP,
    JOINER,
    LETTER,
    PAUSE,
    QUOTATION_MARK,
    SENTENCE,
    SINGLE,
    UNSEEN,
    decode,
)
from ingroup.text.keys import U64

AT, DOT, SPACE, BRACKET = b"@. ["
PRESUMED = "A Аѐאءف"  # one from each block that `find_tokens` may pass over without looking it up
IN_ADDRESS = np.array([chr(byte).isascii() and (chr(byte).isalnum() or chr(byte) in "._-+") for byte in range(256)])
WITHIN_WORD = np.full(0x81, 0xFF - QUOTATION_MARK, np.uint8)  # the marks that each ASCII character keeps, and any other
WITHIN_WORD[[DOT, BRACKET]] = PAUSE, 0xFF
ONE = U64(1)


@inlined
def alphanumerics(data: Array, at: int) -> np.uint64:
    """A bit for each ASCII letter or digit in the window at a position."""
    letters = bytes_between(data, at, ord("a"), ord("z")) | bytes_between(data, at, ord("A"), ord("Z"))
    return U64(letters | bytes_between(data, at, ord("0"), ord("9")))


@inlined
def two_byte_letters(data: Array, at: int) -> np.uint64:
    """A bit for both bytes of each basic Cyrillic, Hebrew or Arabic letter in the window."""
    leads = bytes_between(data, at, 0xD0, 0xD1)
    for lead, low, high in ((0xD7, 0x90, 0xAA), (0xD8, 0xA1, 0xBF), (0xD9, 0x81, 0x8A)):
        leads |= bytes_between(data, at, lead, lead) & bytes_between(data, at + 1, low, high)
    return U64(leads | leads << U64(1))


@inlined
def bits_below(place: Any) -> Any:
    return (ONE << U64(place)) - ONE


@inlined
def marks_left(point: Any, kind: Any, within_word: Any) -> Any:
    """What a character between tokens leaves on the next one. It is less within a word: example.org, don't."""
    return (kind - GAP) & (WITHIN_WORD[min(U64(point), U64(0x80))] if within_word else 0xFF)


@inlined
def cut_window(data: Array, at: int, stop: int, kinds: Array, columns: Arrays, count: int) -> tuple[int, int]:
    """Cut plain words and ASCII punctuation, up to anything else, and give the new position and count.

    It works on a bit for each byte, since a branch for each word would cost more than all the rest. `reach`
    is how many bytes it takes, and `starts` and `ends` have a bit at each word's first byte and just past its last.
    """
    start, end, marks = columns
    plain = alphanumerics(data, at)
    inside = plain | two_byte_letters(data, at) if bytes_between(data, at, 0xD0, 0xD9) else plain
    others = (bytes_between(data, at, 0x80, 0xFF) & ~inside) | bytes_between(data, at, AT, AT)
    reach: Any = min(np.int64(trailing_zeros(others)), WINDOW - 1, stop + 1 - at)
    after_word = inside << ONE
    starts, ends = inside & ~after_word, ~inside & after_word & bits_below(reach)
    firsts, lasts, total = starts, ends, count + popcount(ends)
    for token in range(U64(count), U64(total)):
        start[token], end[token] = U64(at) + trailing_zeros(firsts), U64(at) + trailing_zeros(lasts)
        marks[token + ONE], firsts, lasts = 0, firsts & (firsts - ONE), lasts & (lasts - ONE)
    reach = min(reach, WINDOW - np.int64(leading_zeros(~inside & bits_below(reach))))  # not into an unfinished word
    within_word = (after_word | U64(count > 0 and end[count - 1] == at)) & (plain >> ONE)
    punctuation = ~(inside | bytes_between(data, at, SPACE, SPACE)) & bits_below(reach)
    while punctuation:
        place = trailing_zeros(punctuation)
        point, following = data[U64(at) + place], U64(count + popcount(starts & bits_below(place)))
        marks[following] |= marks_left(point, kinds[point], within_word >> place & ONE)
        punctuation &= punctuation - ONE
    return at + reach, total


@inlined
def word_end(data: Array, at: int, kinds: Array) -> int:
    point, width = decode(data, at)
    while kinds[point] == LETTER or kinds[point] == JOINER:
        at += width
        point, width = decode(data, at)
    return at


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


@inlined
def cut_text(
    data: Array, at: int, stop: int, kinds: Array, unseen: Array, columns: Arrays, count: int
) -> tuple[int, bool]:
    """Add the tokens of `data[at:stop]`. Gives the new count, and whether every character was known."""
    start, end, marks = columns
    earliest, is_known = count, True
    marks[count] = PAUSE | SENTENCE | BLOCK  # those of the token to come
    while at < stop:
        first: Any = at
        if data[U64(at)] < 0xE0:
            at, count = cut_window(data, at, stop, kinds, columns, count)
            if at > first:
                continue
        point, width = decode(data, at)
        kind = kinds[point]
        if kind == LETTER:
            at = word_end(data, at, kinds)
        elif kind == SINGLE:
            at = single_end(data, at + width, kinds)
        elif point == AT and address_end(data, at, kinds) > at:
            at = address_end(data, at, kinds)
            while count > earliest and data[start[count - 1]] != AT and is_joined(data, end[count - 1], first):
                count, first = count - 1, np.int64(start[count - 1])  # the mailbox name is part of the address
        else:
            if kind == UNSEEN:
                unseen[point >> BLOCK_BITS], is_known = True, False
            elif kind >= GAP:
                within_word = count > 0 and end[count - 1] == at and alphanumerics(data, at + width) & ONE != 0
                marks[U64(count)] |= marks_left(point, kind, within_word)
            at += width
            continue
        start[U64(count)], end[U64(count)], marks[U64(count + 1)] = first, at, 0
        count, at = count + 1, at + (data[U64(at)] == SPACE)
    return count, is_known


@kernel
def find_tokens(
    data: Array, begins: Array, ends: Array, kinds: Array, unseen: Array, columns: Arrays, offsets: Array, done: int
) -> int:
    """Cut the texts `data[begins[i]:ends[i]]` from `done` on into tokens, by the kind of each code point in `kinds`.

    It fills `offsets` and the `columns` start, end and marks, as in Tokens, and says how many texts are done. It stops
    at one with characters that are not yet learned, and marks their blocks in `unseen` (blocks,).
    """
    for document in range(done, len(begins)):
        count, is_known = cut_text(data, begins[document], ends[document], kinds, unseen, columns, offsets[document])
        if not is_known:
            return document
        offsets[document + 1] = count
    return len(begins)


@inlined
def is_joined(data: Array, end: int, start: int) -> bool:
    return bool(IN_ADDRESS[data[end - 1]] and (end == start or (end + 1 == start and IN_ADDRESS[data[end]])))


@kernel
def mark_sections(start: Array, end: Array, marks: Array, sections: Array) -> None:
    """Add to `marks` (tokens,) the Section of each of `sections` (n, 3: start, end, Section) that it overlaps."""
    for row in range(len(sections)):
        low, high = 0, len(end)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if end[middle] <= sections[row, 0] else (low, middle)
        while low < len(start) and start[low] < sections[row, 1]:
            marks[low] |= sections[row, 2]
            low += 1
