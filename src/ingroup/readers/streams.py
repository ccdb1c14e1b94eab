"""Bytes as a stream of pieces, which may end in a fault."""

import re
import sys
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Protocol

from ingroup.documents import SkipReason

Pieces = Iterator[bytes]
PIECE = 1 << 18
REST_UNREAD = ", and the rest of the file was not read"  # ends the reason of damage that cannot be passed


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Unreadable(Exception):
    """The rest of a stream or of a document cannot be read. The message is the reason for its row."""


def pieces_of(file: Readable, size: int | None = None) -> Pieces:
    return iter(partial(file.read, size or PIECE), b"")


def extended(buffer: bytes, pieces: Pieces, size: int) -> tuple[bytes, Unreadable | None]:
    """A buffer filled to at least `size`, unless the stream ends or gives a fault first."""
    taken, length, fault = [buffer] if buffer else [], len(buffer), None  # a lone piece is not copied
    try:
        while length < size and (piece := next(pieces, None)) is not None:
            taken.append(piece)
            length += len(piece)
    except Unreadable as error:
        fault = error
    return b"".join(taken), fault


def peek(pieces: Pieces, size: int) -> tuple[bytes, Pieces]:
    """The first `size` bytes, and the whole stream again, with any fault still to come in its place."""
    taken, fault = extended(b"", pieces, size)
    return taken[:size], replayed(taken, fault, pieces)


def replayed(taken: bytes, fault: Unreadable | None, pieces: Pieces) -> Pieces:
    return chain([taken] if taken else [], failing(fault) if fault else pieces)


def failing(fault: Unreadable) -> Pieces:
    yield from ()
    raise fault


def gather(pieces: Pieces, limit: int) -> bytes:
    """A whole stream, unless it is longer than `limit`."""
    content, fault = extended(b"", pieces, limit + 1)
    if len(content) > limit:
        raise Unreadable(f"{SkipReason.TOO_LARGE}: over {limit // 10**6} MB")
    if fault:
        raise fault
    return content


class PieceFile:
    """A stream as the file that archive libraries want. A fault ends the file, and is kept in `fault`."""

    def __init__(self, pieces: Pieces) -> None:
        self.pieces = pieces
        self.piece = b""
        self.earlier: deque[bytes] = deque(maxlen=16)  # more than a library reads ahead
        self.used = self.position = 0
        self.fault: str | None = None

    def read(self, size: int = PIECE) -> bytes:
        if self.used == len(self.piece):
            try:
                if piece := next(self.pieces, b""):
                    self.earlier.append(self.piece)
                    self.piece, self.used = piece, 0
            except Unreadable as fault:
                self.fault = str(fault)
        portion = self.piece[self.used : self.used + size]
        self.used += len(portion)
        self.position += len(portion)
        return portion

    def resume_at(self, pattern: re.Pattern[bytes], start: int) -> bool:
        """Move to the first match from `start` on, which may lie in what was read lately. False if there is none."""
        recent = b"".join([*self.earlier, self.piece])
        offset = self.position + len(self.piece) - self.used - len(recent)
        self.position, self.used = offset + len(recent), len(self.piece)
        while not (match := pattern.search(recent, max(start - offset, 0))):
            if not (piece := self.read(sys.maxsize)):
                return False
            recent = recent[-100:] + piece
            offset = self.position - len(recent)
        self.earlier.clear()
        self.piece, self.used, self.position = recent[match.start() :], 0, offset + match.start()
        return True

    def tell(self) -> int:
        return self.position

    def seek(self, offset: int, whence: int = 0) -> int:
        """Go forward."""
        target = offset + (self.position if whence else 0)
        while self.position < target and self.read(target - self.position):
            pass
        return self.position

    def close(self) -> None:
        """The stream belongs to whoever opened it."""
