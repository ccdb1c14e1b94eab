"""Compressing an output, as its name asks."""

import bz2
import lzma
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from isal import isal_zlib

from ingroup.readers.compression import zstd  # type: ignore[attr-defined]

Bytes = bytes | memoryview
Compressor = Callable[[], Any]
GZIP_FORMAT = 31  # as zlib's `wbits`


def gzip_compressor() -> Any:
    return isal_zlib.compressobj(wbits=GZIP_FORMAT)


COMPRESSORS: dict[str, Compressor] = {
    ".gz": gzip_compressor,
    ".zst": zstd.ZstdCompressor,
    ".zstd": zstd.ZstdCompressor,
    ".bz2": bz2.BZ2Compressor,
    ".xz": lzma.LZMACompressor,
}


def compressor_for(path: Path | None) -> Compressor | None:
    return COMPRESSORS.get(path.suffix.lower()) if path else None


def packed(pieces: Iterable[Bytes], new: Compressor | None) -> Iterator[Bytes]:
    """The pieces as one compressed member; or as they are, with no compressor."""
    if new is None:
        yield from pieces
        return
    compressor = new()
    yield from filter(None, map(compressor.compress, pieces))
    yield compressor.flush()
