from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import InputError
from core.recipes.data import ReadOptions
from core.tables.notes import Notes
from core.tables.table import Table
from core.tables.values.numbers import parse_numbers
from core.tables.values.times import parse_times

GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
SPELLINGS = {
    "seconds": lambda t: str(int(t.timestamp())),
    "float seconds": lambda t: f"{t.timestamp():.1f}",
    "milliseconds": lambda t: f"{int(t.timestamp())}000",
    "nanoseconds": lambda t: f"{int(t.timestamp())}000000000",
    "iso": lambda t: f"{t:%Y-%m-%d %H:%M:%S}",
    "iso with zones": lambda t: t.astimezone(
        timezone(timedelta(hours=t.second % 9 - 4))
    ).isoformat(),
    "slashes, year first": lambda t: f"{t:%Y/%m/%d %H:%M:%S}",
    "day first": lambda t: f"{t:%d/%m/%Y %H:%M:%S}",
    "month first": lambda t: f"{t.month}/{t.day}/{t:%y %I:%M:%S %p}",
    "dots": lambda t: f"{t:%d.%m.%Y, %H:%M:%S}",
    "english": lambda t: f"{t:%b %d, %Y %H:%M:%S}",
    "mail": lambda t: f"{t:%a, %d %b %Y %H:%M:%S} GMT",
    "server log": lambda t: f"{t:%d/%b/%Y:%H:%M:%S} +0000",
    "german": lambda t: f"{t.day}. {GERMAN.split()[t.month - 1]} {t:%Y %H:%M:%S}",
    "japanese": lambda t: f"{t.year}年{t.month}月{t.day}日 {t:%H:%M:%S}",
    "packed": lambda t: f"{t:%Y%m%d%H%M%S}",
    "spreadsheet": lambda t: f"{t.timestamp() / 86400 + 25569:.8f}",
}


def column(values, delimiter=",", **options):
    cells = pd.DataFrame({"time": values}, range(2, len(values) + 2), dtype="str")
    return Table("t.csv", cells, ReadOptions(**options), delimiter=delimiter)


@pytest.mark.parametrize("spelling", SPELLINGS)
@settings(max_examples=10)  # a long column costs no more than a short one
@given(st.lists(st.integers(10**9, 18 * 10**8), max_size=40))
def test_any_spelling_gives_the_same_moments(spelling, seconds):
    seconds = [1_711_800_001, 1_711_800_000, *seconds]  # a 30th settles day against month
    texts = [SPELLINGS[spelling](datetime.fromtimestamp(s, UTC)) for s in seconds]
    times = parse_times(column(texts), "time", Notes())
    np.testing.assert_allclose(times.seconds, seconds, rtol=0, atol=0.01)
    assert times.order[0] > times.order[1]


def test_nanoseconds_keep_their_order():
    order = parse_times(
        column(["1700000000000000002", "1700000000000000001"]), "time", Notes()
    ).order
    assert order[0] - order[1] == 1


def test_seconds_among_milliseconds_are_brought_to_one_unit():
    times = parse_times(column(["1700000001", "1700000000000"]), "time", Notes())
    assert times.seconds.tolist() == [1700000001, 1700000000]


def test_day_or_month_first_is_asked_only_where_the_order_depends_on_it():
    doubtful = ["01/04/2024", "03/02/2024"]
    with pytest.raises(InputError, match=r"row 2.*01/04/2024.*day_first"):
        parse_times(column(doubtful), "time", Notes())
    for day_first in (True, False):
        first, second = parse_times(column(doubtful, day_first=day_first), "time", Notes()).order
        assert (first > second) == day_first
    notes = Notes()
    parse_times(column(["01/04/2024", "02/04/2024"]), "time", notes)
    assert "day first" in notes.remarks[0]


@pytest.mark.parametrize(
    "values", [["2024-01-01", "soon"], ["13/01/2024", "01/13/2024"], ["2024-01-01", "2024-02-30"]]
)
def test_a_wrong_time_is_named_with_its_row(values):
    with pytest.raises(InputError, match=f"row 3.*{values[1]}"):
        parse_times(column(values), "time", Notes())


@pytest.mark.parametrize(
    "values",
    [
        ["1234.5", "-2"],
        ["1234,5", "-2"],
        ["1.234,50", "−2,00"],
        ["$1,234.50", "(2)"],
        ["1 234,5 €", "2-"],
        ["1'234.5", "-2e0"],
    ],
)
def test_numbers_as_people_write_them(values):
    numbers = parse_numbers(column([*values, "", "n/a"]), "time", Notes())
    np.testing.assert_array_equal(numbers, [1234.5, -2, np.nan, np.nan])


def test_a_number_that_reads_two_ways_gets_a_warning_and_an_option():
    notes = Notes()
    assert parse_numbers(column(["1,234"]), "time", notes)[0] == 1234
    assert "read.decimal" in notes.advice[0]
    assert parse_numbers(column(["1,234"], decimal=","), "time", Notes())[0] == 1.234


@pytest.mark.parametrize(
    ("values", "seconds_between"),
    [
        (["2023-11-05 01:30:00 CDT", "2023-11-05 01:10:00 CST"], 2400),
        (["Sun Oct 29 01:30:00 BST 2023", "Sun Oct 29 01:10:00 GMT 2023"], 2400),
        (["13/01/2023 10:00 AM IST", "13/01/2023 1:00 PM IST"], 3 * 3600),
    ],
)
def test_times_with_the_name_of_a_zone(values, seconds_between):
    first, second = parse_times(column(values), "time", Notes()).seconds
    assert second - first == seconds_between


@pytest.mark.parametrize(
    ("values", "last"),
    [
        (["03/01/2024", "03/12/2024"], "2024-03-12"),
        (["01/03/2024", "12/03/2024"], "2024-03-12"),
        (["01/01/2024", "01/12/2024"], "2024-12-01"),  # the first of a month
    ],
)
def test_dates_that_read_both_ways_are_taken_to_be_close_together_with_a_warning(values, last):
    notes = Notes()
    seconds = parse_times(column(values), "time", notes).seconds
    assert seconds[-1] == pd.Timestamp(last).timestamp()
    assert f"to {last}" in notes.warnings[0]
    assert "read.day_first = false" in notes.advice[0]


def test_local_dates_continue_the_iso_dates_above_them():
    values = ["2024-01-27", "2024-01-28", "02/01/2024", "02/03/2024"]
    seconds = parse_times(column(values), "time", Notes()).seconds
    assert seconds[-1] == pd.Timestamp("2024-02-03").timestamp()
