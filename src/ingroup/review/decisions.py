"""The log of decisions. Nothing in it is ever changed: an undo, or a change of mind, is one more entry."""

import threading
from datetime import UTC, datetime
from typing import NamedTuple

from ingroup.review.case import Case

LONGEST_NOTE = 2000


class Decision(NamedTuple):
    number: int
    at: str
    reviewer: str
    model: str | None  # the name of the model whose scores the reviewer could see
    digest: str
    choice: str | None  # None for a skip or an undo
    note: str
    undoes: int | None


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class DecisionLog:
    """Follows the file, so that it also sees what another reviewer adds."""

    def __init__(self, case: Case) -> None:
        self.case, self.lock, self.last = case, threading.Lock(), 0
        self.live: dict[int, Decision] = {}  # the entries that were not undone
        self.current: dict[str, Decision] = {}

    def standing(self) -> dict[str, Decision]:
        """For each digest, the entry that holds now. A skip does not take back a decision."""
        with self.lock:
            fresh = self.case.query("SELECT * FROM decisions WHERE number > ? ORDER BY number", self.last)
            for entry in map(Decision._make, fresh):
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
        return list(map(Decision._make, self.case.query("SELECT * FROM decisions WHERE digest = ?", digest)))

    def latest(self, reviewer: str) -> Decision | None:
        """What this reviewer would undo."""
        self.standing()
        with self.lock:
            return next((entry for entry in reversed(self.live.values()) if entry.reviewer == reviewer), None)

    def add(
        self, reviewer: str, model: str | None, digest: str, choice: str | None, note: str, undoes: int | None = None
    ) -> None:
        values = now(), reviewer, model, digest, choice, note.strip().replace("\r\n", "\n")[:LONGEST_NOTE], undoes
        self.case.query("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", *values)

    def undo(self, reviewer: str) -> Decision | None:
        if entry := self.latest(reviewer):
            self.add(reviewer, entry.model, entry.digest, None, "", entry.number)
        return entry
