"""Cutting a stream into blocks of whole rows, in bounded memory."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from ingroup.readers.limits import BLOCK, MAX_ROW
from ingroup.readers.pipes import gathered
from ingroup.readers.streams import Pieces


def after_last_line(buffer: bytes) -> int:
    return buffer.rfind(b"\n") + 1


class Blocks:
    """Blocks of whole rows, short where a pipe pauses. `boundary` says where a buffer's last whole row ends.

    None comes in place of a row over the limit: the caller must then move `buffer` past that row. Before a fault is
    raised, every whole row ahead of it has been given.
    """

    def __init__(self, pieces: Pieces, boundary: Callable[[bytes], int] = after_last_line) -> None:
        self.pieces, self.boundary, self.buffer = pieces, boundary, b""

    def __iter__(self) -> Iterator[bytes | None]:
        wanted = BLOCK
        while True:
            self.buffer, fault, ended = gathered(self.buffer, self.pieces, wanted, self.boundary)
            if fault:
                yield self.take(self.boundary(self.buffer))
                raise fault
            if ended:
                yield self.take(len(self.buffer))
                return
            front = self.buffer[: 2 * wanted]
            if (end := self.boundary(front)) or len(front) > MAX_ROW:
                yield self.take(end) if end else None
                wanted = BLOCK
            else:
                wanted = min(2 * len(front), MAX_ROW + 1)

    def take(self, size: int) -> bytes:
        block, self.buffer = self.buffer[:size], self.buffer[size:]
        return block


def blocks(pieces: Pieces) -> Iterator[tuple[bytes, int]]:
    """Blocks of whole lines, each with the number of bytes left out at its end.

    A line over the limit is a block to itself, of which only the start is given.
    """
    found = Blocks(pieces)
    for block in found:
        if block is None:
            start = found.take(1000)
            left_out, found.buffer = skip_line(chain([found.buffer], pieces))
            yield start, left_out
        else:
            yield block, 0


def skip_line(pieces: Pieces) -> tuple[int, bytes]:
    """Pass the next line break. Gives the number of bytes passed, and those read beyond it."""
    skipped = 0
    for piece in pieces:
        if end := piece.find(b"\n") + 1:
            return skipped + end, piece[end:]
        skipped += len(piece)
    return skipped, b""


def count_lines(block: bytes) -> int:
    """`bytes.count` takes four times as long."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
