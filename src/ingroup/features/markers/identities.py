"""The names of peoples, faiths and places in identities.txt, which anyone may use and so accuse nobody."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ingroup.native.jit import Array
from ingroup.text.identify import word_list
from ingroup.text.lexicon import keys_of
from ingroup.text.stems import stem_keys, stems_of, stop_words
from ingroup.text.tokens import fold_words, tokenize_strings


@cache
def identities() -> list[str]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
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
