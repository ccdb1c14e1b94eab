"""Lines that are quoted by `>`: in mail, in Markdown, where a wrapped line needs no mark, and by Discord's `>>>`."""

import numpy as np

from ingroup.documents import Section
from ingroup.native.jit import Array, inlined, kernel, trailing_zeros
from ingroup.native.simd import eight_bytes

QUOTE, OF_A_PAGE = int(Section.QUOTE), int(Section.TITLE | Section.LINK)
GREATER, LESS, SPACE, NEWLINE, RETURN, SLASH, BANG, COLON = b">< \n\r/!:"
START, END, WIDTH, DEPTH, KIND = range(5)  # the columns of `lines`; DEPTH counts the marks that stand together
BLANK, PLAIN, POST_LINK, EMPTY_QUOTE, QUOTED = range(5)
NARROWEST, WIDEST = 30, 130  # characters at which text is wrapped
SLACK = 6  # by which a line may have been broken early
LONG_NUMBER = 5  # digits that are a post's number even where a word runs on from them
MOST_INITIALS = 3
LONGEST_MESSAGE = 4000  # characters, on Discord
ENDS_SENTENCE, CLOSING = (np.array([chr(byte) in marks for byte in range(256)]) for marks in (".!?", "\"')*_"))


@inlined
def next_marked(marks: Array, token: int, last: int, mark: int) -> int:
    """The first token from here on that has a mark, or `last`. Eight are looked at together."""
    while token + 8 <= last:
        found = eight_bytes(marks, token) & np.uint64(mark * 0x0101010101010101)
        if found:
            return token + int(np.int64(trailing_zeros(found))) // 8
        token += 8
    while token < last and not marks[np.uint64(token)] & mark:
        token += 1
    return token


@inlined
def is_face_or_spoiler(data: Array, start: int, end: int) -> bool:
    """Whether a line starts with `>_<`, `>:(` or Reddit's `>!hidden!<`."""
    second, third = data[start + 1], data[start + 2]
    if second == BANG:
        for at in range(start + 2, end - 1):
            if data[at] == BANG and data[at + 1] == LESS:
                return True
    return bool(end - start > 2 and second != SPACE and (third == LESS or (second == COLON and third != SPACE)))


@inlined
def initials_end(data: Array, start: int) -> int:
    """Past the `AB` of `AB> `, as FidoNet and The Bat quote. Or else `start`."""
    at = start
    while at - start < MOST_INITIALS and ord("A") <= data[at] <= ord("Z"):
        at += 1
    return at if at - start > 1 and data[at] == GREATER else start


@inlined
def line_kind(data: Array, start: int, end: int, depth: int, depth_above: int) -> int:
    """`>>123` links to a post and `>>>/board/` to a board, unless a mail is quoted that deeply in the line above."""
    if depth == 0 or (depth == 1 and is_face_or_spoiler(data, start, end)):
        return PLAIN if start < end else BLANK
    at = start + depth
    while at < end and ord("0") <= data[at] <= ord("9"):
        at += 1
    numbered = at - start - depth >= (LONG_NUMBER if ord("a") <= data[at] | 32 <= ord("z") else 1)
    if depth > 1 and depth_above < 2 and (numbered or (depth == 3 and data[at] == SLASH)):
        return POST_LINK
    return QUOTED if start + depth < end else EMPTY_QUOTE


@inlined
def count_lines(data: Array, at: int, finish: int) -> int:
    """An upper bound on the number of lines in `data[at:finish]`."""
    count = 1
    for place in range(np.uint64(at), np.uint64(finish)):
        count += (data[place] == NEWLINE) | (data[place] == RETURN)
    return count


@inlined
def find_lines(data: Array, at: int, finish: int, lines: Array) -> int:
    """Fill a row of `lines` for each line of `data[at:finish]`, without the space around it, and give their count."""
    count = depth_above = 0
    while at < finish:
        while at < finish and data[at] <= SPACE and data[at] != NEWLINE and data[at] != RETURN:
            at += 1
        start, width, depth = at, 0, 0
        while data[np.uint64(at)] != NEWLINE and data[np.uint64(at)] != RETURN and at < finish:
            at, width = at + 1, width + (data[np.uint64(at)] & 0xC0 != 0x80)
        end, at = at, at + 1 + (data[at] == RETURN and data[at + 1] == NEWLINE)
        while end > start and data[end - 1] <= SPACE:
            end, width = end - 1, width - 1
        start = initials_end(data, start) if end - start > MOST_INITIALS else start
        while start + depth < end and data[start + depth] == GREATER:
            depth += 1
        kind = line_kind(data, start, end, depth, depth_above)
        lines[count, START], lines[count, END], lines[count, WIDTH] = start, end, width
        lines[count, DEPTH], lines[count, KIND] = depth, kind
        count, depth_above = count + 1, depth if kind >= EMPTY_QUOTE else 0
    return count


@inlined
def ends_sentence(data: Array, lines: Array, line: int) -> bool:
    end = lines[line, END]
    return bool(ENDS_SENTENCE[data[end - 1 - (CLOSING[data[end - 1]] and end - lines[line, START] > 1)]])


@inlined
def is_full(data: Array, lines: Array, line: int, width: int) -> bool:
    """Whether the next line's first word would not have fitted on this one."""
    at = lines[line + 1, START]
    while at < lines[line + 1, END] and data[at] != SPACE and at - lines[line + 1, START] < NARROWEST:
        at += 1
    return bool(lines[line, WIDTH] + 1 + at - lines[line + 1, START] + SLACK > width)


@inlined
def wrapped_end(data: Array, lines: Array, first: int) -> tuple[int, int]:
    """The line past those into which one was wrapped, and how many of the breaks were forced by the width."""
    line, width, forced = first, lines[first, WIDTH], 0
    while lines[line + 1, KIND] == PLAIN:
        width = max(width, lines[line + 1, WIDTH])
        full = is_full(data, lines, line, width)
        runs_on = not ends_sentence(data, lines, line) and 2 * lines[line, WIDTH] > width
        if width > WIDEST or lines[line, WIDTH] < NARROWEST or not (full or runs_on):
            break
        line, forced = line + 1, forced + full
    return line + 1, forced


@inlined
def breaks_mid_sentence(data: Array, lines: Array, line: int) -> bool:
    capital = ord("A") <= data[lines[line + 1, START]] <= ord("Z")
    return bool(lines[line, WIDTH] >= NARROWEST and not (capital or ends_sentence(data, lines, line)))


@inlined
def completes_sentence(data: Array, lines: Array, first: int, end: int) -> bool:
    """Whether a quoted line starts a sentence with a capital, and leaves it to the lines up to `end` to finish."""
    at = lines[first, START] + lines[first, DEPTH]
    capital = ord("A") <= data[at + (data[at] == SPACE)] <= ord("Z")
    return capital and not ends_sentence(data, lines, first) and ends_sentence(data, lines, end - 1)


@inlined
def paragraph_end(data: Array, lines: Array, first: int) -> int:
    """The line past a quotation that blank lines set off from the writer's words, as in Markdown. Or else 0."""
    end = first + 1
    while lines[end, KIND] == PLAIN:
        end += 1
    if end == first + 1 or lines[end, KIND] != BLANK or (first > 0 and lines[first - 1, KIND] != BLANK):
        return 0
    followed = lines[end + 1, KIND] == PLAIN
    if not ends_sentence(data, lines, first):
        wide = lines[first, WIDTH] >= max(2 * NARROWEST, lines[first + 1, WIDTH] // 2)
        runs_on = wide or breaks_mid_sentence(data, lines, first)
        return end if (followed and end > first + 2) or (runs_on and (followed or first > 0)) else 0
    by_sentence = True  # a line for each
    for line in range(first + 1, end):
        by_sentence &= ends_sentence(data, lines, line)
    runs_on = by_sentence or is_full(data, lines, first, lines[first + 1, WIDTH])
    return end if followed and end > first + 2 and runs_on else 0


@inlined
def quotation_end(data: Array, lines: Array, first: int, marks_each_line: bool) -> int:
    """The line past a quoted one and its unmarked continuation.

    In chats and on boards the next line is an answer, so it takes two signs of wrapping: a space after the mark, a
    break in mid-sentence, a sentence that the later lines complete, or lines of one width. Those last two say nothing
    where the writer marks each line of others.
    """
    spaced = data[lines[first, START] + lines[first, DEPTH]] == SPACE
    end = paragraph_end(data, lines, first) if spaced and not marks_each_line else 0
    if end:
        return end
    end, forced = wrapped_end(data, lines, first)
    if end == first + 1 or (first == 0 and end == 2 and len(lines) == 4):  # the second of two lines is an answer
        return first + 1
    signs = int(spaced) + int(breaks_mid_sentence(data, lines, first))
    if not marks_each_line:
        signs += int(forced >= 1 and completes_sentence(data, lines, first, end)) + int(forced >= 2) + int(forced >= 3)
    return end if signs >= 2 else first + 1


@inlined
def quotes_the_rest(data: Array, lines: Array, line: int) -> bool:
    """Whether this is the `>>>` of Discord or Slack, and not a third level of mail."""
    if lines[line, DEPTH] != 3:
        return False
    width = lines[line, WIDTH]
    for later in range(line + 1, len(lines)):
        width += lines[later, WIDTH]
        if lines[later, KIND] >= EMPTY_QUOTE or width > LONGEST_MESSAGE:
            return False
    return line == 0 or lines[line - 1, DEPTH] < 2


@kernel
def mark_quoted_lines(
    data: Array, begins: Array, ends: Array, offsets: Array, start: Array, marks: Array, rows: Array
) -> None:
    """Add QUOTE to `marks` in the documents `rows`, from the arrays of Texts and Tokens."""
    for row in rows:
        lines = np.zeros((count_lines(data, begins[row], ends[row]) + 2, 5), np.int64)
        count, first, last = find_lines(data, begins[row], ends[row], lines), offsets[row], offsets[row + 1]
        mark_lines(data, lines[: count + 2], ends[row], start[first:last], marks[first:last])


@inlined
def mark_lines(data: Array, lines: Array, finish: int, start: Array, marks: Array) -> None:
    """`lines` has two blank ones after the document's last, and `start` and `marks` are (its tokens,)."""
    marks_each_line, sections = False, 0
    for line in range(1, len(lines)):
        marks_each_line |= lines[line - 1, KIND] == QUOTED and lines[line, KIND] == QUOTED
    for token in range(len(marks)):
        sections |= marks[token]
    token = 0
    for line in range(len(lines)):
        if lines[line, KIND] != QUOTED:
            continue
        if not sections & OF_A_PAGE and quotes_the_rest(data, lines, line):
            stop = finish
        else:
            stop = lines[quotation_end(data, lines, line, marks_each_line) - 1, END]
        while token < len(marks) and start[token] < stop:
            marks[token] |= QUOTE if start[token] >= lines[line, START] else 0
            token += 1
