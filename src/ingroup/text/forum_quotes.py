"""A forum's quote boxes in text that was extracted elsewhere, where only the lines that label them are left."""

import re
from typing import Any

import numpy as np

from ingroup.documents import Section
from ingroup.native.jit import Array, inlined
from ingroup.text.tokens import Tokens

QUOTE = int(Section.QUOTE)
LONGEST_LABEL, LONGEST_BOX = 120, 15_000  # bytes
OPENER = re.compile(
    r"""(?:
        (?:Quote:?\s*)?Originally\ (?:Posted\ [Bb]y:?\ \S+(?:[^\n]{0,30}(?=\n))?|posted\ by\ \S+(?=\s*\n))  # vBulletin
      | Quote:(?=\s*\n)
      | Quote\ from:\ [^\n]{1,80}(?=\n)  # SMF
      | (?:On\ [^\n]{0,30}\d:\d\d[^\n]{0,4}|\d+\ \w+\ ago|Just\ now),\ [^\n]{1,40}\ said:  # Invision
      | [^\n]{1,40}\ wrote:\ ↑(?:[^\n]{0,40}?\d:\d\d(?:\ [ap]m)?)?  # phpBB
    )\s*[^\n]*""".encode(),
    re.VERBOSE,
)
"""A label that does not show where its box ends, and the one line that is then taken for the box."""
CLOSER = re.compile(r"Click to expand(?:\.\.\.|…)".encode())  # XenForo's. Without the dots, it is a picture's caption
NAMED = re.compile(r"^[^\n]{1,40} said:(?: ↑)?\r?\n".encode(), re.MULTILINE)
CLICK, ORIGINALLY, QUOTE_WORD, SAID, ARROW = (
    np.frombuffer(cue.encode(), np.uint8) for cue in ("Click to e", "Originally ", "Quote", "said:", "↑")
)


def mark_box(tokens: Tokens, marks: Array, token: int, row: int) -> None:
    """Add QUOTE to `marks`, if the line that starts here labels a box."""
    first, last = tokens.offsets[row : row + 2]
    data, at = tokens.texts.data.data, int(tokens.start[token])
    if closer := CLOSER.match(data, at):
        box = box_start(data, max(tokens.texts.begins[row], at - LONGEST_BOX), at), closer.end()
    elif opener := OPENER.match(data, at, min(tokens.texts.ends[row], at + LONGEST_BOX)):
        box = opener.span()
    else:
        return
    covered = marks[first:last][slice(*tokens.start[first:last].searchsorted(np.array(box, tokens.start.dtype)))]
    if not (covered & QUOTE).any():  # a page whose boxes are known needs nothing more
        covered |= QUOTE


def box_start(data: memoryview, begin: int, closer: int) -> int:
    """The last "Ann said:" since the box before, or else the line above."""
    before = bytes(data[begin:closer])
    earlier = max((box.end() for box in CLOSER.finditer(before)), default=0)
    line = before.rstrip().rfind(b"\n") + 1
    return begin + max((named.start() for named in NAMED.finditer(before, earlier)), default=line)


@inlined
def has_at(data: Array, at: Any, cue: Array) -> bool:
    same = 0
    while same < len(cue) and data[at + same] == cue[same]:
        same += 1
    return same == len(cue)


@inlined
def may_be_label(data: Array, start: Any, end: Any) -> bool:
    """Whether a line's words, `data[start:end]`, start or end as a label's do."""
    found = has_at(data, start, CLICK) or has_at(data, start, ORIGINALLY) or has_at(data, start, QUOTE_WORD)
    if len(SAID) < end - start < LONGEST_LABEL:
        found |= data[end] == ord(":") and has_at(data, end - len(SAID) + 1, SAID)
        if data[end - 3] == ord(":") or data[end - 6] == ord(":"):  # a time
            for at in range(start, end):
                found |= has_at(data, at, ARROW)
    return found
