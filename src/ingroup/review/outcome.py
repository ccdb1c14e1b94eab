"""What the entries of the log come to, for one text."""

from dataclasses import dataclass
from itertools import combinations

from ingroup.review.question import STANCES
from ingroup.review.store.decisions import Decision


@dataclass(frozen=True, slots=True)
class TeamOutcome:
    entries: list[Decision]  # each reviewer's own decision or skip, and each one's settlement; the oldest first
    verdict: Decision | None  # the team's decision. There is none while they disagree, or if all skipped

    @classmethod
    def after(cls, history: list[Decision]) -> "TeamOutcome":
        """An entry replaces only the same reviewer's earlier one, and a skip takes back no decision."""
        live = sorted(not_undone(history), key=lambda entry: entry.choice is not None)
        entries = sorted({(entry.reviewer, entry.settles): entry for entry in live}.values())
        decisions = [entry for entry in entries if entry.choice is not None]
        start = max((place for place, entry in enumerate(decisions) if entry.settles), default=0)
        weighed = decisions[start:]  # a settlement answers only what came before it
        agreed = weighed and all(agree(*pair) for pair in combinations(weighed, 2))
        verdict = min(weighed, key=lambda entry: (not entry.settles, entry.imported)) if agreed else None
        return cls(entries, verdict)

    @property
    def codings(self) -> list[Decision]:
        """What each coder decided alone."""
        return [entry for entry in self.entries if entry.choice is not None and not entry.settles]

    @property
    def skipped(self) -> bool:
        return all(entry.choice is None for entry in self.entries)

    @property
    def disputed(self) -> bool:
        return self.verdict is None and not self.skipped

    @property
    def settled(self) -> bool:
        return self.verdict is not None and self.verdict.settles

    def of(self, reviewer: str) -> Decision | None:
        return next((entry for entry in self.entries if entry.reviewer == reviewer and not entry.settles), None)


def not_undone(history: list[Decision]) -> list[Decision]:
    undone = {entry.undoes for entry in history}
    return [entry for entry in history if entry.undoes is None and entry.number not in undone]


def agree(one: Decision, other: Decision) -> bool:
    """A label from a file often names only a class, which several stances may have."""
    same_class = (one.label or "").casefold() == (other.label or "").casefold()
    if one.imported and other.imported and not same_class:
        return False
    if any(entry.imported and entry.choice not in STANCES for entry in (one, other)):
        return same_class or one.choice == other.choice
    return one.choice == other.choice
