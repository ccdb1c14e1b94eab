"""The queue: the likeliest text next, except when a random sample is due."""

from typing import Any

import numpy as np

from ingroup.native.jit import Array
from ingroup.review.case import Case
from ingroup.review.decisions import DecisionLog
from ingroup.review.index import DocumentIndex, Filter
from ingroup.review.question import Question
from ingroup.review.sample import OTHER, SKIPPED, SOUGHT, UNSEEN, Sample, sampling_keys

RANDOM_SHARE = 0.1


class Queue:
    """Arrays here have a place for each text's number. Place 0, for texts that the case lacks, means nothing."""

    def __init__(self, case: Case) -> None:
        self.case, self.log, self.question = case, DecisionLog(case), Question(**case.settings.get("question"))
        self.index = DocumentIndex(case, self.question)
        readable, self.seed = self.index.readable, case.settings.get("seed")
        numbers = readable["text"].to_numpy()
        self.flagged, self.prior = np.zeros(self.index.array_size, bool), np.zeros(self.index.array_size, np.float32)
        self.flagged[numbers] = readable["flagged"].to_numpy()
        self.prior[numbers] = (self.flagged[numbers] + unit_scale(readable["score"].to_numpy())) / 2
        self.scores = np.full(self.index.array_size, np.nan)
        self.scores[numbers] = readable["score"].to_numpy()
        self.priority = self.prior  # the learner replaces it
        drawn = numbers[np.argsort(sampling_keys(self.seed, self.index.array_size)[numbers], kind="stable")]
        share = case.settings.get("random_share", RANDOM_SHARE)
        self.prevalence, self.precision = Sample(drawn, share), Sample(drawn[self.flagged[drawn]], share)

    def states(self) -> Array:
        entries, states = self.log.standing(), np.zeros(self.index.array_size, np.uint8)
        kinds = {None: SKIPPED} | dict.fromkeys(self.question.sought, SOUGHT)
        states[self.index.numbers(list(entries))] = [kinds.get(entry.choice, OTHER) for entry in entries.values()]
        states[0] = UNSEEN
        return states

    def next(self, among: Filter | None = None) -> int | None:
        """The number of the text to decide. A filtered queue is the reviewer's own choice, and draws no sample."""
        states = self.states()
        if among:
            numbers = self.index.select(among)["text"].drop_nulls().to_numpy()
        elif due := self.prevalence.due(states) or self.precision.due(states):
            return due
        else:
            numbers = self.prevalence.population  # so ties fall at random
        numbers = numbers[states[numbers] == UNSEEN]
        return int(numbers[self.priority[numbers].argmax()]) if len(numbers) else None

    def estimates(self) -> dict[str, dict[str, Any]]:
        states = self.states()
        scores = self.scores if self.scores_came_first() else None
        samples = {"prevalence": self.prevalence, "precision": self.precision}
        return {name: sample.estimate(states, scores) for name, sample in samples.items()}

    def scores_came_first(self) -> bool:
        """A model that came after a decision may have learned from it, and then its scores cannot help an estimate."""
        model = self.case.settings.get("model")
        return all(entry.model == model for entry in self.log.decided().values())


def unit_scale(scores: Array) -> Array:
    """From 0 to 1, with 0 for no score."""
    known = scores[~np.isnan(scores)]
    if not len(known):
        return np.zeros(len(scores))
    return np.asarray(np.nan_to_num((scores - known.min()) / max(np.ptp(known), 1e-9)))
