"""The groups for which shares are given: the values of a field, or periods of time."""

from dataclasses import dataclass
from typing import get_args

import polars as pl

from ingroup.errors import IngroupError, UsageError
from ingroup.prevalence.dates import DateOrder, Period, periods
from ingroup.prevalence.population import Population
from ingroup.sites.ranking import site_column

COLUMNS = ("documents", "skipped", "labelled", "share", "low", "high", "note")
NO_VALUE, NO_DATE = "(none)", "(no date)"  # null names the row for all


@dataclass(frozen=True)
class Grouping:
    by: str | None = None
    every: Period | None = None
    date_order: DateOrder | None = None

    def __post_init__(self) -> None:
        if self.every not in (None, *get_args(Period)):
            raise UsageError(f"--every takes {', '.join(get_args(Period))}, not {self.every!r}.")
        if self.date_order not in (None, *get_args(DateOrder)):
            raise UsageError(f"--date-order takes {', '.join(get_args(DateOrder))}, not {self.date_order!r}.")
        if self.by and self.every:
            raise UsageError("--by and --every exclude each other. Leave one out.")
        if self.by in COLUMNS:
            raise UsageError(f"An estimate has a column {self.by!r} of its own. Keep that field under another name.")

    @property
    def column(self) -> str | None:
        return "period" if self.every else self.by

    def groups(self, population: Population) -> tuple[pl.Series | None, list[str]]:
        """Each document's group, and notes for the user."""
        if not self.column:
            return None, []
        values = population.select(site_column(population.rows, self.by or "date")).to_series().alias(self.column)
        if self.every:
            return by_period(values, self.every, self.date_order)
        return values.cast(pl.String).fill_null(NO_VALUE) if values.has_nulls() else values, []


def by_period(dates: pl.Series, every: Period, order: DateOrder | None) -> tuple[pl.Series, list[str]]:
    found = periods(dates, every, order).alias(dates.name)
    unread = dates.filter(found.is_null()).drop_nulls().cast(pl.String)
    example = f", such as {unread[0][:60]!r}" if len(unread) else ""
    if not found.count():
        raise IngroupError(f"No document has a date that tells its {every}{example}. Write dates as 2026-03-31.")
    note = f"{found.null_count():,} documents have no date that tells their {every}{example}. They are in {NO_DATE}."
    return found.fill_null(NO_DATE), [note] * found.has_nulls()
