"""JSON that is not one object to a line: an array, a wrapped array, or a Telegram export. It is read as a stream."""

import codecs
import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from ingroup.documents import SkipReason
from ingroup.readers.fields import ROW_LISTS, SKIPPED, TEXTS
from ingroup.readers.json_lines import TOO_MANY_VALUES, is_too_complex
from ingroup.readers.limits import MAX_ROW
from ingroup.readers.pages import TOO_LARGE
from ingroup.readers.rows import DATE_FORMAT
from ingroup.readers.streams import Pieces, Unreadable

CHAT_LISTS = ("chats", "left_chats", "list")
FILLER = re.compile(r"[\s,:]*")
STRAY = re.compile(r'[^"\[{][^,\[\]{}]*')
IN_STRING, OUTSIDE_STRINGS = re.compile(r'["\\](?:(?<=\\).)?', re.DOTALL), re.compile(r'["\[\]{}]')
ENDS_EARLY = f"{SkipReason.CUT_OFF}: the JSON ends early"
DECODER = json.JSONDecoder(strict=False)


class Cursor:
    """A place in a stream of JSON, from which the standard decoder takes one value at a time."""

    def __init__(self, pieces: Pieces) -> None:
        self.texts = codecs.iterdecode(pieces, "utf-8", "replace")
        self.buffer, self.at = "", 0

    def extend(self) -> bool:
        """Double what is buffered, unless the stream has ended."""
        taken = [self.buffer[self.at :]]
        wanted = len(taken[0])
        while wanted >= 0 and (text := next(self.texts, None)) is not None:
            taken.append(text)
            wanted -= len(text)
        self.buffer, self.at = "".join(taken), 0
        return len(taken) > 1

    def next_mark(self) -> str:
        """The first character of what comes next, or "" at the end."""
        while True:
            self.at = FILLER.match(self.buffer, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self.buffer) or not self.extend():
                return self.buffer[self.at : self.at + 1]

    def take(self) -> tuple[Any, str]:
        """The next value, and how it was written. One that cannot be read is passed, and becomes a skipped row."""
        self.next_mark()
        while True:
            try:
                value, end = DECODER.raw_decode(self.buffer, self.at)
            except (ValueError, RecursionError) as error:
                if reason := self.failure_reason(error):
                    self.skip()
                    return {SKIPPED: reason}, json.dumps({SKIPPED: reason})
                continue
            written = self.buffer[self.at : end]
            if end < len(self.buffer) or not written[-1].isdigit() or not self.extend():  # a number may go on
                self.at += len(written)
                return value, written

    def failure_reason(self, error: Exception) -> str | None:
        """Why a value cannot be read, or None if it lacked only more of the stream, which is now buffered."""
        at_end = isinstance(error, json.JSONDecodeError) and (
            error.msg.startswith("Unterminated") or error.pos > len(self.buffer) - 20
        )
        if at_end and len(self.buffer) - self.at > MAX_ROW:
            return TOO_LARGE
        if at_end and is_too_complex(self.buffer[self.at :].encode()):
            return TOO_MANY_VALUES
        return None if at_end and self.extend() else f"{SkipReason.BROKEN_ROW}: not valid JSON"

    def skip(self) -> None:
        """Pass a value by its brackets and quotation marks alone, or stray text up to the next value."""
        if stray := STRAY.match(self.buffer, self.at):
            self.at = stray.end()
            return
        depth, quoted = 0, False
        while True:
            mark = (IN_STRING if quoted else OUTSIDE_STRINGS).search(self.buffer, self.at)
            if mark is None or mark[0] == "\\":
                self.at = mark.start() if mark else len(self.buffer)
                if not self.extend():
                    raise Unreadable(ENDS_EARLY)
                continue
            self.at = mark.end()
            quoted ^= mark[0] == '"'
            depth += (mark[0] in "[{") - (mark[0] in "]}")
            if depth == 0 and not quoted:
                return

    def members(self) -> Iterator[None]:
        """Enter an array or an object, stop before each member, and leave it."""
        self.at += 1
        while (mark := self.next_mark()) not in ("]", "}"):
            if not mark:
                raise Unreadable(ENDS_EARLY)
            yield
        self.at += 1


def rows_in(cursor: Cursor, text_field: str | None, depth: int = 0) -> Iterator[str]:
    """The rows of the next value, each as JSON."""
    if cursor.next_mark() == "[":
        for _ in cursor.members():
            value, written = cursor.take()
            yield json.dumps({text_field or "text": value}) if isinstance(value, str) else written
    elif cursor.next_mark() == "{" and depth < 4:
        yield from rows_in_object(cursor, text_field, depth)
    else:
        yield cursor.take()[1]


def rows_in_object(cursor: Cursor, text_field: str | None, depth: int) -> Iterator[str]:
    """The rows that an object wraps, or else the object itself."""
    seen: dict[str, Any] = {}
    wraps = False
    for _ in cursor.members():
        key, mark = str(cursor.take()[0]), cursor.next_mark()
        if any(name in seen for name in (text_field, *TEXTS)) or key not in ROW_LISTS + CHAT_LISTS:
            seen[key] = cursor.take()[0]
        elif key == "messages" and mark == "[" and "type" in seen:
            wraps, site = True, str(seen.get("name") or seen.get("id") or seen["type"])
            yield from (json.dumps(telegram_row(cursor.take()[0], site)) for _ in cursor.members())
        elif key == "list" and mark == "[":
            wraps = True
            yield from (row for _ in cursor.members() for row in rows_in(cursor, text_field, depth + 1))
        elif mark == "[" or (mark == "{" and key in CHAT_LISTS):
            wraps = True
            yield from rows_in(cursor, text_field, depth + 1)
        else:
            seen[key] = cursor.take()[0]
    if not wraps:
        yield json.dumps(seen)


def telegram_row(message: Any, site: str) -> Any:
    if not isinstance(message, dict):
        return message
    text = message.get("text")
    if isinstance(text, list):
        text = "".join(str(run.get("text", "") if isinstance(run, dict) else run) for run in text)
    row = {**message, "text": text, "site": site, "title": None}
    if message.get("type") == "service":
        row[SKIPPED] = SkipReason.SERVICE_MESSAGE
    if "date" not in row and re.fullmatch(r"[0-9]{1,11}", seconds := str(row.get("date_unixtime"))):
        row["date"] = datetime.fromtimestamp(int(seconds), UTC).strftime(DATE_FORMAT)
    return row


def as_lines(pieces: Pieces, text_field: str | None) -> Iterator[bytes]:
    """The document as JSON Lines, so that an item's place is its number."""
    cursor = Cursor(pieces)
    while cursor.next_mark():
        for row in rows_in(cursor, text_field):
            yield row.replace("\n", " ").encode() + b"\n"
