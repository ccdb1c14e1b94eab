"""Choosing a method's settings by how well they foretell held-out documents."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ingroup.methods.calibration import Calibrator
from ingroup.methods.method import Method, Settings
from ingroup.methods.scorer import Scorer
from ingroup.methods.targets import Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.native.jit import Array

Split = tuple[TrainingSet, TrainingSet]  # to train on, and to test


class Candidate(NamedTuple):
    settings: Settings
    scores: list[Array]  # for each split, of its tested documents
    scorers: list[Scorer]  # for each split, if they were kept


def search(
    method: Method, candidates: list[Settings], splits: Iterable[Split], keep_scorers: bool = False
) -> tuple[Candidate, list[Targets]]:
    """The best candidate, and the targets of each split's tested documents."""
    tried, targets = [Candidate(settings, [], []) for settings in candidates], []
    for trained, tested in splits:
        targets.append(tested.targets)
        for candidate in tried:
            scorer = method.fit(replace(trained, settings=candidate.settings))
            candidate.scores.append(scorer.score(tested.tokens).astype(float))
            candidate.scorers.extend([scorer] * keep_scorers)
    if not targets:
        return tried[0], targets
    truth = Targets.join(targets)
    return tried[best_of([(np.concatenate(candidate.scores), truth) for candidate in tried])], targets


def best_of(held_out: list[tuple[Array, Targets]]) -> int:
    """Which candidate has the lowest calibrated loss, from each one's raw scores and their targets."""
    if len(held_out) == 1:
        return 0
    return int(np.argmin([Calibrator.fit(raw, truth, tune=False).loss(raw, truth) for raw, truth in held_out]))
