"""Dates as hospitals export them."""

import random
from datetime import datetime, timedelta

import numpy as np
import pytest
from batches import write_csv

from labelcurve.core.archive_dates import UnclearDates, archive_dates
from labelcurve.core.dates import read_dates
from labelcurve.core.errors import UserError
from labelcurve.ingest.archiving import open_archive
from labelcurve.ingest.date_check import check_date_column, describe_dates
from labelcurve.ingest.source_settings import LaterFile, ReportFile


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        *((cell, "") for cell in ["2021-03-04", "2021/3/4", "20210304", "20210304.0", "44259"]),
        *((cell, "") for cell in ["04-MAR-21", "04MAR2021", "4 March 2021", "Mar 4, 2021"]),
        *((cell, "") for cell in ["Thursday, March 4th, 2021", " '2021.03.04 ", "2021-Mar-04"]),
        ("2021-03-04T23:30:05.123-05:00", "T23:30:05"),
        ("2021-03-04 14:30:00.0000000", "T14:30"),
        ("2021-03-04 14:30 CET", "T14:30"),
        ("202103041430+0100", "T14:30"),
        ("04MAR2021:14:30:00", "T14:30"),
        ("04-MAR-21 02.30.00.000000 PM", "T14:30"),
        ("Mar  4 2021 12:05AM", "T00:05"),
        *((cell, "") for cell in ['="2021-03-04"', "4th of March 2021", "2021年3月4日"]),
        *((f"2021-03-04{time}", "T14:30") for time in [" 1430", " 14h30", "-14.30.00.000000"]),
        *((f"4 Mar 2021 {time}", "T14:00") for time in ["2 PM", "at 2:00 p.m.", "- 14:00 Uhr"]),
        ("Thu Mar 04 14:30:00 UTC 2021", "T14:30"),
        ("2021-03-04 14:30:00 America/New_York", "T14:30"),
        ("44259.75", "T18:00"),
    ],
)
def test_an_unambiguous_date_is_the_same_in_both_orders(cell, time):
    dates = read_dates([cell])
    assert dates.day_first[0] == dates.month_first[0] == np.datetime64(f"2021-03-04{time}")


@pytest.mark.parametrize(
    "cell",
    [
        "2021",
        "2021-03",
        "31/02/2021",
        "1900-01-01",
        "9999-12-31",
        "1970-01-01",
        "soon",
        "1/2/3",
        "7",
    ],
)
def test_anything_else_is_no_date(cell):
    dates = read_dates([cell, "NULL", ""])
    assert np.isnat([*dates.day_first, *dates.month_first]).all()
    assert dates.filled.tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("pattern", "order"),
    [
        ("%d/%m/%Y %H:%M:%S", "day-first"),
        ("%d.%m.%y %H:%M:%S", "day-first"),
        ("%m/%d/%Y %I:%M:%S %p", "month-first"),
        ("%m-%d-%y %H:%M:%S", "month-first"),
    ],
)
def test_a_column_shows_its_own_order(pattern, order):
    chance = random.Random(0)
    times = [datetime(1990, 1, 1) + timedelta(seconds=chance.randrange(10**9)) for _ in range(300)]
    dates = read_dates(time.strftime(pattern) for time in times)
    assert dates.possible_orders == [order]
    assert dates.in_order(order).tolist() == times


def dated_file(path, cells, column="Exam Date", **settings):
    rows = [
        {"id": f"{path.stem}{at}", "date_of_birth": "1950-01-01", column: cell, "text": "No mass."}
        for at, cell in enumerate(cells)
    ]
    return ReportFile(path=write_csv(path, rows), **settings)


def days(tmp_path, *files, order=None):
    named = [dated_file(tmp_path / f"file{at}-.csv", cells) for at, cells in enumerate(files)]
    later = [LaterFile(path=file.path, number=at) for at, file in enumerate(named[1:], 1)]
    archive = open_archive(named[0], tmp_path / "archive", "", later)
    return archive_dates(archive, order).astype("datetime64[D]").astype(str).tolist()


def test_ambiguous_dates_are_refused_until_the_order_is_given(tmp_path):
    with pytest.raises(UnclearDates, match="ambiguous"):
        days(tmp_path, ["03/04/2021", "05/05/2021"])
    assert days(tmp_path, ["03/04/2021"], order="month-first") == ["2021-03-04"]
    assert days(tmp_path, ["05/05/2021", ""]) == ["2021-05-05", "NaT"]


def test_mixed_orders_are_refused(tmp_path, capsys):
    cells = ["13/04/2021", "04/13/2021"]
    with pytest.raises(UnclearDates, match="mixed"):
        days(tmp_path, cells)
    assert days(tmp_path, cells, order="day-first") == ["2021-04-13", "NaT"]
    assert "1 report" in capsys.readouterr().err


def test_each_file_has_its_own_order_or_else_the_others(tmp_path):
    assert days(tmp_path, ["13/04/2021"], ["05/13/2021"]) == ["2021-04-13", "2021-05-13"]
    assert days(tmp_path, ["13/04/2021"], ["01/05/2021"]) == ["2021-04-13", "2021-05-01"]
    with pytest.raises(UnclearDates):
        days(tmp_path, ["13/04/2021"], ["05/13/2021"], ["01/05/2021"])


def test_a_column_with_an_unknown_name_must_be_named(tmp_path):
    file = dated_file(tmp_path / "a.csv", ["14/03/2021"], "signed")
    assert "no column" in describe_dates(file)
    named = file.model_copy(update={"date": "signed"})
    assert describe_dates(named) == "signed, day-first"
    assert archive_dates(open_archive(named, tmp_path / "a", "")) == np.datetime64("2021-03-14")
    for wrong in ("text", "sined"):
        with pytest.raises(UserError, match=wrong):
            check_date_column(file.model_copy(update={"date": wrong}))


@pytest.mark.parametrize("order", ["day-first", "month-first"])
def test_dates_that_a_spreadsheet_swapped_are_not_taken_as_they_stand(tmp_path, order):
    times = [datetime(2021, 1, 2, 9, 30) + timedelta(17 * at) for at in range(40)]
    as_text = "%d/%m/%Y %H:%M" if order == "day-first" else "%m/%d/%Y %H:%M"
    cells = [time.strftime(as_text if time.day > 12 else "%Y-%d-%m %H:%M") for time in times]
    true_days = [f"{time:%Y-%m-%d}" for time in times]
    with pytest.raises(UnclearDates, match="swapped"):
        days(tmp_path, cells)
    assert days(tmp_path, cells, order=order) == true_days
    two_systems = [*true_days[:20], *(time.strftime(as_text) for time in times[20:])]
    assert days(tmp_path, two_systems) == true_days


def test_dates_whose_day_equals_their_month_are_no_sign_of_a_swap(tmp_path):
    years = range(2015, 2022)
    cells = [f"{day}/{year}" for year in years for day in ("01/01", "15/06")]
    assert days(tmp_path, cells) == [
        f"{year}-{day}" for year in years for day in ("01-01", "06-15")
    ]


def test_a_file_that_contradicts_the_given_order_is_reported_once(tmp_path, capsys):
    for _ in range(2):
        assert days(tmp_path, ["04/13/2021"], order="day-first") == ["2021-04-13"]
    assert capsys.readouterr().err.count("date_order") == 1


def test_a_year_of_two_digits_that_comes_first_is_not_taken_for_the_day(tmp_path):
    times = [datetime(2021, 3, 1) + timedelta(3 * at) for at in range(20)]
    with pytest.raises(UnclearDates, match="year"):
        days(tmp_path, [f"{time:%y-%m-%d}" for time in times])
    assert days(tmp_path, [f"{time:%d-%m-%y}" for time in times])[0] == "2021-03-01"
