"""Compiled passes over bytes that tell which slower work can be left out."""

from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from ingroup.native.jit import Array, inlined, kernel, trailing_zeros
from ingroup.native.simd import WINDOW, bytes_between, eight_bytes, popcount

Bits = Any  # a uint64, with a bit for each byte of a window
KEY, NESTED = 1, 2  # bits of `key_endings`
SLOTS = 1 << 16
SHORT, LONG = 3, 7  # how many of a key's last bytes choose its slots
SPREAD = 0x9E3779B97F4A7C15


@lru_cache(1024)
def ending_slot(name: str) -> int:
    """Where `key_endings` notes a key of two letters or more."""
    ending = f'"{name}'.encode()
    ending = ending[-LONG if len(ending) >= LONG else -SHORT :]
    return int.from_bytes(ending, "little") * SPREAD % 2**64 >> 48


@inlined
def slot(word: int, size: int) -> int:
    """`ending_slot` for the last `size` of eight bytes."""
    return (word >> np.uint64(64 - 8 * size)) * np.uint64(SPREAD) >> np.uint64(48)  # type: ignore[return-value]


@inlined
def equal(content: Array, at: int, byte: int) -> Bits:
    return bytes_between(content, at, byte, byte)


@inlined
def opening(content: Array, at: int) -> Bits:
    return equal(content, at, ord("[")) | equal(content, at, ord("{"))


@kernel
def note_keys(content: Array, seen: Array) -> None:
    """Set KEY in `seen` (SLOTS,) for each key in the JSON `content`, and NESTED if it may have a list or an object.

    The first eight bytes and the last two windows are not looked at.
    """
    for at in range(8, len(content) - WINDOW - 3, WINDOW):
        spaced = bytes_between(content, at + 1, 0, ord(" "))
        closers = equal(content, at, ord('"')) & (equal(content, at + 1, ord(":")) | spaced)
        gap = bytes_between(content, at + 2, 0, ord(" "))
        wide = gap & bytes_between(content, at + 3, 0, ord(" ")) | spaced & (gap | equal(content, at + 2, ord(":")))
        nested = opening(content, at + 2) | gap & opening(content, at + 3) | wide
        while closers:
            bit = trailing_zeros(closers)
            word = eight_bytes(content, at + np.int64(bit) - 8)
            kind = KEY | NESTED * np.int64(nested >> np.uint64(bit) & np.uint64(1))
            seen[slot(word, SHORT)] |= kind
            seen[slot(word, LONG)] |= kind
            closers &= closers - np.uint64(1)


def key_endings(block: bytes) -> Array:
    """uint8 (SLOTS,): what `note_keys` finds in all of a block."""
    seen = np.zeros(SLOTS, np.uint8)
    for content in (block, bytes(8) + block[:WINDOW] + block[-4 * WINDOW :] + bytes(3 * WINDOW)):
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
def markup_starts(content: Array, at: int) -> Bits:
    """A bit for each place in a window of UTF-8 at which `shown.STORED` may match."""
    entity = equal(content, at, ord("&")) & bytes_between(content, at + 1, ord("#"), ord("z"))
    name = equal(content, at + 1, ord("/")) | equal(content, at + 2, ord(">"))
    name |= equal(content, at + 1, ord("b")) | equal(content, at + 1, ord("B"))
    trail = equal(content, at + 2, 0xC2) | bytes_between(content, at + 2, 0xC5, 0xCB) | equal(content, at + 2, 0xE2)
    tag = equal(content, at, ord("<")) & name | equal(content, at, ord("[")) & equal(content, at + 1, ord("/"))
    return entity | tag | equal(content, at, 0xC3) & trail


@kernel
def note_rows(texts: Array, sizes: Array, found: Array) -> None:
    """Set `found` (rows,) where `shown.STORED` may match. `texts` has the rows' bytes end to end, `sizes` how many."""
    row, end = 0, sizes[0]
    for at in range(0, len(texts) - WINDOW - 1, WINDOW):
        starts = markup_starts(texts, at)
        while starts:
            while end <= at + np.int64(trailing_zeros(starts)):
                row += 1
                end += sizes[row]
            found[row] = True
            starts &= starts - np.uint64(1)


def rows_with_markup(texts: pl.Series) -> pl.Series:
    """Whether `shown.STORED` may match each text."""
    padded = texts.clone().append(pl.Series([" " * 2 * WINDOW]))
    sizes, found = np.nan_to_num(padded.str.len_bytes().to_numpy()).astype(np.int64), np.zeros(len(padded), np.bool_)
    note_rows(np.frombuffer(padded.str.join("").cast(pl.Binary).item(), np.uint8), sizes, found)
    return pl.Series(found[:-1])
