"""A mail's own header, and the earlier message that is put below a reply, under "Original Message" or a header."""

import re
from functools import cache
from typing import Any

import numpy as np

from ingroup.documents import Section
from ingroup.native.jit import Array, inlined, kernel
from ingroup.readers.box_names import quotation_table
from ingroup.text.characters import BLOCK
from ingroup.text.forum_quotes import mark_box, may_be_label
from ingroup.text.quoted_lines import next_marked
from ingroup.text.tokens import Spans, Tokens

QUOTE, LINK, TITLE = int(Section.QUOTE), int(Section.LINK), int(Section.TITLE)
COLON, AT, DASH, SPACE, GREATER = b":@- >"
RULES = np.array([chr(byte) in "-_=" for byte in range(256)])
WIDE_COLON = "：".encode()[0]
LONGEST_LINE, LONGEST_HEADER, LONGEST_FIELD = 200, 1500, 16  # bytes
FIELD = r"[ \t*]*[^\s:：>][^\n:：]{0,24}[:：][^\n]*\n"
TIME = r"\d:\d\d"
MARKED_BODY = re.compile(rf"[^\n]*\n(?:{FIELD}|[ \t\r]*\n)*?(?=[ \t]*[>|]|\w{{1,20}}>)".encode())
NEXT_MESSAGE = re.compile(rf"\n\r?\nFrom \S[^\n]*{TIME}".encode())  # in an mbox file
ADDRESS = re.compile(rb"https?:|www\.|\S+@")
OWN_HEADER = re.compile(rb"(?:[\w-]+: [^\n]*\n){1,8}")  # all that stands above a line of a mail's own header
STARTS_WITH_FIELD = re.compile(rb"From |[\w-]+: ")
FIRST_FIELDS = rb"From|To|Subject|Date|Received|Return-Path|Delivered-To|Message-ID|MIME-Version|Path|Newsgroups|Xref"
WHOLE_HEADER = re.compile(rb"(?:%b): [^\n]*\n(?:(?:[\w-]+:|[ \t]+\S)[^\n]*\n)++\r?\n" % FIRST_FIELDS)


@cache
def header_patterns() -> dict[str, re.Pattern[str]]:
    """Each is matched from the first word of a line."""
    words = {kind: "|".join(map(re.escape, names)) for kind, names in quotation_table()["mail"].items()}
    sender = rf"(?:{words['from']})\W?[:：]"
    sent = rf"\W*(?:{words['sent']})\W?[:：]"
    patterns = {
        "certain": rf"(?:{words['separators']})\b[^\n]{{0,80}}?[-_=‐-―]{{2}}|{sender}[^\n]*\n(?:{FIELD}){{0,2}}{sent}",
        "header": rf"{sender}[^\n]*@[^\n]*\n(?:{FIELD}){{2}}",
        "attribution": rf"(?=[^\n]*(?:{TIME}|@))(?=[^\n]*\d{{4}})[^\n]*(?:{words['wrote']})[^\n]*[:：]\s*\n",
    }
    return {name: re.compile(pattern, re.IGNORECASE) for name, pattern in patterns.items()}


@cache
def sender_initials() -> Array:
    """For each pair of bytes, (256, 256), whether "From" starts with it in some language."""
    initials = np.zeros((256, 256), np.bool_)
    for word in quotation_table()["mail"]["from"]:
        for form in (word.capitalize(), word.upper()):
            initials[tuple(form.encode()[:2])] = True
    return initials


def mark_replies(tokens: Tokens) -> Array:
    """A copy of the tokens' marks, with QUOTE on each earlier message, and on a forum's boxes."""
    marks, texts = tokens.marks.copy(), tokens.texts
    lines = possible_headers(texts.data, texts.ends, tokens.start, tokens.end, marks, tokens.offsets, sender_initials())
    for token, row, is_label in lines.tolist():
        if is_label:
            mark_box(tokens, marks, token, row)
        elif not marks[token] & QUOTE and (kind := header_at(tokens, token, row)):
            end = message_end(tokens, token, row, kind)
            marks[token : token + tokens.start[token : tokens.offsets[row + 1]].searchsorted(end)] |= QUOTE
    return marks


def header_at(tokens: Tokens, token: int, row: int) -> str | None:
    """The kind of header that starts here.

    A bare one counts only after a blank line or a reply's last sentence, and not in a file of mails. On a page, "Ann
    wrote:" with no address is the heading of Ann's own comment.
    """
    data, start = tokens.texts.data.data, int(tokens.start[token])
    head = str(data[start : min(start + LONGEST_HEADER, tokens.texts.ends[row] + 1)], "utf-8", "ignore")
    kind = next((kind for kind, pattern in header_patterns().items() if pattern.match(head)), None)
    if kind and OWN_HEADER.fullmatch(data, tokens.texts.begins[row], start):
        return None
    if kind == "header":
        gap = bytes(data[tokens.end[token - 1] : start])
        apart = gap.count(b"\n") > 1 or (gap[:1] in b".!?" and not is_page(tokens, row))
        return kind if apart and not STARTS_WITH_FIELD.match(data, tokens.texts.begins[row]) else None
    return None if kind == "attribution" and is_page(tokens, row) and "@" not in head.partition("\n")[0] else kind


def own_bodies(tokens: Tokens, own: Spans) -> tuple[list[int], list[int]]:
    """The documents that start with a mail's header, and the first token past it among each one's `own` words."""
    texts, rows, bodies = tokens.texts, [], []
    for row in starting_with_fields(texts.data, tokens.end, tokens.marks, *own).tolist():
        if header := WHOLE_HEADER.match(texts.data.data, texts.begins[row], texts.ends[row]):
            body = own.first[row] + tokens.start[own.first[row] : own.last[row]].searchsorted(header.end())
            if own.first[row] < body < own.last[row]:
                rows.append(row)
                bodies.append(body)
    return rows, bodies


@kernel
def starting_with_fields(data: Array, end: Array, marks: Array, first: Array, last: Array) -> Array:
    """The spans of several lines whose first word has a colon or a dash after it."""
    found, count = np.empty(len(first), np.int64), 0
    for row in range(len(first)):
        after = data[end[np.uint64(first[row])]] if first[row] < last[row] else SPACE
        if after in (COLON, DASH) and next_marked(marks, first[row] + 1, last[row], BLOCK) < last[row]:
            found[count], count = row, count + 1
    return found[:count]


def is_page(tokens: Tokens, row: int) -> bool:
    """A mail has no title."""
    return bool(tokens.marks[tokens.offsets[row]] & TITLE)


def message_end(tokens: Tokens, token: int, row: int, kind: str) -> int:
    """The byte at which an earlier message ends.

    One that is marked line by line, or has a box, needs no more than that, and answers may stand within it. On a page,
    a line that starts with a link is taken for the next post.
    """
    data, start, end = tokens.texts.data.data, int(tokens.start[token]), int(tokens.texts.ends[row])
    if marked := MARKED_BODY.match(data, start, end):
        return marked.end()
    if following := NEXT_MESSAGE.search(data, start, end):
        end = following.start()
    later = tokens.marks[token + 1 : tokens.offsets[row + 1]]
    lines = token + 1 + np.flatnonzero(later & BLOCK)
    if len(lines) and tokens.marks[lines[0]] & QUOTE:
        return int(tokens.start[lines[0]])
    if kind == "attribution" and re.compile(rb"\n>").search(data, start, end):
        return start
    links = tokens.start[lines[tokens.marks[lines] & LINK > 0]].tolist() if is_page(tokens, row) else []
    return min(end, next((at for at in links if not ADDRESS.match(data, at)), end))


@inlined
def is_ruled(data: Array, start: Any) -> bool:
    """Whether two dashes or the like stand before a word."""
    at = start - 1 - (data[start - 1] == SPACE)
    doubled = RULES[data[at]] and data[at - 1] == data[at]
    return bool(doubled or (is_long_dash(data, at) and is_long_dash(data, at - 3)))


@inlined
def is_long_dash(data: Array, last: Any) -> bool:
    """Whether one of U+2010 to U+2015 ends with this byte."""
    return bool(last >= 2 and data[last - 2] == 0xE2 and data[last - 1] == 0x80 and 0x90 <= data[last] <= 0x95)


@inlined
def has_rule(data: Array, begin: Any, finish: Any) -> bool:
    """Whether three dashes stand together."""
    found = False
    for at in range(np.uint64(begin), np.uint64(finish)):
        found |= (data[at] == DASH) & (data[at + np.uint64(1)] == DASH) & (data[at + np.uint64(2)] == DASH)
    return found


@inlined
def is_field(data: Array, start: Any) -> bool:
    found = False
    for at in range(start, start + LONGEST_FIELD):
        found |= (data[at] == COLON) | (data[at] == WIDE_COLON)
    return found


@inlined
def is_attribution(data: Array, start: Any, end: Any) -> bool:
    """Whether a line's words, `data[start:end]`, have a time or an address, and a colon after them."""
    if end - start > LONGEST_LINE or not (data[end] == COLON or data[end + 1] == COLON or data[end] == WIDE_COLON):
        return False
    found = False
    for at in range(start, end):
        found |= (data[at] == AT) | ((data[at] == COLON) & (ord("0") <= data[at + 1] <= ord("9")))
    return found


@kernel
def possible_headers(
    data: Array, ends: Array, start: Array, end: Array, marks: Array, offsets: Array, initials: Array
) -> Array:
    """(lines, 3): a line's first token, its document, and 0 if it could start a header or 1 if it could label a box.

    No first line starts a header. A forum's labels are sought here, since a pass of their own would slow a scan.
    """
    found, count = np.empty((3 * len(marks), 3), np.uint32), 0
    for row in range(len(offsets) - 1):
        line, last = -1, offsets[row + 1]
        token = next_marked(marks, offsets[row] + 1, last, BLOCK)
        if token == last > offsets[row] and has_rule(data, start[offsets[row]], ends[row]):
            for word in range(offsets[row] + 1, last):  # a text that has lost its line breaks
                if is_ruled(data, np.int64(start[word])):
                    count = note(found, count, word, row, False)
        if token < last and may_be_label(data, np.int64(start[offsets[row]]), np.int64(end[token - 1])):
            count = note(found, count, offsets[row], row, True)
        while token < last:
            at, following = np.int64(start[token]), next_marked(marks, token + 1, last, BLOCK)
            if line >= 0 and is_attribution(data, np.int64(start[line]), np.int64(end[token - 1])):
                count = note(found, count, line, row, False)
            line = -1 if is_marked(data, at) else token
            if line >= 0 and (is_ruled(data, at) or (initials[data[at], data[at + 1]] and is_field(data, at))):
                count = note(found, count, line, row, False)
            if may_be_label(data, at, np.int64(end[following - 1])):
                count = note(found, count, token, row, True)
            token = following
    return found[:count]


@inlined
def note(found: Array, count: int, token: Any, row: int, is_label: bool) -> int:
    found[count, 0], found[count, 1], found[count, 2] = token, row, is_label
    return count + 1


@inlined
def is_marked(data: Array, at: Any) -> bool:
    """Whether `>` stands before the first word of a line."""
    while data[at - 1] == SPACE or RULES[data[at - 1]]:
        at -= 1
    return bool(data[at - 1] == GREATER)
