"""What a method is given to learn from."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import polars as pl

from ingroup.features.markers.matcher import Marker
from ingroup.methods.targets import Targets
from ingroup.native.jit import Array
from ingroup.text.tokens import Tokens

Value = TypeVar("Value")
MOST_HELD_OUT = 60_000  # documents; more would change no choice and no figure by much


@dataclass(frozen=True, eq=False)
class TrainingSet:
    tokens: Tokens
    targets: Targets
    ids: pl.Series
    site_names: pl.Series
    duplicates: Array  # the same number for documents with the same text
    languages: list[str]  # the model's, commonest first
    settings: dict[str, Any]
    background: int | None = None  # the class of ordinary text
    markers: list[Marker] | None = None  # the user's list, if one was given
    sources: Array | None = None  # if rows are not independent, the document or site that each counts as
    least_sources: int = 0  # that must use a term, where that is more than any model asks
    bigrams: bool = True  # without them, a linear scorer takes half the time
    presumed: Array | None = None  # which rows self-training added
    memo: dict[Hashable, Any] = field(default_factory=dict)

    @cached_property
    def sites(self) -> Array:
        """A number for each document's site, or -1."""
        return factorize(self.site_names)

    def take(self, rows: Array, tokens: Tokens | None = None) -> "TrainingSet":
        """Some of the documents; or with `tokens`, a passage of each."""
        return replace(
            self,
            tokens=self.tokens.take(rows) if tokens is None else tokens,
            targets=self.targets.take(rows),
            ids=self.ids.gather(rows),
            site_names=self.site_names.gather(rows),
            duplicates=self.duplicates[rows],
            sources=None if self.sources is None else self.sources[rows],
            presumed=None if self.presumed is None else self.presumed[rows],
            memo={},
        )

    def labelled(self) -> "TrainingSet":
        """Without the documents that have no target, or only a presumed one."""
        given = self.targets.known if self.presumed is None else ~self.presumed
        return self if given.all() else self.take(np.flatnonzero(given))

    def sample(self) -> "TrainingSet":
        """The documents for inner folds: chosen by their digests, and so at random but the same every time."""
        if len(self.tokens) <= MOST_HELD_OUT:
            return self
        return self.take(np.sort(np.argsort(self.duplicates, kind="stable")[:MOST_HELD_OUT]))

    def once(self, name: Hashable, compute: Callable[[], Value]) -> Value:
        """Share work among the settings that are tried on the same documents."""
        if name not in self.memo:
            self.memo[name] = compute()
        value: Value = self.memo[name]
        return value


def evenly_spaced(row_ids: Array, most: int) -> Array:
    """Up to `most` passages of each document, from the ascending document of each passage."""
    steps = -(-np.bincount(row_ids)[row_ids] // most)
    return np.flatnonzero((np.arange(len(row_ids)) - row_ids.searchsorted(row_ids)) % steps == 0)


def factorize(values: pl.Series) -> Array:
    """The same number for the same value, whatever the order of the rows; -1 for null."""
    return values.rank("dense").fill_null(0).to_numpy().astype(np.int64) - 1
