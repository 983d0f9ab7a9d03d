"""The date of each of an archive's reports."""

import logging
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from labelcurve.core.archive import Archive
from labelcurve.core.counts import counted
from labelcurve.core.dates import (
    DateOrder,
    Readings,
    Times,
    read_dates,
    with_day_and_month_swapped,
)
from labelcurve.core.errors import UserError

logger = logging.getLogger(__name__)

_SAY_WHICH = (
    "Say which by adding `date_order: day-first` or `date_order: month-first` under `pool` in "
    "params.yaml."
)
_SWAPPED = (
    "A spreadsheet seems to have swapped the day and the month in some of the pool's dates: those "
    "up to the 12th are written in one form, and all later ones in another."
)


class UnclearDates(UserError):
    """Nothing tells whether the day or the month comes first."""


def archive_dates(archive: Archive, order: DateOrder | None = None) -> Times:
    """A time for each report, or NaT."""
    return stored_dates(archive, order)[archive.stored_rows]


def stored_dates(archive: Archive, order: DateOrder | None = None) -> Times:
    """The same for every row of the archive's files.

    A file's own dates tell its order. If they cannot, `order` does, or else the other files.
    """
    files = list(_readings(archive))
    shown = {own.possible_orders[0] for own in files if len(own.possible_orders) == 1}
    usual = order or (next(iter(shown)) if len(shown) == 1 else None)
    times = np.concatenate([_settled(archive, own, order, usual) for own in files])
    filled = np.concatenate([own.filled for own in files])
    for replaced, correction in archive.replacements():
        if np.isnat(times[correction]):
            times[correction] = times[replaced]
    unread = int((filled & np.isnat(times))[archive.stored_rows].sum())
    if unread:
        _warn(
            archive.folder,
            f"The date is left empty for {counted(unread, 'report')}, where the date "
            "column holds no complete, real date. If it is the wrong column, name the right one "
            "as `date` under `pool` in params.yaml.",
        )
    return times


@cache
def _warn(archive: Path, message: str) -> None:
    """Once for an archive, since one command may need its dates several times."""
    logger.warning(f"Warning: {message}")


def _readings(archive: Archive) -> Iterator[Readings]:
    for tables in archive.tables_by_file(["date"]):
        yield Readings.joined([read_dates(table["date"].to_pylist()) for table in tables])


def _settled(
    archive: Archive, dates: Readings, stated: DateOrder | None, usual: DateOrder | None
) -> Times:
    possible, swapped = dates.possible_orders, dates.swapped_by_spreadsheet
    if not stated and dates.year_may_come_first:
        raise UnclearDates(
            "The pool's dates are ambiguous: in a date such as 21-03-14, the year could come "
            "first. If it does, export them again as YYYY-MM-DD. If not, the day or the month "
            f"does. {_SAY_WHICH}"
        )
    if len(possible) == 1 and swapped.any():
        if stated != possible[0]:
            raise UnclearDates(
                f"{_SWAPPED} Export them again as YYYY-MM-DD. Or, to have them swapped back, add "
                f"`date_order: {possible[0]}` under `pool` in params.yaml."
            )
        _warn(archive.folder, f"{_SWAPPED} They are swapped back.")
        times = dates.in_order(stated).copy()
        times[swapped] = with_day_and_month_swapped(times[swapped])
        return times
    if stated and possible and stated not in possible:
        _warn(
            archive.folder,
            f"`date_order` is {stated}, but one of the pool's files has dates that can only be "
            f"{possible[0]}. That file is read as {possible[0]}.",
        )
    if len(possible) == 1 or not dates.order_matters:
        return dates.in_order(possible[0])
    if possible and usual:
        return dates.in_order(usual)
    if possible:
        raise UnclearDates(
            "The pool's dates are ambiguous: in a date such as 03/04/2021, either the day or the "
            f"month could come first. {_SAY_WHICH}"
        )
    if stated:
        return dates.in_order(stated)
    raise UnclearDates(
        "The pool's dates are mixed: some begin with the day, as 13/04/2021 does, and others with "
        "the month, as 04/13/2021 does. Export them again as YYYY-MM-DD. If only a few are "
        f"mistyped, one order holds for the rest. {_SAY_WHICH}"
    )
