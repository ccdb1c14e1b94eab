"""Error rates with their counts and intervals."""

from typing import Any

import numpy as np
import polars as pl

from ingroup.native.jit import Array

Z = 1.96


def rate(count: int, of: int) -> dict[str, Any]:
    """A share with its 95% Wilson interval; of nothing, the share is None and the interval is 0 to 1."""
    count, of = int(count), int(of)
    centre = (count + Z * Z / 2) / (of + Z * Z)
    radius = Z * np.sqrt(count * (of - count) / max(of, 1) + Z * Z / 4) / (of + Z * Z)
    low, high = round(max(0.0, float(centre - radius)), 4), round(min(1.0, float(centre + radius)), 4)
    return {"value": round(count / of, 4) if of else None, "count": count, "of": of, "low": low, "high": high}


def f1(chosen: Array, truth: Array) -> Array:
    """For each column of two Boolean matrices."""
    return np.asarray(2 * (chosen & truth).sum(axis=0) / np.maximum(chosen.sum(axis=0) + truth.sum(axis=0), 1))


def spearman(a: Array, b: Array) -> float | None:
    """None where either side does not vary."""
    value = pl.DataFrame({"a": a, "b": b}).drop_nans().select(pl.corr("a", "b", method="spearman")).item()
    return None if value is None or np.isnan(value) else float(value)
