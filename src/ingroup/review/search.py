"""Searching a case. Texts and queries are cut and folded as the models do it, so every script works alike."""

import numpy as np
import polars as pl

from ingroup.model.results import lists
from ingroup.native.jit import Array
from ingroup.review.case import Case
from ingroup.text.tokens import Tokens, tokenize_strings

MOST_TERMS = 12
MOST_MATCHES = 50_000


def indexed_words(tokens: Tokens) -> pl.Series:
    """Each document's folded words. Numbers and handles, which folding blurs, stay as they were written."""
    folded = pl.Series(tokens.lexicon.words(), dtype=pl.String)
    blurred = np.flatnonzero(folded.str.contains("[0@]").to_numpy()[tokens.word])
    words = folded.gather(tokens.word)
    if len(blurred):
        written = pl.Series(tokens.texts.quotes(tokens.start[blurred], tokens.end[blurred]))
        words = words.scatter(blurred, written.str.to_lowercase())
    return lists(words, tokens.row_ids(), np.arange(len(tokens))).list.join(" ")


def search(case: Case, query: str) -> Array:
    """The numbers of the first texts that hold every word of the query."""
    terms = query.split()[:MOST_TERMS]
    phrases = [words for words in indexed_words(tokenize_strings(terms)) if words] if terms else []
    return case.words.find(phrases, MOST_MATCHES) if phrases else np.zeros(0, np.int64)
