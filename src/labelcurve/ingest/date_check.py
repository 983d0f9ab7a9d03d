"""What `check` and `init` say of a file's dates, from its first rows."""

from itertools import islice

import numpy as np

from labelcurve.core.dates import Readings, read_dates
from labelcurve.core.errors import UserError
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.formats import open_reports
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.ingest.tables.date_column import NO_DATE, date_column

WITH_COLUMNS = ("table", "hl7", "fhir")  # the formats that may have dates
_ROWS = 2000


def describe_dates(file: ReportFile) -> str:
    name, dates = _first_dates(file)
    if name is None:
        return "no column; --date names it"
    if not _any_date(dates):
        return f"{name}, whose first rows hold no date; --date names another column"
    if not dates.order_matters:
        return name
    if dates.swapped_by_spreadsheet.any():
        return f"{name}, in which a spreadsheet seems to have swapped some days and months"
    if len(dates.possible_orders) == 1:
        return f"{name}, {dates.possible_orders[0]}"
    return f"{name}, whose first rows could be day-first or month-first; `init --date-order` says"


def check_date_column(file: ReportFile) -> None:
    """Refuse a named column that is missing, or is filled with something else."""
    if file.date in (None, NO_DATE):
        return
    name, dates = _first_dates(file)
    if dates.filled.any() and not _any_date(dates):
        raise UserError(
            f"The column {name!r} of {file.path} holds no dates. They may be written as "
            "2021-03-14, 14/03/2021, 3/14/21, 14-MAR-2021 or 20210314, with or without a time."
        )


def _first_dates(file: ReportFile) -> tuple[str | None, Readings]:
    table = open_reports(file)[1].table
    column = date_column(table, file)
    if column is None:
        return None, read_dates([])
    rows = islice(table.rows(Faults()), _ROWS)
    return table.columns[column], read_dates(row.cells[column] for row in rows)


def _any_date(dates: Readings) -> bool:
    return not (np.isnat(dates.day_first) & np.isnat(dates.month_first)).all()
