"""One pass over the results, which keeps three numbers for each document and a row for each site."""

import numpy as np
import polars as pl

from ingroup.readers.chats import addresses
from ingroup.sites.sightings import BATCH_ROWS

SHARDS = 8  # sites are tallied a share at a time, so that no step copies them all
LOOSE_ROWS = 20_000  # the fewest documents of a share that are worth merging into their sites
COUNTS = ("documents", "flagged", "quoted", "skipped", "newly_flagged")
TOP = ("top_id", "top_url", "top_source", "top_militancy")


class Shard:
    def __init__(self, no_documents: pl.DataFrame) -> None:
        self.sites: list[pl.DataFrame] = []
        self.documents: list[pl.DataFrame] = []
        self.add(no_documents)

    def add(self, batch: pl.DataFrame) -> None:
        self.sites.append(as_sites(batch))
        if sum(map(len, self.sites[1:])) >= len(self.sites[0]) // 2 + LOOSE_ROWS:
            self.sites = [merged(pl.concat(self.sites))]
        self.documents.append(batch.select("key", "digest", "value").filter(batch["scored"]))

    def close(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        distinct = pl.concat(self.documents).group_by("key", "digest").agg(pl.max("value"))
        return merged(pl.concat(self.sites)), distinct.drop("digest")


def tally(documents: pl.LazyFrame) -> list[tuple[pl.DataFrame, pl.DataFrame]]:
    """For each share of the sites: their counts and top documents, and the `value` of each of their distinct documents.

    `key` joins the two. A quoted document has no value.
    """
    keyed = documents.with_columns(key=(key := addresses(pl.col("site")).hash()), shard=key % SHARDS)
    shards = [Shard(pl.DataFrame(schema=keyed.collect_schema())) for _ in range(SHARDS)]

    def add(batch: pl.DataFrame) -> None:
        for rows in batch.partition_by("shard"):
            shards[rows["shard"][0]].add(rows)

    keyed.sink_batches(add, chunk_size=BATCH_ROWS)
    return [shards.pop().close() for _ in range(SHARDS)]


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
    order = np.lexsort((-sites["top_militancy"].to_numpy(), sites["key"].to_numpy()))  # nulls, as NaN, come last
    keys = sites["key"].to_numpy()[order]
    starts = np.flatnonzero(np.diff(keys, prepend=~keys[:1]))
    sums = {name: np.add.reduceat(sites[name].fill_null(0).to_numpy()[order], starts) for name in (*COUNTS, "total")}
    copied = pl.col(pl.String) + ""  # or each string would keep its whole batch in memory
    return sites[order[starts]].with_columns(copied, *(pl.Series(n, sums[n], sites[n].dtype) for n in sums))
