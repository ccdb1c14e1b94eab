"""From dates, however they are written, to days, weeks, months or years."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Literal

import polars as pl
from dateutil import parser

from ingroup.errors import IngroupError

Period = Literal["day", "week", "month", "year"]
DateOrder = Literal["dmy", "mdy", "ymd"]
FORMATS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}
TIME = (
    r"(?i)(?:T|,?\s+(?:at\s+)?|^)(?<hour>\d\d?):(?<minute>\d\d)(?::\d\d(?:[.,]\d+)?)?(?:\s*(?<half>[ap])\.?m\b\.?)?"
    r"\s*(?:Z\b|UTC?|GMT|(?-i:[A-Z]{1,3}[SD]?T)\b)?\s*(?:(?<sign>[-+])(?<hours>\d\d?):?(?<minutes>\d\d)?)?"
    r"(?:\s*[(\[][^)\]]*[)\]])?"
)
COMPACT = r"^((?:19|20)\d\d)([01]\d)([0-3]\d)(?:T?([0-2]\d)([0-5]\d)(?:[0-5]\d)?(Z|[-+]\d{4})?)?$"
NUMBERS = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d\d|\d{4})\.?")  # in an order that they do not tell
SPREADSHEET_EPOCH, DAY = 25_569, 86_400  # 1970 as a spreadsheet counts days; seconds


def periods(dates: pl.Series, every: Period, order: DateOrder | None = None) -> pl.Series:
    """The name of each date's period, which sorts in order of time; null if it cannot be read.

    A time with an offset is taken in UTC, and any other as it stands.
    """
    if dates.dtype == pl.Datetime:
        return dates.dt.convert_time_zone("UTC").dt.strftime(FORMATS[every])
    text = dates.cast(pl.String).str.normalize("NFKC").str.strip_chars().alias("text")
    written = pl.col("text").str.replace(COMPACT, "$1-$2-$3 $4:$5$6").str.strip_suffix(" :")
    written = written.str.replace(r"(/\d{4}):", "$1 ").str.replace(r"(-\d\d)Z$", "$1")  # a server's log; XML
    parts = (
        text.to_frame()
        .select(text=written)
        .select(
            counted=from_number(pl.col("text")),
            day=pl.col("text").str.replace(TIME, " ").str.strip_chars(" ,"),
            shift=days_to_utc(pl.col("text").str.extract_groups(TIME)),
        )
    )
    distinct = parts.filter(pl.col("counted").is_null())["day"].drop_nulls().unique().sort()
    days = pl.Series(read_days(distinct.to_list(), every, order), dtype=pl.Date)
    day = pl.col("day").replace_strict(distinct, days, default=None, return_dtype=pl.Date) + pl.duration(days="shift")
    return parts.select(pl.coalesce("counted", day).dt.strftime(FORMATS[every])).to_series()


def from_number(text: pl.Expr) -> pl.Expr:
    """Seconds since 1970, or thousandths of them and so on; or the days that a spreadsheet counts."""
    number = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    seconds = number / pl.lit(1000.0).pow(((number.log10() - 8) / 3).floor())
    in_days = pl.when(number.is_between(20_000, 80_000)).then(number - SPREADSHEET_EPOCH)
    in_seconds = pl.when(seconds.is_between(1e8, 5e9) & (number >= 1e8)).then(seconds / DAY)
    return pl.coalesce(in_days, in_seconds).floor().cast(pl.Int32).cast(pl.Date)


def days_to_utc(time: pl.Expr) -> pl.Expr:
    hour, minute, hours, minutes = (
        time.struct.field(name).cast(pl.Int32, strict=False).fill_null(0)
        for name in ("hour", "minute", "hours", "minutes")
    )
    half = time.struct.field("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p").cast(pl.Int32))
    offset = (60 * hours + minutes) * pl.when(time.struct.field("sign") == "-").then(-1).otherwise(1)
    return (60 * hour + minute - offset) // (24 * 60)


def read_days(texts: list[str], every: Period, order: DateOrder | None) -> list[date | None]:
    """Dates in numbers are read in the one order that fits all of those that are written alike."""
    alike: dict[tuple[str, int], list[re.Match[str]]] = {}
    for found in filter(None, map(NUMBERS.fullmatch, texts)):
        alike.setdefault((found[2], len(found[4])), []).append(found)
    days = {text: day for some in alike.values() for text, day in in_one_order(some, every, order).items()}
    return [days[text] if text in days else read_day(text, every) for text in texts]


def in_one_order(found: list[re.Match[str]], every: Period, order: DateOrder | None) -> dict[str, date | None]:
    orders = [order] if order else ["dmy", "mdy", "ymd"]
    readings = {name: {one[0]: ordered(one, name, bool(order)) for one in found} for name in orders}
    possible = [one[0] for one in found if any(days[one[0]] for days in readings.values())]
    fitting = {name: days for name, days in readings.items() if all(days[text] for text in possible)}
    for text in possible:
        meanings = {name: day for name, days in (fitting or readings).items() if (day := days[text])}
        if len({day.strftime(FORMATS[every]) for day in meanings.values()}) > 1:
            choices = " or ".join(f"{day.day} {day:%B %Y} (--date-order {name})" for name, day in meanings.items())
            raise IngroupError(
                f"The date {text!r} could be {choices}, and the other dates do not tell which. Name one."
            )
    return {
        one[0]: next(filter(None, (days[one[0]] for days in (fitting or readings).values())), None) for one in found
    }


def ordered(found: re.Match[str], order: str, given: bool) -> date | None:
    """Unless the order was given, a year of two digits is not in the future."""
    parts = dict(zip(order, found.group(1, 3, 4), strict=True))
    with suppress(ValueError):
        day = datetime.strptime(
            "{y}-{m}-{d}".format(**parts), "%Y-%m-%d" if len(parts["y"]) == 4 else "%y-%m-%d"
        ).date()
        return day if given or len(parts["y"]) == 4 or day <= date.today() + timedelta(366) else None
    return None


def read_day(text: str, every: Period) -> date | None:
    """None unless the text tells the period: `March 2026` has a month, but no week."""
    text = re.sub("[年月]", "-", text).rstrip("-日")
    text = "".join(str(unicodedata.decimal(one, one)) for one in text)
    with suppress(ValueError):
        return date.fromisoformat(text)
    with suppress(ValueError, ArithmeticError):
        defaults = datetime(1904, 1, 1), datetime(1908, 12, 28)
        one, other = (parser.parse(text, default=default, ignoretz=True).date() for default in defaults)
        return one if one.strftime(FORMATS[every]) == other.strftime(FORMATS[every]) else None
    return None
