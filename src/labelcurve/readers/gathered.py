"""A source's distinct reports, and the rows that label them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from labelcurve.corpus.corpus import Flags, Report, Rows
from labelcurve.corpus.counts import counted, some_rows
from labelcurve.errors import UserError
from labelcurve.readers.faults import Faults
from labelcurve.readers.formats import TABULAR
from labelcurve.readers.given_split import Side, read_sides
from labelcurve.readers.joins import join_by_id
from labelcurve.readers.labels.table_labels import Declared, Labels, read_labels
from labelcurve.readers.reader_names import names_in_column, names_of_files, reader_column
from labelcurve.readers.source_settings import Source
from labelcurve.readers.tables.files import MAX_STUDY_CHARACTERS
from labelcurve.readers.tables.id_columns import ID, PATIENT
from labelcurve.readers.tables.report_table import PATIENT_OF_TEXT, SPLIT, ReportTable, cell_at
from labelcurve.readers.tables.table import Row

Word = TypeVar("Word", bound=str)


class LabelRows(NamedTuple):
    """For each row that may hold labels: its report, its reader and the time that it took."""

    reports: Rows
    readers: list[str]
    seconds: NDArray[np.float64]
    reader_column: str | None


class Gathered:
    """A file's distinct reports. Rows with the same id and text are one report."""

    def __init__(self, name: str, source: Source, layout: ReportTable) -> None:
        self.source, self.layout, self.faults = source, layout, Faults()
        self.warnings = self.faults.warnings
        for column, found in ((ID, layout.id), (PATIENT, layout.patient)):
            if found is None:
                column.warn_of_unused(layout.table, self.faults)
        self.rows: list[Row] = []  # those with text
        self.reports: list[Report] = []
        self.first_rows: list[int] = []
        places: dict[tuple[str | int, str], int] = {}
        report_of_row, empty, repeats, clashes, ids = [], [], [], [], set()
        reader = None if source.labels_file else reader_column(layout.table, source)
        reads: set[tuple[int, str]] = set()
        for row, report in layout.reports(name, MAX_STUDY_CHARACTERS, self.faults):
            if not report.raw:
                empty.append(row.number)
                continue
            place = places.setdefault((report.id or row.number, report.raw), len(self.reports))
            read = place, cell_at(row, reader)
            if place == len(self.reports):
                self.reports.append(report)
                self.first_rows.append(row.number)
                clashes += [row.number] * (report.id in ids)
                ids.add(report.id or None)
            elif not layout.row_per_annotation and (reader is None or read in reads):
                repeats.append(row.number)
            if reader is not None:
                reads.add(read)
            self.rows.append(row)
            report_of_row.append(place)
        if not self.rows:
            self.faults.raise_any()
            said = " ".join(self.faults.notes + self.warnings)
            raise UserError(f"{source.path} holds no report text. Check it, and --text. {said}")
        self.report_of_row = np.array(report_of_row, dtype=np.intp)
        self._warn(empty, "row", "Left out because they have no text: {}.")
        self._warn(repeats, "row", "Repeated ids with the same text in {}: each counts once.")
        self._warn(clashes, "row", "Repeated ids with different text in {}: is --id the right one?")
        self.patients = [""] * len(self.reports)
        self.sides: list[Side] = [""] * len(self.reports)
        sides = read_sides(
            layout.table, self.rows, layout.split, source.test == "given", self.faults
        )
        _fill(self.sides, sides, self.report_of_row)
        _fill(
            self.patients, [cell_at(row, layout.patient) for row in self.rows], self.report_of_row
        )

    def labels(self, declared: Declared) -> tuple[Labels, LabelRows]:
        layout, source = self.layout, self.source
        table, rows, reports, fixed = layout.table, self.rows, self.report_of_row, layout.labels
        taken = {*layout.text, layout.id, layout.patient, layout.split, layout.line}
        if source.labels_file:
            second = join_by_id(source.labels_file, source, self.reports, self.faults)
            table, rows, reports, fixed = second.table, second.rows, second.reports, None
            patient, split = PATIENT.find(table, source.legacy), table.find(*SPLIT)
            if patient is None and layout.patient is None:
                PATIENT.warn_of_unused(table, self.faults)
            taken = {second.id_column, patient, split}
            _fill(self.patients, [cell_at(row, patient) for row in rows], reports)
            _fill(self.sides, read_sides(table, rows, split, False, self.faults), reports)
            strays = [row.number for row, report in zip(rows, reports, strict=True) if report < 0]
            self._warn(strays, "row", "No report has the id in {} of the labels file.")
        column = reader_column(table, source) if fixed is None or source.reader else layout.reader
        readers, seconds = [""] * len(rows), np.full(len(rows), np.nan)
        if column is not None:
            readers = names_in_column(rows, column)
        elif table is layout.table and layout.votes and len(rows) > len(self.reports):
            readers = names_of_files(table, rows)
        if table is layout.table:
            seconds[:] = [float(cell_at(row, layout.seconds) or "nan") for row in rows]
            taken |= {layout.reader, layout.seconds}
        name = table.columns[column] if column is not None and fixed is None else None
        if not source.legacy:  # where an empty column among the labels was one of them
            taken.add(column)
        free = [at for at in range(len(table.columns)) if at not in taken]
        first: dict[str, int] = {}  # a patient's first report stands for the patient
        of_report = [first.setdefault(p, at) if p else at for at, p in enumerate(self.patients)]
        patients = np.array([*of_report, -1])[reports]  # -1 is a row that has no report
        labels = read_labels(
            table, rows, reports, patients, free, fixed, source, declared, self.faults
        )
        return labels, LabelRows(reports, readers, seconds, name)

    def take_split(self, path: Path) -> None:
        second = join_by_id(path, self.source, self.reports, self.faults)
        column = second.table.find(*SPLIT) or second.table.column("split")
        self.sides = [""] * len(self.reports)
        sides = read_sides(second.table, second.rows, column, True, self.faults)
        _fill(self.sides, sides, second.reports)

    def finished(self) -> tuple[Report, ...]:
        reports = []
        copies: Counter[str] = Counter()
        for report, patient, side in zip(self.reports, self.patients, self.sides, strict=True):
            patient = patient or report.patient
            if PATIENT_OF_TEXT.fullmatch(patient):
                # If equal texts were one patient, every normal report would fall on one side.
                copies[patient] += 1
                patient += f"-{copies[patient]}" * (copies[patient] > 1)
            reports.append(replace(report, patient=patient, given_split=side))
        return tuple(reports)

    def warn_of(self, reports: Flags, sentence: str) -> None:
        self._warn([self.first_rows[at] for at in np.flatnonzero(reports)], "report", sentence)

    def _warn(self, numbers: list[int], noun: str, sentence: str) -> None:
        if numbers:
            # In a collection of files, a report has no row that a user could look up.
            where = f" ({some_rows(numbers)})" * (self.source.format in TABULAR)
            self.warnings.append(sentence.format(counted(len(numbers), noun) + where))


def _fill(values: list[Word], offered: Sequence[Word], reports: Rows) -> None:
    """Give each report the first value that one of its rows offers."""
    for report, value in zip(reports, offered, strict=True):
        if report >= 0 and not values[report]:
            values[report] = value
