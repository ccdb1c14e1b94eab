"""Proposing markers: words and phrases that many of a group's sites use, and that are rare outside it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from ingroup.compiled import Array
from ingroup.documents import Section
from ingroup.features.markers import ROLES, Marker, extend, openings
from ingroup.text.characters import PAUSE, SENTENCE
from ingroup.text.identify import word_list
from ingroup.text.keys import U64, find, key_table
from ingroup.text.lexicon import keys_of
from ingroup.text.passages import PASSAGE
from ingroup.text.stems import stem, stem_keys
from ingroup.text.tokens import Tokens

LONGEST = 3  # words in a phrase
LEAST = 3  # documents, sites and settings in which a marker must occur
SMOOTHING = 0.5
POWER = 0.75
NEAR = 6  # words on either side that suggest a role
MOST_TOKENS = 4_000_000  # on each side of the contrast; of more, an even sample is used
COLUMNS = ("marker", "role", "weight", "documents", "sites", "outside", "example")


class Phrases:
    """Every run of one to three words in some documents that could be a marker."""

    def __init__(self, tokens: Tokens, codes: Sequence[str]) -> None:
        self.tokens, self.codes, self.stemmed = tokens, codes, stem(tokens, codes)
        self.keys = self.stemmed.lexicon.keys[self.stemmed.stem]
        self.owners = tokens.owners()
        # Long documents are counted in stretches, so that the two sides compare whatever their lengths.
        self.stretch = np.cumsum((np.arange(len(self.keys)) - tokens.offsets[self.owners]) % PASSAGE == 0)

    def listed(self, *lists: str) -> Array:
        """Which tokens are in these lists of the language table."""
        words = keys_of([word for code in self.codes for word in word_list(code, *lists)])
        return np.isin(self.tokens.lexicon.keys, words)[self.tokens.word]

    def runs(self) -> pl.DataFrame:
        """The key, first token and length of each. None has a stop word at either end, or ends in a pronoun."""
        marks, is_word = self.tokens.marks, self.tokens.lexicon.scripts[self.tokens.word] > 0
        usable = is_word & (marks & np.uint8(Section.LINK | Section.QUOTE) == 0)
        closes = ~self.stemmed.stop & ~self.listed("us", "them", "keep")
        first = np.flatnonzero(usable & ~self.stemmed.stop & ~self.listed("keep"))
        keys, frames = openings(self.keys[first]), []
        continues = np.append(usable & (marks & PAUSE == 0), False)
        for length in range(1, LONGEST + 1):
            whole = closes[first + length - 1]
            frames.append(pl.DataFrame({"key": keys[whole], "first": first[whole]}).with_columns(length=length))
            longer = continues[first + length]
            first, keys = first[longer], extend(keys[longer], self.keys[first[longer] + length])
        return pl.concat(frames)

    def settings(self, first: Array, last: Array) -> Array:
        """A key for the words just before and after each run. In a template they never change."""
        inside = np.append(self.tokens.marks & SENTENCE == 0, False)
        return extend(self.keys[first - 1] * inside[first], np.append(self.keys, U64(0))[last] * inside[last])

    @cached_property
    def nearby(self) -> dict[str, Array]:
        """For each role, how many times more of its words each token has around it than is usual."""
        threats = np.concatenate([stem_keys(sorted(word_list(code, "threat")), code) for code in self.codes])
        cues = {"us": self.listed("us"), "them": self.listed("them"), "threat": np.isin(self.keys, threats)}
        window = np.concatenate([np.ones(NEAR - 1), [4, 30], np.ones(NEAR)])[
            ::-1
        ]  # most of all: itself, and the word before
        around = {role: np.convolve(cue, window)[NEAR : NEAR + len(cue)] for role, cue in cues.items()}
        return {role: counts / max(counts.mean(), 0.1) for role, counts in around.items()}


def sample(tokens: Tokens, chosen: Array) -> Array:
    rows = np.flatnonzero(chosen)
    return rows[:: np.diff(tokens.offsets)[rows].sum() // MOST_TOKENS + 1]


def discover(
    tokens: Tokens,
    inside: Array,
    outside: Array,
    sites: pl.Series,
    codes: Sequence[str],
    most: int = 150,
    least_ratio: float = 1.4,
) -> pl.DataFrame:
    """The best markers, in COLUMNS, of the documents `inside` against those `outside`; both are Boolean masks."""
    rows = sample(tokens, inside)
    group, others = Phrases(tokens.take(rows), codes), Phrases(tokens.take(sample(tokens, outside)), codes)
    uses = group_uses(group, sites.gather(rows))
    ranked = (
        contrast(count_uses(uses, sites.gather(rows)), group, others)
        .filter(pl.col("weight") >= np.log(least_ratio))
        .head(4 * most)
    )
    described = describe(ranked, uses, group)
    named = described["marker"].str.replace_all(r"\W", "").is_in(site_names(sites))
    return without_nested(described.filter(~named), group).head(most).select(COLUMNS)


def group_uses(group: Phrases, sites: pl.Series) -> pl.DataFrame:
    runs = group.runs().filter(pl.len().over("key") >= LEAST)
    first, length = runs["first"].to_numpy(), runs["length"].to_numpy()
    owners = group.owners[first]
    return runs.with_columns(
        document=owners,
        stretch=group.stretch[first],
        site=sites.gather(owners),
        setting=group.settings(first, first + length),
    )


def count_uses(uses: pl.DataFrame, sites: pl.Series) -> pl.DataFrame:
    """Leave out what belongs to one site or to a template."""
    counts = uses.group_by("key").agg(
        pl.col("length").first(),
        documents=pl.col("document").n_unique(),
        stretches=pl.col("stretch").n_unique(),
        sites=pl.col("site").drop_nulls().n_unique(),
        settings=pl.col("setting").n_unique(),
    )
    least_sites = min(LEAST, (sites.drop_nulls().n_unique() + 2) // 2) if sites.null_count() < len(sites) / 2 else 0
    return counts.filter(pl.col("documents") >= LEAST, pl.col("settings") >= LEAST, pl.col("sites") >= least_sites)


def contrast(counts: pl.DataFrame, group: Phrases, others: Phrases) -> pl.DataFrame:
    """Rank by the log ratio of rates, times a power of the count."""
    runs = others.runs()
    numbers = find(key_table(counts["key"].to_numpy(writable=True)), runs["key"].to_numpy(writable=True))
    found = np.flatnonzero(numbers)
    pairs = np.unique(others.stretch[runs["first"].to_numpy()[found]] << 32 | numbers[found])
    outside = np.bincount(pairs & 0xFFFFFFFF, minlength=len(counts) + 1)[1:]
    used = np.minimum(counts["stretches"].to_numpy(), 3 * counts["settings"].to_numpy())
    relative_size = max(len(others.keys), 1) / max(len(group.keys), 1)
    weight = np.log((used + SMOOTHING) / (outside / relative_size + SMOOTHING * max(1, 1 / relative_size)))
    ranked = counts.with_columns(outside=outside, weight=weight.round(2), score=weight * used**POWER)
    return ranked.sort("score", "key", descending=True)


def describe(ranked: pl.DataFrame, uses: pl.DataFrame, group: Phrases) -> pl.DataFrame:
    """Add each marker's commonest wording, an example, and the role that its surroundings suggest."""
    tokens, uses = group.tokens, uses.join(ranked.select("key"), "key", "semi", maintain_order="left")
    first = uses["first"].to_numpy()
    last = first + uses["length"].to_numpy()
    uses = uses.with_columns(
        pl.Series(
            "marker", tokens.texts.quotes(tokens.start[first], tokens.end[last - 1]), pl.String
        ).str.to_lowercase(),
        **{role: np.maximum(near[first], near[last - 1]) for role, near in group.nearby.items()},
    )
    usual = uses.sort(pl.len().over("key", "marker"), "marker", descending=[True, False], maintain_order=True)
    summary = usual.group_by("key").agg(pl.col("marker", "first").first(), pl.col(ROLES).mean())
    found = ranked.join(summary, "key", maintain_order="left")
    wordings = [" ".join(unicodedata.normalize("NFKC", phrase).split()) for phrase in found["marker"]]
    return found.with_columns(
        marker=pl.Series(wordings, dtype=pl.String),
        role=pl.Series(ROLES).gather(found.select(ROLES).to_numpy().argmax(axis=1)),
        example=pl.Series([example(group, at) for at in found["first"]], dtype=pl.String),
    )


def example(group: Phrases, at: int) -> str:
    """The words around a use, without addresses."""
    begin, end = group.tokens.offsets[group.owners[at] : group.owners[at] + 2]
    words = group.tokens.quote(max(begin, at - 8), min(end, at + 11)).split()
    return " ".join("@..." if "@" in word else word for word in words)


def site_names(sites: pl.Series) -> list[str]:
    return [
        re.sub(r"[\W_]", "", part) for site in sites.drop_nulls().unique() for part in re.split("[./]", site.lower())
    ]


def without_nested(found: pl.DataFrame, group: Phrases) -> pl.DataFrame:
    """Of a phrase and a part of it, keep the phrase where the part is rare without it, and both only where they differ."""
    stems = [
        tuple(group.keys[first : first + length].tolist()) for first, length in found.select("first", "length").rows()
    ]
    place, keep = {phrase: row for row, phrase in enumerate(stems)}, np.ones(len(found), bool)
    used, weight = found["stretches"].to_list(), found["weight"].to_list()
    for row, phrase in enumerate(stems):
        parts = {phrase[start:end] for start in range(len(phrase)) for end in range(start + 1, len(phrase) + 1)}
        for part in (place[part] for part in parts - {phrase} if part in place):
            if used[row] >= 0.7 * used[part]:
                keep[part] = False
            elif weight[row] <= weight[part]:
                keep[row] = False
    return found.filter(keep)


def as_markers(found: pl.DataFrame, group: str) -> list[Marker]:
    return [Marker(phrase, role, group, weight) for phrase, role, weight in found.select(COLUMNS[:3]).rows()]
