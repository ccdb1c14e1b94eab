"""The log of decisions. Nothing in it is ever changed: an undo, or a change of mind, is one more entry."""

import hashlib
import threading
from collections import Counter
from collections.abc import Mapping

from ingroup.review.case import Case
from ingroup.review.outcome import TeamOutcome, not_undone
from ingroup.review.question import Question
from ingroup.review.sample import RANDOM_SHARE
from ingroup.review.store.decisions import Decision
from ingroup.review.store.table import now


class DecisionLog:
    """Follows the file, so that it also sees what another process adds.

    With a `viewer`, it is the log as that reviewer may see it. A text that is to be decided twice then has nobody
    else's entries, and so looks undecided, until the viewer or a second coder has decided it.
    """

    def __init__(self, case: Case, viewer: str | None = None, question: Question | None = None) -> None:
        self.case, self.viewer, self.question = case, viewer, question or Question(**case.settings.get("question"))
        self.seed, self.double_share = case.settings.get("seed"), case.settings.get("double_share", 0)
        self.random_share = case.settings.get("random_share", RANDOM_SHARE)
        self.lock, self.last = threading.RLock(), 0
        self.histories: dict[str, list[Decision]] = {}
        self.by_reviewer: dict[str, list[Decision]] = {}  # each reviewer's entries, without imported labels
        self.names: frozenset[str] = frozenset()  # of all who have an entry
        self.touched: list[str] = []  # the digest of every entry, in order
        self.current: dict[str, TeamOutcome] = {}
        self.hidden: set[str] = set()  # the texts that await the viewer's second decision
        self.earning: dict[str, Decision] = {}  # for each text, the one entry that earns random draws

    def outcomes(self) -> Mapping[str, TeamOutcome]:
        """For each text that was decided or skipped. What is returned never changes."""
        with self.lock:
            if fresh := self.case.decisions.after(self.last):
                for entry in fresh:
                    self.take_in(entry)
                self.current, self.last = self.current.copy(), fresh[-1].number
                self.names |= {entry.reviewer for entry in fresh}
                for digest in dict.fromkeys(entry.digest for entry in fresh):
                    self.update(digest)
            return self.current

    def take_in(self, entry: Decision) -> None:
        if entry.imported:
            entry = entry._replace(choice=self.question.choice_for(entry.choice or ""))
        else:
            self.by_reviewer.setdefault(entry.reviewer, []).append(entry)
        self.histories.setdefault(entry.digest, []).append(entry)
        self.touched.append(entry.digest)

    def update(self, digest: str) -> None:
        outcome = TeamOutcome.after(self.histories[digest])
        self.hidden.discard(digest)
        if self.is_blind(digest, outcome):
            self.hidden.add(digest)
            outcome = TeamOutcome.after(self.visible(digest))
        self.current.pop(digest, None)
        self.earning.pop(digest, None)
        if outcome.entries:
            self.current[digest] = outcome
            if made := [entry for entry in not_undone(self.visible(digest)) if not entry.imported]:
                self.earning[digest] = made[0]

    def is_blind(self, digest: str, outcome: TeamOutcome) -> bool:
        """A decision that was undone is hidden too, since the history would show it."""
        if self.viewer is None or not self.is_double(digest) or outcome.settled:
            return False
        coders = {entry.reviewer for entry in outcome.codings}
        by_others = any(entry.choice and entry.reviewer != self.viewer for entry in self.histories[digest])
        return by_others and len(coders) < 2 and self.viewer not in coders

    def is_double(self, digest: str) -> bool:
        """By a lot that no reviewer can know. A larger share keeps the texts of a smaller one."""
        lot = hashlib.blake2b(f"{self.seed} {digest}".encode(), digest_size=4).digest()
        return bool(int.from_bytes(lot) < self.double_share * 2**32)

    def visible(self, digest: str) -> list[Decision]:
        history = self.histories.get(digest, [])
        return [entry for entry in history if digest not in self.hidden or entry.reviewer == self.viewer]

    def history(self, digest: str) -> list[Decision]:
        with self.lock:
            self.outcomes()
            return self.visible(digest)

    def decided(self) -> dict[str, Decision]:
        """The verdicts: a text on which reviewers disagree has none."""
        return {digest: outcome.verdict for digest, outcome in self.outcomes().items() if outcome.verdict}

    def disputed(self) -> dict[str, TeamOutcome]:
        return {digest: outcome for digest, outcome in self.outcomes().items() if outcome.disputed}

    def subject_notes(self) -> list[str]:
        """For the user, on the verdicts that were reached while something else was sought."""
        counts = Counter(one.subject for one in self.decided().values() if self.question.differs_from(one.subject))
        return [
            f"Decided while “{subject}” was sought: {count:,}. They keep their class, but leave open whether a text is "
            f"“{self.question.subject}”, and so widen the estimates. For a new subject, start another case."
            for subject, count in counts.items()
        ]

    def entries(self) -> list[Decision]:
        """Every reviewer's that stand, the latest first."""
        return sorted((entry for outcome in self.outcomes().values() for entry in outcome.entries), reverse=True)

    def draws(self) -> dict[int, float]:
        """How many random draws the decisions have earned, by the number of texts that the case had at the time."""
        with self.lock:
            self.outcomes()
            counts = Counter((entry.texts, entry.draws) for entry in self.earning.values())
        return {size: sum(n * draws for (texts, draws), n in counts.items() if texts == size) for size, _ in counts}

    def own_entry(self, reviewer: str, digest: str) -> Decision | None:
        outcome = self.outcomes().get(digest)
        return outcome.of(reviewer) if outcome else None

    def made_by(self, reviewer: str) -> list[Decision]:
        with self.lock:
            self.outcomes()
            return self.by_reviewer.get(reviewer, []).copy()

    def latest(self, reviewer: str) -> Decision | None:
        """What this reviewer would undo."""
        return next(reversed(not_undone(self.made_by(reviewer))), None)

    def undone(self, reviewer: str, digest: str) -> Decision | None:
        """The entry on this text that the reviewer took back, if that is the last thing that they did."""
        made = self.made_by(reviewer)
        return next((entry for entry in made if entry.number == made[-1].undoes and entry.digest == digest), None)

    def add(
        self, reviewer: str, model: str | None, digest: str, choice: str | None, note: str, settles: bool = False
    ) -> None:
        label, subject = choice and self.question.classes[choice], self.question.subject
        entry = Decision(0, now(), reviewer, model, digest, choice, note, label=label, settles=settles, subject=subject)
        with self.case.database.transaction():
            self.case.decisions.add([entry._replace(texts=self.case.decisions.text_count(), draws=self.random_share)])
            self.case.claims.release(reviewer, digest)

    def undo(self, reviewer: str) -> Decision | None:
        """The text is the reviewer's again, and goes to nobody else meanwhile."""
        if entry := self.latest(reviewer):
            with self.case.database.transaction():
                undo = Decision(0, now(), reviewer, entry.model, entry.digest, None, "", entry.number)
                self.case.decisions.add([undo])
                self.case.claims.hold(entry.digest, reviewer)
        return entry
