"""The lists of cues.toml: everyday words that show how the word beside them is used."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ingroup.features.markers.matcher import PhraseMatcher
from ingroup.native.jit import Array
from ingroup.text.identify import word_list
from ingroup.text.languages import language
from ingroup.text.lexicon import keys_of
from ingroup.text.tokens import Spans, Tokens, fold_words

PRONOUNS = {"own": "us", "other": "them"}


def find_cues(name: str, tokens: Tokens, codes: tuple[str, ...]) -> Array:
    """Which tokens belong to an entry of a list.

    A function word counts only in the form that is listed, since "der" has the stem of "deren".
    """
    found = np.zeros(len(tokens.word), bool)
    if matcher := matcher_of(name, codes):
        first, last, _ = matcher.match(tokens)
        function_words = {word for code in codes for word in word_list(code, "common", "stop")}
        unlisted = keys_of([*function_words.difference(fold_words(cues(name, codes)))])
        kept = (last > first + 1) | ~np.isin(tokens.lexicon.keys[tokens.word[first]], unlisted)
        found[Spans(first[kept], last[kept]).members()[0]] = True
    return found


@cache
def cue_table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def matcher_of(name: str, codes: tuple[str, ...]) -> PhraseMatcher | None:
    return PhraseMatcher.of(listed, codes) if (listed := cues(name, codes)) else None


def cues(name: str, codes: Sequence[str]) -> list[str]:
    """A list of cues.toml, or else of the table of languages, in all of these languages."""
    if name in cue_table():
        return entries(cue_table()[name])
    return [
        cue
        for code in codes
        for cue in entries(cue_table().get(code, {}).get(name, ""))
        or getattr(language(code), PRONOUNS.get(name, name), "").split()
    ]


def entries(listed: str) -> list[str]:
    return [entry.strip() for entry in listed.split(",") if entry]
