"""The random samples, which alone give the estimates.

Every text has a random key, drawn once. A sample is the texts of a population with the lowest keys, and its size
follows from the number of decisions alone: so neither a model nor the reviewer has any say in which texts are in it.

Texts that join later have keys among the others. Until enough of them have been seen, an estimate stays that of the
texts that were there before.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ingroup.native.jit import Array
from ingroup.prevalence.calibration import calibrate
from ingroup.prevalence.intervals import Labels, shares

RANDOM_SHARE = 0.1

# What has become of a text. Only the last two are learned from. An OPEN text has decisions that leave open whether it
# is sought; on one that is UNSOUGHT, reviewers agree on that and on nothing more.
UNSEEN, SKIPPED, OPEN, UNSOUGHT, OTHER, SOUGHT = range(6)

Draws = Mapping[int, float]  # how many the decisions have earned, by the number of texts that the case had then


def sampling_keys(seed: int, count: int) -> Array:
    """For the texts numbered from 0. Those that join later leave the others' keys as they were."""
    return np.asarray(np.random.PCG64(seed).random_raw(count))


def sought_values(states: Array) -> Array:
    """1 for a text that is sought, 0 for one that is not, and NaN where that is open."""
    return np.where(states < UNSOUGHT, np.nan, states == SOUGHT)


class Basis(NamedTuple):
    """What an estimate rests on."""

    population: Array
    seen: Array  # a random sample of it
    due: int  # draws that the sample of all texts lacks


@dataclass(frozen=True, eq=False)
class Sample:
    population: Array  # numbers of texts, in the order of their keys
    share: float  # how many are drawn for each decision from now on

    def drawn(self, draws: Draws) -> Array:
        return self.population[: int(round(sum(draws.values()) + self.share, 6))]

    def seen(self, states: Array, draws: Draws) -> Array:
        """The drawn texts up to the first that is unseen; or all, once every text has been seen.

        One that was decided by another way, or came with a label, counts as it is.
        """
        drawn = self.population if states[self.population].all() else self.drawn(draws)
        return drawn[: np.append(states[drawn], UNSEEN).argmin()]

    def basis(self, states: Array, draws: Draws) -> Basis:
        """All the texts, unless the sample of those that the case had at an earlier time is still the larger."""
        population, seen, newest = self.population, self.seen(states, draws), self.population.max(initial=0)
        for size in sorted((size for size in draws if size < newest), reverse=True):
            earlier = Sample(self.population[self.population <= size], self.share)
            if len(found := earlier.seen(states, {n: draws[n] for n in draws if n <= size})) > len(seen):
                population, seen = earlier.population, found
        needed = self.population[: max(len(seen), len(self.drawn(draws)))]
        due = int((states[needed] == UNSEEN).sum())
        return Basis(population, seen, due)

    def estimate(self, states: Array, draws: Draws, scores: Array | None = None) -> dict[str, Any]:
        """The share that is sought, as `ingroup estimate` gives it. `scores` has one for each text's number."""
        population, sampled, due = self.basis(states, draws)
        seen, size = states[sampled], len(population)
        figure: dict[str, Any] = {
            "count": int((seen == SOUGHT).sum()),
            "of": int((seen >= UNSOUGHT).sum()),
            "skipped": int((seen == SKIPPED).sum()),
            "disputed": int((seen == OPEN).sum()),
            "population": size,
            "added": len(self.population) - size,
            "due": due,
        }
        figure |= {"value": None, "low": 0.0, "high": 1.0, "census": len(seen) == size, "uses_scores": False}
        if figure["of"]:
            labels = Labels(np.arange(len(seen)), sought_values(seen))
            predicted = None if scores is None else calibrate(scores[population], labels)
            found = shares(np.zeros(size, np.int64), labels, predicted)
            ends = {"value": found.share, "low": found.low, "high": found.high}
            figure |= {name: round(float(end[0]), 6) for name, end in ends.items()}
            figure["uses_scores"] = predicted is not None
        return figure
