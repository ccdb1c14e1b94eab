"""Learning from the decisions so far, to reorder the queue."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from ingroup.features.markers.matcher import PhraseMatcher
from ingroup.features.ngrams.design import design_matrix
from ingroup.learners.linear import fit_output
from ingroup.methods.linear.scorer import LinearScorer
from ingroup.methods.linear.training import linear_scorer
from ingroup.native.jit import Array
from ingroup.review.case import Case
from ingroup.review.queue import Queue
from ingroup.review.reranking import Reranker
from ingroup.review.sample import OTHER, SOUGHT, UNSEEN
from ingroup.text.texts import Texts
from ingroup.text.tokens import Tokens, tokenize

LONGEST = 20_000  # characters of a text that are learned from and ranked
PRESUMED = 600  # unseen texts, drawn afresh each time, that are taken to be ordinary
MOST_LEARNED = 2500  # decisions of each kind in one round; imported labels may be many more
COST = 0.3
BATCH = 2000  # texts scored at once
READ = 500  # texts read at once, since a decision cannot be saved meanwhile
SHORTLIST = 2  # batches at the head of the queue that every retraining scores again
MARKER_BONUS, MOST_MARKERS = 0.25, 3
PRIOR_DECISIONS = 40  # after this many, the scan's own scores count half
UNRANKED = -1.0  # the margin of an ordinary text


def read_tokens(case: Case, numbers: Array) -> Tokens:
    """These texts, in this order."""
    batches = (numbers[first : first + READ].tolist() for first in range(0, max(len(numbers), 1), READ))
    texts = pl.concat(case.texts.openings(batch, LONGEST) for batch in batches)
    return tokenize(Texts.of_batch(texts.with_columns(sections=None, lang=None)))


def at_most(numbers: Array, random: np.random.Generator) -> Array:
    return random.choice(numbers, MOST_LEARNED, replace=False) if len(numbers) > MOST_LEARNED else numbers


@dataclass(frozen=True, eq=False)
class QueueScorer:
    scorer: LinearScorer | None
    matcher: PhraseMatcher | None  # of the accepted markers

    def score(self, tokens: Tokens) -> Array:
        margins = self.scorer.score(tokens)[:, 0] if self.scorer else np.full(len(tokens), UNRANKED)
        if self.matcher is None:
            return margins
        matches = self.matcher.match(tokens)
        distinct = np.unique(tokens.row_ids()[matches.first].astype(np.int64) << 32 | matches.marker)
        counts = np.bincount(distinct >> 32, minlength=len(tokens))
        return np.asarray(margins + MARKER_BONUS * counts.clip(0, MOST_MARKERS))


class Learner:
    """In a large case, retraining ranks the head of the queue at once, and the rest while the reviewer reads."""

    def __init__(self, queue: Queue) -> None:
        self.queue, self.cursor = queue, 0
        self.margins = np.full(queue.index.array_size, UNRANKED, np.float32)
        self.bonus = np.zeros_like(self.margins)  # from the encoder
        self.languages = queue.index.texts["lang"].value_counts(sort=True)["lang"].drop_nulls().head(5).to_list()
        self.learned = 0  # how many decisions the order rests on

    @cached_property
    def reranker(self) -> Reranker:
        texts = self.queue.prevalence.population
        return Reranker(partial(read_tokens, self.queue.case), texts[~self.queue.flagged[texts]], self.queue.seed)

    def retrain(self) -> Iterator[None]:
        """Retrain, and reorder the queue a step at a time. It may be left for a new round after any step."""
        states = self.queue.states()
        accepted = [
            marker.phrase for marker, is_accepted in self.queue.case.marker_verdicts.latest().values() if is_accepted
        ]
        model = QueueScorer(self.fit(states), PhraseMatcher.of(accepted, self.languages) if accepted else None)
        decided = int((states >= OTHER).sum()) if model.scorer else 0
        if model.scorer is None and model.matcher is None:
            self.queue.priority, self.learned = self.queue.prior, 0
            return
        trust = self.trust(states)
        for step, numbers in enumerate(self.batches(states)):
            self.margins[numbers] = model.score(read_tokens(self.queue.case, numbers))
            priority = self.margins + trust * self.queue.prior
            if step == 0:
                self.queue.priority = priority + self.bonus  # the encoder's first reading takes a second or two
                self.bonus = self.reranker.bonus(states, self.margins, priority)
            self.queue.priority, self.learned = priority + self.bonus, decided
            yield

    def trust(self, states: Array) -> float:
        """The weight of the scan's own scores. It fades as decisions mount, and faster if they overrule its flags."""
        decided = states >= OTHER
        flags = states[decided & self.queue.flagged]
        upheld = (np.sum(flags == SOUGHT) + 1) / (len(flags) + 1)
        return float(2 * upheld * PRIOR_DECISIONS / (PRIOR_DECISIONS + decided.sum()))

    def fit(self, states: Array) -> LinearScorer | None:
        """Until the reviewer has found a few, unseen texts that the scan flagged serve as examples too."""
        queue, unseen = self.queue, self.queue.prevalence.population
        unseen, decided = unseen[states[unseen] == UNSEEN], np.flatnonzero(states >= OTHER)
        random = np.random.default_rng([queue.seed, len(decided)])
        decided = np.concatenate([at_most(decided[states[decided] == kind], random) for kind in (OTHER, SOUGHT)])
        plain, flagged = unseen[~queue.flagged[unseen]], unseen[queue.flagged[unseen]]
        presumed = random.choice(plain, min(PRESUMED, len(plain)), replace=False)
        borrowed = flagged[: max(0, 5 - int((states == SOUGHT).sum()))] if len(decided) else flagged[:0]
        target = np.concatenate([states[decided] == SOUGHT, np.ones(len(borrowed)), np.zeros(len(presumed))])
        if target.all() or not target.any():
            return None
        tokens = read_tokens(queue.case, np.concatenate([decided, borrowed, presumed]))
        matrix = design_matrix(tokens)
        weights, bias = fit_output(matrix.rows, matrix.expansion, target, False, COST)
        return linear_scorer(matrix, weights[:, None], np.array([bias]), tokens.lexicon)

    def batches(self, states: Array) -> Iterator[Array]:
        """The head of the queue, and then every other unseen text, going on from where the last round stopped."""
        waiting = states == UNSEEN
        waiting[0] = False
        numbers, size = np.flatnonzero(waiting), SHORTLIST * BATCH
        head = numbers[np.argpartition(-self.queue.priority[numbers], size)[:size]] if len(numbers) > size else numbers
        waiting[head] = False
        rest = np.flatnonzero(waiting)
        rest = np.roll(rest, -np.searchsorted(rest, self.cursor))
        if len(head):
            yield np.sort(head)
        for first in range(0, len(rest), BATCH):
            self.cursor = rest[(first + BATCH) % len(rest)]
            yield rest[first : first + BATCH]


class LearnerThread:
    """Retrains in a thread, so that the reviewer never waits."""

    STEPS = 10  # that a round takes before it gives way, so that a quick reviewer does not starve the sweep

    def __init__(self, learner: Learner, warn: Callable[[str], None]) -> None:
        self.learner, self.warn = learner, warn
        self.wanted, self.stopping = threading.Event(), False
        self.thread = threading.Thread(target=self.run, name="learner", daemon=True)

    def run(self) -> None:
        while self.wanted.wait() and not self.stopping:
            self.wanted.clear()
            try:
                for step, _ in enumerate(self.learner.retrain()):
                    if self.stopping or (self.wanted.is_set() and step >= self.STEPS):
                        break
            except Exception as error:  # the decisions are safe, and the next round may go well
                self.warn(f"The queue could not be reordered ({type(error).__name__}: {error}).")

    def start(self) -> None:
        self.thread.start()
        self.wanted.set()

    def stop(self) -> None:
        self.stopping = True
        self.wanted.set()
        self.thread.join(5)
