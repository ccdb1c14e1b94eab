"""What a scan tells the copying: where the flagged rows are, and how far it has come."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import polars as pl

from ingroup.errors import IngroupError
from ingroup.scan.serializers import arrow_block

PLACE = r"(?s)^(?<name>.*):(?<number>\d+)(?:\+(?<inner>\d+))?[^:]*$"


class Mark(NamedTuple):
    """A document's place, and its result."""

    name: str  # of its file
    number: int  # its line, its row from 1, or its offset in an archive
    inner: int  # its offset within the gzip member that starts at `number`
    flagged: bool  # it is, or another document in the same row of the input is
    results: pl.DataFrame
    row: int  # in `results`

    def result(self, field: str) -> Any:
        return self.results[field][self.row]


def in_flagged_row(results: pl.DataFrame) -> pl.Series:
    """A row of the input may hold several documents, as a thread holds posts. It stays or goes whole."""
    flagged, source = results["flagged"].fill_null(False), results["source"]
    return source.is_in(source.filter(flagged).implode()) if (source[1:] == source[:-1]).any() else flagged


def marked_rows(results: pl.DataFrame) -> bytes:
    """The flagged rows, and the row after each, which shows where that one ends. A batch's first row may be such."""
    flagged = in_flagged_row(results)
    return arrow_block(results.filter(flagged | flagged.shift(fill_value=True)))


def marks_in(results: pl.DataFrame) -> Iterator[Mark]:
    places = results["source"].str.extract_groups(PLACE).struct.unnest()
    columns = places.select("name", pl.col("number", "inner").cast(pl.Int64).fill_null(0))
    rows = zip(columns.iter_rows(), in_flagged_row(results).to_list(), strict=True)
    return (Mark(name, at, inner, flagged, results, row) for row, ((name, at, inner), flagged) in enumerate(rows))


class Marks:
    """The marks of all inputs, in order. Asking for more of them drives the scan on."""

    def __init__(self, batches: Iterable[pl.DataFrame], names: Collection[str]) -> None:
        every = chain.from_iterable(map(marks_in, batches))
        self.rest: Iterator[Mark] = (mark for mark in every if mark.flagged or mark.name in names)
        self.next = next(self.rest, None)

    def of(self, name: str, last: float = float("inf")) -> Iterator[Mark]:
        """Take those of one file, up to the number `last`."""
        while (mark := self.next) and mark.name == name and mark.number <= last:
            self.next = next(self.rest, None)
            yield mark

    def look_ahead(self) -> list[Mark]:
        """Finish the scan, and give every flagged mark that is still to be taken."""
        waiting = list(self.rest)
        self.rest = iter(waiting)
        return [mark for mark in (self.next, *waiting) if mark and mark.flagged]

    def check_done(self) -> None:
        if left := self.look_ahead():
            raise not_found(left[0])


def not_found(mark: Mark) -> IngroupError:
    place = mark.result("source")
    return IngroupError(f"The flagged row at {place} could not be found again, so its file may have changed. Retry.")
