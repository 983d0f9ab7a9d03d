"""A source's distinct reports, and the rows that label them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from labelcurve.core.corpus import Flags, Report, Rows
from labelcurve.core.counts import counted, some_rows
from labelcurve.core.errors import UserError
from labelcurve.core.identity import names_patient
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.first_reading import FirstReading, Name, name_of
from labelcurve.ingest.formats import TABULAR
from labelcurve.ingest.given_split import Side, read_sides
from labelcurve.ingest.joins import join_by_id
from labelcurve.ingest.labels.table_labels import Declared, Labels, read_labels
from labelcurve.ingest.reader_names import names_in_column, names_of_files, reader_column
from labelcurve.ingest.source_settings import Source
from labelcurve.ingest.tables.id_columns import PATIENT
from labelcurve.ingest.tables.report_table import PATIENT_OF_TEXT, SPLIT, ReportTable, cell_at
from labelcurve.ingest.tables.table import Row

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
        self.rows: list[Row] = []  # those with text
        self.reports: list[Report] = []
        self.first_rows: list[int] = []
        places: dict[tuple[str | int, str], int] = {}
        report_of_row, empty, repeats, clashes, ids = [], [], [], [], set()
        reader = None if source.labels_file else reader_column(layout.table, source)
        reads: set[tuple[int, str]] = set()
        self._first_read: list[Report] = []
        first_reading = FirstReading(layout, source)
        for number, row, report in layout.numbered_reports(name, self.faults):
            if not report.has_text:
                empty.append(row.number)
                continue
            place = places.setdefault((report.id or row.number, report.raw), len(self.reports))
            read = place, cell_at(row, reader)
            if place == len(self.reports):
                self.reports.append(report)
                self.first_rows.append(row.number)
                self._first_read.append(first_reading.of(row, number, report))
                if report.id in ids:
                    clashes.append(row.number)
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
            raise UserError(
                f"{source.path} holds no report text. {said}".strip(), "Check it, and --text."
            )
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
            patient, split = PATIENT.find(table), table.find(*SPLIT)
            taken = {second.id_column, patient, split}
            if patient is not None and layout.patient_by_content:  # a name is surer
                self.patients = [""] * len(self.reports)
            _fill(self.patients, [cell_at(row, patient) for row in rows], reports)
            self._name_first_patients(rows, table.find(*PATIENT.names), reports)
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
        stated = zip(self.reports, self.patients, self.sides, strict=True)
        return _copies_apart(
            replace(report, patient=patient or report.patient, given_split=side)
            for report, patient, side in stated
        )

    def first_readings(self) -> dict[Name, Report]:
        """By `name_of` today's report, where release 0.1 read another id, patient or text."""
        pairs = zip(self.finished(), _copies_apart(self._first_read), strict=True)
        return {name_of(now): then for now, then in pairs if name_of(now) != name_of(then)}

    def _name_first_patients(self, rows: Sequence[Row], column: int | None, reports: Rows) -> None:
        patients = [""] * len(self.reports)
        _fill(patients, [cell_at(row, column) for row in rows], reports)
        for at, report in enumerate(self._first_read):
            if patients[at] and not names_patient(report):
                self._first_read[at] = replace(report, patient=patients[at])

    def warn_of(self, reports: Flags, sentence: str) -> None:
        self._warn([self.first_rows[at] for at in np.flatnonzero(reports)], "report", sentence)

    def _warn(self, numbers: list[int], noun: str, sentence: str) -> None:
        if numbers:
            # In a collection of files, a report has no row that a user could look up.
            where = f" ({some_rows(numbers)})" if self.source.format in TABULAR else ""
            self.warnings.append(sentence.format(counted(len(numbers), noun) + where))


def _copies_apart(reports: Iterable[Report]) -> tuple[Report, ...]:
    """If equal texts were one patient, every normal report would fall on one side."""
    apart = []
    copies: Counter[str] = Counter()
    for report in reports:
        if PATIENT_OF_TEXT.fullmatch(report.patient):
            copies[report.patient] += 1
        if copies[report.patient] > 1:
            report = replace(report, patient=f"{report.patient}-{copies[report.patient]}")
        apart.append(report)
    return tuple(apart)


def _fill(values: list[Word], offered: Sequence[Word], reports: Rows) -> None:
    """Give each report the first value that one of its rows offers."""
    for report, value in zip(reports, offered, strict=True):
        if report >= 0 and not values[report]:
            values[report] = value
