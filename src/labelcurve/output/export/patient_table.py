"""The result with a row for each patient."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labelcurve.annotation.per_patient import Patients, roll_up
from labelcurve.annotation.study_result import StudyResult
from labelcurve.core.archive import Archive
from labelcurve.core.archive_parts import names_something
from labelcurve.core.corpus import Flags
from labelcurve.core.counts import counted
from labelcurve.core.dates import Times
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Finding
from labelcurve.core.predictions import PRESENT
from labelcurve.output.export.columns import (
    Batch,
    Column,
    Table,
    answer_cells,
    date_cells,
    described,
    source_cells,
)

logger = logging.getLogger(__name__)

RULES = {
    "any": "in any of the patient's reports",
    "all": "in all of the patient's reports",
    "first": "in the earliest report that states it",
    "last": "in the latest report that states it",
    "min": "the lowest in any report",
    "max": "the highest in any report",
}
_PATIENTS_AT_ONCE = 5000


class _Reports(NamedTuple):
    """All of the archive's, and its rows without text."""

    names: pa.Table  # id, patient and patient_mark
    has_text: Flags
    times: Times
    answers: NDArray[np.float64]  # by finding and report
    sources: NDArray[np.int8]


def check_patients(archive: Archive) -> None:
    if not archive.n_with_patient:
        raise UserError(
            "The pool names no patients.",
            "Name their column as `patient` under `pool` in params.yaml.",
        )


def patient_table(result: StudyResult, times: Times) -> Table:
    """`times` has one for each of the archive's stored rows."""
    columns = [
        Column("patient", "id", "The patient's id"),
        Column("n_reports", "integer", "The number of the patient's reports that have text"),
    ]
    for name, finding in result.findings.items():
        columns += _columns_of(name, finding)
    return Table("patients", columns, _batches(result, times))


def _columns_of(name: str, finding: Finding) -> Iterator[Column]:
    meaning = f"{described(name, finding)}: {RULES[finding.patient_rule]}"
    yield Column(name, finding.kind, meaning, finding)
    yield Column(f"{name}_source", "source", f"Whose answers decide {name}")
    if finding.kind == "yes/no":
        yield Column(f"{name}_first_date", "date", f"The date of the earliest report with {name}")
        yield Column(f"{name}_first_id", "id", "That report's id")


def _batches(result: StudyResult, times: Times) -> Iterator[Batch]:
    reports = _gathered(result, times)
    marks = reports.names["patient_mark"].to_numpy()
    patients, named = Patients.of(marks, reports.times), names_something(marks)
    first_rows = np.unique(patients.of_rows, return_index=True)[1]
    spelled = reports.names["patient"].combine_chunks()
    _warn(
        reports, patients, named, pc.not_equal(spelled, spelled.take(first_rows[patients.of_rows]))
    )

    ids = reports.names["id"].combine_chunks()
    names = spelled.take(pa.array(first_rows, mask=~named[first_rows]))
    n_reports = patients.count(reports.has_text)
    findings = list(result.findings.values())
    rolled, first_positives = [], {}
    for at, finding in enumerate(findings):
        rolled.append(roll_up(patients, finding, reports.answers[at], reports.sources[at]))
        if finding.kind == "yes/no":
            first_positives[at] = patients.first(reports.answers[at] == PRESENT).astype(np.int32)
    times_or_none = np.append(reports.times, np.datetime64("NaT", "s"))
    for start in range(0, len(patients), _PATIENTS_AT_ONCE):
        some = slice(start, start + _PATIENTS_AT_ONCE)
        cells = [names[some], pa.array(n_reports[some], pa.int64())]
        for at, (finding, own) in enumerate(zip(findings, rolled, strict=True)):
            cells += [answer_cells(finding, own.answers[some]), source_cells(own.sources[some])]
            if at in first_positives:
                rows = first_positives[at][some]
                cells += [date_cells(times_or_none[rows]), ids.take(pa.array(rows, mask=rows < 0))]
        yield cells


def _gathered(result: StudyResult, times: Times) -> _Reports:
    fields = ["id", "patient", "patient_mark"]
    shape = len(result.findings), len(times)  # room for every stored row
    answers, sources = np.empty(shape), np.empty(shape, dtype=np.int8)
    names, has_text, stored, end = [], [], [], 0
    for table, rows, stored_rows in result.archive.tables_with_empty(["key", *fields]):
        some, start, end = result.of(rows, table), end, end + len(table)
        answers[:, start:end], sources[:, start:end] = some.answers.T, some.sources.T
        names.append(table.select(fields))
        has_text.append(rows >= 0)
        stored.append(stored_rows)
    own_times = times[np.concatenate(stored)]
    return _Reports(
        pa.concat_tables(names),
        np.concatenate(has_text),
        own_times,
        answers[:, :end],
        sources[:, :end],
    )


def _warn(reports: _Reports, patients: Patients, named: Flags, respelled: pa.Array) -> None:
    undated = int((np.isnat(reports.times) & reports.has_text).sum())
    if undated == reports.has_text.sum():
        logger.warning(
            "Warning: The pool has no dates, so first and last follow the order of its rows. Name "
            "the column as `date` under `pool` in params.yaml."
        )
    elif undated:
        logger.warning(
            f"Warning: No date is known for {counted(undated, 'report')}. Such a report counts as "
            "a patient's first or last only if no dated one gives the answer."
        )
    if not named.all():
        logger.warning(
            f"Warning: No patient is named for {counted(int((~named).sum()), 'report')}. Each has "
            "a row of its own, with an empty patient."
        )
    joined = np.count_nonzero(patients.count(respelled.to_numpy(zero_copy_only=False)))
    if joined:
        logger.warning(
            f"Warning: Ids that differ only in letter case or leading zeros, as 007 and 7 do, are "
            f"taken to be one patient's. That applies to {counted(int(joined), 'patient')}."
        )
