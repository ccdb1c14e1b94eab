"""Remnants of markup that plain text still holds: web addresses, and tags such as "[deleted]"."""

import numpy as np

from ingroup.native.jit import Array
from ingroup.text.tokens import Tokens

LONGEST_GAP = 3  # bytes between the parts of an address, as in "://"


def find_remnants(tokens: Tokens, markup: Array) -> Array:
    """Which tokens are remnants. `markup` (tokens,) marks those that are so by their spelling, such as "www"."""
    data, start, end = tokens.texts.data, tokens.start.astype(np.int64), tokens.end.astype(np.int64)
    before, after = data[start - 1], data[end]
    tag = np.isin(before, list(b"<[")) & np.isin(after, list(b">]"))
    # An address is a run of tokens with no space in it, which has a dot and either a slash or a word of markup.
    gap = start - np.roll(end, 1)
    attached = (gap > 0) & (gap <= LONGEST_GAP) & (np.minimum(before, np.roll(after, 1)) > ord(" "))
    run = np.cumsum(~attached)

    def run_has(found: Array) -> Array:
        return np.asarray(np.bincount(run, found)[run] > 0)

    dot, slash = attached & (gap == 1) & (before == ord(".")), attached & (before == ord("/"))
    return np.asarray(markup | tag | (run_has(dot) & run_has(slash | markup)))
