"""A sketch of the texts that a model learned from. It tells a sample of hundreds that were among them, but no one text.

Each text votes for 0 or 1 in one of the sketch's bits, and there are at least two texts for each bit. So half of all
texts agree with their bit, and at most about three quarters of those that were learned.
"""

import numpy as np
import polars as pl

from ingroup.native.jit import Array

TEXTS_PER_BYTE = 16
MOST_BYTES = 4096
CHANCE = 1e-4  # what would happen less often than this is not put down to luck


def sketch(digests: pl.Series) -> str:
    """The majority's bits, in hexadecimal."""
    digests = digests.unique()
    if not (size := 8 * min(len(digests) // TEXTS_PER_BYTE, MOST_BYTES)):
        return ""
    places, votes = ballots(digests, size)
    return np.packbits(np.bincount(places, 2 * votes - 1, size) > 0).tobytes().hex()


def agrees_with(sketch: str, digests: pl.Series) -> Array:
    """bool (texts,). No text agrees with an empty sketch."""
    if not len(bits := np.unpackbits(np.frombuffer(bytes.fromhex(sketch), np.uint8))):
        return np.zeros(len(digests), bool)
    places, votes = ballots(digests, len(bits))
    return np.asarray(bits[places] == votes)


def were_learned(sketch: str, digests: pl.Series) -> bool:
    """Whether more of these texts agree with a sketch than luck explains."""
    from scipy.special import bdtrc

    agree = agrees_with(sketch, digests.unique())
    return bool(agree.any() and bdtrc(agree.sum() - 1, len(agree), 0.5) < CHANCE)


def ballots(digests: pl.Series, size: int) -> tuple[Array, Array]:
    """For each text, the place of its bit and its vote."""
    numbers = digests.str.head(8).str.to_integer(base=16, strict=False).fill_null(0).to_numpy()
    return numbers // 2 % size, numbers % 2
