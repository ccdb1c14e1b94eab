"""Setting the thresholds of screening from a budget of false positives."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from ingroup.native.jit import Array
from ingroup.screening.passages import SEVERAL

LENGTHS = np.array([10, 20, 40, 80, 150])
FEWEST_MARKERS = (3, 3, 3, SEVERAL, SEVERAL)  # a sentence gives the voice little to go on, so it needs more
MOST_MARKERS = 4
CONFIDENCE = 0.95
RECALL_TRADED = 0.03  # for one more marker, which holds better than the voice does on text unlike the training text
LEAST_STRENGTH = 0.4  # however well the training data separate


class HeldOutStretches(NamedTuple):
    """Held-out stretches of one length."""

    strength: Array
    markers: Array  # 0 where the voice is not the group's
    ordinary: Array


def upper_bound(flagged: int | Array, documents: int) -> Array:
    """The false-positive rate that a count shows, with CONFIDENCE, not to be exceeded."""
    return np.asarray(betaincinv(flagged + 1, np.maximum(documents - flagged, 1e-9), CONFIDENCE))


def allowed_flags(documents: int, budget: float) -> int:
    """The most flags among these ordinary documents that still show the budget to hold; 0 if none would."""
    counts = range(int(budget * documents) + 1)
    return max(0, bisect_right(counts, budget, key=lambda flagged: float(upper_bound(flagged, documents))) - 1)


def documents_needed(budget: float) -> int:
    """The fewest ordinary documents that can show a budget to hold."""
    return int(np.ceil(np.log(1 - CONFIDENCE) / np.log(1 - budget)))


def lowest_threshold(values: Array, flags: int) -> float:
    """The lowest threshold that at most so many values exceed."""
    return float(np.sort(values)[-1 - flags]) if len(values) > flags else -np.inf


def choose_threshold(samples: HeldOutStretches, fewest: int, budget: float) -> tuple[float, int]:
    """The strength and the count of markers that find most of the groups' text within the budget."""
    flags, options = allowed_flags(int(samples.ordinary.sum()), budget), []
    for count in range(fewest, MOST_MARKERS + 1):
        enough = samples.markers >= count
        strength = max(LEAST_STRENGTH, lowest_threshold(samples.strength[enough & samples.ordinary], flags))
        recall = np.sum(enough & ~samples.ordinary & (samples.strength > strength)) / max(np.sum(~samples.ordinary), 1)
        options.append((recall * (1 + RECALL_TRADED) ** count, -count, strength))
    _, count, strength = max(options)
    return strength, -count


def budget_limits(count: int, budget: float) -> list[str]:
    """For the card of a model whose thresholds were set on `count` ordinary documents."""
    enough = documents_needed(budget)
    general = (
        "False flags were measured only on text like the background that it was trained with. A flag is a reason for "
        "a person to read, not a finding."
    )
    if count >= enough:
        return [f"Thresholds are set to flag at most {budget:.2%} of ordinary documents.", general]
    return [
        f"The budget of {budget:.2%} false positives cannot be shown with {count:,} background documents: at best they "
        f"show a rate under {float(upper_bound(0, count)):.1%}. Add {enough - count:,} more background labels.",
        general,
    ]
