"""A post's id, site, URL, date and language, from the entries of its layout."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any

from ingroup.readers.hosts import site_of
from ingroup.readers.layouts.table import Entries
from ingroup.readers.paths import OUTER, PLACEHOLDER, Getter, Record, single, template
from ingroup.readers.values import DATE_FORMAT

AT_POST = re.compile(r"at://([^/]+)/app\.bsky\.feed\.post/(.+)")
named_site = lru_cache(1 << 14)(site_of)


def finder(entries: Entries, field: str) -> Getter:
    """A function that gives the first of the entries that a post has, in the form that this field takes."""
    getters, finish = [*map(template, entries)], {"site": as_site, "url": as_url, "date": as_date}.get(field)

    def find(post: Record) -> Any:
        for get in getters:
            if (value := get(post)) is not None and (value := single(value)) is not None:
                return finish(value) if finish else value
        return None

    paths = [path for entry in entries for path in PLACEHOLDER.findall(entry) or [entry]]
    return once_for_each_holder(find) if all(path.startswith(OUTER) for path in paths) else find


def once_for_each_holder(find: Getter) -> Getter:
    """All messages of a chat have one site."""
    last: tuple[Any, Any] = (None, None)

    def cached(post: Record) -> Any:
        nonlocal last
        if (known := last)[0] is not post.get(OUTER):
            known = last = post.get(OUTER), find(post)
        return known[1]

    return cached


def as_site(value: Any) -> Any:
    return named_site(value) if str(value).startswith(("https://", "http://", "at://")) else value


def as_url(value: Any) -> str | None:
    """Of Bluesky's records only a post has a page."""
    if not (url := str(value)).startswith("at://"):
        return url
    return f"https://bsky.app/profile/{match[1]}/post/{match[2]}" if (match := AT_POST.fullmatch(url)) else None


def as_date(value: Any) -> Any:
    """ISO 8601 from seconds, milliseconds or microseconds since 1970, or from X's `Wed Oct 10 20:19:24 +0000 2018`."""
    if (written := str(value))[4:5] == "-":
        return value
    with suppress(ValueError, OverflowError, OSError):
        if written[:3].isalpha():
            return parsedate_to_datetime(written).strftime("%Y-%m-%dT%H:%M:%S%z").replace("+0000", "Z")
        number = float(written)
        unit = 1e6 if number > 1e14 else 1e3 if number > 1e11 else 1
        return datetime.fromtimestamp(number / unit, UTC).strftime(DATE_FORMAT)
    return value
