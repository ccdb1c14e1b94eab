"""A key for a run of words, made from the keys of its words."""

import numpy as np

from ingroup.compiled import Array, kernel
from ingroup.text.keys import mix


@kernel
def chained(keys: Array, following: Array) -> Array:
    """A key for each key and the one that follows it."""
    chain = np.empty_like(keys)
    for place in range(len(keys)):
        chain[place] = mix(keys[place], following[place])
    return chain
