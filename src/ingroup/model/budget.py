"""Setting the thresholds of screening from a budget of false positives."""

from typing import NamedTuple

import numpy as np
from scipy.stats import beta

from ingroup.compiled import Array

LENGTHS = np.array([10, 20, 40, 80, 150])
MARKER_COUNTS = ((2, 3), (2, 3), (3,), (3, 4), (3, 4))  # those allowed at each length
CONFIDENCE = 0.95
RECALL_TRADED = 0.03  # for one more marker, which holds better than the voice does on text unlike the training text
LEAST_VOICE = 0.0


class Samples(NamedTuple):
    """Held-out stretches of one length."""

    voice: Array
    markers: Array
    ordinary: Array


def bound(flagged: int | Array, documents: int) -> Array:
    """The false-positive rate that a count shows, with CONFIDENCE, not to be exceeded."""
    return np.asarray(beta.ppf(CONFIDENCE, flagged + 1, np.maximum(documents - flagged, 1e-9)))


def allowed(documents: int, budget: float) -> int:
    """The most flags among these ordinary documents that still show the budget to hold; 0 if none would."""
    return max(0, int(np.sum(bound(np.arange(int(budget * documents) + 1), documents) <= budget)) - 1)


def needed(budget: float) -> int:
    """The fewest ordinary documents that can show a budget to hold."""
    return int(np.ceil(np.log(1 - CONFIDENCE) / np.log(1 - budget)))


def clearing(values: Array, flags: int) -> float:
    """The lowest threshold that at most so many values exceed."""
    return float(np.sort(values)[-1 - flags]) if len(values) > flags else -np.inf


def choose(samples: Samples, counts: tuple[int, ...], budget: float) -> tuple[float, int]:
    """The voice threshold and the count of markers that find most of the groups' text within the budget."""
    flags, options = allowed(int(samples.ordinary.sum()), budget), []
    for count in counts:
        enough = samples.markers >= count
        voice = max(LEAST_VOICE, clearing(samples.voice[enough & samples.ordinary], flags))
        recall = np.sum(enough & ~samples.ordinary & (samples.voice > voice)) / max(np.sum(~samples.ordinary), 1)
        options.append((recall + RECALL_TRADED * count, voice, count))
    return max(options)[1:]
