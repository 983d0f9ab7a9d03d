"""Another program's output as a Labeler."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from labelcurve.corpus.corpus import Report
from labelcurve.labelers.labeler import UNMENTIONED, LabelerOutput
from labelcurve.labelers.matching import matching_columns, strongest
from labelcurve.readers.faults import Faults
from labelcurve.readers.joins import join_by_id
from labelcurve.readers.labels.cells import read_cell
from labelcurve.readers.source_settings import Source


@dataclass(frozen=True)
class FileLabeler:
    label_names: Sequence[str]
    decisions: dict[str, list[int]]  # by report id
    detail_names = ()

    def apply(self, reports: Sequence[Report]) -> LabelerOutput:
        return LabelerOutput.of([self.decisions[r.id] for r in reports], [()] * len(reports))

    def caveats(self, reports: Sequence[Report]) -> Sequence[str]:
        return []


def read_file_labeler(
    path: Path, id_column: str | None, reports: Sequence[Report], labels: Sequence[str]
) -> FileLabeler:
    """Every report needs a row, found by its id. Other rows and columns are ignored."""
    faults = Faults()
    study = Source(path=Path("the test set"), id=id_column, labels=tuple(labels))
    joined = join_by_id(path, study, reports, faults)
    table = joined.table
    if id_column:
        table.column(id_column)
    columns = matching_columns(table.columns, labels, str(path))
    used = sorted({column for parts in columns.values() for column in parts})
    by_id: dict[str, list[int]] = {}
    for row, report in zip(joined.rows, joined.reports, strict=True):
        if report < 0:
            continue
        cells: dict[int, int] = {}
        for column in used:
            if (cell := read_cell(row.cells[column])) is None:
                faults.add(f"{table.place(row.number, column)}: write 1, 0, -1 or nothing.")
            cells[column] = UNMENTIONED if cell is None else cell
        decisions = [strongest(cells, parts) for parts in columns.values()]
        if by_id.setdefault(reports[report].id, decisions) != decisions:
            place = table.place(row.number, joined.id_column)
            faults.add(f"{place}: an earlier row gives this id other labels. Keep one of them.")
    if missing := sum(report.id not in by_id for report in reports):
        faults.add(
            f"{path} has no row for {missing:,} of the {len(reports):,} test reports. "
            "Run that labeler on them all: it is scored on the same reports as the models."
        )
    faults.raise_any()
    return FileLabeler(list(columns), by_id)
