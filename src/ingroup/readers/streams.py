"""Bytes as a stream of pieces: unpacked, turned into UTF-8, and cut into blocks, all in bounded memory."""

import codecs
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import IO, Any

from ingroup.documents import SkipReason
from ingroup.readers.limits import BLOCK, HEAD, MAX_ROW

Pieces = Iterator[bytes]
PIECE = 1 << 18
GZIP = b"\x1f\x8b\x08"
ZSTD_DICTIONARY = b"\x5d\x2a\x4d\x18"

# The web's names for encodings, where Python has another name or means less by it.
CODECS = {
    "Big5": "big5hkscs",
    "EUC-KR": "cp949",
    "GBK": "gb18030",
    "ISO-8859-8-I": "iso8859-8",
    "Shift_JIS": "cp932",
    "replacement": "utf-8",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
    "x-user-defined": "cp1252",
}


class Unreadable(Exception):
    """The rest of a stream or of a document cannot be read. The message is the reason for its row."""


def encoding_of(content: bytes, declared: str | None = None, *, html: bool = False) -> str:
    """The codec that a browser would choose. Only in HTML does a `meta` tag count."""
    import frostwork

    name = frostwork.detect_encoding(content if html else content.replace(b"<", b" "), declared)
    return CODECS.get(name, name).lower()


def decode(content: bytes, declared: str | None = None) -> str:
    """Plain text from bytes."""
    return content.decode(encoding_of(content, declared), "replace").removeprefix("\ufeff")


def transcode(pieces: Pieces, encoding: str) -> Pieces:
    """The same text in UTF-8."""
    return (text.encode() for text in codecs.iterdecode(pieces, encoding, "replace"))


def pieces_of(file: IO[bytes], size: int | None = None) -> Pieces:
    return iter(partial(file.read, size or PIECE), b"")


def extended(buffer: bytes, pieces: Pieces, size: int) -> tuple[bytes, Unreadable | None]:
    """A buffer filled to at least `size`, unless the stream ends or gives a fault first."""
    taken, length, fault = [buffer], len(buffer), None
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
    return taken[:size], chain([taken] if taken else [], failing(fault) if fault else pieces)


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


def gzip_decompressor() -> Any:
    from isal import igzip_lib

    return igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP)


def zstd_decompressor(dictionary: bytes = b"") -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    options = {int(zstd.DecompressionParameter.window_log_max): 31}  # Reddit's dumps need the largest window
    return zstd.ZstdDecompressor(zstd.ZstdDict(dictionary) if dictionary else None, options)


def decompressor_for(head: bytes) -> Callable[[], Any] | None:
    """What unpacks a stream that starts with these bytes, if it is compressed."""
    if head.startswith(GZIP):
        return gzip_decompressor
    if head.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
        return zstd_decompressor
    if head.startswith(b"BZh") and head[4:10] == b"1AY&SY":
        import bz2

        return bz2.BZ2Decompressor
    if head.startswith(b"\xfd7zXZ\0"):
        import lzma

        return lzma.LZMADecompressor
    return None


def inflate(pieces: Pieces, decompressor: Any) -> Pieces:
    """One compressed member. What was read beyond it is left in `decompressor.unused_data`."""
    while not decompressor.eof:
        piece = next(pieces, None) if decompressor.needs_input else b""
        try:
            inflated = decompressor.decompress(piece or b"", PIECE)
        except Exception as error:  # each library has its own
            raise Unreadable(f"{SkipReason.BROKEN_RECORD}: the compressed data is damaged") from error
        if inflated:
            yield inflated
        elif piece is None and not decompressor.eof:
            raise Unreadable(f"{SkipReason.CUT_OFF}: the compressed data ends early")


def unpack(pieces: Pieces) -> Pieces:
    """A stream's content, whether or not it is compressed."""
    head, pieces = peek(pieces, 10)
    new = decompressor_for(head)
    if head.startswith(ZSTD_DICTIONARY):
        head, pieces = peek(pieces, 8 + min(int.from_bytes(head[4:8], "little"), MAX_ROW))
        new = partial(zstd_decompressor, gather(unpack(iter([head[8:]])), MAX_ROW))
    if new is None:
        yield from pieces
        return
    for piece in pieces:
        while piece := piece.lstrip(b"\0"):
            decompressor = new()
            yield from inflate(chain([piece], pieces), decompressor)
            piece = decompressor.unused_data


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
        part = self.piece[self.used : self.used + size]
        self.used += len(part)
        self.position += len(part)
        return part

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
