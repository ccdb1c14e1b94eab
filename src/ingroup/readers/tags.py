"""Finding the tags of a page, for compiled code. `html` is a uint8 array of UTF-8, with PADDING zeros past its end."""
# ruff: noqa: SIM109  (numba compiles `in` to a loop)

from functools import reduce
from typing import Any

import numpy as np
from numba import types

from ingroup.native.jit import Array, inlined

INLINE, SPAN, GAP, CODE, LITERAL, META, LINE, BLOCK, NESTING, TABLE, CELL, ANCHOR, QUOTE, BLOCKQUOTE, HIDDEN = range(15)
TAGS = {
    SPAN: "span font",
    GAP: "img input button label",
    LINE: "br hr body option optgroup select legend summary noscript noframes xmp plaintext",
    BLOCK: "p li dd dt h1 h2 h3 h4 h5 h6 form",
    NESTING: "div ul ol dl pre listing center address article aside details dialog dir fieldset figcaption "
    "figure footer header hgroup main menu nav search section",
    TABLE: "table",
    CELL: "tr td th caption",
    QUOTE: "q",
    BLOCKQUOTE: "blockquote",
    ANCHOR: "a",
    HIDDEN: "svg template",
    CODE: "script style iframe noembed",
    LITERAL: "title textarea",
    META: "meta",
}
LESS, GREATER, SLASH, BANG, QUESTION, DASH, EQUALS, AMPERSAND, SPACE, NEWLINE, DOUBLE, SINGLE = b"<>/!?-=& \n\"'"
SLOT_MASK, KEY_MASK = 1023, (1 << 55) - 1

memchr: Any = types.ExternalFunction("memchr", types.intp(types.intp, types.intc, types.intp))


def tag_key(name: str) -> int:
    """The key of a tag's name, as `read_name` makes it."""
    return reduce(lambda key, letter: (key * 97 + letter) & KEY_MASK, name.encode(), 0)


def tag_table() -> tuple[Array, Array]:
    """A hash table from the key of a tag's name to the tag's kind."""
    keys, kinds = np.zeros(SLOT_MASK + 1, np.int64), np.zeros(SLOT_MASK + 1, np.uint8)
    for kind, names in TAGS.items():
        for name in names.split():
            slot = key = tag_key(name)
            while keys[slot & SLOT_MASK]:
                slot += 1
            keys[slot & SLOT_MASK], kinds[slot & SLOT_MASK] = key, kind
    return keys, kinds


KEYS, KINDS = tag_table()


@inlined
def byte(html: Array, at: Any) -> int:
    """An unsigned index spares the test for a negative one."""
    return np.int64(html[np.uint64(at)])  # type: ignore[return-value]


@inlined
def find(html: Array, value: int, start: int) -> int:
    """Where a byte next stands, or the length."""
    base = np.int64(html.ctypes.data)
    found = memchr(base + start, value, max(len(html) - start, 0))
    return found - base if found else len(html)


@inlined
def read_name(html: Array, at: int) -> tuple[int, int]:
    """The key of the tag name that starts here, and where the name ends."""
    key = 0
    while at < len(html):
        letter = byte(html, at)
        if letter <= SPACE or letter == GREATER or letter == SLASH:
            break
        key = (key * 97 + (letter | 32)) & KEY_MASK
        at += 1
    return key, at


@inlined
def kind_of(key: int) -> int:
    slot = key & SLOT_MASK
    while KEYS[slot] and KEYS[slot] != key:
        slot = (slot + 1) & SLOT_MASK
    return byte(KINDS, slot)


@inlined
def read_value(html: Array, at: int) -> tuple[int, int, int]:
    """For the value of an attribute, after its `=`: its start, its end, and the place past any closing mark."""
    while at < len(html) and byte(html, at) <= SPACE:
        at += 1
    if at < len(html) and (byte(html, at) == DOUBLE or byte(html, at) == SINGLE):
        end = find(html, byte(html, at), at + 1)
        return at + 1, end, end + 1
    end = at
    while end < len(html) and byte(html, end) > SPACE and byte(html, end) != GREATER:
        end += 1
    return at, end, end


@inlined
def tag_end(html: Array, at: int) -> int:
    """Where the `>` of a tag stands, passing over quoted values."""
    while at < len(html) and byte(html, at) != GREATER:
        at = read_value(html, at + 1)[2] if byte(html, at) == EQUALS else at + 1
    return at


@inlined
def comment_end(html: Array, start: int) -> int:
    """Where the `>` of a comment, a doctype or a processing instruction stands."""
    at = find(html, GREATER, start)
    if at - start > 3 and html[start + 1] == BANG and html[start + 2] == DASH and html[start + 3] == DASH:
        while at < len(html):
            last = at - 1 - (html[at - 1] == BANG)
            if html[last] == DASH and html[last - 1] == DASH:
                break
            at = find(html, GREATER, at + 1)
    return at


@inlined
def closing_tag(html: Array, key: int, at: int) -> int:
    """Where the end tag of an element that holds no markup starts."""
    at = find(html, LESS, at)
    while at + 2 < len(html):
        if byte(html, at + 1) == SLASH and read_name(html, at + 2)[0] == key:
            return at
        at = find(html, LESS, at + 1)
    return len(html)


@inlined
def holds(html: Array, start: int, end: int, word: Array) -> bool:
    for at in range(start, end - len(word) + 1):
        matched = 0
        while matched < len(word) and byte(html, at + matched) | 32 == byte(word, matched):
            matched += 1
        if matched == len(word):
            return True
    return False
