"""JSON that is not one object to a line: an array, or an export that wraps its posts. It is read as a stream."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ingroup.readers.fields import ROW_LISTS, SKIPPED, TEXTS, Fields
from ingroup.readers.json_cursor import Cursor
from ingroup.readers.json_text import objects_on, strict
from ingroup.readers.layouts.posts import flat_rows, posts_in, reader_of, within
from ingroup.readers.layouts.table import POST_LISTS
from ingroup.readers.paths import OUTER, Record
from ingroup.readers.streams import Pieces, Unreadable

Item = tuple[Any, Record | None]  # a value, and the object that holds it
LISTS = frozenset({*ROW_LISTS, *POST_LISTS})
CHAT_LISTS = ("chats", "left_chats")
WRAPPERS = {
    "[": {*LISTS, *CHAT_LISTS, "list"},
    "{": {*CHAT_LISTS},
}  # by how their value starts
MAX_HELD = 50_000  # items that wait for the rest of the object that holds them
JSON_START = re.compile(rb'[\s\0]*(?:\{\s*["}]|\[\s*[{"\]])')
# Prose may open with brackets too, as in `[](link)` or `["Lamps", a song] We met`.
PROSE_START = re.compile(rb'\s*(?:\{\}|\[(?:"(?:[^"\\]|\\.)*+"|[^"\[\]{}])*+\])\s*+[^\0\[{]')
# The files of an X archive that hold the account's posts are scripts.
SCRIPT = re.compile(rb"\s*window\.YTD\.(?:(?:deleted_|community_|note_)?tweets?)\.part\d+\s*=")


def is_json(head: bytes) -> bool:
    """Whether a file that is not named as JSON is so."""
    return bool((JSON_START.match(head) and not PROSE_START.match(head)) or SCRIPT.match(head))


def is_by_line(head: bytes, named_so: bool) -> bool:
    """Whether JSON that starts so has an object on each line. A lone line that wraps the rows has not."""
    lines = head.strip(b" \t\r\n\0").split(b"\n", 3)
    if lines[0].startswith(b"[") or lines[0].strip() == b"{" or SCRIPT.match(head):
        return False
    unindented = [line for line in lines[:3] if not line[:1].isspace()]
    rows = [found[0] for line in unindented for found in objects_on(line) if found]
    if named_so or len(rows) != 1 or len(lines) > 1:
        return named_so or bool(rows)
    wraps = any(isinstance(rows[0].get(key), list) for key in LISTS) or len(posts_in(rows[0])) > 1
    is_post = reader_of(rows[0]) or any(key in rows[0] for key in TEXTS)
    return bool(is_post) or not (wraps or any(key in rows[0] for key in CHAT_LISTS))


def as_lines(pieces: Pieces, fields: Fields) -> Iterator[bytes]:
    """The document as JSON Lines of flat rows, so that an item's place is its number."""
    start = next(pieces, b"")
    cursor = Cursor(chain([start[script.end() :] if (script := SCRIPT.match(start)) else start], pieces))
    while cursor.next_mark():
        for item, outer in items_in(cursor, fields.text, None):
            for row in rows_of(item, fields, outer):
                yield strict(row) + b"\n"


def rows_of(item: Any, fields: Fields, outer: Record | None) -> list[Any]:
    if isinstance(item, dict):
        return flat_rows(item, fields, outer) if fields.reads_posts else [item]
    if isinstance(item, list) and item and all(isinstance(one, dict) for one in item):  # a page of rows
        return [row for one in item for row in rows_of(one, fields, outer)]
    return rows_of({fields.text or "text": item}, fields, outer) if isinstance(item, str) else [item]


def items_in(cursor: Cursor, text_field: str | None, outer: Record | None, depth: int = 0) -> Iterator[Item]:
    """The rows of the next value."""
    if cursor.next_mark() == "[":
        yield from ((cursor.take_here(), outer) for _ in cursor.members())
    elif cursor.next_mark() == "{" and depth < 4:
        yield from items_in_object(cursor, text_field, outer, depth)
    else:
        yield cursor.take(), outer


def items_in_object(cursor: Cursor, text_field: str | None, outer: Record | None, depth: int) -> Iterator[Item]:
    """The rows that an object wraps, or else the object itself."""
    seen: Record = {OUTER: outer} if outer else {}
    held: list[Item] = []
    wraps = False
    try:
        for _ in cursor.members():
            key, mark = str(cursor.take()), cursor.next_mark()
            if is_row(seen, key, text_field) or key not in WRAPPERS.get(mark, ()):
                seen[key] = cursor.take()
                continue
            wraps, seen[key] = True, []
            if key == "list":
                for _ in cursor.members():
                    yield from items_in(cursor, text_field, seen, depth + 1)
            else:
                yield from unless_held(items_in(cursor, text_field, seen, depth + 1), held)
    except Unreadable:
        yield from held
        raise
    yield from held
    lost = [value for value in seen.values() if isinstance(value, dict) and value.keys() == {SKIPPED}]
    if not wraps:
        seen.pop(OUTER, None)
        yield (lost[0], None) if lost else (seen, outer)


def is_row(seen: Record, key: str, text_field: str | None) -> bool:
    """Whether the object has its own text, or the user's path to the text goes through this key."""
    return any(name in seen for name in (text_field, *TEXTS)) or (text_field or "").startswith((f"{key}.", f"{key}["))


def unless_held(items: Iterator[Item], held: list[Item]) -> Iterator[Item]:
    """Posts that need what comes after their list go to `held`, if they are not too many."""
    for item, outer in islice(items, 1):
        held.append((item, outer))
        reader = reader_of(within(item, outer)) if isinstance(item, dict) else None
        if reader and reader.layout.awaits and reader.layout.awaits not in (outer or ()):
            for later in islice(items, MAX_HELD):
                held.append(later)
            if len(held) <= MAX_HELD:
                return
    yield from held
    held.clear()
    yield from items
