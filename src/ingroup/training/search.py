"""Choosing a method's settings by how well they foretell held-out documents."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from ingroup.methods.calibration import Calibrator
from ingroup.methods.method import Settings
from ingroup.methods.registry import method_named
from ingroup.methods.scorer import Scorer
from ingroup.methods.targets import Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.native.jit import Array
from ingroup.threads import in_threads
from ingroup.training.config import TrainConfig

Split = tuple[TrainingSet, TrainingSet]  # to train on, and to test
Fold = TypeVar("Fold")


class Candidate(NamedTuple):
    settings: Settings
    scores: list[Array]  # for each split, of its tested documents
    scorers: list[Scorer]  # for each split, if they were kept


def search(
    config: TrainConfig, folds: Sequence[Fold], split: Callable[[Fold], Split], threads: int, keep_scorers: bool = False
) -> tuple[Candidate, list[Targets]]:
    """The best candidate, and the targets of each fold's tested documents. A fold is `split` only in its turn."""
    method, candidates = method_named(config.method), config.candidates

    def try_each(fold: Fold) -> tuple[Targets, list[Candidate]]:
        (trained, tested), tried = split(fold), []
        for settings in candidates:
            scorer = method.fit(replace(trained, settings=settings))
            tried.append(Candidate(settings, [scorer.score(tested.tokens).astype(float)], [scorer] * keep_scorers))
        return tested.targets, tried

    pooled, targets = [Candidate(settings, [], []) for settings in candidates], []
    for own, tried in in_threads(try_each, folds, threads):
        targets.append(own)
        for candidate, one in zip(pooled, tried, strict=True):
            candidate.scores.extend(one.scores)
            candidate.scorers.extend(one.scorers)
    if not targets:
        return pooled[0], targets
    truth = Targets.join(targets)
    return pooled[best_of([(np.concatenate(candidate.scores), truth) for candidate in pooled])], targets


def best_of(held_out: list[tuple[Array, Targets]]) -> int:
    """Which candidate has the lowest calibrated loss, from each one's raw scores and their targets."""
    if len(held_out) == 1:
        return 0
    return int(np.argmin([Calibrator.fit(raw, truth, tune=False).loss(raw, truth) for raw, truth in held_out]))
