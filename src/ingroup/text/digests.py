"""The digest of a text: XXH64 of its UTF-8 bytes in hexadecimal, as `xxhsum -H1` prints it."""

from io import BytesIO
from itertools import islice

import numpy as np
from xxhash import xxh64_digest

from ingroup.native.jit import Array


def digest_bytes(data: Array, begins: Array, ends: Array) -> Array:
    """uint8 (texts, 8), most significant byte first. Text `i` is `data[begins[i]:ends[i]]`."""
    if len(begins) > 1 and (begins[1:] >= ends[:-1]).all():  # reading gaps and texts in turn is a third faster
        sizes = np.diff(np.column_stack([begins, ends]).ravel(), prepend=0).tolist()
        digests = map(xxh64_digest, islice(map(BytesIO(data.data).read, sizes), 1, None, 2))
    else:
        digests = map(xxh64_digest, map(data.data.__getitem__, map(slice, begins.tolist(), ends.tolist())))
    return np.frombuffer(b"".join(digests), np.uint8).reshape(-1, 8)
