"""64-bit keys for words and word pairs, and a hash table over them. Saved models depend on these functions."""

from typing import Any

import numpy as np

from ingroup.native.jit import Array, inlined, kernel, trailing_zeros
from ingroup.native.simd import AHEAD, later, prefetch

U64 = np.uint64
ODD = U64(0x9E3779B97F4A7C15)


@inlined
def mix(key: Any, value: Any) -> Any:
    """A key for `key` followed by `value`."""
    key = (U64(key) * U64(0xD6E8FEB86659FD93) + U64(value)) * ODD
    return key ^ (key >> U64(29))


@inlined
def key_of(letters: Array, start: int, end: int) -> Any:
    """The key of a run of code points."""
    key = ODD
    for position in range(start, end):
        key = mix(key, letters[position])
    return key


@inlined
def first_slot(slots: Array, key: Any) -> Any:
    return (U64(key) * ODD) >> U64(64 - trailing_zeros(len(slots)))


@inlined
def slot_of(slots: Array, key: Any) -> Any:
    """Where a key is, or else the empty slot where it belongs. A slot is a key and its number; 0 means empty."""
    slot, mask = first_slot(slots, key), U64(len(slots) - 1)
    while (slots[slot, 0] != key) & (slots[slot, 1] != 0):
        slot = (slot + U64(1)) & mask
    return slot


@kernel
def fill(slots: Array, entries: Array) -> None:
    """Put `entries` (n, 2), but for empty ones, into the key table `slots` (a power of two, 2), which has room."""
    for index in range(len(entries)):
        if entries[index, 1]:
            slot = slot_of(slots, entries[index, 0])
            slots[slot, 0], slots[slot, 1] = entries[index, 0], entries[index, 1]


@kernel
def find(slots: Array, keys: Array) -> Array:
    """The number in the key table `slots` of each of `keys` (n,), or 0 for one that it lacks."""
    numbers = np.empty(len(keys), np.uint32)
    for index in range(len(keys)):
        prefetch(slots, 2 * np.int64(first_slot(slots, later(keys, index, AHEAD))))
        numbers[index] = slots[slot_of(slots, keys[index]), 1]
    return numbers


def empty_table(count: int) -> Array:
    """A table that is at most a third full with `count` keys."""
    return np.zeros((1 << max(4, (3 * count).bit_length()), 2), U64)


def key_table(keys: Array) -> Array:
    """A table that numbers distinct keys from 1."""
    slots = empty_table(len(keys))
    fill(slots, np.column_stack([keys, np.arange(1, len(keys) + 1, dtype=U64)]))
    return slots


def sorted_index(keys: Array) -> tuple[Array, Array]:
    """For `find_sorted`: ascending keys with an end mark, and where each value of their top bits begins."""
    bits = max(2, (2 * len(keys)).bit_length())
    counts = np.bincount((keys >> U64(64 - bits)).astype(np.int64) + 1, minlength=(1 << bits) + 1)
    return np.append(keys, ~U64(0)), np.cumsum(counts[:-1], dtype=np.uint32)


@kernel
def find_sorted(index: Array, starts: Array, keys: Array) -> Array:
    """The place from 1 of each of `keys` (n,) in the `sorted_index` that is `index` and `starts`, or 0.

    Unlike a hash table's probe this seldom branches, which is faster where many keys are absent.
    """
    places, shift = np.empty(len(keys), np.uint32), U64(64 - trailing_zeros(len(starts)))
    for number in range(len(keys)):
        prefetch(starts, np.int64(later(keys, number, AHEAD) >> shift))
        prefetch(index, starts[later(keys, number, AHEAD // 2) >> shift])
        key = keys[number]
        place = U64(starts[key >> shift])
        place += U64(index[place] < key)
        place += U64(index[place] < key)
        while index[place] < key:
            place += U64(1)
        places[number] = (place + U64(1)) * U64((index[place] == key) & (key != ~U64(0)))
    return places


def chained(keys: Array, following: Array) -> Array:
    """For `keys` (n,) and the keys `following` them (n,), the key of each pair."""
    return np.asarray(mix(keys, following))
