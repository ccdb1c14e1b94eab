"""Noticing, as a page's tags are passed over, a class or id that `quote_boxes.py` should look at.

`html` may be read up to PADDING bytes past its end.
"""
# ruff: noqa: SIM109  (numba compiles `in` to a loop)

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ingroup.native.jit import Array, inlined
from ingroup.native.simd import eight_bytes
from ingroup.readers.tags import (
    ANCHOR,
    BLOCKQUOTE,
    EQUALS,
    GREATER,
    HIDDEN,
    LINE,
    SPACE,
    SPAN,
    byte,
    read_value,
)

NAMES_QUOTE, NAMES_POST = 1, 2
SAYS_QUOTE, SAYS_POST, IS_LABEL = 4, 8, 16
BITS = 5
LONGEST_LABEL, LONGEST_NAME = 16, 63  # bytes
SLOTS, MIX = 1 << 12, np.uint64(0x9E3779B97F4A7C15)
CLASS, ID = (int.from_bytes(ending) for ending in (b"ss", b"id"))
LOWER_CASE = 0x2020202020202020
STEM = 3  # a word is noticed within a name by so many letters
U64 = np.uint64


@cache
def quotation_table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("quotations.toml").read_text("utf-8"))


@cache
def box_names() -> Array:
    """A hash table (SLOTS,) of keys, each shifted past its BITS: names in selectors, stems of words and labels.

    A key is the first six letters and the length. Another name with the same key costs only time.
    """
    table, names = quotation_table(), np.zeros(SLOTS, np.int64)
    entries = [
        (name.encode(), bit)
        for program in table["programs"].values()
        for role, bit in (("quotes", NAMES_QUOTE), ("posts", NAMES_POST))
        for name in re.findall(r"[.#]([\w-]+)", " ".join(program.get(role, ())))
    ]
    entries += [(word.encode()[: STEM + 1], SAYS_QUOTE) for word in table["classes"]["quotation"]]
    entries += [(word.encode()[:STEM], SAYS_POST) for word in table["classes"]["post"]]
    entries += [(label.encode(), IS_LABEL) for label in table["boxes"]["labels"]]
    for name, bit in entries:
        key = int.from_bytes(bytes(letter | 32 for letter in name[:6]), "little") << 6 | len(name)
        slot = (key * int(MIX) >> 52) % SLOTS
        while names[slot] >> BITS not in (0, key):
            slot = (slot + 1) % SLOTS
        names[slot] |= key << BITS | bit
    return names


@inlined
def look_up(html: Array, at: Any, length: Any, names: Array) -> int:
    key = ((np.int64(eight_bytes(html, at)) | LOWER_CASE) & (1 << 8 * min(length, 6)) - 1) << 6 | length
    slot = np.int64(U64(key) * MIX >> U64(52))
    while byte(names, slot) and byte(names, slot) >> BITS != key:
        slot = (slot + 1) & (SLOTS - 1)
    return byte(names, slot) & (1 << BITS) - 1


@inlined
def ends_with_label(text: Array, end: int, names: Array) -> bool:
    if end < 1 or byte(text, end - 1) != ord(":"):
        return False
    start = end - 1
    while start > max(end - LONGEST_LABEL, 0) and byte(text, start - 1) > GREATER:
        start -= 1
    return look_up(text, start, end - start, names) & IS_LABEL != 0


@inlined
def read_names(html: Array, at: int, end: int, names: Array) -> int:
    """NAMES_QUOTE, NAMES_POST and SAYS_QUOTE, for the value of a class or id."""
    found, first = 0, at
    for place in range(at, end + 1):
        letter = SPACE if place == end else byte(html, place)
        if letter <= SPACE:
            found |= look_up(html, first, min(place - first, LONGEST_NAME), names) & (NAMES_QUOTE | NAMES_POST)
            first = place + 1
        elif letter | 32 == ord("q") or letter | 32 == ord("z"):  # as every word for a quotation starts
            found |= look_up(html, place, STEM + 1, names) & SAYS_QUOTE
    return found


@inlined
def read_attributes(html: Array, at: int, kind: int, names: Array) -> tuple[int, int]:
    """Where the `>` of a tag stands, as by `tag_end`, and NAMES_QUOTE and NAMES_POST for its class and id."""
    found, wanted = 0, kind == SPAN or LINE < kind < HIDDEN
    while at < len(html) and byte(html, at) != GREATER:
        if byte(html, at) != EQUALS:
            at += 1
            continue
        ending = (byte(html, at - 2) << 8 | byte(html, at - 1)) | 0x2020
        start, end, at = read_value(html, at + 1)
        if wanted and (ending == CLASS or ending == ID):
            found |= read_names(html, start, end, names)
            for place in range(start, end if kind == BLOCKQUOTE else 0):
                found |= NAMES_POST if look_up(html, place, STEM, names) & SAYS_POST else 0
    return at, found & 3 | (NAMES_QUOTE if found & SAYS_QUOTE and kind != ANCHOR and kind != BLOCKQUOTE else 0)
