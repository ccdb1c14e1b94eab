"""Finding a site, a marker or a note by a part of it."""

import polars as pl

IGNORED = r"[\p{Cf}\p{Inherited}[\p{Mn}&&\p{Hebrew}]]"  # not the vowels of Indic scripts


def caseless(text: pl.Expr) -> pl.Expr:
    """Without case, width, accents or invisible characters. By way of capitals, ß meets ss, and ς meets σ."""
    plain = text.str.normalize("NFKD").str.replace_all(IGNORED, "").str.normalize("NFC")
    return plain.str.to_lowercase().str.to_uppercase()


def has_part(text: pl.Expr, part: str) -> pl.Expr:
    return caseless(text).str.contains(caseless(pl.lit(part.strip())), literal=True)
