"""One pass over the results, which keeps three numbers for each document and a row for each site."""

from collections.abc import Iterable

import polars as pl

LOOSE_ROWS = 100_000  # rows for sites are merged when there are this many more than after the last merge
SHARDS = 16  # copies are removed from a share of the documents at a time
COUNTS = ("documents", "flagged", "quoted", "skipped", "newly_flagged")
TOP = ("top_id", "top_url", "top_source", "top_militancy")


def tally(batches: Iterable[pl.DataFrame]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each site's counts and top document; and the `value` of each distinct document. `key` joins the two.

    A quoted document has no value.
    """
    sites: list[pl.DataFrame] = []
    documents: list[pl.DataFrame] = []
    for batch in batches:
        batch = batch.with_columns(key=pl.col("site").hash())
        sites.append(as_sites(batch))
        if sum(map(len, sites[1:])) >= len(sites[0]) // 2 + LOOSE_ROWS:
            sites = [merged(pl.concat(sites))]
        documents.append(batch.select("key", "value", text=pl.struct("key", "digest").hash()).filter(batch["scored"]))
    return merged(pl.concat(sites)), distinct(pl.concat(documents))


def as_sites(batch: pl.DataFrame) -> pl.DataFrame:
    """Each document as a site of one page."""
    counts = {"documents": pl.lit(1), "skipped": ~pl.col("scored")}
    return batch.select(
        "key",
        "site",
        *(counts.get(name, pl.col(name)).cast(pl.UInt32).alias(name) for name in COUNTS),
        total="value",
        top_id="id",
        top_url="url",
        top_source="source",
        top_militancy="value",
    )


def merged(sites: pl.DataFrame) -> pl.DataFrame:
    """A row for each site. Of equal top documents, the earliest is kept."""
    best = pl.col("top_militancy").arg_max().fill_null(0)
    sums = sites.with_row_index("row").group_by("key").agg(pl.col(*COUNTS, "total").sum(), pl.col("row").get(best))
    tops = sites.select("site", *TOP)[sums["row"]]
    copied = pl.col(pl.String) + ""  # or each string would keep its whole batch in memory
    return sums.drop("row").hstack(tops.with_columns(copied)).select(sites.columns)


def distinct(documents: pl.DataFrame) -> pl.DataFrame:
    shards = (documents.filter(pl.col("text") % SHARDS == shard) for shard in range(SHARDS))
    return pl.concat(s.group_by("text").agg(pl.first("key"), pl.max("value")).drop("text") for s in shards)
