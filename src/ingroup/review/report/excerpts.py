"""What a report shows of one document: its deciding passage, masked, with every cut marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import regex

from ingroup.review.highlight import EvidenceSpan, Run, focus, next_space, runs
from ingroup.review.report.masking import mask, mask_pieces
from ingroup.review.report.masking.spans import Span, merged
from ingroup.review.report.menus import CONTENT, Line, without_menus

LONGEST_QUOTE = 1500  # characters
LONGEST_PASSAGE = 20_000  # before anything is left out
COST_OF_GAP = 20
AROUND = 200  # characters on each side of evidence that is less than a passage
REACHES = (400, 200, 100, 50, 20)  # on each side of the deciding words, tried in turn
MOST_PIECES = 60
SHORT_GAP = regex.compile(r"(?:[^\n]{0,8}\n){1,2}[^\n]{0,8}")  # a line break, or one blank line
# The start of a sentence that the passage cuts, or one that ends in a colon: "The leaflet says:".
LEAD_IN = regex.compile(r"(?r)(?<=^|[.!?؟]\s|[。！？\n])(?:[^\n.!?؟。！？]|\.(?=\S)){1,200}(?:[:：]\s{1,4}\W?)?\Z")
CLOSING = regex.compile(r"""[.!?؟。！？"”»」)]{0,3}""")
OMISSION = Run("[…]", kind="masked")


@dataclass(frozen=True)
class Excerpt:
    runs: list[Run]
    start: int
    end: int
    is_cut_before: bool
    is_cut_after: bool
    judged: str  # what its passage was judged to be, if the model says

    @classmethod
    def of(cls, row: dict[str, Any]) -> "Excerpt":
        text, evidence = row["text"], row["evidence"]
        pieces = [piece for piece in evidence if piece["kind"] != "passage"]
        parts = fitted(text, without_menus(text, row.get("sections"), pieces, *bounds(text, evidence)), pieces)
        marked = [piece | {"note": mask(piece["note"] or "", 12)} for piece in pieces[:MOST_PIECES]]
        shown = [
            run
            for gap, start, end in parts
            for run in (*gap, *runs(text, [*marked, *mask_pieces(text, start, end)], start, end))
        ]
        notes = (one["note"] for one in evidence if one["kind"] == "passage" and one["start"] == evidence[0]["start"])
        start, end = (parts[0].start, parts[-1].end) if parts else (0, 0)
        cuts = bool(CONTENT.search(text, 0, start)), bool(CONTENT.search(text, end))
        return cls(shown, start, end, *cuts, mask(" and ".join(filter(None, notes)), 60))


class Part(NamedTuple):
    gap: tuple[Run, ...]  # what stands for the text between it and the part before
    start: int
    end: int


def bounds(text: str, evidence: Sequence[EvidenceSpan]) -> tuple[int, int]:
    """Of the deciding passage, or of some words on each side of the strongest piece."""
    start, end = focus(evidence)
    if evidence[0]["kind"] != "passage":
        start, end, _ = widened(text, start, end, AROUND)
    lead_in, closing = LEAD_IN.search(text, 0, start), CLOSING.match(text, end)
    end = min(closing.end() if closing else end, start + LONGEST_PASSAGE, len(text))
    return lead_in.start() if lead_in else start, end


def widened(text: str, start: int, end: int, reach: int) -> Span:
    """By whole words."""
    first = next_space(text, start - reach) if start > reach else 0
    return Span(first + text[first : first + 1].isspace(), next_space(text, end + reach), "")


def fitted(text: str, lines: list[Line], pieces: Sequence[EvidenceSpan]) -> list[Part]:
    """A passage that is too long, as one around a long quotation is, keeps what is nearest its deciding words."""
    inside = [piece for piece in pieces if lines and lines[0].start <= piece["start"] < lines[-1].end][:MOST_PIECES]
    parts = joined(text, [(line.start, line.end) for line in lines])
    for reach in REACHES if inside else ():
        if sum(part.end - part.start + COST_OF_GAP for part in parts) <= LONGEST_QUOTE:
            break
        near = merged([widened(text, piece["start"], piece["end"], reach) for piece in inside])
        parts = joined(text, [(max(one.start, span.start), min(one.end, span.end)) for one in lines for span in near])
    shown, room = [], LONGEST_QUOTE
    for part in parts:
        if room > 0:
            shown.append(part._replace(end=min(part.end, part.start + room)))
        room -= part.end - part.start + COST_OF_GAP
    return shown


def joined(text: str, stretches: list[tuple[int, int]]) -> list[Part]:
    """Stretches of a text, in order, with what stands for each gap. Those that only a line break parts become one."""
    parts: list[Part] = []
    for start, end in (stretch for stretch in stretches if stretch[0] < stretch[1]):
        between = text[parts[-1].end : start] if parts else ""
        if CONTENT.search(between):
            space = Run("\n" if "\n" in between else " ")
            parts.append(Part((space, OMISSION, space), start, end))
        elif parts and (SHORT_GAP.fullmatch(between) or "\n" not in between):
            parts[-1] = parts[-1]._replace(end=end)
        else:
            parts.append(Part((Run("\n\n"),) if parts else (), start, end))
    return parts
