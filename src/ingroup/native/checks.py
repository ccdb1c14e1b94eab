"""Checking what a file holds before a kernel reads it. Kernels check no bounds, so a wrong index is a crash."""

import numpy as np

from ingroup.native.jit import Array

MOST_SETTING = 1_000_000  # for any number that a user sets


class Unsound(Exception):
    """A stored value is not one that training could have made. The message says which."""


def expect(sound: object, what: str) -> None:
    if not sound:
        raise Unsound(f"wrong {what}")


def expect_array(
    array: Array,
    what: str,
    dtype: type[np.generic],
    *shape: int | None,
    low: float | None = None,
    high: float | None = None,
) -> None:
    """Raise Unsound unless an array has this type, shape and inclusive bounds. In `shape`, None is any length.

    Floats must in any case be finite, and small enough for a product of three to be.
    """
    expect(array.dtype == dtype, f"type of {what}")
    fits = array.ndim == len(shape) and all(size in (None, own) for size, own in zip(shape, array.shape, strict=True))
    expect(fits, f"shape of {what}")
    if array.dtype.kind == "f":
        most = float(np.finfo(array.dtype).max) ** (1 / 3)
        low, high = -most if low is None else low, most if high is None else high
    in_range = not array.size or ((low is None or array.min() >= low) and (high is None or array.max() <= high))
    expect(in_range, f"values in {what}")


def are_settings(*numbers: int) -> bool:
    return all(0 < number <= MOST_SETTING for number in numbers)


def ascending(array: Array) -> bool:
    return bool((array[1:] > array[:-1]).all())
