"""The two compiled passes on either side of the HTML parser.

`strip_tags` leaves out what cannot change a page's words (scripts, comments, attributes, inline tags), which is most of
a page and most of what stalls a parser. `flatten` turns the parser's own balanced markup into text and sections.
Throughout, `html` and `out` are one-dimensional uint8 arrays of UTF-8, and `size` is how much of `out` is written.
PADDING zero bytes lie past the end of `html`, and `out` has as many to spare.
"""
# ruff: noqa: SIM109  (numba compiles `in` to a loop)

import numpy as np

from ingroup.documents import Section
from ingroup.native.jit import Array, inlined, kernel, trailing_zeros
from ingroup.native.simd import PADDING, WINDOW, bytes_between, copy, put
from ingroup.readers.box_names import NAMES_POST, NAMES_QUOTE, box_names, ends_with_label, read_attributes
from ingroup.readers.limits import MAX_DEPTH, MAX_ROW, MAX_TAGS
from ingroup.readers.tags import (
    AMPERSAND,
    ANCHOR,
    BANG,
    BLOCK,
    BLOCKQUOTE,
    CODE,
    DOUBLE,
    GAP,
    GREATER,
    HIDDEN,
    INLINE,
    LESS,
    LITERAL,
    META,
    NESTING,
    NEWLINE,
    QUESTION,
    QUOTE,
    SLASH,
    SPACE,
    SPAN,
    TABLE,
    byte,
    closing_tag,
    comment_end,
    find,
    holds,
    kind_of,
    read_name,
    tag_end,
    tag_key,
)

SEMICOLON, BLOCK_END = b";\f"  # a form feed is white space to the parser, and stands for the end of a block
HREF, KEYWORDS, ESCAPED_LESS, ESCAPED_GREATER, RULE, SPAN_START, SPAN_END = (
    np.frombuffer(word, np.uint8) for word in (b"href", b"keywords", b"&lt;", b"&gt;", b"-----", b"<span", b"</span>")
)
BOXED = b"<!--boxed-->"  # as in parser_process.py
PRE = tag_key("pre")
TEXT, BLOCKS, BOXES = range(3)  # how much of a page's structure the parser is given
PAST_LIMITS, NEEDS_BLOCKS, NEEDS_BOXES = -3, -BLOCKS, -BOXES
LONGEST_ATTRIBUTES = 2000  # bytes
IN_LINK, IN_QUOTE = int(Section.LINK), int(Section.QUOTE)


@inlined
def copy_words(html: Array, at: int, out: Array, size: int) -> tuple[int, int]:
    """Copy a byte, then words and the single spaces between them up to anything else. Gives the new `at` and `size`."""
    blanks, one = bytes_between(html, at, 0, SPACE), np.uint64(1)
    stops = bytes_between(html, at, 0, SPACE - 1) | (blanks & blanks << one) | one << np.uint64(WINDOW - 1)
    stops |= bytes_between(html, at, LESS, LESS) | bytes_between(html, at, AMPERSAND, AMPERSAND)
    length = int(np.int64(trailing_zeros(stops & ~one)))
    copy(out, size, html, at, WINDOW)
    return at + length, size + length


@inlined
def quotes_by_line(html: Array, at: int, end: int) -> bool:
    """Whether preformatted text has a line such as `> yes` or `-----Original Message-----`."""
    while at + 8 < end:
        at += byte(html, at) == NEWLINE
        marked = 4 if holds(html, at, at + 4, ESCAPED_GREATER) else byte(html, at) == GREATER
        if marked and byte(html, at + marked) != AMPERSAND and byte(html, at + marked) != GREATER:
            return True
        if holds(html, at, at + 5, RULE) and byte(html, at + 7) >= ord("a"):
            return True
        at = find(html, NEWLINE, at)
    return False


@inlined
def put_attributes(out: Array, size: int, html: Array, start: int, end: int, wanted: bool) -> int:
    """End a tag whose name is written."""
    return put(
        out, copy(out, size, html, start, end - start if wanted and end - start <= LONGEST_ATTRIBUTES else 0), GREATER
    )


@kernel
def strip_tags(html: Array, out: Array, detail: int, names: Array) -> int:
    """Write a page's text and bare structure to `out`, which is four times its size. Gives their size, or PAST_LIMITS.

    At the `detail` TEXT a block tag is only a BLOCK_END, which does for most pages. One with a quotation or a drawing
    that has no end tag gives NEEDS_BLOCKS. One that may have a quote box, or a post in a `blockquote`, gives
    NEEDS_BOXES: at that detail the tags that `names`, from `box_names`, picks out keep their attributes.
    """
    at = size = tags = depth = unclosed = seen = quoted = quote_start = pre_end = lines_end = 0
    spans = 0  # a bit for each open `span`, set if it was written
    spaced = True
    while at < len(html):
        letter = byte(html, at)
        if letter <= SPACE:
            if at < lines_end and letter == NEWLINE:
                size, spaced = put(out, size, BLOCK_END), True
            put(out, size, SPACE)
            at, size, spaced = at + 1, size + (not spaced), True
            continue
        if letter != LESS:
            at, size = copy_words(html, at, out, size)
            spaced = byte(out, size - 1) == SPACE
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
        kind, start = kind_of(key), at
        end, named = read_attributes(html, name_end, kind, names)
        at = end + 1
        if detail != BOXES and (named & NAMES_QUOTE or ends_with_label(out, size - spaced, names)):
            return NEEDS_BOXES
        if kind == INLINE or end >= len(html):
            continue
        empty = byte(html, end - 1) == SLASH
        seen |= named
        if kind == SPAN:
            if detail == BOXES and closing:
                size, spans = copy(out, size, SPAN_END, 0, len(SPAN_END) * (spans & 1)), spans >> 1
            elif detail == BOXES and not empty:
                spans = (spans << 1 | (named > 0)) & (1 << 62) - 1
                if named:
                    size = put_attributes(out, copy(out, size, SPAN_START, 0, 5), html, name_end, end, True)
        elif kind == GAP:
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
            if kind >= (TABLE if detail == TEXT else BLOCK):
                wanted = detail == BOXES and (kind == BLOCKQUOTE or (named > 0 and not empty))
                size = put_attributes(out, copy(out, size, html, start, name_end - start), html, name_end, end, wanted)
            if key == PRE and at > pre_end and not closing:
                pre_end = closing_tag(html, key, at)
                lines_end = pre_end if quotes_by_line(html, at, pre_end) else 0
            spaced |= kind < ANCHOR
            step, tags = 1 - 2 * closing, tags + 1
            if kind == BLOCKQUOTE:
                quoted, quote_start = quoted + (size - quote_start if unclosed else 1), size
            if kind >= QUOTE:
                unclosed = max(unclosed + step, 0)
            if kind >= QUOTE or kind == NESTING or kind == TABLE:
                depth = max(depth + step, 0)
            if tags > MAX_TAGS or depth > MAX_DEPTH:
                return PAST_LIMITS
    if detail == TEXT and quoted and (seen & NAMES_POST or 3 * quoted > size or unclosed):
        return NEEDS_BOXES
    return NEEDS_BLOCKS if detail == TEXT and unclosed else size


@inlined
def separate(out: Array, size: int, first: int, separator: int) -> int:
    """End a word or a block. A line break takes the place of a space, and neither comes twice."""
    if size == first:
        return size
    if byte(out, size - 1) > SPACE:
        return put(out, size, separator)
    return put(out, size - 1, min(separator, byte(out, size - 1)))


@inlined
def entity_byte(initial: int) -> int:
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


@inlined
def role_of(html: Array, end: int) -> int:
    """The letter of a last attribute `p=""` or `q=""`, in the tag that ends just before `end`. Or else 0."""
    marked = byte(html, end - 2) == DOUBLE and byte(html, end - 3) == DOUBLE and byte(html, end - 6) == SPACE
    return byte(html, end - 5) if marked else 0


@kernel
def flatten(html: Array, out: Array, first: int, sections: Array) -> tuple[int, int]:
    """Write the text of the parser's markup to `out` from `first` on, and its sections' triples to `sections`.

    `sections` is a flat int32 array of start, end and Section. Gives how much of each array is used. The markup is
    balanced but for stray `</a>`, has no attributes that matter but those of `mark_quote_boxes`, and escapes only
    `&`, `<`, `>` and the no-break space.
    """
    at = count = hidden = links = quotes = link_start = quote_start = quote_key = 0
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
                was_open, links = links > 0, max(links + step, 0)
                if closing and was_open and links == 0:
                    count, link_end = add_section(sections, count, out, link_start, size, IN_LINK), size
                elif not closing and links == 1:
                    link_start = size = separate(out, size, first, SPACE) if size == link_end else size
            elif kind != META and kind != SPAN:
                size = separate(out, size, first, SPACE if kind == QUOTE else NEWLINE)
            if quotes:
                quotes += step * (key == quote_key)
                if quotes == 0:
                    count = add_section(sections, count, out, quote_start, size, IN_QUOTE)
            elif not closing and kind != META:
                role = role_of(html, at)
                if role == ord("q") or ((kind == QUOTE or kind == BLOCKQUOTE) and role != ord("p")):
                    quotes, quote_key, quote_start = 1, key, size
        elif hidden:
            at = find(html, LESS, at)
        elif letter == AMPERSAND:
            letter, at = entity_byte(byte(html, at)), find(html, SEMICOLON, at) + 1
            size = separate(out, size, first, SPACE) if letter == SPACE else put(out, size, letter)
        elif letter <= SPACE:
            size = separate(out, size, first, NEWLINE if letter == BLOCK_END else SPACE)
        else:
            at, size = copy_words(html, at - 1, out, size)
    while size and out[size - 1] <= SPACE:
        size -= 1
    return size, count


def padded(html: bytes) -> Array:
    return np.frombuffer(html + bytes(PADDING), np.uint8)[:-PADDING]


def stripped(html: bytes, start: int) -> bytes | None:
    """What the parser is to be given of `html[start:]`. None if that is past the limits."""
    content, out = padded(html)[start:], np.empty(4 * len(html) + PADDING, np.uint8)
    detail, size = TEXT, strip_tags(content, out, TEXT, box_names())
    if size in (NEEDS_BLOCKS, NEEDS_BOXES):
        detail, size = -size, strip_tags(content, out, -size, box_names())
    return None if size == PAST_LIMITS or size > MAX_ROW else BOXED * (detail == BOXES) + out[:size].tobytes()


def page_text(heading: bytes, body: bytes) -> tuple[bytes, bytes]:
    """The heading and the text of the parser's markup, and the sections of that text."""
    first = len(heading) + 1 if heading else 0
    out, sections = np.empty(first + len(body) + PADDING, np.uint8), np.empty(len(body) + 3, np.int32)
    out.data[:first] = (heading + b"\n")[:first]
    size, count = flatten(padded(body), out, first, sections)
    return out[:size].tobytes(), sections[:count].tobytes()
