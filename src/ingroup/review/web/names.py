"""Finding a site, a marker or a note by a part of it."""

import re
from contextlib import suppress

import polars as pl

from ingroup.sites.urls import mapped

IGNORED = r"[\p{Cf}\p{Inherited}[\p{Mn}&&\p{Hebrew}]]"  # not the vowels of Indic scripts


def caseless(text: pl.Expr) -> pl.Expr:
    """Without case, width, accents or invisible characters. By way of capitals, ß meets ss, and ς meets σ."""
    plain = text.str.normalize("NFKD").str.replace_all(IGNORED, "").str.normalize("NFC")
    return plain.str.to_lowercase().str.to_uppercase()


def in_own_script(sites: pl.Series) -> pl.Series:
    """`xn--k1abg1d.example` as `моль.example`, which is what one would type."""

    def decoded(label: re.Match[str]) -> str:
        with suppress(UnicodeError):
            return label[1].encode().decode("punycode").encode().decode()  # which refuses a lone surrogate
        return label[0]

    return mapped(sites, sites.str.contains("xn--"), lambda site: re.sub(r"\bxn--([a-z0-9-]+)", decoded, site))


def has_part(text: pl.Expr, part: str) -> pl.Expr:
    return caseless(text).str.contains(caseless(pl.lit(part.strip())), literal=True)
