"""Suggesting whether a marker speaks of us, of them or of a threat, from the words around its uses."""

import numpy as np
import polars as pl

from ingroup.features.markers.phrases import Phrases, totals
from ingroup.native.jit import Array

OWNING = 2  # tokens before a marker in which a word is about it: "our old ways", "those raiders", "protect the orchard"
CLOSE, NEAR = 5, 25  # tokens on either side
SMOOTHING = 2
OWNED = 0.7  # the log ratio from which a marker's own pronoun begins to outweigh its surroundings
THREATENING = 3  # times the usual rate of threat words, close to a marker


def suggest_roles(uses: pl.DataFrame, phrases: Phrases, inside: Array) -> pl.DataFrame:
    """A `role` for each `key`.

    Talk of danger surrounds the enemy as much as the danger itself. So it counts towards "them", and "threat" is kept
    for a marker that holds a threat word, or that stands beside one more markedly than after either pronoun.
    """
    keys, marker = np.unique(uses["key"].to_numpy(), return_inverse=True)
    first, last = uses["first"].to_numpy(), uses["last"].to_numpy()

    def excess(name: str, before: int, after: int) -> Array:
        """The log of how many times more of a list's words each marker has around it than is usual."""
        cue, (begin, end) = phrases.cues[name], phrases.widened(first, last, before, after)
        usual = np.bincount(marker, end - begin - (last - first)) * cue[inside].sum() / max(inside.sum(), 1)
        return np.asarray(np.log((np.bincount(marker, totals(cue, begin, end)) + SMOOTHING) / (usual + SMOOTHING)))

    ours, theirs, danger = excess("us", OWNING, 0), excess("them", OWNING, 0), excess("threat", CLOSE, CLOSE)
    us, them, threat = (excess(name, NEAR, NEAR) for name in ("us", "them", "threat"))
    leaning = (ours + us) / 2 + 1.5 * (excess("praise", OWNING, 0) - them) - 2 * threat
    leaning += 2 * (np.maximum(ours - OWNED, 0) - np.maximum(theirs - OWNED, 0))
    named = np.bincount(marker, totals(phrases.cues["threat"], first, last)) > 0
    feared = (danger > np.log(THREATENING)) & (danger > np.maximum(ours, theirs))
    roles = np.select([named | feared, leaning >= 0], ["threat", "us"], "them")
    return pl.DataFrame({"key": keys, "role": pl.Series(roles.tolist(), dtype=pl.String)})
