"""Read a source's reports, labels and split, and keep a record of how."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from labelcurve.corpus.answers import Answer
from labelcurve.corpus.corpus import Corpus, Flags, Report, Rows
from labelcurve.corpus.counts import counted, some_rows
from labelcurve.corpus.sections import SectionSettings, clean
from labelcurve.errors import UserError
from labelcurve.readers.faults import Faults
from labelcurve.readers.formats import TABULAR, companions, open_reports
from labelcurve.readers.given_split import Side, policy_of, read_sides
from labelcurve.readers.joins import combine, join_by_id
from labelcurve.readers.labels.table_labels import Labels, read_labels
from labelcurve.readers.source_settings import Source
from labelcurve.readers.tables.files import MAX_STUDY_CHARACTERS
from labelcurve.readers.tables.id_columns import ID, PATIENT
from labelcurve.readers.tables.report_table import PATIENT_OF_TEXT, SPLIT, ReportTable, cell_at
from labelcurve.readers.tables.table import Row

Word = TypeVar("Word", bound=str)

RULES_WARNING = (
    "These labels are a rule labeler's or a model's output, so scores show agreement with it "
    "and not with experts. If people made them, set label_origin to people."
)


@dataclass(frozen=True)
class LabelledSource:
    source: Source  # with every detected choice filled in
    kind: str
    corpus: Corpus  # the labelled reports, not yet cleaned
    row_numbers: list[int]  # where each of them stands in the file
    unlabelled: int
    notes: list[str]
    warnings: list[str]  # fit to share: they name no file, id or text
    named_patients: int = 0  # how many the file names, in labelled reports or not
    answers: Sequence[Answer] = ()  # each reader's, where the file names them

    def require_labels(self) -> Self:
        if not len(self.corpus):
            raise UserError(
                f"{self.source.path}: no labelled report was found. Name the label columns with "
                "--labels, or their file with --labels-file. "
                + " ".join(self.notes + self.warnings)
            )
        return self

    def cleaned(self, sections: SectionSettings) -> Corpus:
        reports = (replace(each, text=clean(each.raw, sections)) for each in self.corpus.reports)
        return replace(self.corpus, reports=tuple(reports))


def read_labelled(name: str, asked: Source) -> LabelledSource:
    """Every fault in the files' rows is raised in one error."""
    file_format, layout = open_reports(asked)
    source = asked.model_copy(update={"format": file_format, **companions(file_format, asked)})
    if (source.labels_file or source.split_file) and layout.id is None:
        raise UserError(f"{source.path} needs an id to join a second file. Name it with --id.")
    found = _Gathered(name, source, layout)
    labels, report_of_row = found.labels()
    if source.split_file:
        found.take_split(source.split_file)
    found.faults.raise_any()

    votes = layout.votes and (file_format == "label_studio" or not source.legacy)
    add_up = labels.one_name_a_row and not votes
    positive, known, disagree = combine(labels, report_of_row, len(found.reports), add_up)
    labelled = known.sum(axis=1) > 0
    found.warn_of(disagree, "Rows disagree on {}: the majority decides, and a tie is unlabelled.")
    if labels.names:
        found.warn_of(~labelled, "Left out as unlabelled: {}.")
    kept = np.flatnonzero(labelled)
    corpus = Corpus(found.finished(), labels.names, positive, known).take(kept)

    detected = {**labels.detected, "test": policy_of(asked, corpus)}
    if file_format in TABULAR:
        detected.update(layout.column_names())
    source = source.model_copy(update=detected)
    warnings = found.warnings + [RULES_WARNING] * (source.label_origin == "rules")
    numbers = [found.first_rows[at] for at in kept]
    unlabelled = len(labelled) - len(kept)
    notes = found.faults.notes + labels.notes
    patients = len(set(found.patients) - {""})
    return LabelledSource(
        source, layout.table.kind, corpus, numbers, unlabelled, notes, warnings, patients
    )


class _Gathered:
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
        for row, report in layout.reports(name, MAX_STUDY_CHARACTERS, self.faults):
            if not report.raw:
                empty.append(row.number)
                continue
            place = places.setdefault((report.id or row.number, report.raw), len(self.reports))
            if place == len(self.reports):
                self.reports.append(report)
                self.first_rows.append(row.number)
                clashes += [row.number] * (report.id in ids)
                ids.add(report.id or None)
            elif not layout.row_per_annotation:
                repeats.append(row.number)
            self.rows.append(row)
            report_of_row.append(place)
        if not self.rows:
            self.faults.raise_any()
            said = " ".join(self.faults.notes + self.warnings)
            raise UserError(f"{source.path} holds no report text. Check it, and --text. {said}")
        self.report_of_row = np.array(report_of_row, dtype=np.intp)
        self._warn(empty, "row", "Left out, for lack of text: {}.")
        self._warn(repeats, "row", "Repeated ids with the same text in {}: each counts once.")
        self._warn(clashes, "row", "Repeated ids with another text in {}: is --id the right one?")
        self.patients = [""] * len(self.reports)
        self.sides: list[Side] = [""] * len(self.reports)
        sides = read_sides(
            layout.table, self.rows, layout.split, source.test == "given", self.faults
        )
        _fill(self.sides, sides, self.report_of_row)
        _fill(
            self.patients, [cell_at(row, layout.patient) for row in self.rows], self.report_of_row
        )

    def labels(self) -> tuple[Labels, Rows]:
        """The labels of each row that has them, and that row's report."""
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
        free = [at for at in range(len(table.columns)) if at not in taken]
        return read_labels(table, rows, reports, free, fixed, source, self.faults), reports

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
                # Were equal texts one patient, every normal report would fall on one side.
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
