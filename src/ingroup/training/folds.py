"""The one splitter, for whatever needs held-out data."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ingroup.methods.training_set import TrainingSet, factorize
from ingroup.native.jit import Array


@dataclass(frozen=True, eq=False)
class Folds:
    fold: Array  # in which each document is tested; -1 for one that is only trained on
    duplicates: Array  # the same number for documents with the same text
    by_site: bool  # if not, the figures are "not tested on new sites"

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        """The rows to train on and the rows to test. No text is trained on that is also tested."""
        for fold in np.unique(self.fold[self.fold >= 0]):
            tested = self.fold == fold
            trained = ~np.isin(self.duplicates, self.duplicates[tested])
            if trained.any():
                yield np.flatnonzero(trained), np.flatnonzero(tested)


def duplicate_ids(texts: pl.Series, digests: pl.Series) -> Array:
    """The same number for texts that differ at most in case, spacing and punctuation."""
    letters = texts.str.to_lowercase().str.replace_all(r"[\s\p{P}]+", "").hash()
    frame = pl.DataFrame({"letters": letters, "digest": digests.fill_null("")})
    return factorize(frame.select(pl.min("digest").over("letters")).to_series())


def grouped_split(sites: Array, duplicates: Array, labels: Array, count: int) -> Folds:
    """Assign whole sites to folds, each class evenly. All three arrays are numbers, -1 where there is none.

    Where there are too few sites, or a class has only one, those documents are grouped by their text instead.
    """
    whole = (sites >= 0) & (len(np.unique(sites[sites >= 0])) >= min(count, 3))
    for label in np.unique(labels[labels >= 0]):
        if len(np.unique(sites[whole & (labels == label)])) < 2:
            whole &= labels != label
    groups = np.unique(np.where(whole, sites, sites.max() + 1 + duplicates), return_inverse=True)[1]
    rarity = np.bincount(labels + 1)[labels + 1] * (labels.max() + 2) + labels + 1
    rarest = np.full(groups.max() + 1, rarity.max())
    np.minimum.at(rarest, groups, rarity)
    order = np.argsort(np.lexsort((-np.bincount(groups), rarest)))
    return Folds((order % count)[groups], duplicates, bool(whole.mean() > 0.9 and set(labels[whole]) == set(labels)))


def labelled_splits(dataset: TrainingSet, folds: Folds) -> list[tuple[Array, Array]]:
    """The rows to train on and to test. Unlabelled documents are held out with their sites, but never tested."""
    known = dataset.targets.known
    return [
        (trained, tested[known[tested]]) for trained, tested in folds if known[tested].any() and known[trained].any()
    ]


def split_apart(dataset: TrainingSet, trained: Array, tested: Array) -> tuple[TrainingSet, TrainingSet]:
    """Both sides of a split, with a copy of the lexicon: it serves one thread at a time."""
    own = replace(dataset, tokens=replace(dataset.tokens, lexicon=deepcopy(dataset.tokens.lexicon)))
    return own.take(trained), own.take(tested)


def inner_folds(dataset: TrainingSet, count: int) -> Folds:
    return grouped_split(dataset.sites, dataset.duplicates, dataset.targets.label, count)
