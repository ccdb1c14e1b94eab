"""Group markers: the us, them and threat words of a group, and finding them in text."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ingroup.native.jit import Array, kernel
from ingroup.text import languages
from ingroup.text.characters import BLOCK, PAUSE
from ingroup.text.identify import word_list
from ingroup.text.keys import ODD, U64, chained, find, key_table, mix, slot_of
from ingroup.text.lexicon import keys_of
from ingroup.text.stems import stem_keys, stems_of, stop_words
from ingroup.text.tokens import Tokens, fold_words, tokenize_strings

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


@dataclass(frozen=True, eq=False)
class PhraseMatcher:
    """Finds whole phrases, across inflection. A phrase is known by the key of its stems in each language."""

    languages: list[str]
    prefixes: Array  # keys of the phrases and of their beginnings
    markers: Array  # for each prefix from 1, the marker that it completes, or -1
    numbers: dict[str, dict[str, int]] = field(default_factory=dict)  # see `with_same_digits`

    @classmethod
    def of(cls, phrases: Sequence[str], codes: Sequence[str]) -> "PhraseMatcher":
        """Of phrases with the same stems, the first is the one found."""
        tokens = tokenize_strings(phrases)
        found: dict[int, int] = {}
        numbers: dict[str, dict[str, int]] = {}
        pauses = tokens.marks & np.uint8(PAUSE)  # a phrase with punctuation is found with it and without
        pauses[tokens.offsets[:-1][np.diff(tokens.offsets) > 0]] = 0
        for code, punctuation in product(codes, (pauses, pauses * 0)):
            stems = stems_of(tokens, [code])
            keys = chain(tokens.lexicon.stems.keys[stems] + punctuation, tokens.offsets).tolist()
            for marker, (first, last) in enumerate(pairwise(tokens.offsets.tolist())):
                for token in range(first, last):
                    if found.setdefault(keys[token], -1) < 0 and token == last - 1:
                        found[keys[token]] = marker
                if last > first and (digits := digits_of(phrases[marker])):
                    numbers.setdefault(str(found[keys[last - 1]]), {}).setdefault(digits, marker)
        return cls(list(codes), np.array(list(found), U64), np.array([-1, *found.values()], np.int64), numbers)

    @cached_property
    def table(self) -> Array:
        return key_table(self.prefixes)

    def match(self, tokens: Tokens) -> Matches:
        """The longest match at each place, left to right, so that none overlap."""
        stems, lexicon = stems_of(tokens, self.languages), tokens.lexicon.stems
        opens = lexicon.column(self, lambda first: find(self.table, openings(lexicon.keys[first:])) > 0)
        found = match_phrases(stems, tokens.marks, tokens.offsets, lexicon.keys, opens, self.table, self.markers)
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


@kernel
def match_phrases(
    stems: Array, marks: Array, offsets: Array, keys: Array, opens: Array, table: Array, markers: Array
) -> tuple[Array, Array, Array]:
    """The three arrays of Matches, from `stems` and `marks` (tokens,) and the documents' `offsets`.

    `keys` and `opens` (stems,) give each stem's key, and whether a phrase begins with it. The key table `table` numbers
    the phrases' prefixes, and `markers` (prefixes + 1,) has the marker that each completes, or -1.
    """
    places, openers = np.empty(len(stems) + 1, np.uint32), 0
    for token in range(len(stems)):
        places[U64(openers)] = token
        openers += opens[stems[token]]
    first, last, marker = np.empty(openers, np.int64), np.empty(openers, np.int64), np.empty(openers, np.int64)
    count = done = document = 0
    for start in places[:openers]:
        key, end, found = ODD, np.int64(start), -1
        while offsets[document] <= start:
            document += 1
        while start >= done and end < offsets[document] and (end == start or not marks[end] & BLOCK):
            key = mix(key, keys[stems[end]] + U64(marks[end] & PAUSE if end > start else 0))
            prefix, end = table[slot_of(table, key), 1], end + 1
            if prefix == 0:
                break
            if markers[prefix] >= 0:
                found = marker[count] = markers[prefix]
                first[count], last[count] = start, end
        if found >= 0:
            count, done = count + 1, last[count]
    return first[:count], last[:count], marker[:count]


@cache
def identities() -> list[str]:
    lines = Path(languages.__file__).with_name("identities.txt").read_text(encoding="utf-8").splitlines()
    return fold_words(line for line in lines if not line.startswith("#"))


def are_neutral(phrases: Sequence[str], codes: Sequence[str]) -> Array:
    """Which phrases say no more than the name of a people, a faith or a place: "our Irish heritage" does not."""
    tokens, neutral = tokenize_strings(phrases), np.zeros(len(phrases), bool)
    for code in codes:
        stems = stems_of(tokens, [code])
        named = np.isin(tokens.lexicon.stems.keys[stems], stem_keys(identities(), code))
        empty = np.isin(tokens.lexicon.keys[tokens.word], keys_of([*stop_words(code), *word_list(code, "us", "them")]))
        neutral |= np.bincount(tokens.row_ids()[~named & ~empty], minlength=len(phrases)) == 0
    return neutral
