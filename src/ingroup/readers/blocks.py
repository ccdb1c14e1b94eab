"""Cutting a stream into blocks of whole rows, in bounded memory."""

from collections.abc import Callable, Iterator

from ingroup.readers.limits import BLOCK, HEAD, MAX_ROW
from ingroup.readers.streams import Pieces, extended


def after_last_line(buffer: bytes) -> int:
    return buffer.rfind(b"\n") + 1


def blocks(pieces: Pieces, boundary: Callable[[bytes], int] = after_last_line) -> Iterator[tuple[bytes, int]]:
    """Blocks of whole rows, each with the number of bytes left out at its end.

    `boundary` says where a buffer's last whole row ends. A line over the limit is a block to itself, of which only
    the start is given. Before a fault is raised, every whole row ahead of it has been given.
    """
    buffer, wanted = b"", BLOCK
    while True:
        buffer, fault = extended(buffer, pieces, wanted)
        if fault:
            yield buffer[: boundary(buffer)], 0
            raise fault
        if len(buffer) < wanted:
            yield buffer, 0
            return
        front = buffer[: 2 * wanted]
        full = len(front) > MAX_ROW
        if end := boundary(front) or ((after_last_line(front[:BLOCK]) or after_last_line(front)) if full else 0):
            yield buffer[:end], 0
            buffer, wanted = buffer[end:], BLOCK
        elif full:
            start, (skipped, rest) = buffer[:1000], skip_line(pieces)
            yield start, len(buffer) + skipped - len(start)
            buffer, wanted = rest, BLOCK
        else:
            wanted = min(2 * len(front), MAX_ROW + 1)


def skip_line(pieces: Pieces) -> tuple[int, bytes]:
    """Pass the next line break. Gives the number of bytes passed, and those read beyond it."""
    skipped = 0
    for piece in pieces:
        if end := piece.find(b"\n") + 1:
            return skipped + end, piece[end:]
        skipped += len(piece)
    return skipped, b""


def count_lines(block: bytes) -> int:
    """`bytes.count` takes a twentieth of a scan's time. A small block is not worth loading compiled code for."""
    if len(block) < HEAD:
        return block.count(b"\n")
    from ingroup.native.simd import count_byte

    return count_byte(block, ord("\n"))
