"""Markers as people read them: each in its commonest wording, with an example, and none twice."""

import re
from itertools import pairwise

import numpy as np
import polars as pl

from ingroup.features.markers.phrases import Phrases
from ingroup.native.jit import Array
from ingroup.text.tokens import Tokens

CONTEXT = 10  # tokens on either side, in an example
NESTED = 0.7  # the share of a word's uses that a phrase must have to replace it
WEB_ADDRESS = r"(https?://|www\.|[a-zA-Z0-9.-]+\.[a-z]{2,}/)[!-~]*"
HANDLE = r"[\w.+-]*@[\w.-]+"  # or an e-mail address


def with_wording(best: pl.DataFrame, uses: pl.DataFrame, phrases: Phrases) -> pl.DataFrame:
    """Add each marker's commonest wording, and an example."""
    wordings = as_written(phrases.tokens, uses["first"].to_numpy(), uses["last"].to_numpy())
    usual = uses.with_columns(marker=wordings.str.normalize("NFKC").str.to_lowercase())
    usual = usual.sort(pl.len().over("key", "marker"), "marker", descending=[True, False], maintain_order=True)
    usual = usual.unique("key", keep="first").select("key", "marker", "first", "last")
    usual = usual.with_columns(example=examples(phrases, usual["first"].to_numpy(), usual["last"].to_numpy()))
    return best.join(usual, "key", maintain_order="left")


def examples(phrases: Phrases, first: Array, last: Array) -> pl.Series:
    """The words around each use, without addresses."""
    text = as_written(phrases.tokens, *phrases.widened(first, last, CONTEXT, CONTEXT))
    return text.str.replace_all(WEB_ADDRESS, "...").str.replace_all(HANDLE, "@...").str.head(300)


def as_written(tokens: Tokens, first: Array, last: Array) -> pl.Series:
    quotes = pl.Series(tokens.texts.quotes(tokens.start[first], tokens.end[last - 1]), dtype=pl.String)
    return quotes.str.replace_all(r"\s+", " ")


def without_site_names(found: pl.DataFrame, sites: pl.Series) -> pl.DataFrame:
    """Leave out "sundial watch" where a site is sundial-watch.example or t.me/sundialwatch."""
    names = sites.drop_nulls().unique().str.replace(r"\.[a-z]+(/|$)", "/").str.extract_all(r"[^./]+").explode()
    own = {bare_name(name) for name in names.drop_nulls()}
    wordings = ([marker, *map("".join, pairwise(marker.split()))] for marker in found["marker"])
    return found.filter(pl.Series([own.isdisjoint(map(bare_name, parts)) for parts in wordings], dtype=pl.Boolean))


def bare_name(name: str) -> str:
    return re.sub(r"^the|[\W\d_]", "", name.casefold())


def without_nested(found: pl.DataFrame, phrases: Phrases) -> pl.DataFrame:
    """A phrase replaces a part of it that is rare without it, or else stays only if it says more than its parts."""
    stems = [tuple(phrases.keys[first:last].tolist()) for first, last in found.select("first", "last").rows()]
    place, keep = {phrase: row for row, phrase in enumerate(stems)}, np.ones(len(found), bool)
    owned = (phrases.cue("us") | phrases.cue("them"))[found["first"].to_numpy()]  # "our hive" never replaces "hive"
    used, weight = found["stretches"].to_list(), found["weight"].to_list()
    for row in sorted(range(len(stems)), key=lambda row: len(stems[row])):
        phrase = stems[row]
        parts = {phrase[start:end] for start in range(len(phrase)) for end in range(start + 1, len(phrase) + 1)}
        nested = [place[part] for part in parts - {phrase} if part in place and keep[place[part]]]
        replaced = [part for part in nested if used[row] >= NESTED * used[part] and not owned[row]]
        keep[replaced] = False
        keep[row] = bool(replaced) or all(weight[row] > weight[part] for part in nested)
    for row in np.flatnonzero(owned).tolist():  # "those wasp" goes with "wasp"
        keep[row] &= keep[place.get(stems[row][1:], row)]
    return found.filter(keep)
