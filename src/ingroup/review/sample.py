"""The random samples, which alone give the estimates.

Every text has a random key, drawn once. A sample is the texts of a population with the lowest keys, and its size
follows from the number of decisions alone: so neither a model nor the reviewer has any say in which texts are in it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ingroup.native.jit import Array
from ingroup.training.metrics import rate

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

    def estimate(self, states: Array) -> dict[str, Any]:
        """The share that is sought. The interval allows for skipped texts being all of one kind or all of the other."""
        census = states[self.population].all()
        seen = states[self.population if census else self.drawn(states)]
        seen = seen[: np.append(seen, UNSEEN).argmin()]
        sought, skipped = int((seen == SOUGHT).sum()), int((seen == SKIPPED).sum())
        least, most = rate(sought, len(seen)), rate(sought + skipped, len(seen))
        bounds = (least["value"], most["value"]) if census and len(seen) else (least["low"], most["high"])
        estimate = rate(sought, len(seen) - skipped) | dict(zip(("low", "high"), bounds, strict=True))
        return estimate | {"skipped": skipped, "population": len(self.population), "census": bool(census)}
