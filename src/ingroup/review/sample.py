"""The random samples, which alone give the estimates.

Every text has a random key, drawn once. A sample is the texts of a population with the lowest keys, and its size
follows from the number of decisions alone: so neither a model nor the reviewer has any say in which texts are in it.

Texts that join later have keys among the others. Until enough of them have been seen, an estimate stays that of the
texts that were there before.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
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


def basis_of(population: Array, drawn: Array, states: Array) -> Basis:
    """The drawn texts up to the first that is unseen; or all, once every text has been seen.

    One that was decided by another way, or came with a label, counts as it is.
    """
    drawn = population if states[population].all() else drawn
    return Basis(population, drawn[: np.append(states[drawn], UNSEEN).argmin()])


@dataclass(frozen=True, eq=False)
class QueueSample:
    population: Array  # numbers of texts, in the order of their keys
    share: float  # how many are drawn for each decision from now on
    as_it_was: Callable[[int], Array]  # the population when the case had so many texts

    def drawn(self, draws: Draws) -> Array:
        return self.population[: int(round(sum(draws.values()) + self.share, 6))]

    def bases(self, states: Array, draws: Draws) -> list[Basis]:
        """Of all the texts, and of those of each earlier time. The largest sample is first, and of two the later."""
        newest, found = self.population.max(initial=0), [basis_of(self.population, self.drawn(draws), states)]
        for size in sorted((size for size in draws if size < newest), reverse=True):
            then = replace(self, population=self.as_it_was(size))
            found.append(basis_of(then.population, then.drawn({n: draws[n] for n in draws if n <= size}), states))
        return sorted(found, key=lambda basis: -len(basis.seen))

    def added(self, basis: Basis) -> int:
        """How many of the texts it leaves out."""
        return int(np.isin(self.population, basis.population, invert=True, kind="table").sum())

    def due(self, basis: Basis, states: Array, draws: Draws) -> int:
        """How many draws the sample of all the texts lacks, to be up to date and as large as this one."""
        return int((states[self.population[: max(len(basis.seen), len(self.drawn(draws)))]] == UNSEEN).sum())

    def estimate(self, states: Array, draws: Draws, scores: Array | None = None) -> dict[str, Any]:
        """The share that is sought, as `ingroup estimate` gives it. `scores` has one for each text's number."""
        basis = self.bases(states, draws)[0]
        seen, size = states[basis.seen], len(basis.population)
        figure: dict[str, Any] = {
            "count": int((seen == SOUGHT).sum()),
            "of": int((seen >= UNSOUGHT).sum()),
            "skipped": int((seen == SKIPPED).sum()),
            "disputed": int((seen == OPEN).sum()),
            "population": size,
            "added": self.added(basis),
            "due": self.due(basis, states, draws),
        }
        figure |= {"value": None, "low": 0.0, "high": 1.0, "census": len(seen) == size, "uses_scores": False}
        if figure["of"]:
            labels = Labels(np.arange(len(seen)), sought_values(seen))
            predicted = None if scores is None else calibrate(scores[basis.population], labels)
            found = shares(np.zeros(size, np.int64), labels, predicted)
            ends = {"value": found.share, "low": found.low, "high": found.high}
            figure |= {name: round(float(end[0]), 6) for name, end in ends.items()}
            figure["uses_scores"] = predicted is not None
        return figure
