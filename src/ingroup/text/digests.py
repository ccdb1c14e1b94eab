"""The digest of a text: XXH64 of its UTF-8 bytes in hexadecimal, as `xxhsum -H1` prints it.

The xxhash package gives the same digits, but one Python call costs more than scoring a post.
"""

from typing import Any

import numpy as np

from ingroup.native.jit import Array, inlined, kernel
from ingroup.native.simd import eight_bytes
from ingroup.text.keys import U64

P1, P2, P3 = U64(0x9E3779B185EBCA87), U64(0xC2B2AE3D27D4EB4F), U64(0x165667B19E3779F9)
P4, P5 = U64(0x85EBCA77C2B2AE63), U64(0x27D4EB2F165667C5)


@inlined
def rotate(value: Any, bits: int) -> Any:
    return (value << U64(bits)) | (value >> U64(64 - bits))


@inlined
def absorb(lane: Any, value: Any) -> Any:
    return rotate(lane + value * P2, 31) * P1


@inlined
def xxh64(data: Array, at: int, end: int) -> Any:
    length, state = end - at, P5
    if length >= 32:
        a, b, c, d = P1 + P2, P2, U64(0), U64(0) - P1
        while at + 32 <= end:
            a, b = absorb(a, eight_bytes(data, at)), absorb(b, eight_bytes(data, at + 8))
            c, d = absorb(c, eight_bytes(data, at + 16)), absorb(d, eight_bytes(data, at + 24))
            at += 32
        state = rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18)
        for lane in (a, b, c, d):
            state = (state ^ absorb(U64(0), lane)) * P1 + P4
    state += U64(length)
    while at + 8 <= end:
        state = rotate(state ^ absorb(U64(0), eight_bytes(data, at)), 27) * P1 + P4
        at += 8
    if at + 4 <= end:
        state = rotate(state ^ ((eight_bytes(data, at) & U64(0xFFFFFFFF)) * P1), 23) * P2 + P3
        at += 4
    for position in range(at, end):
        state = rotate(state ^ (U64(data[position]) * P5), 11) * P1
    state = (state ^ (state >> U64(33))) * P2
    state = (state ^ (state >> U64(29))) * P3
    return state ^ (state >> U64(32))


@kernel
def digest_bytes(data: Array, begins: Array, ends: Array) -> Array:
    """A row of eight bytes for each text, most significant first."""
    digests = np.empty((len(begins), 8), np.uint8)
    for row in range(len(begins)):
        state = xxh64(data, begins[row], ends[row])
        for byte in range(8):
            digests[row, byte] = state >> U64(56 - 8 * byte)
    return digests
