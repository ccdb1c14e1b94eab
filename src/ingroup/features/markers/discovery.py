"""Proposing markers: the best of a group's candidates, for people to read or for a model to count."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ingroup.features.markers.candidates import MarkerCandidates, among, count_uses, find_candidates, interpret
from ingroup.features.markers.matcher import Marker, PhraseMatcher
from ingroup.features.markers.phrases import Phrases, totals
from ingroup.features.markers.wording import with_wording, without_nested, without_site_names
from ingroup.native.jit import Array
from ingroup.text.passages import PASSAGE
from ingroup.text.tokens import Tokens

MOST = 150  # markers for a group
LEAST_RATIO = 1.25  # between a marker's rates inside and outside
POWER = 0.75  # of the count, in a marker's rank
LEADERS = 100  # markers whose company helps another to rank
COMPANY = 0.7  # how much it helps
NEAR = 10  # tokens on either side
PRIOR_USES = 10  # in ordinary company, added to each marker's
MOST_TOKENS = 4_000_000  # on each side of the contrast; of more, an even sample is used
COLUMNS = ("marker", "role", "weight", "uses", "documents", "sites", "outside", "example")
# What multiplies a candidate's weight in its rank.
FREQUENT = pl.col("used") ** POWER
RECOGNISABLE = FREQUENT * pl.col("spread") * pl.col("relevance") ** 2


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
    return best_markers(find_candidates(phrases, group, ~group, least_ratio), most, habits)


def discover_for_ranking(
    tokens: Tokens, inside: Array, outside: Array, sites: pl.Series, codes: Sequence[str]
) -> pl.DataFrame:
    """The list for people, then as habits whatever else stands out most by counts alone.

    Many of a group's pages name no side, and only its subjects and turns of speech give them a score.
    """
    phrases, group = both_sides(tokens, inside, outside, sites, codes)
    candidates = find_candidates(phrases, group, ~group, LEAST_RATIO)
    listed, frequent = (
        best_markers(candidates, MOST, habits=False),
        best_markers(candidates, MOST, habits=True, standing=FREQUENT),
    )
    return pl.concat([listed, frequent.with_columns(habit=True)]).unique("marker", keep="first", maintain_order=True)


def expand_seeds(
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
    grown = best_markers(
        find_candidates(phrases, near & ~phrases.within(first, last), ~near, LEAST_RATIO), most, habits=False
    )
    uses, theirs = phrases.placed(pl.DataFrame({"key": seed, "first": first, "last": last})), group[first]
    own = uses.filter(theirs)
    counts = count_uses(own, uses.filter(~theirs)).join(interpret(own, phrases, group), "key")
    given = pl.DataFrame(
        [(key, seed.phrase, seed.role or None, float(seed.weight)) for key, seed in enumerate(seeds)],
        {"key": pl.Int64, "given": pl.String, "chosen": pl.String, "weight": pl.Float64},
        orient="row",
    )
    listed = given.join(with_wording(counts, own, phrases), "key", "left", maintain_order="left")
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


def best_markers(
    candidates: MarkerCandidates, most: int, habits: bool, standing: pl.Expr = RECOGNISABLE
) -> pl.DataFrame:
    phrases, table, uses, elsewhere = candidates
    table = table.filter(~pl.col("habit") | habits)
    leading = ranked(table, among(pl.concat([uses, elsewhere]), table), phrases, standing).head(4 * most)
    described = with_wording(leading, among(uses, leading), phrases).filter(pl.col("marker").str.len_chars() > 1)
    return without_site_names(without_nested(described, phrases), phrases.sites).head(most).select(*COLUMNS, "habit")


def ranked(weighed: pl.DataFrame, uses: pl.DataFrame, phrases: Phrases, standing: pl.Expr) -> pl.DataFrame:
    """Sort by weight times `standing`, with credit for standing near the top markers, which chance seldom gives."""

    def by(merit: pl.Expr, frame: pl.DataFrame) -> pl.DataFrame:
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


def as_markers(found: pl.DataFrame, group: str) -> list[Marker]:
    rows = found.select("marker", pl.col("role").fill_null(""), "weight", "habit").rows()
    return [Marker(phrase, role, group, weight, habit) for phrase, role, weight, habit in rows]
