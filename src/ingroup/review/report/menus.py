"""Which parts of a passage a quote shows: all but a site's menus, and runs of blank lines.

Results do not say which lines were links, so a menu is also known by its shape: several short labels in a row.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import regex

from ingroup.review.highlight import EvidenceSpan, lines

AROUND = 2000  # characters on each side of a passage in which a menu may begin or end
LEAST_LABELS = 3  # in a menu
LONGEST_LABEL, LEAST_PROSE = 48, 60  # in letters' widths
BLANK = r"[\s\p{Cf}\u2800\u3164]"
WIDE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
CONTENT = regex.compile(rf"(?s)(?!{BLANK}).(?:.*(?!{BLANK}).)?")
SEPARATOR = regex.compile(r"\s[|·•»›/]\s|[|｜]")
# A line that starts or ends as part of a sentence does, or that says who speaks.
IN_A_SENTENCE = regex.compile(r"""^(?:\p{Ll}|[>"“«„])|[.,:;"”»。，、：؛،।]$|\w:\s""")


class Line(NamedTuple):
    start: int  # without the blanks around it
    end: int
    text: str
    is_link: bool

    @property
    def items(self) -> list[str]:
        """A menu may also be one line, as in `Home | News | About`."""
        return list(SEPARATOR.split(self.text))

    @property
    def is_label(self) -> bool:
        return self.is_link or (not IN_A_SENTENCE.search(self.text) and max(map(width, self.items)) <= LONGEST_LABEL)


def width(text: str) -> int:
    return len(text) + 2 * len(WIDE.findall(text))


def lines_of(text: str, sections: bytes | None, start: int, end: int) -> list[Line]:
    """Those that are not blank."""
    found = ((CONTENT.search(text, first, last), section) for section, first, last in lines(text, sections, start, end))
    return [Line(match.start(), match.end(), match[0], section == "link") for match, section in found if match]


def menu_lines(page: list[Line]) -> set[Line]:
    """On a page that has a menu, any labels at its very top and foot go with it."""
    groups = [(is_label, list(group)) for is_label, group in groupby(page, lambda line: line.is_label)]
    menus = [group for is_label, group in groups if is_label and sum(len(one.items) for one in group) >= LEAST_LABELS]
    menus += [group for is_label, group in groups[:1] + groups[-1:] if is_label and menus]
    return {line for menu in menus for line in menu} | {line for line in page if line.is_link}


def shown_lines(
    text: str, sections: bytes | None, evidence: Sequence[EvidenceSpan], start: int, end: int
) -> list[Line | None]:
    """The lines of `text[start:end]`, with None for those left out.

    Short lines may be verse or a chat, and may be what decided. So they go only from beside prose that holds most of
    the evidence, and one that holds a marker stays, unless it is a link or the page's title.
    """
    page = lines_of(text, sections, max(0, start - AROUND), min(len(text), end + AROUND))
    passage, menus = [line for line in page if line.end > start and line.start < end], menu_lines(page)
    prose = [line for line in passage if line not in menus]
    pieces = [piece for piece in evidence if piece["kind"] != "passage" and start <= piece["start"] < end]
    held = sum(any(holds(line, piece) for line in prose) for piece in pieces)
    if sum(width(line.text) for line in prose) < LEAST_PROSE or 2 * held < len(pieces):
        menus = set()
    markers = [piece for piece in pieces if piece["kind"] == "marker"]
    menus -= {line for line in passage if line.start and not line.is_link and any(holds(line, one) for one in markers)}
    return [
        None if line in menus else line._replace(start=max(line.start, start), end=min(line.end, end))
        for line in passage
    ]


def holds(line: Line, piece: EvidenceSpan) -> bool:
    return bool(line.start <= piece["start"] < line.end)
