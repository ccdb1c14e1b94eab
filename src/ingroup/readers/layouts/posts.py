"""Finding the posts in nested JSON, and making a flat row of each."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from ingroup.documents import SkipReason
from ingroup.readers.fields import (
    FORWARDED,
    MARKUP,
    OTHER_TEXTS,
    SECTIONS,
    SHOWN,
    SKIPPED,
    TEXTS,
    TRAINING,
    Fields,
    tidy,
)
from ingroup.readers.layouts.content import Content
from ingroup.readers.layouts.identity import finder
from ingroup.readers.layouts.table import HOLDERS, LAYOUTS, PLACEHOLDERS, Layout
from ingroup.readers.paths import OUTER, Record, condition, getter, listed, single
from ingroup.readers.shown import repaired

DEEPEST = 150  # levels of replies and holders
TOO_DEEP = f"{SkipReason.TOO_COMPLEX}: replies nested too deeply"
ADDED = ("id", "site", "url", "date", "lang")  # fields that a user may have added to a post
RESERVED = frozenset({SHOWN, MARKUP, SECTIONS, FORWARDED, OUTER})  # no input may set these
HOLDER_KEYS = frozenset(HOLDERS)


class PostReader:
    """A layout, compiled."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.content = layout, Content(layout)
        self.identity = [(key, finder(getattr(layout, key), key)) for key in ADDED if getattr(layout, key)]
        self.forwarded = [*map(getter, layout.original), *map(condition, layout.forwarded)]
        self.skipped = [(condition(written), reason.value) for written, reason in layout.skipped.items()]

    def row(self, post: Record, fields: Fields) -> Record:
        if self.layout.join:
            post = self.layout.join(post)
        if not self.layout.text:
            return plain_row(post, fields)
        row = None if fields.text and fields.text not in self.layout.text else self.content.of(post)
        if row is None or (not (row[SHOWN] or row.get(MARKUP)) and self.has_other_text(post)):
            row = plain_row(post, fields)
        elif fields.keep or fields.targets:
            row |= kept_values(post, (*fields.extra, *(TRAINING if fields.targets else ())))
        self.describe(post, row)
        if fields.file_site and fields.file_site.partition("/")[0] == self.layout.host:
            row.setdefault("site", fields.file_site)
        if self.layout.written == "twice encoded":
            row |= {key: repaired(value) for key, value in row.items() if key != SHOWN and isinstance(value, str)}
        return row

    def has_other_text(self, post: Record) -> bool:
        """Whether whoever saved it moved its text to a usual field."""
        names = (name for name in (*TEXTS, *OTHER_TEXTS) if name not in self.layout.text)
        return any(isinstance(post.get(name), str) and post[name] for name in names)

    def describe(self, post: Record, row: Record) -> None:
        """Add its id, site, URL, date and language, whether it is a forward, and any reason to skip it."""
        for key, get in self.identity:
            if (value := get(post)) is not None:
                row[key] = value
        for key in ADDED:
            if (key == "site" or key not in row) and key in post and (value := single(post[key])) is not None:
                row[key] = value
        for test in self.forwarded:
            if test(post):
                row[FORWARDED] = True
        for test, reason in self.skipped:
            if test(post):
                row.setdefault(SKIPPED, reason)
        if SKIPPED in post:
            row[SKIPPED] = post[SKIPPED]


def first_key(sign: str) -> str:
    return re.split(r"[ .=]", sign)[0]


READERS = [PostReader(layout) for layout in LAYOUTS]
SIGNS = [(first_key(sign), condition(sign), reader) for reader in READERS for sign in reader.layout.signs]
SIGN_KEYS = frozenset(key for key, _, _ in SIGNS)
TELLING_KEYS = {
    key: sign.startswith(f"{key}.")
    for layout in LAYOUTS
    for sign in layout.signs
    if (key := first_key(sign)) not in (OUTER, *TEXTS) and not {*TEXTS, *OTHER_TEXTS}.isdisjoint(layout.text or TEXTS)
}
"""A row that has a text in a usual field, and none of these keys, is no platform's post. True: only if it is nested."""


def reader_of(record: Record) -> PostReader | None:
    for test, reader in signs_among(tuple(record)):
        if test(record):
            return reader
    return None


@lru_cache(1024)
def signs_among(keys: tuple[str, ...]) -> list[tuple[Callable[[Record], bool], PostReader]]:
    return [(test, reader) for key, test, reader in SIGNS if key in keys]


def is_post(record: Record) -> bool:
    """Whether it is one post, or wraps one as Reddit does, rather than a list of them."""
    wrapped = within(record.get("data"), record)
    return bool(reader_of(record) or (isinstance(wrapped, dict) and reader_of(wrapped)))


def within(value: Any, outer: Record | None) -> Any:
    return value | {OUTER: outer} if outer and isinstance(value, dict) else value


def posts_in(value: Any, depth: int = 0) -> list[tuple[Record, PostReader | None]]:
    """The posts that a value is or holds. An object that holds none of a known layout stands for itself."""
    if not isinstance(value, dict):
        return []
    if reader := reader_of(value):
        replies = reader.layout.replies
        return [(value, reader), *held(value, replies, value.get(OUTER), depth)] if replies else [(value, reader)]
    if not HOLDER_KEYS.isdisjoint(value) and not any(isinstance(value.get(name), str) for name in TEXTS):
        found = held(value, [key for key in value if key in HOLDER_KEYS], value, depth)
        if any(reader for _, reader in found):
            return found
    return [(value, None)]


def held(value: Record, keys: Any, outer: Record | None, depth: int) -> list[tuple[Record, PostReader | None]]:
    items = [item for key in keys for item in listed(value.get(key))]
    if depth == DEEPEST:
        return [({SKIPPED: TOO_DEEP}, PostReader(PLACEHOLDERS))] if items else []
    return [post for item in items for post in posts_in(within(item, outer), depth + 1)]


def flat_rows(record: Record, fields: Fields, outer: Record | None = None) -> list[Record]:
    """A row for each document in a record, with a key for each path that is asked for.

    A record that needs nothing is given back itself.
    """
    if not RESERVED.isdisjoint(record):
        record = {name: value for name, value in record.items() if name not in RESERVED}
    placed = within(record, outer)
    if (reader := reader_of(placed)) and not reader.layout.replies:
        return [reader.row(placed, fields)]
    rows: list[Record] = []
    found = [(placed, None)] if not reader and names_text(record, fields) else posts_in(placed)
    for post, reader in found:
        if reader:
            rows.append(reader.row(post, fields))
        elif fields.paths:
            rows += rows_along_path(post, fields)
        else:
            rows.append(record if post is placed else plain_row(post, fields))
    return rows


def names_text(record: Record, fields: Fields) -> bool:
    """Whether the user's path starts here, rather than at the posts that the record holds."""
    return fields.text in fields.paths and getter(fields.text or "")(record) is not None


def rows_along_path(record: Record, fields: Fields) -> Iterator[Record]:
    """Where the path to the text goes through a list of objects, each of them is a row."""
    path, _, last = (text := fields.text or "").rpartition(".")
    holders = getter(path)(record) if path and text not in record and not last.isdecimal() else None
    if not isinstance(holders, list):
        yield plain_row(record, fields)
        return
    for holder in holders:
        if isinstance(holder, dict):
            yield plain_row(holder | {OUTER: record, text: holder.get(last)}, fields)


def plain_row(record: Record, fields: Fields) -> Record:
    return {name: value for name, value in (kept_values(record, fields.paths) | record).items() if name not in RESERVED}


def kept_values(post: Record, names: tuple[str, ...]) -> Record:
    """The fields that a post has, or else what holds it, such as `channel.name`."""
    found = {}
    for name in names:
        holder: Record | None = post
        while holder and name not in found:
            if name in holder:
                found[name] = holder[name]
            elif (value := getter(name)(holder)) is not None or (value := holder.get(tidy(name))) is not None:
                found[name] = value
            holder = holder.get(OUTER) if isinstance(holder.get(OUTER), dict) and name not in TRAINING else None
    return found
