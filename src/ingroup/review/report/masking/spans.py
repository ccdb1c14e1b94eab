"""A text in one plain spelling, so that each pattern is written once, and the way back to the text as it was."""

import html
import tomllib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import regex

CONTACTS = tomllib.loads(Path(__file__).with_name("contacts.toml").read_text("utf-8"))
ENCODED_SPACE = "␣"  # `%20`, which parts words but does not end an address
MOST_ENCODINGS = 3  # an address in the query of an address in a query


class Span(NamedTuple):
    start: int
    end: int
    kind: str  # what is shown in its place, such as "phone"


def decoded(escape: str) -> str:
    return unquote(escape).replace(" ", ENCODED_SPACE) if escape[0] == "%" else html.unescape(escape)


def folded(character: str) -> str:
    """In lower case, with no wide or styled form, and with the digits of any script as 0 to 9."""
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    return character if character == "№" else unicodedata.normalize("NFKC", character).lower()


ESCAPE = regex.compile(r"(?i)%[0-7][0-9a-f]|%[c-f][0-9a-f](?:%[89ab][0-9a-f]){1,3}|&(?:#x?[0-9a-f]{2,4}|amp);")
RESPELLINGS: list[tuple[regex.Pattern[str], Callable[[str], str]]] = [
    *[(ESCAPE, decoded)] * MOST_ENCODINGS,
    (regex.compile(r"[\p{Cf}\p{Variation_Selector}\u20e3]+|\\(?=[/_])"), lambda _: ""),
    (regex.compile(r"[A-Z]|[^\x00-\x7f]"), folded),
    (regex.compile(r"(?!-)[\p{Pd}−]"), lambda _: "-"),
    (regex.compile(r"[⁄∕⧸]|(?<=\.[a-z]{2,3}) ?/ (?=\w*[\d_])|(?<=\.[a-z]{2,3}) /(?=\w)"), lambda _: "/"),
    (
        regex.compile(r" ?[\[({](?:\.|dot|点)[\])}] ?|(?<=[a-z\d])[。点](?=(?:com|net|org|cn|me|gg)(?![a-z]))"),
        lambda _: ".",
    ),
    (regex.compile(r"(?<=[a-z])(?: dot | ?\. | \.)(?=(?:me|com|gg)/)"), lambda _: "."),
    (regex.compile(r" ?[\[({](?:@|at|ät|собака)[\])}] ?"), lambda _: "@"),
]


@dataclass(frozen=True)
class Normalized:
    text: str
    places: list[tuple[int, int]]  # for each character, the bounds of what it stands for in the original

    @classmethod
    def of(cls, text: str) -> "Normalized":
        found = cls(text, [(place, place + 1) for place in range(len(text))])
        for pattern, spell in RESPELLINGS:
            found = found.respelled(pattern, spell)
        return found

    def respelled(self, pattern: regex.Pattern[str], spell: Callable[[str], str]) -> "Normalized":
        pieces, places, last = [], [], 0
        for match in pattern.finditer(self.text):
            (start, end), spelling = match.span(), spell(match[0])
            pieces += [self.text[last:start], spelling]
            places += [*self.places[last:start], *[(self.places[start][0], self.places[end - 1][1])] * len(spelling)]
            last = end
        return Normalized("".join(pieces) + self.text[last:], places + self.places[last:]) if pieces else self

    def original(self, span: Span) -> Span:
        return Span(self.places[span.start][0], self.places[span.end - 1][1], span.kind)


def merged(spans: list[Span]) -> list[Span]:
    """In order. Those that overlap become one, of the kind that begins first."""
    found: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if found and span.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(found[-1].end, span.end))
        else:
            found.append(span)
    return found


def replaced(text: str, spans: list[Span], longest: int) -> str:
    """The first `longest` characters, with each span's kind in its place."""
    pieces, last = [], 0
    for span in merged(spans):
        if span.start < longest:
            pieces += [text[last : span.start], f"[{span.kind}]" if span.kind else ""]
            last = span.end
    return "".join(pieces) + text[last:longest] + "…" * (len(text) > max(last, longest))
