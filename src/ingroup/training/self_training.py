"""Self-training: with few labels, a screening model also learns from the unlabelled documents that it is surest of."""

from dataclasses import replace

import numpy as np
import polars as pl

from ingroup.documents import TARGETS, Batch
from ingroup.features.ngrams.design import DesignMatrix, design_matrix
from ingroup.learners.linear import fit_output
from ingroup.methods.targets import Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.native.jit import Array

ENOUGH_OF_GROUP, ENOUGH_ORDINARY = 100, 1000  # labels; with both, unlabelled documents are left out
LEAST_UNLABELLED, MOST_UNLABELLED, MOST_BYTES = 500, 20_000, 5_000_000
MOST_SHARE = 0.04  # of the unlabelled documents that are presumed to be a group's
ROUNDS = (0.07, 0.17, 0.33, 0.67, 1.0)  # how much of that share each round takes
DOUBTFUL = 0.1, 0.7  # the least and greatest share of documents that score too high to be presumed ordinary
PRESUMED_ORDINARY = 2500
COPIES = 4  # a label weighs as much as so many presumed ones
COST, LABELS_COST = 0.05, 0.25


def with_fewer_unlabelled(batch: Batch) -> Batch:
    """The labelled documents, and a sample of the others that does not depend on their order."""
    labelled = pl.any_horizontal(False, *(pl.col(name).is_not_null() for name in TARGETS if name in batch))
    others = batch.with_row_index("row").filter(~labelled).bottom_k(MOST_UNLABELLED, by=pl.col("text").hash())
    others = others.sort(pl.col("text").hash()).filter(pl.col("text").str.len_bytes().cum_sum() <= MOST_BYTES)
    return batch.filter(labelled | pl.int_range(pl.len()).is_in(others["row"].implode())) if len(others) else batch


def can_self_train(targets: Targets, background: int) -> bool:
    """Review soon gives many labels of a group, but few of ordinary text, and those are the least typical."""
    counts = np.nansum(targets.values[:, targets.outputs.class_columns], axis=0)
    few = counts.min() < ENOUGH_OF_GROUP or counts[background] < ENOUGH_ORDINARY
    return bool(few and np.sum(~targets.known) >= max(LEAST_UNLABELLED, targets.known.sum()))


def self_train(dataset: TrainingSet) -> TrainingSet:
    """The labelled documents, and some others with presumed classes.

    Each round presumes more than the last. It picks from the half of the documents that the last did not, so that no
    mistake confirms itself.
    """
    if dataset.targets.known.all():
        return dataset
    matrix, labels = design_matrix(dataset.tokens, dataset.sources), dataset.targets.label
    known = np.flatnonzero(dataset.targets.known)
    unlabelled = np.flatnonzero(~np.isin(dataset.duplicates, dataset.duplicates[known]))
    count = len(dataset.targets.outputs.classes)
    shares = np.mean(labels[known, None] == np.arange(count), axis=0)
    groups = [label for label in range(count) if shares[label] and label != dataset.background]
    if not groups:
        return dataset.labelled()
    doubtful = float(np.clip(2 * shares[groups].sum(), *DOUBTFUL))  # where a group is common, many members score low
    rows, classes, cost = known, labels[known], LABELS_COST
    for number, part in enumerate(ROUNDS):
        half = unlabelled[dataset.duplicates[unlabelled] % 2 == number % 2]
        scores = np.column_stack([margins(matrix, rows, classes, group, cost)[half] for group in groups])
        chosen, presumed = presume(scores, part * np.minimum(shares[groups], MOST_SHARE), doubtful)
        rows, cost = np.concatenate([np.tile(known, COPIES), half[chosen]]), COST
        classes = np.concatenate([np.tile(labels[known], COPIES), np.array([*groups, dataset.background])[presumed]])
    taken = dataset.take(rows)
    taken.targets.values[classes >= 0, :count] = np.eye(count)[classes[classes >= 0]]
    return replace(taken, presumed=np.arange(len(rows)) >= len(known))


def margins(matrix: DesignMatrix, rows: Array, classes: Array, group: int, cost: float) -> Array:
    """Of every document, from a classifier of one group that learns from these rows."""
    target = np.where(classes >= 0, classes == group, np.nan)
    weights, bias = fit_output(matrix.rows[rows], matrix.expansion, target, False, cost)
    return np.asarray(matrix.rows @ (matrix.expansion @ weights) + bias)


def presume(scores: Array, shares: Array, doubtful: float) -> tuple[Array, Array]:
    """From `scores` (documents, groups): some of the documents, and the group of each, or -1 for the background."""
    best, order = scores.argmax(axis=1), np.argsort(-scores.max(axis=1), kind="stable")
    members = [order[best[order] == group][: int(share * len(order))] for group, share in enumerate(shares)]
    rest = np.setdiff1d(order[int(doubtful * len(order)) :], chosen := np.concatenate(members))
    ordinary = np.random.default_rng(0).permutation(rest)[:PRESUMED_ORDINARY]
    return np.concatenate([chosen, ordinary]), np.concatenate([best[chosen], np.full(len(ordinary), -1)])
