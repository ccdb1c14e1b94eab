"""Holding documents out from a user's markers too, where `ingroup markers` proposed those from the same documents."""

from collections import Counter
from dataclasses import dataclass, replace

from ingroup.features.markers.discovery import MOST, discover
from ingroup.features.markers.matcher import Marker
from ingroup.methods.targets import contrasts
from ingroup.methods.training_set import TrainingSet
from ingroup.training.search import Split

FEWEST, LEAST_SHARE = 10, 0.8  # of the list, that must be among the proposals
PROPOSED_HERE = (
    "Most of its markers are those that its documents propose. So each held-out fold was judged by a list in which "
    "those that depend on that fold were swapped for others."
)


@dataclass(frozen=True)
class ListedMarkers:
    markers: list[Marker] | None
    most: int = MOST
    proposed: dict[str, list[str]] | None = None  # for each group, by all the documents, if the list is much the same

    @classmethod
    def of(cls, markers: list[Marker] | None, dataset: TrainingSet) -> "ListedMarkers":
        if markers is None or len(markers) < FEWEST:
            return cls(markers)
        most = max(MOST, *Counter(marker.group for marker in markers).values())
        proposed = proposals(dataset, most)
        every = set().union(*proposed.values())
        count = sum(marker.phrase.casefold() in every for marker in markers)
        return cls(markers, most, proposed if count >= LEAST_SHARE * len(markers) else None)

    @property
    def limits(self) -> list[str]:
        return [PROPOSED_HERE] * bool(self.proposed)

    def learned_from(self, trained: TrainingSet) -> list[Marker] | None:
        """The list that these documents alone would have led to. What the user added or deleted stays so."""
        if not (self.markers and self.proposed):
            return self.markers
        swaps: dict[str, str | None] = {}
        for group, own in proposals(trained, self.most).items():
            spare = (phrase for phrase in own if phrase not in self.proposed[group])
            lost = set(self.proposed[group]).difference(own)
            swaps |= {key: next(spare, None) for one in self.markers if (key := one.phrase.casefold()) in lost}
        phrases = [swaps.get(marker.phrase.casefold(), marker.phrase) for marker in self.markers]
        kept = [replace(marker, phrase=phrase) for marker, phrase in zip(self.markers, phrases, strict=True) if phrase]
        return kept or self.markers

    def for_split(self, split: Split) -> Split:
        return (replace(split[0], markers=self.learned_from(split[0])), split[1]) if self.proposed else split


def proposals(dataset: TrainingSet, most: int) -> dict[str, list[str]]:
    """For each group, best first."""
    found = {}
    for group, inside, outside in contrasts(dataset.targets, dataset.background):
        if inside.any() and outside.any():
            table = discover(dataset.tokens, inside, outside, dataset.site_names, dataset.languages, most, habits=False)
            found[group] = [phrase.casefold() for phrase in table["marker"]]
    return found
