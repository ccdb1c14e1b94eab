"""The runs of words that could be markers, and the words around them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from ingroup.compiled import Array
from ingroup.documents import Section
from ingroup.features.markers import Matcher, extend, openings
from ingroup.text.characters import BLOCK, PAUSE, SENTENCE, script_number
from ingroup.text.keys import U64
from ingroup.text.languages import language, unspaced_scripts
from ingroup.text.passages import PASSAGE
from ingroup.text.stems import stem
from ingroup.text.tokens import Tokens

LONGEST = 3  # words in a phrase
CHARACTERS = 2  # that count as a word, in a script without spaces


class Phrases:
    """Some documents, with the site of each. A run of tokens is known by the key of its stems."""

    def __init__(self, tokens: Tokens, sites: pl.Series, codes: Sequence[str]) -> None:
        self.tokens, self.sites, self.codes, self.stemmed = tokens, sites, codes, stem(tokens, codes)
        self.keys = self.stemmed.lexicon.keys[self.stemmed.stem]
        self.owners = tokens.owners()
        # Long documents are counted in stretches, so that two sides compare whatever their lengths.
        self.stretch = np.cumsum((np.arange(len(self.keys)) - tokens.offsets[self.owners]) % PASSAGE == 0)

    @cached_property
    def cues(self) -> dict[str, Array]:
        """For some lists of the language table, the tokens of their words. A Chinese word is several tokens."""
        return {
            name: self.covered([word for code in self.codes for word in getattr(language(code), name).split()])
            for name in ("us", "them", "threat", "praise", "keep")
        }

    def covered(self, phrases: Sequence[str]) -> Array:
        found = Matcher.of(phrases, self.codes).match(self.tokens)
        return self.within(found.first, found.last)

    def within(self, first: Array, last: Array) -> Array:
        """Which tokens are in any of these spans."""
        opened, closed = (np.bincount(places, minlength=len(self.keys) + 1) for places in (first, last))
        return np.asarray(np.cumsum(opened - closed)[:-1] > 0)

    def widened(self, first: Array, last: Array, before: int, after: int) -> tuple[Array, Array]:
        """Spans with the tokens around them, as far as their documents go."""
        owners, offsets = self.owners[first], self.tokens.offsets
        return np.maximum(first - before, offsets[owners]), np.minimum(last + after, offsets[owners + 1])

    def runs(self, wanted: Array) -> pl.DataFrame:
        """The key, `first` and `last` of each run of wanted tokens, outside links and quotations.

        None has punctuation in it, has a stop word or a negation at either end, or ends in a pronoun.
        """
        marks, scripts, cues = self.tokens.marks, self.tokens.lexicon.scripts[self.tokens.word], self.cues
        usable = wanted & (scripts > 0) & (marks & np.uint8(Section.LINK | Section.QUOTE) == 0)
        sizes = np.where(np.isin(scripts, [*map(script_number, unspaced_scripts())]), 1, CHARACTERS)
        opens = ~self.stemmed.stop & ~cues["keep"]
        closes, continues = opens & ~cues["us"] & ~cues["them"], np.append(usable & (marks & PAUSE == 0), False)
        first = np.flatnonzero(usable & opens)
        keys, size, frames = openings(self.keys[first]), sizes[first], []
        for length in range(1, LONGEST * CHARACTERS + 1):
            whole = closes[first + length - 1] & (size >= CHARACTERS) & (size <= LONGEST * CHARACTERS)
            frames.append(pl.DataFrame({"key": keys[whole], "first": first[whole], "last": first[whole] + length}))
            longer = continues[first + length] & (size < LONGEST * CHARACTERS)
            first, size = first[longer], size[longer] + sizes[first[longer] + length]
            keys = extend(keys[longer], self.keys[first + length])
        return pl.concat(frames)

    def placed(self, runs: pl.DataFrame) -> pl.DataFrame:
        """Add each run's document, stretch and site, and its setting: a key for the words on either side."""
        first, last = runs["first"].to_numpy(), runs["last"].to_numpy()
        marks, keys = np.append(self.tokens.marks, BLOCK | SENTENCE), np.append(self.keys, U64(0))
        # The setting of a slogan, which is a sentence in itself, is the sentences beside it.
        bound = np.where(marks[first] & marks[last] & SENTENCE, BLOCK, SENTENCE)
        return runs.with_columns(
            document=self.owners[first],
            stretch=self.stretch[first],
            site=self.sites.gather(self.owners[first]),
            setting=extend(keys[first - 1] * (marks[first] & bound == 0), keys[last] * (marks[last] & bound == 0)),
        )


def totals(values: Array, first: Array, last: Array) -> Array:
    """The sum of a value for each token over each span."""
    running = np.append(0, np.cumsum(values))
    return np.asarray(running[last] - running[first])
