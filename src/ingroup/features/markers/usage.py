"""The usage model of Gawron et al.: how well a word's syntactic company in a document matches that in the group."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ingroup.features.markers.matcher import Matches
from ingroup.features.markers.parsing import PARSES, relations
from ingroup.native.checks import expect, expect_array
from ingroup.native.jit import Array
from ingroup.text.identify import likeliest_language
from ingroup.text.keys import chained
from ingroup.text.lexicon import keys_of
from ingroup.text.tokens import Tokens

MOST_SHOWN = 25  # words for each relation in a profile


@dataclass(frozen=True, eq=False)
class UsageModel:
    """A unit vector of PMI for each term. An entry is a term and a feature: a relation, its direction and a word."""

    languages: list[str]
    parsers: list[str]  # for each language
    terms: Array
    relations: list[str]  # "amod" where the other word is the term's modifier, "amod of" where it is its head
    others: list[str]
    weights: Array

    @classmethod
    def learn(
        cls, tokens: Tokens, found: Matches, positive: Array, codes: list[str], parsers: list[str], least: int
    ) -> "UsageModel":
        """From the positive documents, keeping what `least` of them have."""
        links = links_of(tokens, found, np.flatnonzero(positive), codes, parsers).with_columns(scope=0)
        kept = association(links, "relation", "other", documents=pl.col("document").n_unique())
        kept = kept.filter(pl.col("documents") >= least, pl.col("pmi") != 0).sort("term", "feature")
        terms, pmi = kept["term"].to_numpy(), kept["pmi"].to_numpy()
        others = [tokens.lexicon.spell(word) for word in kept["other"]]
        weights = pmi / np.sqrt(np.bincount(terms, pmi**2))[terms]
        return cls(codes, parsers, terms, kept["relation"].to_list(), others, weights)

    @cached_property
    def entries(self) -> pl.DataFrame:
        features = chained(keys_of(self.relations), keys_of(self.others))
        return pl.DataFrame({"term": self.terms, "feature": features, "weight": self.weights})

    def conformity(self, tokens: Tokens, found: Matches) -> Array:
        """For each match, the cosine between its term's vector in its document and in the model."""
        row_ids = tokens.row_ids()[found.first].astype(np.int64)
        cells, cell = np.unique(row_ids << 32 | found.marker, return_inverse=True)
        links = links_of(tokens, found, np.unique(row_ids), self.languages, self.parsers)
        used = association(links.with_columns(scope="document"))
        used = used.join(self.entries, ["term", "feature"], "left", maintain_order="left")
        pmi, weights = used["pmi"].to_numpy(), used["weight"].fill_null(0).to_numpy()
        places = np.searchsorted(cells, used["scope"].to_numpy() << 32 | used["term"].to_numpy())
        products, squares = (np.bincount(places, values, len(cells)) for values in (pmi * weights, pmi**2))
        return np.asarray((products / np.sqrt(np.where(squares > 0, squares, 1)))[cell])

    def profile(self, term: int) -> Iterator[str]:
        """A line for each relation, the fullest first, with its words by falling PMI."""
        words: dict[str, list[str]] = {}
        for entry in sorted(np.flatnonzero(self.terms == term), key=lambda entry: -self.weights[entry]):
            words.setdefault(self.relations[entry], []).append(f"{self.others[entry]}:{self.weights[entry]:.3f}")
        for relation, listed in sorted(words.items(), key=lambda item: -len(item[1])):
            yield f"{relation}: {' '.join(listed[:MOST_SHOWN])}{' ...' * (len(listed) > MOST_SHOWN)}"

    def check(self, terms: int) -> None:
        expect(0 < len(self.languages) == len(self.parsers), "parsers")
        expect(len(self.relations) == len(self.others), "usage profiles")
        expect_array(self.terms, "terms of usage profiles", np.int64, len(self.others), low=0, high=terms - 1)
        expect_array(self.weights, "usage profiles", np.float64, len(self.others), low=-1.001, high=1.001)


def links_of(tokens: Tokens, found: Matches, rows: Array, codes: list[str], parsers: list[str]) -> pl.DataFrame:
    """Each arc of some documents, seen from each end. `term` is -1 unless the arc leads out of a match."""
    chosen = np.array(parsers)[likeliest_language(tokens, codes, rows)]
    links = pl.concat(both_ends(tokens, rows[chosen == name], name) for name in sorted(set(parsers)))
    token, partner = links["token"].to_numpy(), links["partner"].to_numpy()
    # The last match to start at or before each token; before the first match, the added one that holds nothing.
    match = np.cumsum(np.bincount(found.first, minlength=len(tokens.word)))[token] - 1
    first, last, term = (np.append(column, -1)[match] for column in found)
    leads_out = (token < last) & ((partner < first) | (partner >= last))
    return links.with_columns(term=np.where(leads_out, term, -1))


def both_ends(tokens: Tokens, rows: Array, parser: str) -> pl.DataFrame:
    parses, names = PARSES.of(tokens.take(rows), parser), relations(parser)
    documents = np.repeat(rows, [len(arcs) for arcs in parses])
    dependent, head, relation = np.concatenate([np.zeros((0, 3), np.int64), *parses]).T
    token = np.concatenate([head, dependent]) + np.tile(tokens.offsets[documents], 2)
    partner = np.roll(token, len(documents))
    relation, names = np.concatenate([relation, relation + len(names)]), names + [f"{name} of" for name in names]
    other = tokens.word[partner]
    return pl.DataFrame(
        {
            "document": np.tile(documents, 2),
            "token": token,
            "partner": partner,
            "relation": pl.Series(names).gather(relation),
            "other": other,
            "feature": chained(keys_of(names)[relation], tokens.lexicon.keys[other]),
        }
    )


def association(links: pl.DataFrame, *kept: str, **counts: pl.Expr) -> pl.DataFrame:
    """The PMI of each term with each of its features, within each `scope`. All links count towards the totals."""
    count = pl.len().cast(pl.Float64)
    return (
        links.with_columns(total=count.over("scope"), of_feature=count.over("scope", "feature"))
        .filter(pl.col("term") >= 0)
        .with_columns(of_term=count.over("scope", "term"))
        .group_by("scope", "term", "feature", maintain_order=True)
        .agg(pl.col("total", "of_feature", "of_term", *kept).first(), together=count, **counts)
        .with_columns(pmi=(pl.col("together") * pl.col("total") / (pl.col("of_term") * pl.col("of_feature"))).log())
    )
