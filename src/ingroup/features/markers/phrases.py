"""The runs of words that could be markers, and the words around them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ingroup.documents import Section
from ingroup.features.markers.cues import find_cues
from ingroup.features.markers.matcher import openings
from ingroup.features.markers.remnants import find_remnants
from ingroup.native.jit import Array
from ingroup.text.characters import BLOCK, PAUSE, SENTENCE, script_number
from ingroup.text.keys import chained
from ingroup.text.languages import unspaced_scripts
from ingroup.text.lexicon import Lexicon, keys_of
from ingroup.text.passages import PASSAGE
from ingroup.text.stems import by_language, stem, stop_words
from ingroup.text.tokens import Tokens

WORD, CHARACTER = 3, 1  # the size of a token, in a script with spaces and in one without
SHORTEST, LONGEST = 2, 9  # sizes of a run: one to three words, or two to nine characters
GLUED = 0.7  # the share of a run's uses with one character beside it, at which it is a piece of a word
SETTING = 5  # tokens on either side that tell one use from a copy of another


class Phrases:
    """Some documents, with the site of each. A run of tokens is known by the key of its stems."""

    def __init__(self, tokens: Tokens, sites: pl.Series, codes: Sequence[str]) -> None:
        self.tokens, self.sites, self.codes, stemmed = tokens, sites, codes, stem(tokens, codes)
        self.keys = stemmed.lexicon.keys[stemmed.stem]
        self.stop = stemmed.stop | by_language(tokens, codes, listed_stop_words)
        self.row_ids, self.scripts = tokens.row_ids(), tokens.lexicon.scripts[tokens.word]
        self.unspaced = np.isin(self.scripts, [*map(script_number, unspaced_scripts())])
        # Long documents are counted in stretches, so that two sides compare whatever their lengths.
        self.stretch = np.cumsum((np.arange(len(self.keys)) - tokens.offsets[self.row_ids]) % PASSAGE == 0)
        self.joined = np.append(tokens.marks & PAUSE == 0, False)  # to the token before, with no punctuation between
        self.joined[tokens.offsets] = False
        self.cues: dict[str, Array] = {}
        self.remnants = find_remnants(tokens, self.cue("markup"))

    def cue(self, name: str) -> Array:
        """Which tokens belong to an entry of a list of cues. A Chinese word is several tokens."""
        if name not in self.cues:
            self.cues[name] = find_cues(name, self.tokens, tuple(self.codes))
        return self.cues[name]

    def follows(self, name: str, first: Array) -> Array:
        """Whether a cue stands just before each token, in the same clause. An article or particle may come between."""
        cue, before = self.cue(name), np.maximum(first - 1, 0)
        between = self.cue("article")[before] | (self.unspaced[before] & self.stop[before])
        return np.asarray(self.joined[first] & (cue[before] | (between & self.joined[before] & cue[before - 1])))

    def precedes(self, name: str, last: Array, gap: int = 0) -> Array:
        """Whether a cue stands at each token or up to `gap` further on, in the clause of the token before."""
        found, reached = np.zeros(len(last), bool), np.ones(len(last), bool)
        for place in (last + step for step in range(gap + 1)):
            reached &= self.joined.take(place, mode="clip")
            found |= reached & self.cue(name).take(place, mode="clip")
        return found

    def near(self, name: str, first: Array, last: Array, width: int) -> Array:
        """Whether a cue stands within some tokens of each span, and not in it."""
        places, (begin, end) = np.flatnonzero(self.cue(name)), self.widened(first, last, width, width)
        begin, first, last, end = places.searchsorted([begin, first, last, end])
        return np.asarray((begin < first) | (last < end))

    def within(self, first: Array, last: Array) -> Array:
        """Which tokens are in any of these spans."""
        opened, closed = (np.bincount(places, minlength=len(self.keys) + 1) for places in (first, last))
        return np.asarray(np.cumsum(opened - closed)[:-1] > 0)

    def widened(self, first: Array, last: Array, before: int, after: int) -> tuple[Array, Array]:
        """Spans with the tokens around them, as far as their documents go."""
        row_ids, offsets = self.row_ids[first], self.tokens.offsets
        return np.maximum(first - before, offsets[row_ids]), np.minimum(last + after, offsets[row_ids + 1])

    def runs(self, wanted: Array) -> pl.DataFrame:
        """The key, `first` and `last` of each run of wanted tokens, outside links, markup and quotations.

        None has punctuation in it, has a stop word or a negation at either end, or ends in a pronoun.
        """
        marks, cue, sizes = self.tokens.marks, self.cue, np.where(self.unspaced, CHARACTER, WORD)
        usable = wanted & (self.scripts > 0) & (marks & np.uint8(Section.LINK | Section.QUOTE) == 0)
        usable &= ~self.remnants
        opens = ~self.stop & ~cue("keep")
        closes, continues = opens & ~cue("us") & ~cue("them"), np.append(usable & (marks & PAUSE == 0), False)
        first = np.flatnonzero(usable & opens)
        keys, size, frames = openings(self.keys[first]), sizes[first], []
        for length in range(1, LONGEST + 1):
            whole = closes[first + length - 1] & (size >= SHORTEST) & (size <= LONGEST)
            frames.append(pl.DataFrame({"key": keys[whole], "first": first[whole], "last": first[whole] + length}))
            longer = continues[first + length] & (size < LONGEST)
            first, size = first[longer], size[longer] + sizes[first[longer] + length]
            keys = chained(keys[longer], self.keys[first + length])
        return pl.concat(frames)

    def whole_words(self, runs: pl.DataFrame) -> pl.DataFrame:
        """Where no spaces part the words, leave out a run that nearly always goes on in the same way."""
        first, last = runs["first"].to_numpy(), runs["last"].to_numpy()
        glue = np.append(self.keys * (self.unspaced & ~self.stop), np.uint64(0))
        joined = self.joined
        beside = runs.select("key", before=glue[first - 1] * joined[first], after=glue[last] * joined[last])
        glued = (
            (pl.col(side) != 0) & (pl.len().over("key", side) >= GLUED * pl.len().over("key"))
            for side in ("before", "after")
        )
        return runs.filter(~beside.select(pl.any_horizontal(glued)).to_series())

    def enclosing(self, first: Array, last: Array, mark: int) -> tuple[Array, Array]:
        """The sentence or the block that each span is in."""
        opens = np.append(self.tokens.marks & mark > 0, True)
        opens[self.tokens.offsets] = True
        bounds, number = np.flatnonzero(opens), np.cumsum(opens)
        return bounds[number[first] - 1], bounds[number[last - 1]]

    def placed(self, runs: pl.DataFrame) -> pl.DataFrame:
        """Add where each run stands, and keys for the words just `beside` it and for its wider `setting`."""
        first, last = runs["first"].to_numpy(), runs["last"].to_numpy()
        sentence, block = self.enclosing(first, last, SENTENCE), self.enclosing(first, last, BLOCK)
        # The setting of a slogan, which is a sentence in itself, is the sentences beside it.
        begin, end = np.where((sentence[0] == first) & (sentence[1] == last), block, sentence)
        beside, setting = (
            totals(self.keys, np.maximum(begin, first - width), np.minimum(end, last + width)) for width in (1, SETTING)
        )
        return runs.with_columns(
            document=self.row_ids[first],
            stretch=self.stretch[first],
            site=self.sites.gather(self.row_ids[first]),
            from_start=first - block[0],
            from_end=block[1] - last,
            beside=beside,
            setting=setting,
        )


def listed_stop_words(lexicon: Lexicon, code: str) -> Array:
    """Which words are stop words as spelled. `stem` spares those that have the stem of a pronoun, such as "der"."""
    return np.isin(lexicon.keys[: len(lexicon)], keys_of([*stop_words(code)]))


def totals(values: Array, first: Array, last: Array) -> Array:
    """The sum of a value for each token over each span."""
    running = np.insert(np.cumsum(values), 0, 0)
    return np.asarray(running[last] - running[first])
