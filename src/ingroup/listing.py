"""Naming several things in a message."""

from collections.abc import Sequence


def first_few(names: Sequence[str], most: int = 10) -> str:
    """Such as "a, b and 3 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
