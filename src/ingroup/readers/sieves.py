"""Compiled passes over bytes that tell which slower work can be left out."""

import numpy as np

from ingroup.native.jit import Array, inlined, kernel, trailing_zeros
from ingroup.native.simd import WINDOW, bytes_between, popcount

KEY, NESTED = 1, 2  # bits of `key_endings`
ENDING = 3  # letters of a key that choose its slot, by six bits each
SLOTS = 1 << 6 * ENDING


def ending_slot(name: str) -> int:
    """Where `key_endings` notes a key of two letters or more."""
    first, second, third = f'"{name}'.encode()[-ENDING:]
    return (first & 63) << 12 | (second & 63) << 6 | (third & 63)


@inlined
def equal(content: Array, at: int, byte: int) -> int:
    return bytes_between(content, at, byte, byte)  # type: ignore[no-any-return]


@inlined
def opening(content: Array, at: int) -> int:
    return equal(content, at, ord("[")) | equal(content, at, ord("{"))


@kernel
def note_keys(content: Array, seen: Array) -> None:
    """Set KEY in `seen` (SLOTS,) for each key in the JSON `content`, and NESTED if it may have a list or an object.

    The last two windows are not looked at.
    """
    for at in range(ENDING, len(content) - WINDOW - 3, WINDOW):
        spaced = bytes_between(content, at + 1, 0, ord(" "))
        closers = equal(content, at, ord('"')) & (equal(content, at + 1, ord(":")) | spaced)
        gap = bytes_between(content, at + 2, 0, ord(" "))
        wide = gap & bytes_between(content, at + 3, 0, ord(" ")) | spaced & (gap | equal(content, at + 2, ord(":")))
        nested = opening(content, at + 2) | gap & opening(content, at + 3) | wide
        while closers:
            bit = trailing_zeros(closers)
            end = np.uint64(at + np.int64(bit))
            slot = 0
            for back in range(ENDING, 0, -1):
                slot = slot << 6 | content[end - np.uint64(back)] & 63
            seen[np.uint64(slot)] |= KEY | NESTED * np.int64(nested >> np.uint64(bit) & np.uint64(1))
            closers &= closers - np.uint64(1)


def key_endings(block: bytes) -> Array:
    """uint8 (SLOTS,): what `note_keys` finds in all of a block."""
    seen = np.zeros(SLOTS, np.uint8)
    for content in (block, block[-4 * WINDOW :] + bytes(3 * WINDOW)):
        note_keys(np.frombuffer(content, np.uint8), seen)
    return seen


@kernel
def most_brackets(content: Array) -> int:
    """The most opening brackets on any one line of the bytes `content`, or a few more."""
    most = run = 0
    for at in range(0, len(content) - WINDOW, WINDOW):
        opened = popcount(opening(content, at))
        most = max(most, run + opened)
        run = opened + run * (equal(content, at, ord("\n")) == 0)
    return most + WINDOW


@inlined
def markup_starts(texts: Array, at: int) -> int:
    """A bit for each place in a window at which `shown.STORED` may match."""
    letter = bytes_between(texts, at + 1, ord("#"), ord("z"))
    tag = equal(texts, at + 1, ord("/")) | equal(texts, at + 2, ord(">"))
    tag |= equal(texts, at + 1, ord("b")) | equal(texts, at + 1, ord("B"))
    trail = bytes_between(texts, at + 2, 0xC2, 0xC2) | bytes_between(texts, at + 2, 0xC5, 0xCB)
    twice = equal(texts, at, 0xC3) & (trail | equal(texts, at + 2, 0xE2))
    return equal(texts, at, ord("&")) & letter | equal(texts, at, ord("<")) & tag | twice  # type: ignore[no-any-return]


@kernel
def rows_with_markup(texts: Array, sizes: Array) -> Array:
    """int64: the rows in which `shown.STORED` may match.

    `texts` has their bytes end to end, then two windows of spaces. `sizes` is (rows,).
    """
    found = np.zeros(len(sizes), np.bool_)
    row, end = 0, sizes[0]
    for at in range(0, len(texts) - WINDOW - 1, WINDOW):
        starts = markup_starts(texts, at)
        while starts:
            while end <= at + np.int64(trailing_zeros(starts)):
                row += 1
                end += sizes[row]
            found[row] = True
            starts &= starts - np.uint64(1)
    return np.flatnonzero(found)
