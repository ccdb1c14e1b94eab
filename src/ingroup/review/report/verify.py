"""Checking every quote in some results against the files that were scanned."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from ingroup.errors import IngroupError
from ingroup.native.jit import Array
from ingroup.sites.originals import Originals, without_place
from ingroup.text.texts import Texts

MOST_NAMED = 1000
DIFFERS = "the original file has another text at this place, or none"
MISSING = "the original file was not found"


@dataclass(frozen=True)
class Failure:
    id: str
    source: str
    start: int
    end: int
    cause: str


@dataclass
class Verification:
    quotes: int = 0
    failed: int = 0
    failures: list[Failure] = field(default_factory=list)  # the first of them


class VerificationError(IngroupError):
    """Some quotes do not match. The message names them."""

    def __init__(self, outcome: Verification) -> None:
        heading = "Not every quote could be verified, so no report was written."
        super().__init__("\n".join([heading, *verification_lines(outcome)]))
        self.outcome = outcome


def check_quotes(explained: Callable[[], Iterable[pl.DataFrame]], originals: Originals) -> Verification:
    """`explained` gives the rows that have evidence, in batches. It is called twice, so that no text is held."""
    seed, names, batches = secrets.randbits(63), set(), [np.zeros(0, np.uint64)]
    for batch in explained():
        names |= set(without_place(batch["source"]).drop_nulls().unique())
        batches.append(fingerprints(batch, seed))
    wanted = np.unique(np.concatenate(batches))
    found = np.zeros(len(wanted), bool)
    for batch in originals.read(names):
        keys = fingerprints(batch, seed)
        places = np.searchsorted(wanted, keys) % len(wanted)
        found[places[wanted[places] == keys]] = True
        if found.all():
            break
    outcome, missing = Verification(), [name for name in names if not originals.locate(name)]
    for batch in explained():
        intact = found[np.searchsorted(wanted, fingerprints(batch, seed))]
        tally(outcome, causes(batch, pl.Series(intact), missing))
    return outcome


def fingerprints(rows: pl.DataFrame, seed: int) -> Array:
    """Of each text and its place. The digest would not do: it is easy to forge, where a secret seed is not."""
    return rows.select(pl.concat_str("source", "text", separator="\n").hash(seed)).to_series().to_numpy()


def causes(rows: pl.DataFrame, intact: pl.Series, missing: list[str]) -> pl.DataFrame:
    """A row for each quote, with why it fails, or null."""
    digests = Texts.of_batch(rows.select("text", sections=None, lang=None)).digests()
    start, end = pl.col("start"), pl.col("end")
    exact = (start >= 0) & (end >= start) & (pl.col("text").str.slice(start, (end - start).clip(0)) == pl.col("quote"))
    cause = (
        pl.when("missing").then(pl.lit(MISSING))
        .when(~pl.col("intact") | pl.col("text").is_null()).then(pl.lit(DIFFERS))
        .when("misnamed").then(pl.lit("the digest is not that of the text"))
        .when(~exact.fill_null(False)).then(pl.lit("the quote is not what the text says there"))
    )  # fmt: skip
    checked = rows.select("id", "source", "text", "evidence").with_columns(
        intact=intact, missing=without_place(rows["source"]).is_in(missing), misnamed=digests.ne_missing(rows["digest"])
    )
    return checked.explode("evidence").unnest("evidence").select("id", "source", "start", "end", cause=cause)


def tally(outcome: Verification, quotes: pl.DataFrame) -> None:
    failed = quotes.drop_nulls("cause")
    outcome.quotes += len(quotes)
    outcome.failed += len(failed)
    outcome.failures += [Failure(*row) for row in failed.head(MOST_NAMED - len(outcome.failures)).rows()]


def verification_lines(outcome: Verification) -> Iterator[str]:
    for failure in outcome.failures:
        named = failure.source if failure.id == failure.source else f"{failure.id} ({failure.source})"
        yield f"Failed: {named}, characters {failure.start} to {failure.end}: {failure.cause}."
    if outcome.failed > len(outcome.failures):
        yield f"... and {outcome.failed - len(outcome.failures):,} more."
    if any(failure.cause == MISSING for failure in outcome.failures):
        yield "Run this in the folder where the scan ran, or name the folder that holds the files with --originals."
    if outcome.quotes:
        yield f"{outcome.quotes - outcome.failed:,} of {outcome.quotes:,} quotes match the original files."
    else:
        yield "There are no quotes to check: no document has evidence."
