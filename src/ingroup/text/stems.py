"""Stems and stop words, worked out once for each distinct word."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ingroup.native.jit import Array
from ingroup.text.identify import likeliest_language, word_list
from ingroup.text.keys import find, key_table
from ingroup.text.languages import UNDETERMINED, language
from ingroup.text.lexicon import Lexicon
from ingroup.text.tokens import Tokens

PARTICLES = re.compile("^[وف]?[كب]?(?=ال..)")  # waw, fa, kaf and ba before the Arabic article
PLURAL = re.compile("(?<=..)l[ae]r.*")  # Snowball's Turkish needs the vowel marks that folding removes


@dataclass(frozen=True, eq=False)
class Stemmed:
    lexicon: Lexicon  # of stems; it lives as long as the tokens' lexicon
    stem: Array  # for each token, its number there
    stop: Array  # for each token, whether it is a stop word, a number, a symbol or an address


def stem_words(words: list[str], code: str) -> list[str]:
    match language(code).stemmer:
        case "":
            return words
        case "article":
            return [PARTICLES.sub("", word) for word in words]
        case "first five":
            return [PLURAL.sub("", word)[:5] for word in words]
        case "lemmas":
            from simplemma import lemmatize

            return [lemmatize(word, code) if word else word for word in words]
        case algorithm:
            from Stemmer import Stemmer

            stems: list[str] = Stemmer(algorithm, 0).stemWords(words)
            return [stem or word for stem, word in zip(stems, words, strict=True)]


@cache
def stop_words(code: str) -> frozenset[str]:
    """A language's stop words, without negations and the pronouns for us and them."""
    return word_list(code, "common", "stop") - word_list(code, "us", "them", "keep")


@cache
def stop_stems(code: str) -> Array:
    """A key table. A word with the stem of a stop word, such as "thats", is one too."""
    kept = stem_keys(sorted(word_list(code, "us", "them", "keep")), code)
    return key_table(np.setdiff1d(stem_keys(sorted(stop_words(code)), code), kept))


def stem_column(lexicon: Lexicon, code: str) -> Array:
    return lexicon.column(("stems", code), lambda first: lexicon.stems.add(stem_words(lexicon.words(first), code)))


def stop_column(lexicon: Lexicon, code: str) -> Array:
    def compute(first: int) -> Array:
        stems = stem_column(lexicon, code)[first:]
        return np.asarray((find(stop_stems(code), lexicon.stems.keys[stems]) > 0) | (lexicon.scripts[first:] == 0))

    return lexicon.column(("stop words", code), compute)


def by_language(tokens: Tokens, codes: Sequence[str], column: Callable[[Lexicon, str], Array]) -> Array:
    """Each token's value in the column for whichever of these languages its document is in."""
    codes = codes or [UNDETERMINED]
    values = column(tokens.lexicon, codes[0]).take(tokens.word)
    if len(codes) > 1:
        places = likeliest_language(tokens, codes)
        for place in np.unique(places[places > 0]).tolist():
            chosen = np.repeat(places == place, np.diff(tokens.offsets))
            values[chosen] = column(tokens.lexicon, codes[place])[tokens.word[chosen]]
    return values


def stems_of(tokens: Tokens, codes: Sequence[str]) -> Array:
    """Each token's number in `tokens.lexicon.stems`."""
    return by_language(tokens, codes, stem_column)


def stem(tokens: Tokens, codes: Sequence[str]) -> Stemmed:
    return Stemmed(tokens.lexicon.stems, stems_of(tokens, codes), by_language(tokens, codes, stop_column))


def stem_keys(words: list[str], code: str) -> Array:
    """The keys of the stems of folded words."""
    lexicon = Lexicon()
    stems = lexicon.add(stem_words(words, code))
    return lexicon.keys[stems]


def commonest_forms(tokens: Tokens, stemmed: Stemmed) -> dict[int, str]:
    """For each stem that occurs, its commonest word, as first written but in lower case."""
    uses = stemmed.stem.astype(np.int64) << 32 | tokens.word
    pairs, firsts, counts = np.unique(uses, return_index=True, return_counts=True)
    rarest_first = np.lexsort((tokens.lexicon.keys[pairs & 0xFFFFFFFF], counts))
    places = dict(zip((pairs[rarest_first] >> 32).tolist(), firsts[rarest_first].tolist(), strict=True))
    return {stem: unicodedata.normalize("NFKC", tokens.quote(at, at + 1)).lower() for stem, at in places.items()}
