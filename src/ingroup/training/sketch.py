"""A few digests of the texts that a model learned from, by which its card can tell a sample that it has seen."""

from textwrap import wrap
from typing import Any

import polars as pl

MOST_TEXTS = 1000
DIGITS = 8


def sketch(digests: pl.Series) -> str:
    """The start of the lowest digests, run together. They are a random choice among the texts."""
    return "".join(digests.str.head(DIGITS).unique().sort().head(MOST_TEXTS))


def in_sketch(digests: pl.Series, card: dict[str, Any]) -> pl.Series:
    """Which texts the model is known to have learned from. None is, where the card has no sketch."""
    return digests.str.head(DIGITS).is_in(wrap(str(card.get("sketch", "")), DIGITS)).fill_null(False)
