"""Another program's output as a Labeler."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from labelcurve.corpus.corpus import Report
from labelcurve.corpus.findings import Findings
from labelcurve.errors import UserError
from labelcurve.labelers.answer_table import Blank, read_columns
from labelcurve.labelers.labeler import UNMENTIONED, LabelerOutput
from labelcurve.readers.faults import Faults
from labelcurve.readers.joins import join_by_id
from labelcurve.readers.source_settings import Source


@dataclass(frozen=True, eq=False)
class FileLabeler:
    """Its labels are yes/no columns. A report that it has no row for is unanswered."""

    label_names: Sequence[str]
    rows: dict[str, int]  # by report id
    decisions: NDArray[np.int8]
    scores: NDArray[np.float64]
    detail_names = ()

    def apply(self, reports: Sequence[Report]) -> LabelerOutput:
        rows = np.array([self.rows.get(report.id, -1) for report in reports], dtype=np.intp)
        scores, decisions = self.scores[rows], self.decisions[rows]
        scores[rows < 0], decisions[rows < 0] = np.nan, UNMENTIONED
        return LabelerOutput(scores, decisions, [()] * len(reports))

    def caveats(self, reports: Sequence[Report]) -> Sequence[str]:
        return []


def check_ids_differ_between_sources(reports: Sequence[Report]) -> None:
    """Two exports can each be numbered from 1, and one row would then answer for both."""
    first: dict[str, Report] = {}
    for report in reports:
        other = first.setdefault(report.id, report)
        if other.source != report.source and other.raw != report.raw:
            raise UserError(
                f"The sources {other.source} and {report.source} give the same id to different "
                "reports, so the file cannot be joined to them. Give the sources ids that differ."
            )


def read_file_labeler(
    path: Path,
    id_column: str | None,
    reports: Sequence[Report],
    findings: Findings,
    blank: Blank = "negative",
) -> FileLabeler:
    """Rows are found by the ids of `reports`. Other rows and columns are ignored."""
    faults = Faults()
    study = Source(path=Path("the study"), id=id_column, labels=tuple(findings))
    file = join_by_id(path, study, reports, faults).without_strays()
    if id_column:
        file.table.column(id_column)
    columns = read_columns(file, findings, faults, blank)
    decisions, scores = map(np.column_stack, zip(*columns.values(), strict=True))
    rows: dict[str, int] = {}
    for at, (row, report) in enumerate(zip(file.rows, file.reports, strict=True)):
        first = rows.setdefault(reports[report].id, at)
        if first != at and not all(
            np.array_equal(each[first], each[at], equal_nan=True) for each in (decisions, scores)
        ):
            place = file.table.place(row.number, file.id_column)
            faults.add(f"{place}: an earlier row gives this id other labels. Keep one of them.")
    faults.raise_any()
    return FileLabeler(list(columns), rows, decisions, scores)
