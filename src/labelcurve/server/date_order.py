"""Whether the day or the month comes first in the reports' dates, which the owner can say."""

from pathlib import Path

from ruamel.yaml import YAML

from labelcurve.core import layout
from labelcurve.core.archive import Archive
from labelcurve.core.archive_dates import UnclearDates, stored_dates
from labelcurve.core.dates import DateOrder
from labelcurve.core.errors import UserError
from labelcurve.core.storage import atomic_file
from labelcurve.core.study import Study
from labelcurve.server.page_text import without_settings
from labelcurve.server.request import Reply

# Reading every date is slow, and a summary follows each answer.
_doubts: dict[tuple[Path, DateOrder | None], str] = {}


def dates_of(study: Study, archive: Archive) -> Reply:
    """The order that the study states, and why the dates cannot be read, if they cannot."""
    order = study.value("pool.date_order")
    if (archive.folder, order) not in _doubts:
        _doubts[archive.folder, order] = _doubt(archive, order)
    return {"order": order, "doubt": _doubts[archive.folder, order]}


def _doubt(archive: Archive, order: DateOrder | None) -> str:
    try:
        stored_dates(archive, order)
    except UnclearDates as unclear:
        return without_settings(unclear.plain)
    return ""


def state_order(study: Study, order: DateOrder) -> None:
    """In params.yaml, which keeps its comments."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 100
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    params = yaml.load(study / layout.PARAMS)
    pool = params.get("pool")
    if not pool:
        raise UserError("The study has no archive.")
    if "date_order" in pool:
        pool["date_order"] = order
    else:  # the last key carries the comments above the next block
        pool.insert(len(pool) - 1, "date_order", order)
    with atomic_file(study / layout.PARAMS) as partial, partial.open("wb") as file:
        yaml.dump(params, file)
