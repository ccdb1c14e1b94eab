"""The log of decisions. Nothing in it is ever changed: an undo, or a change of mind, is one more entry."""

import threading

from ingroup.review.case import Case
from ingroup.review.store.decisions import Decision

LONGEST_NOTE = 2000


class DecisionLog:
    """Follows the file, so that it also sees what another reviewer adds."""

    def __init__(self, case: Case) -> None:
        self.case, self.lock, self.last = case, threading.Lock(), 0
        self.live: dict[int, Decision] = {}  # the entries that were not undone
        self.current: dict[str, Decision] = {}

    def standing(self) -> dict[str, Decision]:
        """For each digest, the entry that holds now. A skip does not take back a decision."""
        with self.lock:
            fresh = self.case.decisions.after(self.last)
            for entry in fresh:
                if entry.undoes is None:
                    self.live[entry.number] = entry
                else:
                    self.live.pop(entry.undoes, None)
                self.last = entry.number
            if fresh:
                ordered = sorted(self.live.values(), key=lambda entry: entry.choice is not None)
                self.current = {entry.digest: entry for entry in ordered}
            return self.current

    def decided(self) -> dict[str, Decision]:
        return {digest: entry for digest, entry in self.standing().items() if entry.choice is not None}

    def history(self, digest: str) -> list[Decision]:
        return self.case.decisions.of_text(digest)

    def latest(self, reviewer: str) -> Decision | None:
        """What this reviewer would undo."""
        self.standing()
        with self.lock:
            return next((entry for entry in reversed(self.live.values()) if entry.reviewer == reviewer), None)

    def add(
        self, reviewer: str, model: str | None, digest: str, choice: str | None, note: str, undoes: int | None = None
    ) -> None:
        note = note.strip().replace("\r\n", "\n")[:LONGEST_NOTE]
        self.case.decisions.add(reviewer, model, digest, choice, note, undoes)

    def undo(self, reviewer: str) -> Decision | None:
        if entry := self.latest(reviewer):
            self.add(reviewer, entry.model, entry.digest, None, "", entry.number)
        return entry
