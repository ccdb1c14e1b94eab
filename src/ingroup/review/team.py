"""The reviewers whom one process serves, and the case as each of them may see it."""

import copy
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from ingroup.errors import IngroupError, UsageError
from ingroup.review.learning import Learner, LearnerThread
from ingroup.review.markers import MarkerList
from ingroup.review.session import ReviewSession


def tidy_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def check_names(names: Sequence[str]) -> None:
    folded = [tidy_name(name).casefold() for name in names]
    if not all(folded):
        raise UsageError("--reviewer needs a name.")
    if twice := [name for name, own in zip(names, folded, strict=True) if folded.count(own) > 1]:
        raise UsageError(f"--reviewer names {twice[0]!r} twice. Give each reviewer a name of their own.")


def as_known(names: Iterable[str], known: Sequence[str]) -> list[str]:
    """Each as the case spells it already, so that nobody becomes their own second coder."""
    spellings = {tidy_name(name).casefold(): name for name in known}
    return [name if name in known else spellings.get(name.casefold(), name) for name in map(tidy_name, names)]


def seen_by(session: ReviewSession, reviewer: str) -> ReviewSession:
    """All that rests on decisions is replaced, so that no screen or export can show one that is blind."""
    view = copy.copy(session)
    view.queue = session.queue.seen_by(reviewer)
    view.log, view.markers = view.queue.log, MarkerList(view.queue, session.model)
    return view


class Team:
    """It follows the case, to which other processes may add texts and decisions."""

    def __init__(self, session: ReviewSession, reviewers: Sequence[str], warn: Callable[[str], None]) -> None:
        self.reviewers, self.lock = as_known(reviewers, session.case.decisions.reviewers()), threading.Lock()
        self.retraining = LearnerThread(Learner(session.queue), warn)
        self.use(session)

    def use(self, session: ReviewSession) -> None:
        session.warm_up()
        self.session, self.views = session, {name: seen_by(session, name) for name in self.reviewers}
        self.retraining.learner = Learner(session.queue)
        self.retraining.wanted.set()

    def session_of(self, reviewer: str) -> ReviewSession:
        with self.lock:
            if self.session.is_stale() or self.session.queue.is_stale():
                self.use(ReviewSession(self.session.case))
            last = self.session.log.last
            self.session.log.outcomes()
            if self.session.log.last != last:
                self.retraining.wanted.set()
            return self.views[reviewer]

    @contextmanager
    def working(self) -> Iterator[None]:
        """The queue learns meanwhile. Afterwards, the texts that were on the screens are free for others."""
        self.retraining.start()
        try:
            yield
        finally:
            self.retraining.stop()
            with suppress(IngroupError):  # they lapse anyway
                for reviewer in self.reviewers:
                    self.session.case.claims.release(reviewer)
