"""Finding the equal ones among millions of hashes. NumPy sorts them several times as fast as polars groups them."""

import numpy as np
import polars as pl

from ingroup.native.jit import Array


def hashed(*values: str | pl.Expr) -> pl.Expr:
    return pl.struct(*values).hash()


def hash_or_null(value: pl.Expr) -> pl.Expr:
    return pl.when(value.is_not_null()).then(value.hash())


def is_repeated(hashes: pl.Series) -> pl.Series:
    ordered = np.sort(hashes.to_numpy())
    return hashes.is_in(pl.Series(ordered[1:][ordered[1:] == ordered[:-1]]).implode())


def previous_places(hashes: pl.Series) -> pl.Series:
    """For each, the place of the last before it that is equal, or null."""
    order, is_again = stable_order(hashes)
    places = np.full(len(order), -1, np.int32)
    places[order[1:]] = np.where(is_again[1:], order[:-1], -1)
    return pl.Series(places).cast(pl.UInt32, strict=False)


def stable_order(hashes: pl.Series) -> tuple[Array, Array]:
    """The places that sort them, equal ones in the order given; and whether each, so sorted, equals the one before."""
    values = hashes.to_numpy()
    order = np.argsort(values)  # a stable sort takes five times as long as these two
    values, is_again = values[order], np.zeros(len(order), bool)
    is_again[1:] = values[1:] == values[:-1]
    order |= np.cumsum(~is_again) << 32
    order.sort()
    return order.astype(np.int32), is_again


def copy_numbers(hashes: pl.Series) -> pl.Series:
    """For each, how many before it are equal."""
    repeated = is_repeated(hashes).arg_true()
    counts = hashes.gather(repeated).to_frame("hash").select(pl.int_range(pl.len(), dtype=pl.UInt32).over("hash"))
    return pl.zeros(len(hashes), pl.UInt32, eager=True).scatter(repeated, counts.to_series())
