"""A feed sends a report again whenever it changes. Keep the current version."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

from labelcurve.readers.faults import Faults
from labelcurve.readers.source_settings import ReportFile
from labelcurve.readers.tables.report_table import ReportTable
from labelcurve.readers.tables.spool import grouped
from labelcurve.readers.tables.table import Row, Table

COLUMNS = ("id", "patient", "text", "date", "status", "accession")
_ADDENDUM = re.compile(r"\W*addend", re.IGNORECASE)


class Status(IntEnum):
    """A higher one replaces a lower one, whichever was sent first."""

    PRELIMINARY = 0
    FINAL = 1
    CORRECTED = 2
    WITHDRAWN = 3


@dataclass(frozen=True)
class Version:
    number: int  # its place in the file
    key: tuple[str, ...]  # the same for all versions of a report
    id: str
    patient: str
    text: str
    date: str  # of the examination, as YYYY-MM-DD
    accession: str
    status: Status
    issued: str  # sorts by time; empty if unknown
    adds: bool = False  # it may hold only an addendum


def message_table(
    path: Path, kind: str, versions: Callable[[Faults], Iterable[Version]], file: ReportFile
) -> ReportTable:
    def rows(faults: Faults) -> Iterator[Row]:
        tally: Counter[str] = Counter()
        for group in grouped(versions(faults), lambda version: version.key):
            if last := _standing(group, tally):
                tally["preliminary"] += last.status == Status.PRELIMINARY
                status = last.status.name.lower()
                cells = [last.id, last.patient, last.text, last.date, status, last.accession]
                yield Row(last.number, cells)
        for what, noun, sentence in (
            ("replaced", "report", "Left out {} that a later or corrected version replaced."),
            ("withdrawn", "report", "Left out {} that the sender cancelled or withdrew."),
            ("added", "message", "Added the addendum in {} to the text of its report."),
            (
                "preliminary",
                "report",
                "Read the preliminary version of {}, as there is no final one.",
            ),
        ):
            faults.note(tally[what], noun, sentence)

    table = Table(path, kind, COLUMNS, rows)
    name, patient = table.column(file.id or "id"), table.column(file.patient or "patient")
    return ReportTable(table, (table.column(file.text or "text"),), name, patient, labels=())


def _standing(versions: list[Version], tally: Counter[str]) -> Version | None:
    if all(each.issued for each in versions):
        versions = sorted(versions, key=lambda each: each.issued)
    standing = None
    for version in versions:
        if version.status == Status.WITHDRAWN:
            standing = None
        elif standing is None or not standing.text:
            standing = version
        elif version.text:  # without any, it only reports a change of status
            standing = _updated(standing, version, tally)
    tally["withdrawn"] += standing is None
    return standing


def _updated(earlier: Version, later: Version, tally: Counter[str]) -> Version:
    headed = _ADDENDUM.match(later.text)
    adds = (later.adds or headed) and earlier.status >= Status.FINAL
    old, new = (" ".join(each.text.split()) for each in (earlier, later))
    if adds and old not in new and new not in old:
        tally["added"] += 1
        # Without a heading, it would be read as part of the signature above it.
        addendum = later.text if headed else f"ADDENDUM: {later.text}"
        return replace(earlier, text=f"{earlier.text}\n\n{addendum}")
    tally["replaced"] += 1
    if adds:
        return replace(later, status=earlier.status) if old in new else earlier
    return later if later.status >= earlier.status else earlier
