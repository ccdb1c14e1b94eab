"""64-bit keys for words and word pairs, and a hash table over them. Saved models depend on these functions."""

from typing import Any

import numpy as np

from ingroup.native.jit import Array, inlined, kernel, trailing_zeros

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
def slot_of(slots: Array, key: Any) -> Any:
    """Where a key is, or else the empty slot where it belongs. A slot is a key and its number; 0 means empty."""
    mask = U64(len(slots) - 1)
    slot = (U64(key) * ODD) >> U64(64 - trailing_zeros(len(slots)))
    while (slots[slot, 0] != key) & (slots[slot, 1] != 0):
        slot = (slot + U64(1)) & mask
    return slot


@kernel
def fill(slots: Array, keys: Array, numbers: Array) -> None:
    """Put `keys` (n,) and `numbers` (n,) into the key table `slots` (a power of two, 2), which must have room."""
    for index in range(len(keys)):
        slot = slot_of(slots, keys[index])
        slots[slot, 0], slots[slot, 1] = keys[index], numbers[index]


@kernel
def find(slots: Array, keys: Array) -> Array:
    """The number in the key table `slots` of each of `keys` (n,), or 0 for one that it lacks."""
    numbers = np.empty(len(keys), np.uint32)
    for index in range(len(keys)):
        numbers[index] = slots[slot_of(slots, keys[index]), 1]
    return numbers


def empty_table(count: int) -> Array:
    """A table that is at most a third full with `count` keys."""
    return np.zeros((1 << max(4, (3 * count).bit_length()), 2), U64)


def key_table(keys: Array) -> Array:
    """A table that numbers distinct keys from 1."""
    slots = empty_table(len(keys))
    fill(slots, keys, np.arange(1, len(keys) + 1, dtype=U64))
    return slots


def sorted_index(keys: Array) -> tuple[Array, Array]:
    """For `find_sorted`: ascending keys with an end mark, and where each value of their top bits begins."""
    bits = max(2, (2 * len(keys)).bit_length())
    counts = np.bincount((keys >> U64(64 - bits)).astype(np.int64) + 1, minlength=(1 << bits) + 1)
    return np.append(keys, ~U64(0)), np.cumsum(counts[:-1], dtype=np.uint32)


@inlined
def find_sorted(keys: Array, starts: Array, key: Any) -> Any:
    """A key's place from 1, or 0. Unlike a hash table's probe this seldom branches, so lookups overlap."""
    place = U64(starts[key >> U64(64 - trailing_zeros(len(starts)))])
    place += U64(keys[place] < key)
    place += U64(keys[place] < key)
    while keys[place] < key:
        place += U64(1)
    return (place + U64(1)) * U64((keys[place] == key) & (key != ~U64(0)))


@kernel
def chained(keys: Array, following: Array) -> Array:
    """For `keys` (n,) and the keys `following` them (n,), the key of each pair."""
    chain = np.empty_like(keys)
    for place in range(len(keys)):
        chain[place] = mix(keys[place], following[place])
    return chain
