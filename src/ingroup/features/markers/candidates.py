"""Candidates for markers: the phrases that many of a group's sites use, and that are rarer outside it."""

from typing import NamedTuple

import numpy as np
import polars as pl

from ingroup.features.markers.phrases import Phrases
from ingroup.features.markers.relevance import meanings, with_relevance
from ingroup.features.markers.roles import count_sides, with_roles
from ingroup.native.jit import Array

LEAST_OCCURRENCES = 3  # documents, sites and settings in which a marker must occur
TEMPLATE = 0.6  # the share of a site's pages that have its template
FAIR = 3  # times its share of the group's text: the most of a marker's uses that count for one site
SMOOTHING = 0.5


class MarkerCandidates(NamedTuple):
    phrases: Phrases
    table: pl.DataFrame  # a row for each `key`: its counts, `weight`, `spread`, `relevance`, `role` and `habit`
    uses: pl.DataFrame  # a row for each use by the group, from `Phrases.placed`
    elsewhere: pl.DataFrame  # the same for the other side


def find_candidates(phrases: Phrases, inside: Array, outside: Array, least_ratio: float) -> MarkerCandidates:
    """The phrases that mark the group. `inside` and `outside` (tokens,) are masks of its text and of the others'."""
    runs = phrases.whole_words(phrases.runs(inside).filter(pl.len().over("key") >= LEAST_OCCURRENCES))
    uses = without_templates(phrases.placed(runs), phrases, inside)
    elsewhere = phrases.placed(among(phrases.runs(outside), uses))
    counts = widespread(count_uses(uses, elsewhere), phrases.sites.gather(np.unique(phrases.row_ids[inside])))
    table = weigh(counts, max(outside.sum(), 1) / max(inside.sum(), 1))
    table = table.filter(pl.col("weight") >= np.log(least_ratio))
    uses = among(uses, table)
    table = table.join(spread(uses, phrases, inside), "key").join(interpret(uses, phrases, inside), "key")
    return MarkerCandidates(phrases, table, uses, elsewhere)


def interpret(uses: pl.DataFrame, phrases: Phrases, inside: Array) -> pl.DataFrame:
    """The `relevance` and `role` of each key, and whether it is a mere `habit` of speech."""
    usage = count_sides(uses, phrases).join(meanings(uses, phrases, inside), "key")
    return with_roles(with_relevance(uses, usage, phrases), uses, phrases).select("key", "relevance", "role", "habit")


def among(uses: pl.DataFrame, wanted: pl.DataFrame) -> pl.DataFrame:
    return uses.join(wanted.select("key"), "key", "semi", maintain_order="left")


def without_templates(uses: pl.DataFrame, phrases: Phrases, inside: Array) -> pl.DataFrame:
    """Drop boilerplate: uses between the same words, at the same place in their line, on most pages of a site."""
    pages = phrases.sites.gather(np.unique(phrases.row_ids[inside])).alias("site").value_counts(name="pages")
    repeats = pl.max_horizontal(
        pl.col("document").n_unique().over("key", "site", "beside", place) for place in ("from_start", "from_end")
    )
    counted = uses.join(pages, "site", "left", nulls_equal=True, maintain_order="left")
    return counted.filter((repeats < LEAST_OCCURRENCES) | (repeats < TEMPLATE * pl.col("pages"))).drop("pages")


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
    least_sites = (
        min(LEAST_OCCURRENCES, sites.drop_nulls().n_unique() // 2 + 1) if sites.null_count() < len(sites) / 2 else 0
    )
    return counts.filter(
        pl.col("documents") >= LEAST_OCCURRENCES,
        pl.col("settings") >= LEAST_OCCURRENCES,
        pl.col("sites") >= least_sites,
    )


def spread(uses: pl.DataFrame, phrases: Phrases, inside: Array) -> pl.DataFrame:
    """The `spread` of each key: the share of its uses that is left when no site may have far more than its due."""
    lengths = np.bincount(phrases.row_ids[inside], minlength=len(phrases.sites))
    sites = pl.DataFrame({"site": phrases.sites, "share": lengths / max(lengths.sum(), 1)}).group_by("site").sum()
    counts = uses.group_by("key", "site").len().join(sites, "site", nulls_equal=True)
    due = FAIR * pl.col("share") * pl.col("len").sum() + 1
    return counts.group_by("key").agg(spread=pl.min_horizontal("len", due).sum() / pl.col("len").sum())


def weigh(counts: pl.DataFrame, relative_size: float) -> pl.DataFrame:
    """The log ratio of rates. Copies of one sentence count only a few times."""
    used = pl.min_horizontal("stretches", LEAST_OCCURRENCES * pl.col("settings"))
    expected = pl.col("stretches_outside") / relative_size + SMOOTHING * max(1, 1 / relative_size)
    return counts.with_columns(used=used, weight=((used + SMOOTHING) / expected).log().round(2))
