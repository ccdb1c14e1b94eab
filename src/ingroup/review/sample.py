"""The random samples, which alone give the estimates.

Every text has a random key, drawn once. A sample is the texts of a population with the lowest keys, and its size
follows from the number of decisions alone: so neither a model nor the reviewer has any say in which texts are in it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ingroup.native.jit import Array
from ingroup.prevalence.calibration import calibrate
from ingroup.prevalence.intervals import Labels, shares

# What has become of a text.
UNSEEN, SKIPPED, OTHER, SOUGHT = range(4)


def sampling_keys(seed: int, count: int) -> Array:
    """For the texts numbered from 0. Those that join later leave the others' keys as they were."""
    return np.asarray(np.random.PCG64(seed).random_raw(count))


@dataclass(frozen=True, eq=False)
class Sample:
    population: Array  # numbers of texts, in the order of their keys
    share: float  # how many are drawn for each decision

    def drawn(self, states: Array) -> Array:
        return self.population[: int(self.share * (np.count_nonzero(states) + 1))]

    def due(self, states: Array) -> int | None:
        """A text that was drawn and has not been seen. One that was decided by another way counts as it is."""
        drawn = self.drawn(states)
        return next(map(int, drawn[states[drawn] == UNSEEN]), None)

    def seen(self, states: Array) -> Array:
        """The drawn texts up to the first that is still due; or all, once every text has been seen."""
        drawn = self.population if states[self.population].all() else self.drawn(states)
        return drawn[: np.append(states[drawn], UNSEEN).argmin()]

    def estimate(self, states: Array, scores: Array | None = None) -> dict[str, Any]:
        """The share that is sought, as `ingroup estimate` gives it. `scores` has one for each text's number."""
        seen, size = states[self.seen(states)], len(self.population)
        sought, skipped = int((seen == SOUGHT).sum()), int((seen == SKIPPED).sum())
        counts = {"count": sought, "of": len(seen) - skipped, "skipped": skipped, "population": size}
        figure = counts | {"value": None, "low": 0.0, "high": 1.0, "census": len(seen) == size, "uses_scores": False}
        if counts["of"]:
            labels = Labels(np.arange(len(seen)), np.where(seen == SKIPPED, np.nan, seen == SOUGHT))
            predicted = None if scores is None else calibrate(scores[self.population], labels)
            found = shares(np.zeros(size, np.int64), labels, predicted)
            ends = {"value": found.share, "low": found.low, "high": found.high}
            figure |= {name: round(float(end[0]), 6) for name, end in ends.items()}
            figure["uses_scores"] = predicted is not None
        return figure
