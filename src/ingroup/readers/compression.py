"""Unpacking gzip, zstd, bzip2 and xz as a stream."""

import bz2
import lzma
import sys
from collections.abc import Callable
from functools import partial
from itertools import chain

from isal import igzip_lib

from ingroup.documents import SkipReason
from ingroup.readers.limits import MAX_ROW
from ingroup.readers.streams import PIECE, REST_UNREAD, Pieces, Unreadable, gather, peek

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Decompressor = igzip_lib.IgzipDecompressor | zstd.ZstdDecompressor | bz2.BZ2Decompressor | lzma.LZMADecompressor
GZIP = b"\x1f\x8b\x08"
ZSTD_DICTIONARY = b"\x5d\x2a\x4d\x18"


def gzip_decompressor() -> Decompressor:
    return igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP)


def zstd_decompressor(dictionary: bytes = b"") -> Decompressor:
    options = {int(zstd.DecompressionParameter.window_log_max): 31}  # Reddit's dumps need the largest window
    return zstd.ZstdDecompressor(zstd.ZstdDict(dictionary) if dictionary else None, options)


def decompressor_for(head: bytes) -> Callable[[], Decompressor] | None:
    """What unpacks a stream that starts with these bytes, if it is compressed."""
    if head.startswith(GZIP):
        return gzip_decompressor
    if head.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
        return zstd_decompressor
    if head.startswith(b"BZh") and head[4:10] == b"1AY&SY":
        return bz2.BZ2Decompressor
    if head.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMADecompressor
    return None


def inflate(pieces: Pieces, decompressor: Decompressor, loss: str = "") -> Pieces:
    """One compressed member. What was read beyond it is left in `decompressor.unused_data`.

    `loss` says what damage costs, besides the member.
    """
    while not decompressor.eof:
        piece = next(pieces, None) if decompressor.needs_input else b""
        try:
            inflated = decompressor.decompress(piece or b"", PIECE)
        except Exception as error:  # each library has its own
            raise Unreadable(f"{SkipReason.BROKEN_RECORD}: the compressed data is damaged{loss}") from error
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
            yield from inflate(chain([piece], pieces), decompressor, REST_UNREAD)
            piece = decompressor.unused_data
