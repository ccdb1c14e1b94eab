"""Reordering the head of the queue with the bundled encoder, which learns more from a few short posts."""

from collections.abc import Callable

import numpy as np

from ingroup.methods.cascade.scorer import mean_vectors
from ingroup.methods.cascade.training import BUNDLED, fit_head, frozen
from ingroup.methods.targets import Outputs, Targets
from ingroup.native.jit import Array
from ingroup.review.sample import OTHER, SOUGHT, UNSEEN
from ingroup.text.identify import identify
from ingroup.text.languages import UNDETERMINED
from ingroup.text.tokens import Tokens

RERANKED = 200  # texts at the head of the queue
PRESUMED = 200  # unseen texts that are taken to be ordinary; always the same, so that each is encoded once
MOST_DECIDED = 500  # of each kind
MIX = 0.5  # the encoder's share of a margin
LONGEST_POST = 80  # tokens, on average; pages cost the encoder several times as much
ENGLISH_SHARE = 0.8


class Reranker:
    """`read` gives the tokens of texts by their numbers, and `ordinary` are the numbers of those not flagged."""

    def __init__(self, read: Callable[[Array], Tokens], ordinary: Array, seed: int) -> None:
        self.read, self.presumed = read, np.random.default_rng(seed).permutation(ordinary)[:PRESUMED]
        self.applies = len(self.presumed) > 0 and are_english_posts(read(self.presumed))
        self.known: dict[int, Array] = {}

    def vectors(self, numbers: Array) -> Array:
        if len(new := np.setdiff1d(numbers, np.fromiter(self.known, np.int64))):
            self.known.update(zip(new.tolist(), mean_vectors(frozen(BUNDLED), self.read(new)), strict=True))
        return np.array([self.known[number] for number in numbers.tolist()])

    def bonus(self, states: Array, margins: Array, priority: Array) -> Array:
        """What to add to each text's priority. It is 0 or more, so the head of the queue stays ahead of the rest."""
        bonus, waiting = np.zeros(len(states), np.float32), np.flatnonzero(states[1:] == UNSEEN) + 1
        sought, others = (np.flatnonzero(states == kind)[:MOST_DECIDED] for kind in (SOUGHT, OTHER))
        if not (self.applies and len(sought) and len(waiting)):
            return bonus
        rows = np.concatenate([sought, others, self.presumed[states[self.presumed] == UNSEEN]])
        targets = Targets(Outputs([], ["sought"], False), (states[rows, None] == SOUGHT).astype(float))
        weights, bias = fit_head(self.vectors(rows), targets)
        head = waiting[np.argpartition(-priority[waiting], min(RERANKED, len(waiting)) - 1)[:RERANKED]]
        change = MIX * ((self.vectors(head) @ weights + bias)[:, 0] - margins[head])
        bonus[head] = change - change.min()
        return bonus


def are_english_posts(tokens: Tokens) -> bool:
    codes = identify(tokens).to_numpy()
    is_english = (codes == "en").sum() > ENGLISH_SHARE * (codes != UNDETERMINED).sum()
    return bool(is_english and len(tokens.word) <= LONGEST_POST * len(tokens))
