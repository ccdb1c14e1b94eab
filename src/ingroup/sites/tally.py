"""One pass over the results, which keeps 25 bytes of each document and a row for each site."""

from collections.abc import Iterable

import polars as pl

SHARDS = 16  # duplicates are removed a share of the documents at a time
LOOSE_ROWS = 100_000  # the batches' rows for sites are merged when there are this many more than before
COUNTS = ("documents", "flagged", "quoted", "skipped", "newly_flagged")
TOP = ("top_id", "top_url", "top_source", "top_militancy")


def tally(batches: Iterable[pl.DataFrame]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each site's counts and top document; and the `key` of its site and the `value` of each distinct document.

    A quoted document has no value.
    """
    sites: list[pl.DataFrame] = []
    documents: list[pl.DataFrame] = []
    for batch in batches:
        sites.append(merged(as_sites(batch)))
        if sum(map(len, sites[1:])) > len(sites[0]) + LOOSE_ROWS:
            sites = [merged(pl.concat(sites))]
        scored = batch.filter("scored")
        documents.append(scored.select("value", key=pl.col("site").hash(), text=pl.struct("site", "digest").hash()))
    return merged(pl.concat(sites)).with_columns(key=pl.col("site").hash()), distinct(pl.concat(documents))


def as_sites(batch: pl.DataFrame) -> pl.DataFrame:
    """Each document as a site of one page."""
    counts = {"documents": pl.lit(1), "skipped": ~pl.col("scored")}
    return batch.select(
        "site",
        *(counts.get(name, pl.col(name)).cast(pl.Int64).alias(name) for name in COUNTS),
        total="value",
        top_id="id",
        top_url="url",
        top_source="source",
        top_militancy="value",
    )


def merged(sites: pl.DataFrame) -> pl.DataFrame:
    """A row for each site. Of equal top documents, the earliest is kept."""
    best = pl.col("top_militancy").arg_max()
    return sites.group_by("site").agg(pl.col(*COUNTS, "total").sum(), pl.col(*TOP).get(best))


def distinct(documents: pl.DataFrame) -> pl.DataFrame:
    shards = (documents.filter(pl.col("text") % SHARDS == shard) for shard in range(SHARDS))
    return pl.concat(s.group_by("text").agg(pl.first("key"), pl.max("value")).drop("text") for s in shards)
