"""Group markers: the us, them and threat words of a group, and finding them in text."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ingroup.native.jit import Array, Arrays, inlined, kernel
from ingroup.text.characters import BLOCK, PAUSE
from ingroup.text.keys import ODD, U64, chained, find, key_table, mix, slot_of
from ingroup.text.stems import stem_column, stems_of
from ingroup.text.tokens import Tokens, tokenize_strings

ROLES = ("us", "them", "threat")


@dataclass(frozen=True)
class Marker:
    phrase: str
    role: str = ""  # one of ROLES, or empty
    group: str = ""  # the class that uses it; empty for any
    weight: float = 1.0  # the log of how much more the group uses it than others do
    habit: bool = False  # a habit of speech or a mere subject: a model counts it, but does not list it as a marker


class Matches(NamedTuple):
    """Where markers stand, in order: the first token of each, the token just past it, and the marker's number."""

    first: Array
    last: Array
    marker: Array


@inlined
def matches_within(matches: Matches, first: int, last: int, near: int) -> tuple[int, int]:
    """The first match in the span `first:last`, and the one past its last. It searches from the match `near`."""
    while near > 0 and matches.first[near - 1] >= first:
        near -= 1
    while near < len(matches.first) and matches.first[near] < first:
        near += 1
    stop = near
    while stop < len(matches.last) and matches.last[stop] <= last:
        stop += 1
    return near, stop


@dataclass(frozen=True, eq=False)
class PhraseMatcher:
    """Finds whole phrases, across inflection. A phrase is known by the key of its stems in each language."""

    languages: list[str]
    prefixes: Array  # keys of the phrases and of their beginnings
    markers: Array  # for each prefix from 1, the marker that it completes, or -1
    followers: Array  # for each prefix from 1, the `stem_bit` of every stem that continues it
    numbers: dict[str, dict[str, int]]  # see `with_same_digits`

    @classmethod
    def of(cls, phrases: Sequence[str], codes: Sequence[str]) -> "PhraseMatcher":
        """A matcher for these phrases and languages. Of phrases with the same stems, the first is the one found."""
        tokens = tokenize_strings(phrases)
        sizes, (first, last) = np.diff(tokens.offsets), tokens.documents
        listed = np.flatnonzero(sizes)
        pauses = tokens.marks & np.uint8(PAUSE)  # a phrase with punctuation is found with it and without
        pauses[first[listed]] = 0
        stems = [stem_column(tokens.lexicon, code)[tokens.word] for code in codes]
        keys = tokens.lexicon.stems.keys[np.repeat(stems, 2, axis=0)]  # (ways to write the phrases, tokens)
        chains = [chain(row + pauses * (way % 2 == 0), tokens.offsets) for way, row in enumerate(keys)]
        prefixes, places = np.unique(np.ravel(chains), return_inverse=True)
        places = places.reshape(keys.shape) + 1
        wholes, earliest = np.unique(places[:, last[listed] - 1], return_index=True)
        markers, followers = np.full(len(prefixes) + 1, -1), np.zeros(len(prefixes) + 1, U64)
        markers[wholes] = np.tile(listed, len(keys))[earliest]
        later = np.delete(np.arange(len(tokens.word)), first[listed])
        np.bitwise_or.at(followers, places[:, later - 1], stem_bit(keys[:, later]))
        numbers: dict[str, dict[str, int]] = {}
        numbered = [(marker, digits) for marker in listed.tolist() if (digits := digits_of(phrases[marker]))]
        for row, (marker, digits) in product(places, numbered):
            numbers.setdefault(str(markers[row[last[marker] - 1]]), {}).setdefault(digits, marker)
        return cls(list(codes), prefixes, markers, followers, numbers)

    @cached_property
    def table(self) -> Array:
        return key_table(self.prefixes)

    def match(self, tokens: Tokens) -> Matches:
        """The longest match at each place, left to right, so that none overlap."""
        stems, lexicon = stems_of(tokens, self.languages), tokens.lexicon.stems
        opens = lexicon.column(self, lambda first: find(self.table, openings(lexicon.keys[first:])))
        phrases = self.table, self.prefixes, self.markers, self.followers
        found = match_phrases(stems, tokens.marks, tokens.offsets, lexicon.keys, opens, phrases)
        return self.with_same_digits(tokens, Matches(*found)) if self.numbers else Matches(*found)

    def with_same_digits(self, tokens: Tokens, found: Matches) -> Matches:
        """Folding makes all digits 0, yet a code such as 4711 is not every year. `numbers` tells such markers apart."""
        for place in np.flatnonzero(np.isin(found.marker, [*map(int, self.numbers)])).tolist():
            digits = digits_of(tokens.quote(found.first[place], found.last[place]))
            found.marker[place] = self.numbers[str(found.marker[place])].get(digits, -1)
        return Matches(*(column[found.marker >= 0] for column in found))


def digits_of(text: str) -> str:
    return "".join(str(unicodedata.digit(character)) for character in filter(str.isdigit, text))


def openings(keys: Array) -> Array:
    """For `keys` (n,) of stems, the key of a phrase that has only that word so far."""
    return chained(np.full_like(keys, ODD), keys)


def chain(keys: Array, offsets: Array) -> Array:
    """For each token of each phrase, the key of the phrase up to there."""
    prefixes, lengths = openings(keys), np.diff(offsets)
    for place in range(1, lengths.max(initial=0)):
        tokens = offsets[:-1][lengths > place] + place
        prefixes[tokens] = chained(prefixes[tokens - 1], keys[tokens])
    return prefixes


@inlined
def stem_bit(key: Any) -> Any:
    """One of 64 bits, by which most words are known not to continue a phrase with no search of the table."""
    return U64(1) << (key >> U64(58))


@kernel
def match_phrases(stems: Array, marks: Array, offsets: Array, keys: Array, opens: Array, phrases: Arrays) -> Arrays:
    """The three arrays of Matches, from `stems` and `marks` (tokens,) and the documents' `offsets`.

    `keys` and `opens` (stems,) give each stem's key, and the prefix that it is by itself, or 0. `phrases` has the
    arrays of the PhraseMatcher.
    """
    table, prefixes, markers, followers = phrases
    places, openers = np.empty(len(stems) + 1, np.uint32), 0
    for token in range(len(stems)):
        places[U64(openers)] = token
        openers += opens[stems[token]] > 0
    first, last, marker = np.empty(openers, np.int64), np.empty(openers, np.int64), np.empty(openers, np.int64)
    count = done = document = 0
    for start in places[:openers]:
        prefix, end = U64(opens[stems[start]]), np.int64(start) + 1
        found, stop = markers[prefix], end
        while end < len(stems) and followers[prefix] & stem_bit(keys[stems[U64(end)]]):
            while offsets[document] <= start:
                document += 1
            if end == offsets[document] or marks[end] & BLOCK:
                break
            key = mix(prefixes[np.int64(prefix) - 1], keys[stems[end]] + U64(marks[end] & PAUSE))
            prefix, end = table[slot_of(table, key), 1], end + 1
            found, stop = (markers[prefix], end) if markers[prefix] >= 0 else (found, stop)
        first[U64(count)], last[U64(count)], marker[U64(count)] = start, stop, found
        taken = (found >= 0) & (start >= done)
        count, done = count + taken, max(done, stop * taken)
    return first[:count], last[:count], marker[:count]
