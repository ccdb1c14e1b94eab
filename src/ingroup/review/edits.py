"""How two texts of one page differ, line by line."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

MOST_LINES = 2000  # that are compared; the time grows with their square
MOST_SHOWN = 6000  # characters
CONTEXT = 2  # lines around each change


class Edit(NamedTuple):
    kind: Literal["same", "then", "now", "gap"]
    text: str = ""


def edits(then: str, now: str) -> list[Edit]:
    """The first changes, each among a few lines that stayed."""
    shown, room = list[Edit](), MOST_SHOWN
    for edit in all_edits(*(text.splitlines()[:MOST_LINES] for text in (then, now))):
        if room <= 0:
            return [*shown, Edit("gap")]
        shown.append(edit._replace(text=edit.text[: MOST_SHOWN // 2]))
        room -= len(shown[-1].text) + 1
    return shown


def all_edits(then: list[str], now: list[str]) -> Iterator[Edit]:
    for group in SequenceMatcher(None, then, now).get_grouped_opcodes(CONTEXT):
        if group[0][1]:
            yield Edit("gap")
        for change, old_start, old_end, new_start, new_end in group:
            yield from (Edit("same" if change == "equal" else "then", line) for line in then[old_start:old_end])
            if change != "equal":
                yield from (Edit("now", line) for line in now[new_start:new_end])
