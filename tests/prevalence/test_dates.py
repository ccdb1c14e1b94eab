from datetime import UTC, date, datetime

import polars as pl
import pytest

from ingroup.errors import IngroupError
from ingroup.prevalence.dates import periods

SPELLINGS = """2026-03-04|2026-3-4|2026/03/04|2026.03.04|20260304|20260304101500|20260304T101500Z|2026-03-04T10:15:00Z
2026-03-04 10:15:00.123456+00:00|2026-03-03T23:30:00-05:00|2026-03-05T01:00:00+05:30|2026-03-04 10:15 UTC|2026-W10-3
4 March 2026|March 4, 2026|Mar 4th, 2026 at 10:15 PM|04-Mar-2026|4-Mar-26|Wednesday, 4 March 2026|4. March 2026
Wed, 04 Mar 2026 10:15:00 GMT|Tue Mar 03 22:15:00 -0300 2026|Mar 3, 2026 11:30 pm -0100|Mar 4, 2026 12:30 AM +0000
Wed Mar 04 2026 10:15:00 GMT+0100 (Central European Time)|04/Mar/2026:10:15:00 +0000|2026-03-04 10:15:00 EST
1772619300|1772619300.5|1772619300000|1772619300000000|1772619300000000000|1.7726193E+09|46085|46085.43|46085,43
2026年3月4日|２０２６－０３－０４|٢٠٢٦-٠٣-٠٤| 2026-03-04 |2026-03-04T10:15:00+01:00[Europe/Paris]|2026-03-04Z"""


def read(dates, every="day", order=None):
    return periods(pl.Series(dates), every, order).to_list()


def test_every_usual_spelling_is_the_same_day_in_utc():
    spellings = SPELLINGS.replace("\n", "|").split("|")
    assert {one: day for one, day in zip(spellings, read(spellings), strict=True) if day != "2026-03-04"} == {}


@pytest.mark.parametrize(
    "value", [date(2026, 3, 4), datetime(2026, 3, 4, 9), datetime(2026, 3, 4, tzinfo=UTC), 1772619300]
)
def test_typed_dates_and_each_period(value):
    found = [read([value, None], every) for every in ("day", "week", "month", "year")]
    assert found == [[name, None] for name in ("2026-03-04", "2026-W10", "2026-03", "2026")]


@pytest.mark.parametrize(
    "dates",
    [
        ["04/03/2026", "25/03/2026"],
        ["3/4/2026 9:05 PM", "3/25/2026 0:00"],
        ["04.03.2026 10:15:00 UTC+03:00", "25.03.2026"],
        ["3/4/26", "3/25/26"],
        ["04-03-26", "25-03-26", "31-03-26"],
    ],
)
def test_the_other_dates_tell_the_order(dates):
    assert read(dates)[:2] == ["2026-03-04", "2026-03-25"]


@pytest.mark.parametrize(
    "dates", [["04/03/2026"], ["04/03/2026", "25/03/2026", "03/25/2026"], ["04/03/26", "25/03/26"]]
)
def test_an_order_that_nothing_tells_is_asked_for(dates):
    with pytest.raises(IngroupError, match=r"'04/03/.*4 March 2026 \(--date-order dmy\)"):
        read(dates)
    assert read(dates, order="dmy")[0] == "2026-03-04"


def test_what_does_not_tell_the_period_is_not_guessed():
    dates = ["March 2026", "2026-03", "2026", "4 March", "yesterday", "", "10:15", "2026-02-30", "0", "31/31/2026"]
    assert read(dates, "month") == ["2026-03", "2026-03"] + [None] * 8
    assert read(dates, "week") == [None] * 10
    assert read(["04/03/2026", "2026"], "year") == ["2026", "2026"]
