"""Telling a site's menus from a writer's short lines, which may be verse, a denial, or the name of who is quoted.

Shape cannot tell them apart. So a line is a menu's only if it is a link or a stock label, such as "Log in".
"""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import regex

from ingroup.review.highlight import EvidenceSpan, lines
from ingroup.text.languages import languages

AROUND = 2000  # characters on each side of a passage in which a menu may begin or end
LEAST_ITEMS = 3  # in a menu
LONGEST_ITEM = 30  # characters
WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
LABELS, ATTRIBUTION = (frozenset(regex.split(r",\s*", WORDS[key].strip())) for key in ("labels", "attribution"))
BLANK = r"[\s\p{Cf}\u2800\u3164]"
CONTENT = regex.compile(rf"(?s)(?!{BLANK}).(?:.*(?!{BLANK}).)?")
SEPARATOR = regex.compile(r"\s[·•»›/-]\s|\s*[|｜]\s*")
IN_A_SENTENCE = regex.compile(r"""^[>"“«„—–]|[.,:;!?"”»。，、：！？؟؛،।]$|:\s""")


class Line(NamedTuple):
    start: int  # without the blanks around it
    end: int
    text: str
    section: str  # "link" or "title", if it is all one

    @property
    def is_link(self) -> bool:
        return self.section == "link"

    @property
    def items(self) -> list[str]:
        """A menu may also be one line, as in `Home | News | About`."""
        return list(filter(None, SEPARATOR.split(self.text.lower())))

    @property
    def labels(self) -> int:
        return sum(item in LABELS for item in self.items)

    @property
    def is_known(self) -> bool:
        """As a part of a menu. One label is not enough in `News | Why the League is wrong`."""
        return self.is_link or 2 * self.labels > len(self.items) or self.labels > 1

    @property
    def is_short(self) -> bool:
        return all(len(item) <= LONGEST_ITEM for item in self.items) and not IN_A_SENTENCE.search(self.text)

    @property
    def is_prose(self) -> bool:
        return self.section not in ("link", "title") and not self.is_short


def lines_of(text: str, sections: bytes | None, start: int, end: int) -> list[Line]:
    """Those that are not blank."""
    found = ((CONTENT.search(text, first, last), section) for section, first, last in lines(text, sections, start, end))
    return [Line(match.start(), match.end(), match[0], section) for match, section in found if match]


def menu_lines(page: list[Line]) -> Iterator[Line]:
    """Where no markup shows the links, the short lines between two stock labels are taken for links too."""
    has_links = any(line.is_link for line in page)
    for _, group in groupby(page, lambda line: line.is_link or (line.is_short and (line.is_known or not has_links))):
        run = list(group)
        if known := [place for place, line in enumerate(run) if line.is_link or (line.is_short and line.is_known)]:
            menu = run[known[0] : known[-1] + 1]
            if sum(len(line.items) for line in menu) >= LEAST_ITEMS:
                yield from menu


@cache
def qualifiers() -> regex.Pattern[str]:
    """Words of negation and of attribution, in any language."""
    words = {*ATTRIBUTION, *(word for language in languages().values() for word in language.keep.split())}
    unspaced = {word for word in words if regex.match(r"\p{Han}", word)}
    return regex.compile(r"(?i)\b\L<words>\b|\L<unspaced>|n['’]t\b", words=words, unspaced=unspaced)


def without_menus(
    text: str, sections: bytes | None, pieces: Sequence[EvidenceSpan], start: int, end: int
) -> list[Line]:
    """The lines of `text[start:end]`, less those of menus.

    A line stays if it holds a piece of evidence, negates or attributes, or follows a sentence as a source does.
    """
    page = lines_of(text, sections, max(0, start - AROUND), min(len(text), end + AROUND))
    sources = {line for before, line in pairwise(page) if before.is_prose and not line.labels}
    dropped = {
        line
        for line in menu_lines(page)
        if line not in sources
        and not qualifiers().search(line.text)
        and not any(piece["start"] < line.end and piece["end"] > line.start for piece in pieces)
    }
    passage = [line for line in page if line.end > start and line.start < end]
    kept = [line for line in passage if line not in dropped] or passage
    return [line._replace(start=max(line.start, start), end=min(line.end, end)) for line in kept]
