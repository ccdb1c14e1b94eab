"""The two compiled passes on either side of the HTML parser.

`strip_tags` leaves out what cannot change a page's words (scripts, comments, attributes, inline tags), which is most of
a page and most of what stalls a parser. `flatten` turns the parser's own balanced markup into text and sections.
Throughout, `html` and `out` are one-dimensional uint8 arrays of UTF-8, and `size` is how much of `out` is written.
"""
# ruff: noqa: SIM109  (numba compiles `in` to a loop)

from functools import reduce
from typing import Any

import numpy as np
from numba import types

from ingroup.documents import Section
from ingroup.native.jit import Array, inlined, kernel
from ingroup.native.simd import copy, put
from ingroup.readers.limits import MAX_DEPTH, MAX_ROW, MAX_TAGS

INLINE, GAP, CODE, LITERAL, META, LINE, BLOCK, NESTING, TABLE, CELL, ANCHOR, QUOTE, BLOCKQUOTE, HIDDEN = range(14)
TAGS = {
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
SEMICOLON, BLOCK_END = b";\f"  # a form feed is white space to the parser, and stands for the end of a block
HREF, KEYWORDS, ESCAPED_LESS = (np.frombuffer(word, np.uint8) for word in (b"href", b"keywords", b"&lt;"))
PAST_LIMITS, LEFT_OPEN = -1, -2
IN_LINK, IN_QUOTE = int(Section.LINK), int(Section.QUOTE)
SLOT_MASK, KEY_MASK = 1023, (1 << 55) - 1

memchr: Any = types.ExternalFunction("memchr", types.intp(types.intp, types.intc, types.intp))


def tag_table() -> tuple[Array, Array]:
    """A hash table from the key of a tag's name, as `read_name` makes it, to the tag's kind."""
    keys, kinds = np.zeros(SLOT_MASK + 1, np.int64), np.zeros(SLOT_MASK + 1, np.uint8)
    for kind, names in TAGS.items():
        for name in names.split():
            slot = key = reduce(lambda key, letter: (key * 97 + letter) & KEY_MASK, name.encode(), 0)
            while keys[slot & SLOT_MASK]:
                slot += 1
            keys[slot & SLOT_MASK], kinds[slot & SLOT_MASK] = key, kind
    return keys, kinds


KEYS, KINDS = tag_table()


@inlined
def byte(html: Array, at: int) -> int:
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
def tag_end(html: Array, at: int) -> int:
    """Where the `>` of a tag stands, passing over quoted values."""
    while at < len(html) and byte(html, at) != GREATER:
        at += 1
        if byte(html, at - 1) == EQUALS:
            while at < len(html) and byte(html, at) <= SPACE:
                at += 1
            if at < len(html) and (byte(html, at) == DOUBLE or byte(html, at) == SINGLE):
                at = find(html, byte(html, at), at + 1) + 1
            else:
                while at < len(html) and byte(html, at) > SPACE and byte(html, at) != GREATER:
                    at += 1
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


@kernel
def strip_tags(html: Array, out: Array, with_blocks: bool) -> int:
    """Write a page's text and bare structure to `out`, which is four times its size. Gives their size, or PAST_LIMITS.

    The parser needs block tags only to tell where a quotation or a drawing with no end tag ends. Without `with_blocks`
    only their BLOCK_END is written, and a page that turns out to need them gives LEFT_OPEN.
    """
    at = size = tags = depth = unclosed = 0
    spaced = True
    while at < len(html):
        letter = byte(html, at)
        if letter != LESS:
            blank = letter <= SPACE
            put(out, size, max(letter, SPACE))
            size += not (blank & spaced)
            spaced = blank
            at += 1
            continue
        following = byte(html, at + 1) if at + 1 < len(html) else SPACE
        closing = following == SLASH
        if following == BANG or following == QUESTION:
            at = comment_end(html, at) + 1
            continue
        if not (closing or 97 <= following | 32 <= 122):
            size, spaced, at = copy(out, size, ESCAPED_LESS, 0, 4), False, at + 1
            continue
        key, name_end = read_name(html, at + 1 + closing)
        kind, start, end = kind_of(key), at, tag_end(html, name_end)
        at = end + 1
        if kind == INLINE or end >= len(html):
            continue
        empty = byte(html, end - 1) == SLASH
        if kind == GAP:
            size, spaced = put(out, size, SPACE), True
        elif kind == CODE or kind == LITERAL:
            if not (closing or empty):
                at = min(find(html, GREATER, closing_tag(html, key, at)) + 1, len(html))
                size = copy(out, size, html, start, at - start if kind == LITERAL else 0)
        elif kind == META:
            size = copy(out, size, html, start, at - start if holds(html, name_end, end, KEYWORDS) else 0)
        elif not ((kind == HIDDEN and empty) or (kind == ANCHOR and not (closing or holds(html, name_end, end, HREF)))):
            if kind < ANCHOR and size and byte(out, size - 1) != BLOCK_END:
                size = put(out, size - (byte(out, size - 1) == SPACE), BLOCK_END)
            if kind >= (BLOCK if with_blocks else TABLE):
                size = put(out, copy(out, size, html, start, name_end - start), GREATER)
            spaced |= kind < ANCHOR
            step, tags = 1 - 2 * closing, tags + 1
            if kind >= QUOTE:
                unclosed = max(unclosed + step, 0)
            if kind >= QUOTE or kind == NESTING or kind == TABLE:
                depth = max(depth + step, 0)
            if tags > MAX_TAGS or depth > MAX_DEPTH:
                return PAST_LIMITS
    return LEFT_OPEN if unclosed and not with_blocks else size


@inlined
def separate(out: Array, size: int, first: int, separator: int) -> int:
    """End a word or a block. A line break takes the place of a space, and neither comes twice."""
    if size == first:
        return size
    if byte(out, size - 1) > SPACE:
        return put(out, size, separator)
    return put(out, size - 1, min(separator, byte(out, size - 1)))


@inlined
def copy_words(html: Array, at: int, out: Array, size: int) -> tuple[int, int]:
    """Copy words and the single spaces between them, up to anything else. Gives the new `at` and `size`."""
    previous = 0
    while at < len(html):
        letter = byte(html, at)
        if (letter < SPACE) | (letter == LESS) | (letter == AMPERSAND) | ((letter == SPACE) & (previous == SPACE)):
            break
        at, size, previous = at + 1, put(out, size, letter), letter
    return at, size


@inlined
def unescaped(initial: int) -> int:
    """The character for `&lt;`, `&gt;`, `&nbsp;` or `&amp;`, by its first letter."""
    return (
        LESS if initial == ord("l") else GREATER if initial == ord("g") else SPACE if initial == ord("n") else AMPERSAND
    )


@inlined
def add_section(sections: Array, count: int, out: Array, start: int, end: int, section: int) -> int:
    while start < end and byte(out, start) <= SPACE:
        start += 1
    while start < end and byte(out, end - 1) <= SPACE:
        end -= 1
    sections[count], sections[count + 1], sections[count + 2] = start, end, section
    return count + 3 * (start < end)


@kernel
def flatten(html: Array, out: Array, first: int, sections: Array) -> tuple[int, int]:
    """Write the text of the parser's markup to `out` from `first` on, and its sections' triples to `sections`.

    `sections` is a flat int32 array of start, end and Section. Gives how much of each array is used. The markup is
    balanced, has no attributes that matter, and escapes only `&`, `<`, `>` and the no-break space.
    """
    at = count = hidden = links = quotes = link_start = quote_start = 0
    size, link_end = first, -1
    while at < len(html):
        letter = byte(html, at)
        at += 1
        if letter == LESS:
            closing = byte(html, at) == SLASH
            key, at = read_name(html, at + closing)
            kind, step, at = kind_of(key), 1 - 2 * closing, tag_end(html, at) + 1
            if kind == HIDDEN:
                hidden += step
                size = separate(out, size, first, SPACE)
            elif kind == ANCHOR:
                links += step
                if closing and links == 0:
                    count, link_end = add_section(sections, count, out, link_start, size, IN_LINK), size
                elif not closing and links == 1:
                    link_start = size = separate(out, size, first, SPACE) if size == link_end else size
            elif kind != META:
                size = separate(out, size, first, SPACE if kind == QUOTE else NEWLINE)
            if kind == QUOTE or kind == BLOCKQUOTE:
                quotes += step
                if closing and quotes == 0:
                    count = add_section(sections, count, out, quote_start, size, IN_QUOTE)
                elif not closing and quotes == 1:
                    quote_start = size
        elif hidden:
            at = find(html, LESS, at)
        elif letter == AMPERSAND:
            letter, at = unescaped(byte(html, at)), find(html, SEMICOLON, at) + 1
            size = separate(out, size, first, SPACE) if letter == SPACE else put(out, size, letter)
        elif letter <= SPACE:
            size = separate(out, size, first, NEWLINE if letter == BLOCK_END else SPACE)
        else:
            at, size = copy_words(html, at - 1, out, size)
    while size and out[size - 1] <= SPACE:
        size -= 1
    return size, count


def stripped(html: bytes, start: int) -> bytes | None:
    """What the parser is to be given of `html[start:]`. None if that is past the limits."""
    content, out = np.frombuffer(html, np.uint8, offset=start), np.empty(4 * len(html), np.uint8)
    if (size := strip_tags(content, out, False)) == LEFT_OPEN:
        size = strip_tags(content, out, True)
    return None if size == PAST_LIMITS or size > MAX_ROW else out[:size].tobytes()


def flattened(heading: bytes, body: bytes) -> tuple[str, bytes]:
    """The heading and the text of the parser's markup, and the sections of that text."""
    first = len(heading) + 1 if heading else 0
    out, sections = np.empty(first + len(body), np.uint8), np.empty(len(body) + 3, np.int32)
    out.data[:first] = (heading + b"\n")[:first]
    size, count = flatten(np.frombuffer(body, np.uint8), out, first, sections)
    return str(out.data[:size], "utf-8"), sections[:count].tobytes()
