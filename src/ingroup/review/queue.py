"""The queue: the likeliest text next, except when a random draw or a second decision is due."""

import copy
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from ingroup.native.jit import Array
from ingroup.review.case import Case
from ingroup.review.decisions import DecisionLog
from ingroup.review.history import latest
from ingroup.review.index import DocumentIndex, PageFilter
from ingroup.review.outcome import TeamOutcome
from ingroup.review.sample import OPEN, OTHER, SKIPPED, SOUGHT, UNSEEN, UNSOUGHT, QueueSample, sampling_keys
from ingroup.review.store.decisions import Decision


class Queue:
    """Arrays here have a place for each text's number. Place 0, for texts that the case lacks, means nothing."""

    def __init__(self, case: Case) -> None:
        self.case, self.terms, self.log = case, terms_of(case), DecisionLog(case)
        self.question, self.seed, share = self.log.question, self.log.seed, self.log.random_share
        self.index = DocumentIndex(case, self.question)
        texts, size = self.index.every_text, self.index.array_size
        numbers = texts["text"].to_numpy()
        self.flagged, self.prior, self.scores = np.zeros(size, bool), np.zeros(size, np.float32), np.full(size, np.nan)
        self.flagged[numbers], self.scores[numbers] = texts["flagged"].to_numpy(), texts["score"].to_numpy()
        self.prior[numbers] = (self.flagged[numbers] + unit_scale(self.scores[numbers])) / 2
        self.priority = self.prior  # the learner replaces it
        self.keys, as_it_was = sampling_keys(self.seed, size), cache(self.as_it_was)
        self.prevalence = QueueSample(self.by_key(self.index.readable), share, as_it_was)
        flagged = self.only_flagged(self.prevalence.population)
        self.precision = QueueSample(flagged, share, lambda count: self.only_flagged(as_it_was(count)))
        self.unclear = set(self.question.unclear(case.decisions.imported_labels()))
        self.whole, self.views = self, dict[str, Queue]()  # the queue that sees every decision, and each reviewer's
        self.cached_states = 0, np.zeros(self.index.array_size, np.uint8)  # after so many entries of the log

    def by_key(self, rows: pl.DataFrame) -> Array:
        numbers = rows["text"].drop_nulls().unique().to_numpy()
        return np.asarray(numbers[np.argsort(self.keys[numbers])])

    def only_flagged(self, numbers: Array) -> Array:
        return np.asarray(numbers[self.flagged[numbers]])

    def as_it_was(self, count: int) -> Array:
        """The texts that pages had when the case held so many, with those that have since been edited."""
        if self.index.earlier.is_empty():
            return np.asarray(self.prevalence.population[self.prevalence.population <= count])
        return self.by_key(latest(self.index.history.sightings.filter(pl.col("text") <= count)))

    def is_stale(self) -> bool:
        """Whether another process has changed what is asked, or how."""
        return self.terms != terms_of(self.case)

    def seen_by(self, reviewer: str) -> "Queue":
        """The same queue over the log as this reviewer may see it."""
        if reviewer not in self.views:
            view = copy.copy(self.whole)
            view.log, view.cached_states = (
                DecisionLog(self.case, reviewer, self.question),
                (0, np.zeros_like(self.cached_states[1])),
            )
            self.views.setdefault(reviewer, view)
        return self.views[reviewer]

    def states(self) -> Array:
        with self.log.lock:
            outcomes, (count, states) = self.log.outcomes(), self.cached_states
            if digests := self.log.touched[count:]:
                states = states.copy()
                states[self.index.numbers(digests)] = [self.state(outcomes.get(digest)) for digest in digests]
                states[0] = UNSEEN
                self.cached_states = len(self.log.touched), states
            return states

    def state(self, outcome: TeamOutcome | None) -> int:
        if outcome is None or outcome.skipped:
            return SKIPPED if outcome else UNSEEN
        entries = [outcome.verdict] if outcome.verdict else outcome.entries
        if any(map(self.is_unclear, entries)):
            return OPEN
        if not any(entry.choice in self.question.sought for entry in entries):
            return OTHER if outcome.verdict else UNSOUGHT
        return SOUGHT if outcome.verdict else OPEN

    def is_unclear(self, entry: Decision) -> bool:
        """Whether it leaves open if its text is what is sought now."""
        return entry.label in self.unclear if entry.imported else self.question.differs_from(entry.subject)

    def next(self, among: PageFilter | None = None, reviewer: str | None = None) -> int | None:
        """The number of the text to decide. It is claimed for the `reviewer`, and nobody else is given it."""
        if (reviewer := reviewer or self.log.viewer) is None:
            return self.best(among)
        view = self.seen_by(reviewer)
        while True:
            last = view.log.last
            number = view.best(among)
            if number is None or self.claim(self.index.texts["digest"][number - 1], reviewer, last):
                return number

    def best(self, among: PageFilter | None) -> int | None:
        """A filtered queue is the reviewer's own choice, and draws no sample."""
        own, others = self.claimed(self.log.viewer)
        numbers = self.index.select(among)["text"].drop_nulls().to_numpy() if among else self.prevalence.population
        with self.log.lock:
            states, doubles = self.states(), self.index.numbers(sorted(self.log.hidden))
        waiting = np.zeros(self.index.array_size, bool)
        waiting[numbers] = True
        waiting[doubles] |= not among  # even if its page has been edited since
        waiting &= states == UNSEEN
        waiting[others] = waiting[0] = False
        draws = [] if among else [sample.drawn(self.log.draws()) for sample in (self.prevalence, self.precision)]
        if len(due := (urgent := np.concatenate([own, *draws]))[waiting[urgent]]):
            return int(due[0])
        numbers = doubles[waiting[doubles]] if waiting[doubles].any() else numbers[waiting[numbers]]
        return int(numbers[self.whole.priority[numbers].argmax()]) if len(numbers) else None  # ties fall by their keys

    def claimed(self, reviewer: str | None) -> tuple[Array, Array]:
        """The texts that this reviewer holds, and those that others do."""
        claims = self.case.claims.live()
        numbers = self.index.numbers([digest for digest, _ in claims])
        is_own = np.array([holder == reviewer for _, holder in claims], bool)
        return numbers[is_own], np.setdiff1d(numbers[~is_own], numbers[is_own])

    def claim(self, digest: str, reviewer: str, last: int) -> bool:
        """It fails if someone was quicker: they hold the text, or have decided it since the entry numbered `last`."""
        with self.case.database.transaction():
            holders = {holder for held, holder in self.case.claims.live() if held == digest}
            if (holders and reviewer not in holders) or self.case.decisions.any_after(last, digest):
                return False
            self.case.claims.hold(digest, reviewer)
        return True

    def held_by_others(self, reviewer: str, among: PageFilter | None = None) -> int:
        others = self.claimed(reviewer)[1]
        others = np.intersect1d(others, self.index.select(among)["text"].drop_nulls()) if among else others
        return int((self.seen_by(reviewer).states()[others] == UNSEEN).sum())

    def estimates(self) -> dict[str, dict[str, Any]]:
        states, draws = self.states(), self.log.draws()
        scores = self.scores if self.scores_came_first() else None
        samples = {"prevalence": self.prevalence, "precision": self.precision}
        return {name: sample.estimate(states, draws, scores) for name, sample in samples.items()}

    def scores_came_first(self) -> bool:
        """A model that came after a decision may have learned from it, and then its scores cannot help an estimate."""
        model = self.case.settings.get("model")
        return all(entry.model == model for entry in self.log.decided().values())


def terms_of(case: Case) -> list[Any]:
    return [case.settings.get(name) for name in ("question", "random_share", "double_share", "imported_at")]


def unit_scale(scores: Array) -> Array:
    """From 0 to 1, with 0 for no score."""
    known = scores[~np.isnan(scores)]
    if not len(known):
        return np.zeros(len(scores))
    return np.asarray(np.nan_to_num((scores - known.min()) / max(np.ptp(known), 1e-9)))
