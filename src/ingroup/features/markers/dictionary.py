"""What ordinary English says of a word: how common it is, and what it names. starter/dictionary.py builds the table."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from ingroup.native.jit import Array

TABLE = Path(__file__).with_name("dictionary.parquet")
KINDS = ("people", "creed", "harm", "place")
RAREST = 1e-6  # the least rate that the table can tell


def truncated(keys: Array) -> Array:
    return keys.astype(np.uint32)


@cache
def word_table() -> pl.DataFrame:
    """Stored are tenths of each share, and of the Zipf scale. The last row stands for every unknown word."""
    stored = pl.read_parquet(TABLE)
    return pl.concat([stored, stored.clear(1).fill_null(0).fill_null(False)], rechunk=True).select(
        "key", "defined", pl.col(KINDS) / 10, rate=(10 ** (pl.col("zipf") / 10 - 9)).clip(RAREST)
    )


def look_up(words: Array, stems: Array) -> pl.DataFrame:
    """A row for each word, from the keys (n,) of it and of its stem. A rare word is listed under its stem.

    `rate` is its share of all ordinary words, `defined` whether WordNet has it, and each of KINDS the share of its
    uses that name such a thing.
    """
    keys = word_table()["key"].to_numpy()[:-1]
    rows = np.full(len(words), len(keys))
    for sought in (truncated(stems), truncated(words)):
        places = keys.searchsorted(sought) % len(keys)
        rows = np.where(keys[places] == sought, places, rows)
    return word_table()[rows].drop("key")
