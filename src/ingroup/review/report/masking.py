"""Keeping people's addresses, and the layout of the analyst's disk, out of a report."""

import re
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import unquote

from ingroup.readers.inputs import URL
from ingroup.review.highlight import runs

AT = r"(?:[@＠﹫]|%40)"
GAP = r"[() \u00a0\u202f.\-‐‑‒–/]"
PROFILES = (
    r"t\.me|telegram\.me|twitter\.com|x\.com|instagram\.com|facebook\.com|vk\.com|gab\.com|minds\.com|wa\.me"
    r"|bsky\.app/profile|linkedin\.com/in|(?:youtube|rumble)\.com/(?:user|c)"
)
PERSONAL = {
    "address": r"(?<=://)[^\s/@]{1,200}(?=@)@",  # a user name and password before a host
    "e-mail": rf"[\w.+'%-]{{1,64}}(?:{AT}|\s?[\[(]at[\])]\s?)[\w-]+(?:(?:\.|\s?[\[(]dot[\])]\s?)[\w-]+)+",
    "handle": rf"{AT}\w+(?:[.-]\w+)*(?:@[\w-]+(?:\.[\w-]+)+)?|(?<![\w.])u/[\w-]+|(?<=/user/)[\w.-]+",
    "profile": rf"\b(?:{PROFILES})/(?:(?:s|people|joinchat|#!)/)?[\w.+-]+",
    "phone": rf"[+＋]?\(?\d(?:{GAP}{{0,3}}\d){{6,}}",  # `is_phone` has the last word
}
PATTERN = re.compile("|".join(f"({pattern})" for pattern in PERSONAL.values()), re.IGNORECASE)
DATES = re.compile(r"\b(?:(?:19|20)\d\d[-./][01]?\d[-./][0-3]?\d|[0-3]?\d[-./][0-3]?\d[-./](?:19|20)\d\d)\b")
# Ids, decimals, hosts and years.
OTHER_NUMBERS = re.compile(r"\d{16,}|\d{1,2}\.\d+|(?:\d{1,3}\.){3}\d{1,3}|(?:\W*(?:1[5-9]|20)\d\d\b)+")
HASHES = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{16,}", re.IGNORECASE)
ROOTED = re.compile(r"file:|[/\\~]|(?:[^:]*[/\\])?\.\.[/\\]|[A-Za-z]:[/\\]")
PATH = re.compile(
    r"(?<![\w/\\:.\]])(?!/u(?:ser)?/[^\s/]+/?(?!\S))(?:file:/*|~|[A-Za-z]:)?[/\\]{1,2}(?:[^\s/\\]+[/\\])+"
)
NUMBERED_CHANNEL = re.compile(r"(?:t\.me/c/|[\w.]+/groups/|channel-?)\d+")
PLACE = re.compile(r":\d+$")
MARGIN = 300  # characters on each side of a quote, in which an address that it cuts could begin or end
LONGEST = 200


def is_phone(number: str) -> bool:
    if number[0] in "+＋" or re.fullmatch(r"\d{3}-\d{4}", number):
        return True
    digits = sum(map(str.isdigit, DATES.sub("", number)))
    return digits >= 8 + number.isdigit() and not OTHER_NUMBERS.fullmatch(number)


def masks(text: str, start: int, end: int, channel: str = "") -> Iterator[dict[str, Any]]:
    """What to hide in and around `text[start:end]`, as pieces for `runs`. A `channel`'s own name may stay."""
    start, end = max(0, start - MARGIN), end + MARGIN
    hashes = [match.span() for match in HASHES.finditer(text, start, end)]
    for match in PATTERN.finditer(text, start, end):
        kind, found = list(PERSONAL)[(match.lastindex or 1) - 1], match[0].lower().replace("/s/", "/")
        if kind == "phone" and (not is_phone(found) or any(first <= match.start() < last for first, last in hashes)):
            continue
        if not (kind == "profile" and f"{channel}/".startswith(f"{found}/")):
            yield {"start": match.start(), "end": match.end(), "kind": "masked", "note": f"[{kind}]"}


def mask(text: Any, longest: int = LONGEST, channel: str = "") -> str:
    """A name or a note, cut to length, with nobody's address and no folder in it."""
    text = PATH.sub("", str(text)[: longest + MARGIN])
    shown = runs(text, list(masks(text, 0, longest, channel)), 0, min(len(text), longest))
    return "".join(run.text for run in shown) + "…" * (len(text) > longest)


def mask_site(site: str) -> str:
    """A channel is what the report ranks, so its name stays unless it is written as a handle."""
    return site[:LONGEST] if NUMBERED_CHANNEL.fullmatch(site) else mask_place(site, site)


def mask_place(name: str, site: str | None = None) -> str:
    """An id or a URL. One that is a path from the root, or that climbs toward it, keeps only its file's name."""
    return mask(PureWindowsPath(name).name if ROOTED.match(name) else unquote(name), channel=(site or "").lower())


def mask_source(source: str, site: str | None = None) -> str:
    """The line or offset at the end is no phone number."""
    name = PLACE.sub("", source)
    file = PureWindowsPath(name.partition("?")[0]).name if URL.match(name) else name  # a query may be a signature
    return mask_place(file, site) + source[len(name) :][:LONGEST]
