"""Cutting a text into runs that each look one way, where pieces of evidence overlap."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ingroup.documents import Section

LONGEST_WORD = 20

EvidenceSpan = Mapping[str, Any]


class Run(NamedTuple):
    text: str
    passage: bool = False  # it lies in the deciding passage
    kind: str = ""  # "hit" of a search, "marker", "word" for any other evidence, "masked", or none
    note: str = ""


def runs(text: str, evidence: Sequence[EvidenceSpan], start: int, end: int) -> list[Run]:
    """`text[start:end]`. A piece of the kind "masked" is replaced whole by its note, even if it is only partly in."""
    pieces = [piece for piece in evidence if piece["start"] < end and piece["end"] > max(start, piece["start"])]
    cuts = sorted({start, end, *(min(max(piece[side], start), end) for piece in pieces for side in ("start", "end"))})
    found: list[Run] = []
    for first, last in pairwise(cuts):
        over = {piece["kind"]: piece["note"] or "" for piece in pieces if piece["start"] <= first < piece["end"]}
        plain = "word" if over.keys() - {"passage"} else ""
        kind = next((kind for kind in ("masked", "hit", "marker") if kind in over), plain)
        run = Run(over.get("masked", text[first:last]), "passage" in over, kind, over.get("marker", ""))
        if not (found and found[-1].kind == kind == "masked"):
            found.append(Run(found.pop().text + run.text, *run[1:]) if found and found[-1][1:] == run[1:] else run)
    return found


def lines(text: str, sections: bytes | None, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """The bounds of each line of `text[start:end]`, and the name of a section that it lies in whole, such as "link"."""
    spans = np.frombuffer(sections or b"", np.int32).reshape(-1, 3)
    byte, shown = len(text[:start].encode()), text[start:end]
    spans = spans[(spans[:, 1] > byte) & (spans[:, 0] < byte + len(shown.encode()))]
    for line in re.findall(r"[^\n]+\n*|\n+", shown):
        around = spans[(spans[:, 0] <= byte) & (spans[:, 1] >= byte + len(line.rstrip().encode())), 2]
        yield str(Section(int(around.min())).name).lower() if len(around) else "", start, start + len(line)
        byte, start = byte + len(line.encode()), start + len(line)


def next_space(text: str, place: int) -> int:
    """`place`, moved on to the end of its word, unless that is far."""
    space = re.search(r"\s", text[place : place + LONGEST_WORD])
    return place + space.start() if space else min(place, len(text))


def focus(evidence: Sequence[EvidenceSpan]) -> tuple[int, int]:
    """The span that matters most: the deciding passage, or else the strongest piece."""
    return next(((piece["start"], piece["end"]) for piece in evidence if piece["end"] > piece["start"]), (0, 0))
