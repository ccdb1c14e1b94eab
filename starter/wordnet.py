"""What English words name, by WordNet 3.0: people, a creed, a harm or a place."""

from collections import defaultdict
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from simplemma import lemmatize

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
SENSE_TYPES = dict(zip("12345", "nvara", strict=True))
# A noun is of the first kind that has one of its hypernyms, given here as a word and the number of its sense.
ROOTS = {
    "people": "person.1 people.1 social_group.1 ethnic_group.1 race.3 spiritual_being.1",
    "harm": """killing.2 destruction.1 attack.1 mistreatment.1 wrongdoing.2 danger.1 misfortune.1 misfortune.2
        immorality.1 subjugation.1 violence.1 deterioration.1 bias.1 ill_health.1 conspiracy.2 propaganda.1""",
    "creed": "belief.1 political_orientation.1 political_system.1 economy.1",
    "place": "location.1",
}


class Synset(NamedTuple):
    hypernyms: list[str]
    pertains_to: list[str]  # of an adjective, the nouns


class WordNet:
    """Read from the folder of its database files. A synset is known by its part of speech and its offset."""

    def __init__(self, folder: Path) -> None:
        self.synsets: dict[str, Synset] = {}
        self.senses: dict[tuple[str, str], list[str]] = {}
        for part, name in PARTS.items():
            for row in rows(folder / f"data.{name}"):
                self.synsets[part + row[0]] = Synset(pointed(row, "@", "@i"), pointed(row, "\\") * (part == "a"))
            for row in rows(folder / f"index.{name}"):
                self.senses[row[0], part] = [part + offset for offset in row[-int(row[2]) :]]
        self.counts: dict[tuple[str, str, int], int] = defaultdict(int)
        for key, number, count in rows(folder / "cntlist.rev"):
            word, sense = key.split("%")
            self.counts[word, SENSE_TYPES[sense[0]], int(number)] += int(count)
        names = {kind: [root.split(".") for root in roots.split()] for kind, roots in ROOTS.items()}
        self.roots = {kind: {self.senses[word, "n"][int(n) - 1] for word, n in names[kind]} for kind in ROOTS}
        self.ancestors = cache(self.find_ancestors)

    def words(self) -> set[str]:
        return {word for word, _ in self.senses if word.isalpha()}

    def find_ancestors(self, synset: str) -> set[str]:
        return {synset}.union(*map(self.ancestors, chain(*self.synsets[synset])))

    def kind(self, synset: str) -> str | None:
        above = set() if synset[0] in "vr" else self.ancestors(synset)
        return next((kind for kind, roots in self.roots.items() if roots & above), None)

    def shares(self, word: str) -> dict[str | None, float]:
        """The share of a word's uses that are of each kind, by the counts of its senses. Empty for an unknown word."""
        lemma, weights = lemmatize(word, "en").lower(), defaultdict(float)
        inflected = "nv" if word.endswith(("s", "men", "ren")) else "va"
        entries = {(word, part) for part in PARTS} | {(lemma, part) for part in inflected}
        entries.add((word.removesuffix("s"), "n") if lemma == word and (word, "n") not in self.senses else (word, "n"))
        for entry in sorted(entries & self.senses.keys()):
            for number, synset in enumerate(self.senses[entry], 1):
                weights[self.kind(synset)] += self.counts[*entry, number] + 1 / number
        return {kind: weight / sum(weights.values()) for kind, weight in weights.items()}


def rows(path: Path) -> list[list[str]]:
    """The fields of each line but the licence's, without the gloss."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.split("|")[0].split() for line in lines if not line.startswith(" ")]


def pointed(row: list[str], *symbols: str) -> list[str]:
    return ["n" + row[at + 1] for at, field in enumerate(row) if field in symbols and row[at + 2] == "n"]
