"""Dates as hospitals export them. Whether the day or the month comes first is never guessed."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from labelcurve.core.missing_text import has_text

DateOrder = Literal["day-first", "month-first"]
Times = NDArray[np.datetime64]  # to the second, as the file's clock showed them; NaT for none

_MONTHS = str.split(
    "january february march april may june july august september october november december"
)
_TIME = r"""(?:
    (?:,?\s+(?:at\s|-\s)?|[T:_-]) (?P<hour>\d\d?)
    (?:[:.h]?(?P<minute>\d\d) (?:[:.]?(?P<second>\d\d) (?:[.,:]\d+)?)? | (?=\s*[AP]\.?M))
    \s*(?:(?P<half>[AP])\.?M\.? | Uhr)?
)?"""
_ZONE = r"\s*(?:Z|UTC|GMT|[A-Z]{1,3}T|[A-Z]+/[A-Z_]+|[+-]\d\d(?::?\d\d)?)?"
_WRITTEN = re.compile(
    r"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?
    (?P<day>
        \d{1,4} (?:[-/.]\ ?|\ ) \d\d? (?:[-/.]\ ?|\ ) \d{1,4}
      | \d{1,4} (?:st|nd|rd|th|\.)? (?:\ of)? [-/ ]? [a-z]{3,9} \.?,? [-/ ]? \d{1,4}
      | [a-z]{3,9} \.? [-/ ]+ \d\d? (?:st|nd|rd|th)? ,? [-/ ]+ \d{2,4}
    )"""
    + _TIME
    + _ZONE,
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
# HL7 and DICOM. A number column that has gaps gains a decimal on its way through pandas.
_DIGITS = re.compile(
    r"(?P<day>\d{8})(?:[T ]?(?P<hour>\d\d)(?P<minute>\d\d)?(?P<second>\d\d)?)?(?:\.\d+)?" + _ZONE,
    re.ASCII,
)
_YEAR_LAST = re.compile(r"(\w{3} \w{3} \d\d?) (\d\d:\d\d:\d\d)(?: [A-Z]+)? (\d{4})")  # Java and C
_WITH_UNITS = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_THREE_PAIRS = re.compile(r"\d\d[-/.]\d\d[-/.]\d\d(?!\d)")
_SERIAL = re.compile(r"([2-5]\d{4})(?:[.,](\d+))?", re.ASCII)  # a spreadsheet's, from 1954 to 2064
_SERIAL_ZERO, _UNIX_ZERO = date(1899, 12, 30), date(1970, 1, 1)
_YEARS = range(1901, 2300)  # databases write 1900-01-01 or 9999-12-31 for no date
_PLACEHOLDERS = {date(1901, 1, 1), _UNIX_ZERO, date(2099, 12, 31)}  # and these
_FEWEST_OF_EACH_FORM = 5  # two honest forms then look like that under once in 1,000 times
_FEWEST_YEARS = 5
_DAY = 86_400
_NEVER = np.iinfo(np.int64).min  # which is NaT


class Readings(NamedTuple):
    """A column of dates, read in both orders. A date such as 2021-03-04 is the same in both."""

    day_first: Times
    month_first: Times
    filled: NDArray[np.bool_]  # the cell holds something, whether or not that is a date
    short: NDArray[np.bool_]  # it is like 21-03-14, where the year could also come first

    @classmethod
    def joined(cls, parts: Sequence["Readings"]) -> "Readings":
        return cls(*map(np.concatenate, zip(read_dates([]), *parts, strict=True)))

    @property
    def possible_orders(self) -> list[DateOrder]:
        """13/04/2021 rules out one order. None is left if the column mixes them."""
        by_day, by_month = ~np.isnat(self.day_first), ~np.isnat(self.month_first)
        orders: list[DateOrder] = []
        if not (by_month & ~by_day).any():
            orders.append("day-first")
        if not (by_day & ~by_month).any():
            orders.append("month-first")
        return orders

    @property
    def order_matters(self) -> bool:
        return not np.array_equal(self.day_first, self.month_first, equal_nan=True)

    @property
    def swapped_by_spreadsheet(self) -> NDArray[np.bool_]:
        """An American spreadsheet makes March 4 of 03/04/2021, and leaves 13/04/2021 as text.

        So the column has dates in two forms, and only the text has days after the 12th. A date
        such as 01/01/2021 is no sign of that, since it reads the same in both orders as text too.
        """
        by_day, by_month = ~np.isnat(self.day_first), ~np.isnat(self.month_first)
        converted, as_text = self.day_first == self.month_first, by_day != by_month
        times = self.day_first[converted]
        changed_by_swap = with_day_and_month_swapped(times) != times
        if (
            min(changed_by_swap.sum(), as_text.sum()) >= _FEWEST_OF_EACH_FORM
            and not (by_day & by_month & ~converted).any()
            and _day_of_month(times).max() <= 12
        ):
            return np.asarray(converted)
        return np.zeros_like(by_day)

    @property
    def year_may_come_first(self) -> bool:
        """Read day first, 21-03-14, 21-03-15 and so on would be one day in many years."""
        times = self.day_first[self.short]
        times = times[~np.isnat(times)]
        years = np.unique(times.astype("datetime64[Y]"))
        if "day-first" not in self.possible_orders or len(years) < _FEWEST_YEARS:
            return False
        return len(years) > len(np.unique(_day_of_month(times)))

    def in_order(self, order: DateOrder) -> Times:
        return self.day_first if order == "day-first" else self.month_first


def with_day_and_month_swapped(times: Times) -> Times:
    """For days up to the 12th."""
    years, months, days = (times.astype(f"datetime64[{unit}]") for unit in "YMD")
    month = years + (_day_of_month(times) - 1).astype("timedelta64[M]")
    day = (months - years).astype(np.int64).astype("timedelta64[D]")
    return np.asarray(month + day + (times - days))


def _day_of_month(times: Times) -> NDArray[np.int64]:
    return (times.astype("datetime64[D]") - times.astype("datetime64[M]")).astype(np.int64) + 1


def read_dates(cells: Iterable[str]) -> Readings:
    seconds, filled, short = [], [], []
    for cell in map(_plain, cells):
        both = _seconds(cell)
        short.append(_THREE_PAIRS.match(cell) is not None)
        seconds.append(both)
        filled.append(both != (_NEVER, _NEVER) or has_text(cell))
    times = np.array(seconds, dtype=np.int64).reshape(-1, 2).view("datetime64[s]")
    return Readings(times[:, 0], times[:, 1], np.array(filled, bool), np.array(short, bool))


def _plain(cell: str) -> str:
    """Without a spreadsheet's marks for text, and with rarer forms rewritten as common ones."""
    cell = " ".join(cell.split()).lstrip("'=").strip('"')
    if not cell.isascii():
        return _WITH_UNITS.sub(r"\1-\2-\3", cell)
    return _YEAR_LAST.sub(r"\1 \3 \2", cell) if cell[:1].isalpha() else cell


def _seconds(cell: str) -> tuple[int, int]:
    """Since 1970, with the day first and with the month first."""
    serial = _SERIAL.fullmatch(cell)
    if serial:
        days = (_SERIAL_ZERO + timedelta(int(serial[1])) - _UNIX_ZERO).days
        seconds = days * _DAY + round(float(f"0.{serial[2] or 0}") * _DAY)
        return seconds, seconds
    found = _WRITTEN.fullmatch(cell) or _DIGITS.fullmatch(cell)
    time = _time_of_day(found.groupdict()) if found else None
    if found is None or time is None:
        return _NEVER, _NEVER
    by_day, by_month = (_NEVER if day is None else day * _DAY + time for day in _days(found["day"]))
    return by_day, by_month


def _time_of_day(parts: dict[str, str | None]) -> int | None:
    hour = int(parts["hour"] or 0)
    minute = int(parts["minute"] or 0)
    second = int(parts["second"] or 0)
    half = (parts.get("half") or "").upper()
    if half and hour <= 12:
        hour = hour % 12 + (12 if half == "P" else 0)
    if hour > 24 or minute > 59 or second > 60:
        return None
    return min(3600 * hour + 60 * minute + second, _DAY - 1)


@lru_cache(maxsize=50_000)
def _days(written: str) -> tuple[int | None, int | None]:
    if written.isdigit():
        day = _day(written[:4], written[4:6], written[6:])
        return day, day
    without_ordinal = re.sub(r"(?<=\d)(?:st|nd|rd|th)| of", "", written.lower())
    first, second, third = re.findall(r"\d+|[a-z]+", without_ordinal)
    if first.isalpha():
        day = _day(third, first, second)
    elif len(first) > 2:
        day = _day(first, second, third)
    elif second.isalpha():
        day = _day(third, second, first)
    else:
        return _day(third, second, first), _day(third, first, second)
    return day, day


def _day(year: str, month: str, day: str) -> int | None:
    """Since 1970. A year of two digits is taken to be next year at the latest."""
    if month.isalpha():
        month = next((str(at) for at, name in enumerate(_MONTHS, 1) if name.startswith(month)), "0")
    full_year = int(year)
    if len(year) == 2:
        full_year += 2000 if full_year + 2000 <= date.today().year + 1 else 1900
    try:
        found = date(full_year, int(month), int(day))
    except ValueError:
        return None
    return (found - _UNIX_ZERO).days if full_year in _YEARS and found not in _PLACEHOLDERS else None
