"""A query, as the forms of its words that a case holds, and the places where they stand in a text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ingroup.features.markers import dictionary
from ingroup.review.search.entries import indexed_words, possible_languages
from ingroup.review.search.forms import Word, morphologies
from ingroup.text.languages import UNDETERMINED
from ingroup.text.lexicon import keys_of
from ingroup.text.tokens import Tokens, tokenize_strings

MOST_TERMS = 12
ANY = ""  # in place of a language
PIECE = r"(?:[a-z0-9]|[^\x00-\x7f])+"  # what the index takes for a word, so that "name" finds "@name"
JAPANESE_ENDING = re.compile("(?<=[一-鿿][ぁ-ゖ一-鿿])(?:ました|ません|ます|ない|かった|[るたていはがをにの])$")

Vocabulary = Callable[[Collection[str]], list[tuple[str, str]]]
"""Gives a case's words that start with any of these beginnings, each with a spelling."""


@dataclass(frozen=True)
class Term:
    """What stood between two spaces. It is several words if it has a hyphen, or is in a script without spaces."""

    leading: list[str]
    forms: dict[str, set[str]]  # of its last word, by the language that a text must possibly be in

    def forms_in(self, codes: Collection[str]) -> set[str]:
        return set().union(*(forms for code, forms in self.forms.items() if code == ANY or code in codes))


def pieces(tokens: Tokens) -> pl.DataFrame:
    """The `word`, `row`, `start` and `end` of each word as the index has it. Places are in bytes."""
    columns = {"row": tokens.row_ids(), "start": tokens.start, "end": tokens.end}
    return pl.DataFrame({"word": indexed_words(tokens).str.extract_all(PIECE), **columns}).explode("word").drop_nulls()


def parse(query: str, vocabulary: Vocabulary) -> list[Term]:
    """A query is too short to show its language, so each language of its script is tried."""
    if not query.strip():
        return []
    tokens = tokenize_strings(JAPANESE_ENDING.sub("", part) for part in query.split()[:MOST_TERMS])
    terms = []
    for part in pieces(tokens).partition_by("row"):
        *leading, last = part["word"]
        spelling = unicodedata.normalize("NFKC", tokens.texts.quote(part["start"][-1], part["end"][-1])).lower()
        terms.append(Term(leading, forms_of(Word(last, spelling), vocabulary)))
    return terms


def forms_of(word: Word, vocabulary: Vocabulary) -> dict[str, set[str]]:
    """The rules of a script's chief language hold for every text, and the others' where a text may be in them."""
    forms = defaultdict(set, {ANY: {word.folded}})
    script = unicodedata.name(word.folded[0], "").partition(" ")[0]
    for place, morphology in enumerate(morphologies(script)):
        candidates = list(map(Word._make, vocabulary(morphology.beginnings(word))))
        if found := morphology.forms(word, candidates) - forms[ANY]:
            forms[morphology.code if place else ANY] |= found
    others = sorted(set().union(*forms.values()) - forms[ANY])
    query_is_english, *english = are_english([word.folded, *others])
    forms[UNDETERMINED] = {form for form, both in zip(others, english, strict=True) if not (query_is_english and both)}
    return {code: found for code, found in forms.items() if found}


def are_english(words: list[str]) -> list[bool]:
    """Where a text's language is unknown, "care" is still no form of "car", though Italian's rules say so."""
    keys = keys_of(words)
    return (dictionary.look_up(keys, keys)["rate"] > dictionary.RAREST).to_list()


def hits(terms: Sequence[Term], texts: Sequence[str]) -> list[list[tuple[int, int]]]:
    """For each text, the span of each hit in characters, in order."""
    found: list[list[tuple[int, int]]] = [[] for _ in texts]
    if not terms or not texts:
        return found
    tokens = tokenize_strings(texts)
    words, codes = pieces(tokens), possible_languages(tokens).to_list()
    for term in terms:
        size = len(term.leading)
        tests = [pl.col("word").shift(size - place) == word for place, word in enumerate(term.leading)]
        tests += [pl.col("row").shift(size) == pl.col("row"), pl.col("word").is_in(term.forms_in(term.forms))]
        matches = words.with_columns(pl.col("start").shift(size)).filter(*tests)
        rows = matches["row"].to_numpy().astype(np.int64)
        starts, ends = (tokens.texts.characters(rows, matches[side].to_numpy()).tolist() for side in ("start", "end"))
        allowed = list(map(term.forms_in, codes))
        for row, word, start, end in zip(rows.tolist(), matches["word"], starts, ends, strict=True):
            if word in allowed[row]:
                found[row].append((start, end))
    return list(map(sorted, found))
