"""Telling a writer's own words from those in quotation marks or [quote], in a page's quote box, or in quoted lines."""

from typing import Any

import numpy as np

from ingroup.documents import Section
from ingroup.native.jit import Array, inlined, kernel
from ingroup.text.characters import BLOCK, PAUSE, QUOTATION_MARK, SENTENCE, decode
from ingroup.text.mail import mark_replies
from ingroup.text.quoted_lines import initials_end, mark_quoted_lines, next_marked
from ingroup.text.tokens import Spans, Tokens, gather

QUOTE = int(Section.QUOTE)
OPENS, CLOSES, EITHER, MAY_CLOSE, INCHES = 1, 2, 3, 4, 5
STYLES = (
    ("", "", '"＂'),
    ("“„‟\x93", "”\x94", ""),
    ("«‹", "»›", ""),
    ("「『", "」』", ""),
    ("[", "", ""),
    ("‘‚`", "’", "'"),
)
"""Marks that pair with each other: those that usually open, those that usually close, and those that do either."""
FORUM_TAG = len(STYLES) - 2  # [quote] and [/quote]
SINGLE = len(STYLES) - 1  # also apostrophes, so they count only in clear pairs
TAG_NAME = np.frombuffer(b"quote", np.uint8)
WAYS = [(marks, style, way) for style, ways in enumerate(STYLES) for way, marks in enumerate(ways, 1)]
MARKS = np.array([(ord(mark), style, way) for marks, style, way in WAYS for mark in marks])
BEFORE_OPENING = np.array([chr(byte) in " \t\r\n([" for byte in range(256)])
AFTER_CLOSING = np.array([chr(byte) in " \t\r\n)].,;:!?" for byte in range(256)])
AFTER_TAG_NAME = np.array([chr(byte) in "]=: " for byte in range(256)])
LEADS_IN, ROUNDS_OFF = (np.array([chr(byte) in marks for byte in range(256)]) for marks in ("\r\n:,", ".,!?"))
DEEPEST = 32
REACH = 250  # tokens that a mark with no partner can cover, or a doubtful pair across paragraphs
LONGEST = 2500  # and a clear pair


def separate_quotations(tokens: Tokens) -> tuple[Tokens, Spans]:
    """The same documents with their quoted words moved to the end, and two spans for each: its own, then the quoted."""
    texts, marks = tokens.texts, mark_replies(tokens)
    documents = texts.data, texts.begins, texts.ends, tokens.offsets
    if len(rows := mark_quotations(*documents, tokens.start, tokens.end, marks)):
        mark_quoted_lines(*documents, tokens.start, marks, rows)
    first, places, bounds = order_runs(marks, tokens.offsets)
    word, start, end, marks = (gather(column, first, places) for column in (*tokens.columns[:3], marks))
    return Tokens(texts, tokens.lexicon, word, start, end, marks, tokens.offsets), Spans(bounds[:-1], bounds[1:])


@inlined
def cover(marks: Array, first: int, last: int) -> None:
    for token in range(first, last):
        marks[token] |= QUOTE


@inlined
def block_end(marks: Array, first: int, last: int) -> int:
    for token in range(first + 1, last):
        if marks[token] & BLOCK:
            return token
    return last


@inlined
def tag_way(data: Array, after: int) -> int:
    closing = data[after] == ord("/")
    for place in range(len(TAG_NAME)):
        if data[after + closing + place] | 32 != TAG_NAME[place]:
            return 0
    return 0 if not AFTER_TAG_NAME[data[after + closing + len(TAG_NAME)]] else CLOSES if closing else OPENS


@inlined
def single_way(data: Array, at: int, after: int, next_word: int, free_before: bool) -> int:
    """After an s it may be a possessive, and before a digit it is a year."""
    if after == next_word:
        return 0 if ord("0") <= data[after] <= ord("9") else OPENS
    return 0 if free_before else MAY_CLOSE if data[at - 1] == ord("s") else CLOSES


@inlined
def read_mark(data: Array, at: Any, width: int, point: int, first: bool, next_word: Any) -> tuple[int, int]:
    """The style of a quotation mark and the way that it faces, by what is around it. The way is 0 if it is none."""
    for row in range(len(MARKS)):
        if MARKS[row, 0] == point:
            style, free_before = MARKS[row, 1], first or BEFORE_OPENING[data[at - 1]]
            if style == FORUM_TAG:
                return style, tag_way(data, at + width)
            if style == SINGLE:
                return style, single_way(data, at, at + width, next_word, free_before)
            if style < 2 and not first and ord("0") <= data[at - 1] <= ord("9"):
                return style, INCHES
            if free_before == AFTER_CLOSING[data[at + width]]:
                return style, MARKS[row, 2]
            return style, OPENS if free_before else CLOSES
    return 0, 0


@inlined
def paragraph_breaks(data: Array, start: Array, end: Array, marks: Array, first: int, last: int) -> int:
    """How often, up to twice, a line ends with a sentence or is blank. Other line breaks may only wrap the text."""
    breaks = 0
    for token in range(first + 1, last):
        if marks[token] & BLOCK:
            ends = 0
            for at in range(end[token - 1], start[token]):
                ends += data[at] == ord("\n") or (ROUNDS_OFF[data[at]] and data[at] != ord(","))
            breaks += ends > 1
            if breaks == 2:
                break
    return breaks


@inlined
def opens_clearly(data: Array, start: Array, end: Array, token: int) -> bool:
    """Whether a quotation starts a line, follows a colon or a comma, or starts with a capital."""
    clear = token == 0 or ord("A") <= data[start[token]] <= ord("Z")
    for at in range(end[max(token - 1, 0)], start[token]):
        clear |= LEADS_IN[data[at]]
    return clear


@inlined
def is_pointer(data: Array, at: int) -> bool:
    """Whether a closing mark is like that of `Next »`, which ends no sentence."""
    return bool(data[at - 1] == ord(" ") and not (ROUNDS_OFF[data[at - 2]] or ROUNDS_OFF[data[at + 2]]))


@inlined
def may_pair(data: Array, start: Array, end: Array, marks: Array, first: int, last: int, at: int, way: int) -> bool:
    """Whether the mark at `at` can close one before the token `first`. Across paragraphs it may be a stray."""
    breaks = paragraph_breaks(data, start, end, marks, first, min(last, first + LONGEST))
    if breaks == 0:
        return True
    opening, ends_line = opens_clearly(data, start, end, first), last == len(marks) or marks[last] & BLOCK != 0
    if way == INCHES:  # or a year
        return opening and ends_line and last - first <= REACH and ord("0") <= data[at - 3] <= ord("9")
    if way == MAY_CLOSE or is_pointer(data, at):
        return False
    closing = ROUNDS_OFF[data[at - 1]] or ends_line
    if opening and closing:
        return last - first <= LONGEST
    return last - first <= REACH and (opening or closing or (breaks == 1 and way != EITHER))


@inlined
def follows_initials(data: Array, start: Array, marks: Array, token: int) -> bool:
    at = int(np.int64(start[token - 1]))
    return bool((token == 1 or marks[token - 1] & BLOCK != 0) and initials_end(data, at) > at)


@kernel
def mark_quotations(
    data: Array, begins: Array, ends: Array, offsets: Array, start: Array, end: Array, marks: Array
) -> Array:
    """Add QUOTE to `marks`, from the arrays of Texts and Tokens. Gives the documents where a line starts with `>`."""
    stacks, rows, count = np.empty((len(STYLES), 2 + DEEPEST), np.int64), np.empty(len(begins), np.int64), 0
    token, row = next_marked(marks, 0, len(marks), QUOTATION_MARK), 0
    while token < len(marks):
        while offsets[row + 1] <= token:
            row += 1
        first, last, rows[count] = offsets[row], offsets[row + 1], row
        count += pair_marks(data, begins[row], ends[row], start[first:last], end[first:last], marks[first:last], stacks)
        token = next_marked(marks, last, len(marks), QUOTATION_MARK)
    return rows[:count]


@inlined
def pair_marks(data: Array, begin: int, finish: int, start: Array, end: Array, marks: Array, stacks: Array) -> bool:
    """The same for the one document `data[begin:finish]`. `start`, `end` and `marks` are (its tokens,).

    `stacks` (styles, 2 + DEEPEST) is scratch space: for each style its depth, its last pair, and its open marks.
    """
    count, quotes_lines = len(marks), False
    for style in range(len(stacks)):
        stacks[style, 0], stacks[style, 1] = 0, -REACH
    token = -1
    while token < count:
        token = next_marked(marks, token + 1, count, QUOTATION_MARK)
        at, stop = np.int64(end[token - 1]) if token else begin, np.int64(start[token]) if token < count else finish
        inside_word = 0 < token < count and stop - at == 1 and data[at] == ord('"')  # as in Hebrew abbreviations
        line_start = token == 0 or follows_initials(data, start, marks, token)
        while at < stop and not inside_word:
            point, width = decode(data, at)
            quotes_lines |= point == ord(">") and line_start
            line_start = point == ord("\n") or point == ord("\r") or (line_start and point <= ord(" "))
            style, way = read_mark(data, at, width, point, at == begin, stop if token < count else -1)
            if way == OPENS or (way == EITHER and stacks[style, 0] == 0):
                if stacks[style, 0] == DEEPEST:
                    close_unpaired(marks, stacks, style)
                stacks[style, 2 + stacks[style, 0]] = token
                stacks[style, 0] += 1
            elif way:
                close(data, start, end, marks, stacks, style, token, at, way)
            at += width
    for style in range(len(stacks)):
        close_unpaired(marks, stacks, style)
    return quotes_lines


@inlined
def close(
    data: Array, start: Array, end: Array, marks: Array, stacks: Array, style: int, token: int, at: Any, way: int
) -> None:
    """Take the closing mark at the byte `at`, before `token`."""
    depth, recent = stacks[style, 0], stacks[style, 1]
    if depth == 0:  # perhaps a mark within the last quotation closed it too early
        near = style != SINGLE and way != INCHES and token - recent < REACH
        clear = ROUNDS_OFF[data[at - 1]] and (token == len(marks) or marks[token] & BLOCK != 0)
        if near and (clear or not paragraph_breaks(data, start, end, marks, recent, token)):
            cover(marks, recent, token)
        return
    first = stacks[style, 1 + depth]
    if style == FORUM_TAG or may_pair(data, start, end, marks, first, token, at, way):
        stacks[style, 0], stacks[style, 1] = depth - (way != MAY_CLOSE), first
        if style != SINGLE or token - first <= REACH:
            cover(marks, first, token)
    elif way != INCHES:
        close_unpaired(marks, stacks, style)


@inlined
def close_unpaired(marks: Array, stacks: Array, style: int) -> None:
    """A quotation of several paragraphs opens each and closes only the last."""
    for level in range(stacks[style, 0]):
        first = stacks[style, 2 + level]
        if style != SINGLE or (0 < first < len(marks) and marks[first] & BLOCK):
            cover(marks, first, block_end(marks, first, min(len(marks), first + REACH)))
    stacks[style, 0] = 0


@kernel
def order_runs(marks: Array, offsets: Array) -> tuple[Array, Array, Array]:
    """The arguments of `gather` that put each document's quoted tokens last. Each run is marked as a new sentence.

    The last array (2 * documents + 1,) has the bounds of each document's own words and of its quoted ones.
    """
    first, places = np.empty(len(marks) + 1, np.int64), np.empty(len(marks) + 2, np.int64)
    bounds, count, place = np.empty(2 * len(offsets) - 1, np.int64), 0, 0
    quoted, past = next_marked(marks, 0, len(marks), QUOTE), -1  # the next quoted token, and the end of the last run
    for part in range(len(bounds) - 1):
        token, last, bounds[part] = offsets[part // 2], offsets[part // 2 + 1], place
        if quoted >= last:
            token = last if part % 2 else token
        while token < last:
            stop = last if quoted >= last else run_end(marks, token, last)
            if (marks[token] & QUOTE != 0) == part % 2:
                marks[token] |= PAUSE | SENTENCE
                first[count], places[count] = token, place
                count, place, past = count + (token != past), place + stop - token, stop
            token = stop
        if part % 2 and quoted < last:
            quoted = next_marked(marks, last, len(marks), QUOTE)
    places[count] = bounds[-1] = place
    return first[:count], places[: count + 1], bounds


@inlined
def run_end(marks: Array, token: int, last: int) -> int:
    """Of own words, or of quoted ones."""
    stop = next_marked(marks, token, last, QUOTE)
    while marks[token] & QUOTE and stop < last and marks[np.uint64(stop)] & QUOTE:
        stop += 1
    return stop
