"""Keeping people's addresses, and the layout of the analyst's disk, out of a report."""

import re
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import unquote

from ingroup.review.highlight import runs

AT = r"(?:[@＠﹫]|%40)"
GAP = r"[ \u00a0\u202f.\-‐‑‒–/]"
PROFILES = (
    r"t\.me|telegram\.me|twitter\.com|x\.com|instagram\.com|facebook\.com|vk\.com|gab\.com|minds\.com|wa\.me"
    r"|bsky\.app/profile|linkedin\.com/in|(?:youtube|rumble)\.com/(?:user|c)"
)
PERSONAL = {
    "address": r"(?<=://)[^\s/@]{1,200}(?=@)@",  # a user name and password before a host
    "e-mail": rf"[\w.+'%-]{{1,64}}(?:{AT}|\s?[\[(]at[\])]\s?)[\w-]+(?:(?:\.|\s?[\[(]dot[\])]\s?)[\w-]+)+",
    "handle": rf"{AT}\w+(?:[.-]\w+)*(?:@[\w-]+(?:\.[\w-]+)+)?|(?<![\w.])u/[\w-]+|(?<=/user/)[\w.-]+",
    "profile": rf"\b(?:{PROFILES})/(?:s/)?[\w.+-]+",
    "phone": (
        r"(?<![\d.,])(?!\d{4}[-./]\d\d[-./]\d\d(?!\d)|\d\d[-./]\d\d[-./]\d{4}(?!\d))"  # not a date
        r"(?!(?:(?:19|20)\d\d\W{1,2}){2})"  # nor a list of years
        rf"(?:[+＋]\(?\d(?:[()]?{GAP}{{0,3}}[()]?\d){{6,17}}"
        rf"|(?<![A-Za-z])\(?\d(?:\)?{GAP}{{0,3}}\(?\d){{8,14}}(?![A-Za-z])|\d{{3,4}}-(?!19|20)\d{{4}})(?!\d)"
    ),
}
PATTERN = re.compile("|".join(f"({pattern})" for pattern in PERSONAL.values()), re.IGNORECASE)
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
ROOTED = re.compile(r"file:|[/\\~]|\.\.[/\\]|[A-Za-z]:[/\\]")
PATH = re.compile(r"(?<![\w/\\:.\]])(?:file:/*|~|[A-Za-z]:)?[/\\]{1,2}(?:[^\s/\\]+[/\\])+")
PLACE = re.compile(r":\d+$")
MARGIN = 300  # characters on each side of a quote, in which an address that it cuts could begin or end
LONGEST = 200


def masks(text: str, start: int, end: int, spare: str = "") -> Iterator[dict[str, Any]]:
    """What to hide in and around `text[start:end]`, as pieces for `runs`. The profile `spare` may stay."""
    start, end = max(0, start - MARGIN), end + MARGIN
    record_ids = [match.span() for match in UUID.finditer(text, start, end)]
    for match in PATTERN.finditer(text, start, end):
        kind = list(PERSONAL)[(match.lastindex or 1) - 1]
        harmless = kind == "phone" and any(first <= match.start() < last for first, last in record_ids)
        if not harmless and not (kind == "profile" and match[0].lower().replace("/s/", "/") == spare):
            yield {"start": match.start(), "end": match.end(), "kind": "masked", "note": f"[{kind}]"}


def mask(text: Any, longest: int = LONGEST, spare: str = "") -> str:
    """A name or a note, cut to length, with nobody's address and no folder in it."""
    text = PATH.sub("", str(text)[: longest + MARGIN])
    shown = runs(text, list(masks(text, 0, longest, spare)), 0, min(len(text), longest))
    return "".join(run.text for run in shown) + "…" * (len(text) > longest)


def mask_site(site: str) -> str:
    """A channel is what the report ranks, so its name stays unless it is written as a handle."""
    return mask_place(site, site)


def mask_place(name: str, site: str | None = None) -> str:
    """An id or a URL. One that is a path from the root, or that climbs toward it, keeps only its file's name."""
    return mask(PureWindowsPath(name).name if ROOTED.match(name) else unquote(name), spare=(site or "").lower())


def mask_source(source: str, site: str | None = None) -> str:
    """The line or offset at the end is no phone number."""
    name = PLACE.sub("", source)
    return mask_place(name, site) + source[len(name) :][:LONGEST]
