"""Input that is still being written, whose rows must not wait for the ones that follow."""

import select
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BufferedIOBase
from typing import IO

from ingroup.readers.streams import PIECE, Pieces, Unreadable, extended

if sys.platform == "linux":
    import fcntl

PAUSE = 0.002  # seconds of silence after which what has come is handed on
FAST = 5_000_000  # bytes a second. A writer that is slower, yet never pauses, is waited for only a few times as long
PIPE_BYTES = 1 << 20
SMALLEST_PIPE = 4096


def widen(pipe: IO[bytes] | BufferedIOBase) -> None:
    """Let the writer get further ahead of the reader."""
    if sys.platform == "linux":
        with suppress(OSError):  # it is no pipe, or the user's share of pipe memory is used up
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


class Pipe:
    """A file whose `read` gives what has come, without waiting for more."""

    def __init__(self, file: BufferedIOBase) -> None:
        self.file, self.drained = file, False
        widen(file)

    def read(self, size: int = PIECE) -> bytes:
        self.is_silent(None)  # a thread that waited inside the file would hold its lock as the program ends
        piece = self.file.read1(size)
        self.drained = len(piece) < SMALLEST_PIPE
        return piece

    def is_silent(self, seconds: float | None) -> bool:
        """Whether nothing comes in this time. Windows cannot wait for a pipe, so there a short read has to tell."""
        try:
            return not select.select([self.file], [], [], seconds)[0]
        except (OSError, ValueError):
            return self.drained


class LivePieces(Iterator[bytes]):
    """The content of a pipe, perhaps unpacked or decoded."""

    def __init__(self, pieces: Pieces, pipe: Pipe) -> None:
        self.pieces, self.pipe, self.ended = pieces, pipe, False

    def __next__(self) -> bytes:
        return next(self.pieces)

    def until_pause(self, buffer: bytes, is_enough: Callable[[bytes], object]) -> Pieces:
        """The pieces that follow a buffer, until the writer pauses at a point where together they are enough."""
        taken, size, began = [buffer], len(buffer), time.monotonic()
        while True:
            patience = min(PAUSE, max(0, began + 3 * PAUSE + size / FAST - time.monotonic()))
            if size and self.pipe.is_silent(patience) and is_enough(b"".join(taken)):
                return
            if (piece := next(self.pieces, None)) is None:
                self.ended = True
                return
            began = time.monotonic() if len(taken) == 1 else began
            taken.append(piece)
            size += len(piece)
            yield piece


def gathered(
    buffer: bytes, pieces: Pieces, size: int, is_enough: Callable[[bytes], object]
) -> tuple[bytes, Unreadable | None, bool]:
    """A buffer `extended` to `size`, or only as far as a pipe's next pause; any fault; and whether the stream ended."""
    if isinstance(pieces, LivePieces):
        return *extended(buffer, pieces.until_pause(buffer, is_enough), size), pieces.ended
    buffer, fault = extended(buffer, pieces, size)
    return buffer, fault, len(buffer) < size
