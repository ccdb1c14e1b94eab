"""The vocabularies of Gawron et al., and their TF-IDF."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ingroup.features.idf import idf
from ingroup.features.markers.matcher import ROLES, Marker, Matches, PhraseMatcher
from ingroup.native.checks import expect, expect_array
from ingroup.native.jit import Array
from ingroup.text.keys import find, key_table
from ingroup.text.lexicon import keys_of
from ingroup.text.stems import by_language, stop_column, stop_words
from ingroup.text.tokens import Tokens, tokenize_strings

MOST_INFORMATIVE = 3500  # words in the `mi` vocabulary


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Folded words, or markers, which are found across inflection."""

    terms: list[str]
    roles: list[str]
    languages: list[str]
    of_phrases: bool
    idf: Array
    habits: list[int] = field(default_factory=list)  # the terms that are counted, but not listed as markers

    @classmethod
    def of_words(cls, words: list[str], tokens: Tokens, codes: list[str]) -> "Vocabulary":
        return cls(words, [""] * len(words), codes, False, np.ones(len(words))).weighted(tokens)

    @classmethod
    def of_markers(cls, markers: Sequence[Marker], tokens: Tokens, codes: list[str]) -> "Vocabulary":
        listed = [marker.phrase for marker in markers]
        firsts = np.unique(PhraseMatcher.of(listed, codes).match(tokenize_strings(listed)).marker)
        distinct = [markers[number] for number in firsts if markers[number].weight > 0]
        phrases, roles = [marker.phrase for marker in distinct], [marker.role for marker in distinct]
        habits = [term for term, marker in enumerate(distinct) if marker.habit]
        return cls(phrases, roles, codes, True, np.ones(len(phrases)), habits).weighted(tokens)

    def weighted(self, tokens: Tokens) -> "Vocabulary":
        """With the IDF of these documents."""
        if len(tokens) < 2:
            return self
        found = self.find(tokens)
        documents = count_documents(tokens.row_ids()[found.first], found.marker, len(self.terms))
        return replace(self, idf=idf(len(tokens), documents))

    @cached_property
    def matcher(self) -> PhraseMatcher:
        return PhraseMatcher.of(self.terms, self.languages)

    @cached_property
    def kinds(self) -> Array:
        """What evidence calls each term."""
        kinds = np.full(len(self.terms), "marker" if self.of_phrases else "word", object)
        kinds[self.habits] = "habit"
        return kinds

    @cached_property
    def table(self) -> Array:
        return key_table(keys_of(self.terms))

    def find(self, tokens: Tokens) -> Matches:
        if self.of_phrases:
            return self.matcher.match(tokens)
        numbers = tokens.lexicon.column(self, lambda first: find(self.table, tokens.lexicon.keys[first:]))[tokens.word]
        first = np.flatnonzero((numbers > 0) & self.counted(tokens))
        return Matches(first, first + 1, numbers[first].astype(np.int64) - 1)

    def counted(self, tokens: Tokens) -> Array:
        """Which tokens are words, and not stop words."""
        return ~by_language(tokens, self.languages, stop_column)

    def tfidf(self, tokens: Tokens, found: Matches) -> Array:
        """What each match adds to its term's TF-IDF: the IDF, over the count of all its document's words."""
        row_ids = tokens.row_ids()
        lengths = np.bincount(row_ids[self.counted(tokens)], minlength=len(tokens))
        return np.asarray(self.idf[found.marker] / np.maximum(lengths, 1)[row_ids[found.first]])

    def check(self) -> None:
        expect(self.languages and 0 < len(self.terms) == len(self.roles), "vocabulary")
        expect(set(self.roles) <= {"", *ROLES}, "roles of markers")
        expect(all(0 <= term < len(self.terms) for term in self.habits), "habits among the markers")
        expect_array(self.idf, "IDF", np.float64, len(self.terms), low=0)


def count_documents(row_ids: Array, terms: Array, width: int) -> Array:
    """How many documents have each term."""
    return np.bincount(np.unique(row_ids.astype(np.int64) << 32 | terms) & 0xFFFFFFFF, minlength=width)


def group_words(tokens: Tokens, positive: Array, codes: list[str], least: int, most: int | None = None) -> list[str]:
    """The words of the positive documents that `least` documents have, by their mutual information with the class."""
    counted = ~by_language(tokens, codes, stop_column)
    row_ids, words = tokens.row_ids()[counted], tokens.word[counted]
    inside, outside = (
        count_documents(row_ids[side], words[side], len(tokens.lexicon))
        for side in (positive[row_ids], ~positive[row_ids])
    )
    kept = np.flatnonzero((inside > 0) & (inside + outside >= least))
    information = mutual_information(inside[kept], outside[kept], positive.sum(), (~positive).sum())
    best = kept[np.lexsort((tokens.lexicon.keys[kept], -information.round(12)))[:most]]
    return [tokens.lexicon.spell(word) for word in best.tolist()]


def mutual_information(inside: Array, outside: Array, positives: int, negatives: int) -> Array:
    """In nats, between a document's class and whether it has a word, from the documents of each class that have it."""
    joint = np.array([[inside, outside], [positives - inside, negatives - outside]]) / (positives + negatives)
    independent = joint.sum(axis=0, keepdims=True) * joint.sum(axis=1, keepdims=True)
    ratios = np.divide(joint, independent, out=np.ones_like(joint), where=joint > 0)
    return np.asarray((joint * np.log(ratios)).sum(axis=(0, 1)))


def words_of(markers: Sequence[Marker], codes: Sequence[str]) -> list[Marker]:
    """Each word of each phrase, but for stop words. In Chinese, characters that stand together are one word."""
    tokens = tokenize_strings(marker.phrase for marker in markers)
    starts = np.flatnonzero(tokens.start != np.append(-1, tokens.end[:-1]))
    stops, row_ids = frozenset().union(*map(stop_words, codes)), tokens.row_ids()
    return [
        replace(markers[row_ids[first]], phrase=tokens.quote(first, last).lower())
        for first, last in pairwise([*starts.tolist(), len(row_ids)])
        if tokens.lexicon.scripts[tokens.word[first]]
        and (last > first + 1 or tokens.lexicon.spell(tokens.word[first]) not in stops)
    ]
