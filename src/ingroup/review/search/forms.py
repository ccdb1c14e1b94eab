"""Which words are forms of one another, by the rules of one language."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ingroup.text.languages import language, languages
from ingroup.text.stems import stem_words
from ingroup.text.tokens import fold_words

LEAST_BEHIND_ARTICLE = 2
LEAST_BEHIND_PREFIX = 3
LEAST_BEHIND_TWO_PREFIXES = 4  # where both words lose one, a shorter rest is often alike by chance
ARTICLES_ONLY = 100


class Word(NamedTuple):
    folded: str
    spelling: str  # as written, in lower case: stemmers need the accents that folding removes


@dataclass(frozen=True)
class Morphology:
    """A language's stemmer, and its row in affixes.toml."""

    code: str
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    article: list[str] = field(default_factory=list)
    same: dict[str, str] = field(default_factory=dict)
    shortest: int = 3
    stemmer: str = ""

    @cached_property
    def prefixes(self) -> frozenset[str]:
        return combinations(self.before)

    @cached_property
    def endings(self) -> frozenset[str]:
        return frozenset(map(self.levelled, combinations(self.after)))

    def levelled(self, word: str) -> str:
        return word.translate(str.maketrans(self.same)) if self.same else word

    def stems(self, words: list[str]) -> list[str]:
        if not self.stemmer:
            return stem_words(words, self.code)
        from Stemmer import Stemmer

        return list(Stemmer(self.stemmer, 0).stemWords(words))

    def without_prefixes(self, word: str, least: int) -> list[str]:
        """The word, and what may be left of it. Letters that look like a prefix are often the word's own."""
        cuts = (cut for cut in range(1, len(word)) if word[:cut] in self.prefixes) if self.before else ()
        sure = tuple(self.article)
        rests = ((word[cut:], LEAST_BEHIND_ARTICLE if word[:cut].endswith(sure) else least) for cut in cuts)
        return [word, *(rest for rest, needed in rests if len(rest) >= needed)]

    def without_endings(self, word: str) -> list[str]:
        word = self.levelled(word)
        return [word, *(word[:cut] for cut in range(self.shortest, len(word)) if word[cut:] in self.endings)]

    def roots(self, words: Sequence[Word], least: int = LEAST_BEHIND_PREFIX) -> list[set[str]]:
        """For each word, all that it may be a form of."""
        stems = (self.stems([word[side] for word in words]) for side in (0, 1))
        found = [set(pair) for pair in zip(*stems, strict=True)]
        if self.before or self.after:
            for word, roots in zip(words, found, strict=True):
                rests = self.without_prefixes(word.folded, least)
                roots.update(self.stems(rests[1:]), *map(self.without_endings, rests))
        return found

    def beginnings(self, word: Word) -> set[str]:
        """Every form of the word starts with one of these. A stem's last letters may change, so they are left off."""
        rests = self.without_prefixes(word.folded, LEAST_BEHIND_PREFIX)
        stems = self.stems(rests)
        sizes = (min(map(len, [stem, *self.without_endings(rest)])) for stem, rest in zip(stems, rests, strict=True))
        starts = {rest[: max(size - 2, min(size, 2))] for rest, size in zip(rests, sizes, strict=True)}
        return {prefix + start for prefix in self.prefixes for start in starts}

    def forms(self, word: Word, candidates: Sequence[Word]) -> set[str]:
        """The folded candidates that are forms of the word."""
        [strict], [loose] = self.roots([word], LEAST_BEHIND_TWO_PREFIXES), self.roots([word])
        near = {one: roots for one, roots in zip(candidates, self.roots(candidates), strict=True) if roots & loose}
        sure = self.roots(list(near), ARTICLES_ONLY)
        return {one.folded for one, own in zip(near, sure, strict=True) if near[one] & strict or own & loose}


def combinations(slots: list[str]) -> frozenset[str]:
    return frozenset(map("".join, product(*(["", *fold_words([slot])] for slot in slots))))


@cache
def morphologies(script: str) -> list[Morphology]:
    """Of the languages in a script that have rules, the most widely used first."""
    table = tomllib.loads(Path(__file__).with_name("affixes.toml").read_text(encoding="utf-8"))
    codes = (code for code, row in languages().items() if row.script == script)
    return [Morphology(code, **table.get(code, {})) for code in codes if language(code).stemmer or code in table]
