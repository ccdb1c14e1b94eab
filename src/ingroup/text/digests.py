"""The digest of a text: XXH64 of its UTF-8 bytes in hexadecimal, as `xxhsum -H1` prints it."""

import ctypes
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import xxhash
from llvmlite.binding import add_symbol
from numba import types

from ingroup.native.jit import Array, kernel

xxh64: Any = types.ExternalFunction("ingroup_xxh64", types.uint64(types.intp, types.intp, types.uint64))


def digest_bytes(data: Array, begins: Array, ends: Array) -> Array:
    """uint8 (texts, 8), most significant byte first. Text `i` is `data[begins[i]:ends[i]]`."""
    if link_xxh64():
        hashes = hash_texts(data, begins, ends)
    else:
        hashes = np.array([xxhash.xxh64_intdigest(data.data[begin:end]) for begin, end in np.c_[begins, ends]], ">u8")
    return hashes.astype(">u8").view(np.uint8).reshape(-1, 8)


@cache
def link_xxh64() -> bool:
    """Let kernels call xxhash's C function, where its build exports it. Calls from Python slow a scan of posts."""
    with suppress(AttributeError, OSError):
        library = ctypes.CDLL(xxhash._xxhash.__file__)  # type: ignore[attr-defined]
        add_symbol("ingroup_xxh64", ctypes.cast(library.XXH64, ctypes.c_void_p).value)
        return True
    return False


@kernel
def hash_texts(data: Array, begins: Array, ends: Array) -> Array:
    """The XXH64 of each text, as uint64 (texts,). Call `link_xxh64` first."""
    hashes = np.empty(len(begins), np.uint64)
    for row in range(len(begins)):
        hashes[row] = xxh64(np.int64(data.ctypes.data) + begins[row], ends[row] - begins[row], 0)
    return hashes
