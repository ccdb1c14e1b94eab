"""Taking values one at a time from a stream of JSON, and finding the next after one that is broken."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

from ingroup.documents import SkipReason
from ingroup.readers.fields import SKIPPED
from ingroup.readers.json_text import BYTE_ESCAPE, TOO_MANY_VALUES, is_too_complex, with_standard_escapes
from ingroup.readers.limits import MAX_ROW
from ingroup.readers.pages import TOO_LARGE
from ingroup.readers.streams import REST_UNREAD, Pieces, Unreadable

FILLER = re.compile(r"[\s,:;\0]*")
STRAY = re.compile(r'[^"\[{][^,\[\]{}]*')
GOES_ON = re.compile(r" ?[^\s,;\[\]{}\0\x1a]")
OUTSIDE_STRINGS = re.compile(r'["\[\]{}]')
# An escape, or what ends a string: a line break, a mark that JSON goes on after, or the brace before another item.
IN_STRING = re.compile(
    r'[\\\n"}](?:(?<=\\).|(?<=\n)|(?<=")(?=\s*(?:[\]}](?! ?[^\s,\[\]{}])|[:,]\s*(?:["\[{\d-]|true|false|null)))'
    r'|(?<=\})(?=[\s\]}]*,\s*\{\s*"\w+":))'
)
LOOKAHEAD = 200
NOT_JSON = f"{SkipReason.BROKEN_ROW}: not valid JSON"
ENDS_EARLY = f"{SkipReason.CUT_OFF}: the JSON ends early"
DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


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

    def take(self) -> Any:
        """The next value. One that cannot be read is passed, and becomes a skipped row."""
        self.next_mark()
        return self.take_here()

    def take_here(self) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self.buffer, self.at)
                size = end - self.at
                if end + 4 > len(self.buffer) and self.extend():  # a number may go on, and so may a broken object
                    continue
                if isinstance(value, dict) and GOES_ON.match(self.buffer, self.at + size):
                    raise ValueError("A stray quotation mark has ended it early")
            except (ValueError, RecursionError) as error:
                if reason := self.failure_reason(error):
                    self.skip(ENDS_EARLY if self.is_at_end(error) else reason + REST_UNREAD)
                    return {SKIPPED: reason}
            else:
                self.at += size
                return value

    def is_at_end(self, error: Exception) -> bool:
        return isinstance(error, json.JSONDecodeError) and (
            error.msg.startswith("Unterminated") or error.pos > len(error.doc) - 20
        )

    def failure_reason(self, error: Exception) -> str | None:
        """Why a value cannot be read, or None if the buffer has been mended or extended for another try."""
        if (
            isinstance(error, json.JSONDecodeError)
            and "escape" in error.msg
            and BYTE_ESCAPE.match(error.doc, error.pos)
        ):
            self.buffer, self.at = with_standard_escapes(self.buffer[self.at :]), 0
            return None
        if not self.is_at_end(error):
            return NOT_JSON
        if len(self.buffer) - self.at > MAX_ROW:
            return TOO_LARGE
        if is_too_complex(self.buffer[self.at :].encode()):
            return TOO_MANY_VALUES
        return None if self.extend() else NOT_JSON

    def skip(self, reason_at_end: str) -> None:
        """Pass a broken value, or stray text up to the next value.

        A quotation mark counts only where JSON could have one, and an object that is left open ends where the next
        item starts, so that one mark too many or too few costs one item.
        """
        if stray := STRAY.match(self.buffer, self.at):
            self.at = stray.end()
            return
        brackets: list[str] = []
        quoted, previous = False, ","
        while mark := self.search(IN_STRING if quoted else OUTSIDE_STRINGS):
            sign, inside = mark[0], brackets[-1] if brackets else ""
            previous = self.buffer[self.at : mark.start()].rstrip()[-1:] or previous
            if not quoted and inside == "{" and (sign == "]" or (sign == "{" and previous != ":")):
                self.at = mark.start()
                brackets.pop()
            else:
                self.at = mark.end()
                quoted = sign[0] == "\\" if quoted else sign == '"' and previous in "[{,:"
                if sign in "[{":
                    brackets.append(sign)
                elif sign in "]}":
                    del brackets[-1:]
                previous = previous if sign == "\n" else sign
            if not brackets and not quoted:
                return
        raise Unreadable(reason_at_end)

    def search(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """The next match that has all that it looks ahead to in the buffer. What lies far before it is passed."""
        while True:
            mark, sure = pattern.search(self.buffer, self.at), len(self.buffer) - LOOKAHEAD
            if mark and mark.end() < sure:
                return mark
            if not mark or mark.start() > sure - LOOKAHEAD:
                self.at = max(self.at, sure - LOOKAHEAD)
            if not self.extend():
                return pattern.search(self.buffer, self.at)

    def members(self) -> Iterator[None]:
        """Enter an array or an object, stop before each member, and leave it."""
        self.at += 1
        while (mark := self.next_mark()) not in ("]", "}"):
            if not mark:
                raise Unreadable(ENDS_EARLY)
            yield
        self.at += 1
