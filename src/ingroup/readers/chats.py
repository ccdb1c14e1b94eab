"""A chat's site is its name and then its address, as in `Moths (t.me/c/5)`. The address alone says which chat it is."""

import re

import polars as pl

NAMED_CHAT = r"(?s)^.* \(((?:t\.me/c|discord\.com/channels)/[0-9/]+)\)$"  # Python and polars read it alike


def address_of(site: str) -> str:
    """Any other site is its own address."""
    return re.sub(NAMED_CHAT, r"\1", site)


def addresses(sites: pl.Expr) -> pl.Expr:
    """`address_of` for a column."""
    return sites.cast(pl.String).str.replace(NAMED_CHAT, "$1")


def with_one_name_for_each_chat(rows: pl.DataFrame) -> pl.DataFrame:
    """A chat that was renamed, or is also known by its URL, gets the last of its names in every row."""
    is_named = (site := pl.col("site")).str.contains(NAMED_CHAT)
    if not rows.select(is_named.any()).item():
        return rows
    return rows.with_columns(pl.when(is_named).then(site).drop_nulls().last().over(addresses(site)).fill_null(site))
