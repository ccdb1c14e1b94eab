"""The compiled pass that finds where tokens start and end, for every script."""

import numpy as np

from ingroup.native.jit import Array, inlined, kernel, trailing_zeros
from ingroup.native.simd import WINDOW, bytes_between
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
def plain_words(data: Array, at: int, start: Array, end: Array, marks: Array, count: int) -> int:
    """Cut plain words up to the next thing that is neither such a word nor a space. Give the new count."""
    inside = alphanumerics(data, at) if data[U64(at)] < 0x80 else two_byte_letters(data, at)
    unusual = ~(inside | bytes_between(data, at, SPACE, SPACE)) | U64(1) << U64(WINDOW - 1)
    nearest = unusual & (~unusual + U64(1))
    starts, ends = inside & ~(inside << U64(1)), ~inside & (inside << U64(1)) & (nearest - U64(1))
    while ends:
        start[U64(count)], end[U64(count)] = at + np.int64(trailing_zeros(starts)), at + np.int64(trailing_zeros(ends))
        marks[U64(count)], count = 0, count + 1
        starts, ends = starts & (starts - U64(1)), ends & (ends - U64(1))
    return count


@inlined
def word_end(data: Array, at: int, kinds: Array) -> int:
    while True:
        run = int(np.int64(trailing_zeros(~alphanumerics(data, at)))) if data[U64(at)] < 0x80 else 0
        at += run
        if run < WINDOW:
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
def find_tokens(data: Array, begins: Array, ends: Array, kinds: Array) -> tuple[Array, Array, Array, Array, Array]:
    """Cut the texts `data[begins[i]:ends[i]]` into tokens, by the kind of each code point in `kinds`.

    Gives `start`, `end` and `marks` (tokens,) and `offsets` (documents + 1,), as in Tokens. They are right only if the
    last array, of blocks of characters not yet learned, is empty.
    """
    room = 2 * len(data) // 3 + 2  # at worst, as in 1°1°, two tokens take three bytes
    start, end, marks = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.uint8)
    offsets, unseen = np.zeros(len(begins) + 1, np.int64), np.empty(len(kinds) >> BLOCK_BITS, np.int64)
    listed = np.empty(0, np.bool_)
    count = missing = 0
    for document in range(len(begins)):
        at, stop, before = begins[document], ends[document], PAUSE | SENTENCE | BLOCK
        while at < stop:
            point, width = decode(data, at)
            kind, first = kinds[point], at
            if kind == LETTER and width <= 2:
                more = plain_words(data, at, start, end, marks, count)
                if more > count:
                    marks[U64(count)], count, before, at = before, more, 0, np.int64(end[U64(more - 1)]) + 1
                    continue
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
                    first, before = np.int64(start[count]), int(marks[count])
            else:
                if kind == UNSEEN:
                    listed = listed if missing else np.zeros(len(unseen), np.bool_)
                    if not listed[point >> BLOCK_BITS]:
                        listed[point >> BLOCK_BITS], unseen[missing] = True, point >> BLOCK_BITS
                        missing += 1
                leaves = kind - GAP if kind >= GAP else 0
                if leaves and count and end[count - 1] == at and alphanumerics(data, at + width) & U64(1):
                    # As in example.org, and in don't.
                    leaves &= PAUSE if point == DOT else leaves if point == BRACKET else ~QUOTATION_MARK
                before |= leaves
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
    """Add to `marks` (tokens,) the Section of each of `sections` (n, 3: start, end, Section) that it overlaps."""
    for row in range(len(sections)):
        low, high = 0, len(end)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if end[middle] <= sections[row, 0] else (low, middle)
        while low < len(start) and start[low] < sections[row, 1]:
            marks[low] |= sections[row, 2]
            low += 1
