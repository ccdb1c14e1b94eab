"""Random samples that can be recognised later.

Each document has a lot, which follows from its id and its text. A seed shuffles the lots, and a sample is the documents
that then come first. There are few enough seeds to try them all, so the ids of a sample are proof of how it was drawn.
"""

import numpy as np
import polars as pl
from xxhash import xxh64_intdigest

from ingroup.native.jit import Array

SEEDS = 100_000
TRIED = 64  # documents of a sample that are enough to tell its seed
MOST_SORTED = 12_000_000  # lots, over all the seeds that are left at the end, for a sample of nearly every document


def lots_of(documents: pl.DataFrame) -> Array:
    """uint64 (documents,). They do not depend on the rows' order, or on the model."""
    names = documents.select(name=pl.format("{} {}", "digest", "id"))
    names = names.select(pl.format("{} {}", pl.int_range(pl.len()).over("name"), "name").cast(pl.Binary))
    return np.fromiter(map(xxh64_intdigest, names.to_series()), np.uint64, len(names))


def shuffled(lots: Array, seeds: Array | int) -> Array:
    """By SplitMix64, which every version must compute alike. The arguments broadcast."""
    state = lots + np.atleast_1d(seeds).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(state ^ state >> np.uint64(31))


def draw_order(lots: Array, seed: int) -> Array:
    """The documents' numbers, as they are drawn."""
    return np.argsort(shuffled(lots, seed))


def likeliest_seed(lots: Array, candidates: list[list[int]]) -> int:
    """The seed that draws these documents soonest. Each is one of its candidates, since ids may be shared.

    The larger a sample's share of the documents, the less their coming early tells, and the more the others' coming
    late. Both are partly luck, so the seeds that are left are judged by the places that they give.
    """
    seeds, candidates = np.arange(SEEDS), sorted(candidates, key=len)
    others, share = np.delete(lots, np.concatenate(candidates)), len(candidates) / len(lots)
    finalists = int(MOST_SORTED * share / len(lots))
    for tried, kept in ((TRIED, SEEDS // 20), (16 * TRIED, SEEDS // 1000), (len(candidates), 1)):
        misfit = np.zeros(len(seeds))
        for rows in candidates[:tried]:
            misfit += np.log1p(shuffled(lots[rows, None], seeds).min(axis=0))
        for lot in others[: int(tried * share) + 1, None]:
            misfit += share * np.log1p(~shuffled(lot, seeds))
        seeds = seeds[np.argsort(misfit)[: max(kept, finalists)]]
    lateness = [total_places(lots, candidates, some) for some in np.array_split(seeds, 1 + len(seeds) // 1000)]
    return int(seeds[np.concatenate(lateness).argmin()])


def total_places(lots: Array, candidates: list[list[int]], seeds: Array) -> Array:
    """For each seed, the sum of the documents' places in its draw."""
    places = shuffled(lots, seeds[:, None]).argsort().argsort()[:, np.concatenate(candidates)]
    return np.asarray(np.minimum.reduceat(places, np.cumsum([0, *map(len, candidates[:-1])]), axis=1).sum(axis=1))


def keys_of(lots: Array) -> pl.Series:
    """Lots as words, which a spreadsheet leaves as they are where it would round a long id."""
    return pl.Series("key", [f"k{lot:016x}" for lot in lots.tolist()], pl.String)
