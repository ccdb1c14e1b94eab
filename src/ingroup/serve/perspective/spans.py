"""The spans of a comment that are scored one by one."""

import re
from typing import NamedTuple

import numpy as np

from ingroup.screening.two_stage.passages import ShortPassages
from ingroup.text.characters import SENTENCE, STOPS
from ingroup.text.tokens import Tokens

ENDING = re.compile(f"[{re.escape(''.join(STOPS))}]*")


class TextSpan(NamedTuple):
    """`begin` and `end` count UTF-16 code units, as JavaScript does."""

    text: str
    begin: int
    end: int


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def own_sentences(written: Tokens) -> list[TextSpan]:
    """The writer's own sentences. What they quote is in no span, so that no span accuses them of it."""
    text, passages = written.texts[0], ShortPassages.of(written)
    own = np.isin(written.start, passages.tokens.start[: passages.parts.last[0]])
    joined = own[:-1] & own[1:] & (written.marks[1:] & SENTENCE == 0)  # each token with the next
    first, last = np.flatnonzero(own & ~np.append(False, joined)), np.flatnonzero(own & ~np.append(joined, False))
    bounds = np.column_stack([written.start[first], written.end[last]]).ravel()
    spans, at, units = [], 0, 0
    for begin, end in written.texts.characters(np.zeros(len(bounds), int), bounds).reshape(-1, 2).tolist():
        end = ending.end() if (ending := ENDING.match(text, end)) else end
        units += utf16_length(text[at:begin])
        spans.append(TextSpan(text[begin:end], units, units + utf16_length(text[begin:end])))
        at = begin
    return spans
