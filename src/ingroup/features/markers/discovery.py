"""Proposing markers: words and phrases that many of a group's sites use, and that are rare outside it."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from ingroup.features.markers.matcher import Marker, PhraseMatcher
from ingroup.features.markers.phrases import Phrases, totals
from ingroup.features.markers.relevance import meanings, relevance
from ingroup.features.markers.roles import count_sides, with_roles
from ingroup.native.jit import Array
from ingroup.text.passages import PASSAGE
from ingroup.text.tokens import Tokens

MOST = 150  # markers for a group
LEAST = 3  # documents, sites and settings in which a marker must occur
LEAST_RATIO = 1.25  # between its rates inside and outside
TEMPLATE = 0.6  # the share of a site's pages that have its template
SMOOTHING = 0.5
POWER = 0.75  # of the count, in a marker's rank
LEADERS = 100  # markers whose company helps another to rank
COMPANY = 0.7  # how much it helps
NEAR = 10  # tokens on either side
PRIOR_USES = 10  # in ordinary company, added to each marker's
NESTED = 0.7  # the share of a word's uses that a phrase must have to replace it
MOST_TOKENS = 4_000_000  # on each side of the contrast; of more, an even sample is used
COLUMNS = ("marker", "role", "weight", "uses", "documents", "sites", "outside", "example")


def discover(
    tokens: Tokens,
    inside: Array,
    outside: Array,
    sites: pl.Series,
    codes: Sequence[str],
    most: int = MOST,
    least_ratio: float = LEAST_RATIO,
    habits: bool = True,
) -> pl.DataFrame:
    """The best markers of the documents `inside` against those `outside`; both are Boolean masks.

    The table has COLUMNS and `habit`. Screening finds more with habits of speech; a list for people leaves them out.
    """
    phrases, group = both_sides(tokens, inside, outside, sites, codes)
    return propose(phrases, group, ~group, most, least_ratio, habits)


def grow(
    seeds: Sequence[Marker],
    tokens: Tokens,
    inside: Array,
    outside: Array,
    sites: pl.Series,
    codes: Sequence[str],
    most: int,
) -> pl.DataFrame:
    """The seeds with their counts, then what the documents `inside` say near them more than anyone does elsewhere."""
    phrases, group = both_sides(tokens, inside, outside, sites, codes)
    first, last, seed = PhraseMatcher.of([seed.phrase for seed in seeds], codes).match(phrases.tokens)
    near = group & phrases.within(*phrases.widened(first, last, PASSAGE // 2, PASSAGE // 2))
    grown = propose(phrases, near & ~phrases.within(first, last), ~near, most, LEAST_RATIO, habits=False)
    uses, theirs = phrases.placed(pl.DataFrame({"key": seed, "first": first, "last": last})), group[first]
    own = uses.filter(theirs)
    counts = count_uses(own, uses.filter(~theirs)).join(judged(own, phrases, group), "key")
    given = pl.DataFrame(
        [(key, seed.phrase, seed.role or None, float(seed.weight)) for key, seed in enumerate(seeds)],
        {"key": pl.Int64, "given": pl.String, "chosen": pl.String, "weight": pl.Float64},
        orient="row",
    )
    listed = given.join(describe(counts, own, phrases), "key", "left", maintain_order="left")
    listed = listed.with_columns(pl.col(COLUMNS[3:7]).fill_null(0), marker="given", role=pl.coalesce("chosen", "role"))
    return pl.concat([listed.select(COLUMNS), grown.select(COLUMNS)])


def both_sides(
    tokens: Tokens, inside: Array, outside: Array, sites: pl.Series, codes: Sequence[str]
) -> tuple[Phrases, Array]:
    """The documents of both sides, and which of their tokens are inside."""
    lengths = np.diff(tokens.offsets)
    sides = [np.flatnonzero(side)[:: lengths[side].sum() // MOST_TOKENS + 1] for side in (inside, outside)]
    rows = np.concatenate(sides)
    phrases = Phrases(tokens.take(rows), sites.gather(rows), codes)
    return phrases, phrases.row_ids < len(sides[0])


def propose(
    phrases: Phrases, inside: Array, outside: Array, most: int, least_ratio: float, habits: bool
) -> pl.DataFrame:
    """Here the sides are masks over tokens."""
    runs = phrases.whole_words(phrases.runs(inside).filter(pl.len().over("key") >= LEAST))
    uses = without_templates(phrases.placed(runs), phrases, inside)
    elsewhere = phrases.placed(among(phrases.runs(outside), uses))
    counts = widespread(count_uses(uses, elsewhere), phrases.sites.gather(np.unique(phrases.row_ids[inside])))
    weighed = weigh(counts, max(outside.sum(), 1) / max(inside.sum(), 1))
    weighed = weighed.filter(pl.col("weight") >= np.log(least_ratio))
    uses = among(uses, weighed)
    weighed = weighed.join(spread(uses, phrases, inside), "key").join(judged(uses, phrases, inside), "key")
    weighed = weighed.filter(~pl.col("habit") | habits)
    best = ranked(weighed, among(pl.concat([uses, elsewhere]), weighed), phrases).head(4 * most)
    described = describe(best, among(uses, best), phrases).filter(pl.col("marker").str.len_chars() > 1)
    return without_site_names(without_nested(described, phrases), phrases.sites).head(most).select(*COLUMNS, "habit")


def judged(uses: pl.DataFrame, phrases: Phrases, inside: Array) -> pl.DataFrame:
    """The `relevance` and `role` of each key, and whether it is a mere `habit` of speech."""
    usage = count_sides(uses, phrases).join(meanings(uses, phrases, inside), "key")
    return with_roles(relevance(uses, usage, phrases), uses, phrases).select("key", "relevance", "role", "habit")


def among(uses: pl.DataFrame, wanted: pl.DataFrame) -> pl.DataFrame:
    return uses.join(wanted.select("key"), "key", "semi", maintain_order="left")


def without_templates(uses: pl.DataFrame, phrases: Phrases, inside: Array) -> pl.DataFrame:
    """A template stands between the same words, at the same place in its line, on most pages of its site."""
    pages = phrases.sites.gather(np.unique(phrases.row_ids[inside])).alias("site").value_counts(name="pages")
    repeats = pl.max_horizontal(
        pl.col("document").n_unique().over("key", "site", "beside", place) for place in ("from_start", "from_end")
    )
    counted = uses.join(pages, "site", "left", nulls_equal=True, maintain_order="left")
    return counted.filter((repeats < LEAST) | (repeats < TEMPLATE * pl.col("pages"))).drop("pages")


def count_uses(uses: pl.DataFrame, elsewhere: pl.DataFrame) -> pl.DataFrame:
    documents, stretches = pl.col("document").n_unique(), pl.col("stretch").n_unique()
    counts = uses.group_by("key").agg(
        uses=pl.len(),
        documents=documents,
        stretches=stretches,
        sites=pl.col("site").drop_nulls().n_unique(),
        settings=pl.col("setting").n_unique(),
    )
    others = elsewhere.group_by("key").agg(outside=documents, stretches_outside=stretches)
    return counts.join(others, "key", "left").fill_null(0)


def widespread(counts: pl.DataFrame, sites: pl.Series) -> pl.DataFrame:
    """Leave out what belongs to one site or to one sentence. Of under four sites, more than half must use a marker."""
    least_sites = min(LEAST, sites.drop_nulls().n_unique() // 2 + 1) if sites.null_count() < len(sites) / 2 else 0
    return counts.filter(pl.col("documents") >= LEAST, pl.col("settings") >= LEAST, pl.col("sites") >= least_sites)


def spread(uses: pl.DataFrame, phrases: Phrases, inside: Array) -> pl.DataFrame:
    """The `spread` of each key: the share of its uses that is left when no site may have far more than its due."""
    lengths = np.bincount(phrases.row_ids[inside], minlength=len(phrases.sites))
    sites = pl.DataFrame({"site": phrases.sites, "share": lengths / max(lengths.sum(), 1)}).group_by("site").sum()
    counts = uses.group_by("key", "site").len().join(sites, "site", nulls_equal=True)
    due = LEAST * pl.col("share") * pl.col("len").sum() + 1
    return counts.group_by("key").agg(spread=pl.min_horizontal("len", due).sum() / pl.col("len").sum())


def weigh(counts: pl.DataFrame, relative_size: float) -> pl.DataFrame:
    """The log ratio of rates. Copies of one sentence count only a few times."""
    used = pl.min_horizontal("stretches", LEAST * pl.col("settings"))
    expected = pl.col("stretches_outside") / relative_size + SMOOTHING * max(1, 1 / relative_size)
    return counts.with_columns(used=used, weight=((used + SMOOTHING) / expected).log().round(2))


def ranked(weighed: pl.DataFrame, uses: pl.DataFrame, phrases: Phrases) -> pl.DataFrame:
    """By weight, count, spread and relevance. Chance gives many words weight, but not the company of markers."""

    def by(merit: pl.Expr, frame: pl.DataFrame) -> pl.DataFrame:
        standing = pl.col("used") ** POWER * pl.col("spread") * pl.col("relevance") ** 2
        return frame.sort((merit * standing).round(9), "key", descending=True)

    leading = uses.join(by(pl.col("weight"), weighed).head(LEADERS).select("key", "weight"), "key")
    weights = np.zeros(len(phrases.keys))
    np.maximum.at(weights, leading["last"].to_numpy() - 1, leading["weight"].to_numpy())
    first, last = uses["first"].to_numpy(), uses["last"].to_numpy()
    begin, end = phrases.widened(first, last, NEAR, NEAR)
    around = (totals(weights, begin, end) - totals(weights, first, last)) / np.maximum(end - begin - last + first, 1)
    company = uses.select("key", company=around * len(weights) / max(weights.sum(), 1e-9))
    company = company.group_by("key").agg(((pl.col("company").sum() + PRIOR_USES) / (pl.len() + PRIOR_USES)).log())
    return by(pl.col("weight") + COMPANY * pl.col("company"), weighed.join(company, "key"))


def describe(best: pl.DataFrame, uses: pl.DataFrame, phrases: Phrases) -> pl.DataFrame:
    """Add each marker's commonest wording, and an example."""
    wordings = as_written(phrases.tokens, uses["first"].to_numpy(), uses["last"].to_numpy())
    usual = uses.with_columns(marker=wordings.str.normalize("NFKC").str.to_lowercase())
    usual = usual.sort(pl.len().over("key", "marker"), "marker", descending=[True, False], maintain_order=True)
    usual = usual.unique("key", keep="first").select("key", "marker", "first", "last")
    usual = usual.with_columns(example=examples(phrases, usual["first"].to_numpy(), usual["last"].to_numpy()))
    return best.join(usual, "key", maintain_order="left")


def examples(phrases: Phrases, first: Array, last: Array) -> pl.Series:
    """The words around each use, without addresses."""
    text = as_written(phrases.tokens, *phrases.widened(first, last, NEAR, NEAR))
    return text.str.replace_all(r"[\w.+-]*@[\w.-]+", "@...").str.head(300)


def as_written(tokens: Tokens, first: Array, last: Array) -> pl.Series:
    quotes = pl.Series(tokens.texts.quotes(tokens.start[first], tokens.end[last - 1]), dtype=pl.String)
    return quotes.str.replace_all(r"\s+", " ")


def without_site_names(found: pl.DataFrame, sites: pl.Series) -> pl.DataFrame:
    """Leave out "sundial watch" where a site is sundial-watch.example or t.me/sundialwatch."""
    names = sites.drop_nulls().unique().str.replace(r"\.[a-z]+(/|$)", "/").str.extract_all(r"[^./]+").explode()
    own = {plain(name) for name in names.drop_nulls()}
    wordings = ([marker, *map("".join, pairwise(marker.split()))] for marker in found["marker"])
    return found.filter(pl.Series([own.isdisjoint(map(plain, parts)) for parts in wordings], dtype=pl.Boolean))


def plain(name: str) -> str:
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


def as_markers(found: pl.DataFrame, group: str) -> list[Marker]:
    rows = found.select("marker", pl.col("role").fill_null(""), "weight", "habit").rows()
    return [Marker(phrase, role, group, weight, habit) for phrase, role, weight, habit in rows]
