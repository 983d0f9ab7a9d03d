"""A table of reports, and which column holds what. Every format is read into this shape."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from labelcurve.core.corpus import Report
from labelcurve.core.counts import counted, some_rows
from labelcurve.core.errors import UserError
from labelcurve.core.identity import patient_of_text
from labelcurve.core.tidying import tidied, with_newlines
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.ingest.tables.damage import RoundedIds
from labelcurve.ingest.tables.files import MAX_REPORT_CHARACTERS
from labelcurve.ingest.tables.id_columns import ID, PATIENT
from labelcurve.ingest.tables.non_reports import is_no_report
from labelcurve.ingest.tables.rich_text import plain_text
from labelcurve.ingest.tables.table import Row, Table

# Obvious names, likeliest first. Letter case and punctuation do not count.
TEXT = str.split(
    "text report report_text reports full_report full_text radiology_report note_text "
    "report_body report_impression"
)
PERHAPS_TEXT = str.split("narrative note body content")
SECTIONS = str.split("findings impression conclusion")
SPLIT = ["split", "partition", "subset", "set"]
OBVIOUS = [*TEXT, *PERHAPS_TEXT, *SECTIONS, *ID.names, *PATIENT.names, *SPLIT, "label", "labels"]
NO_PATIENT = "none"  # as the name of the patient column
PATIENT_OF_TEXT = re.compile("text-[0-9a-f]{16}")


@dataclass(frozen=True)
class ReportTable:
    table: Table
    text: tuple[int, ...]
    id: int | None
    patient: int | None
    split: int | None = None
    labels: tuple[int, ...] | None = None  # where the format itself says which they are
    line: int | None = None  # the line numbers by which rows were joined
    row_per_annotation: bool = False  # so adjacent rows may repeat a report
    votes: bool = False  # those rows are different readers', and not parts of one answer
    convert: bool = False  # whether RTF, HTML and HL7's escapes become plain text
    reader: int | None = None  # this and the next, where the format itself gives them
    seconds: int | None = None
    patient_by_content: bool = False  # its column has no name that is known

    def raw(self, row: Row, convert: bool = True) -> str:
        cells = (row.cells[at] for at in self.text)
        texts = [(self._plain(cell) if convert else cell).strip() for cell in cells]
        text = texts[0]
        if len(texts) > 1:
            parts = zip(self.text, texts, strict=True)
            text = "\n".join(f"{self.table.columns[at].upper()}: {p}" for at, p in parts if p)
        return tidied(text)

    def _plain(self, cell: str) -> str:
        if not self.convert or len(cell) > MAX_REPORT_CHARACTERS:
            return cell
        return plain_text(with_newlines(cell))

    def numbered_reports(self, source: str, faults: Faults) -> Iterator[tuple[int, Row, Report]]:
        """Without an id column, ids count from 1. Without a patient, a report is its own."""
        ids, patients = RoundedIds("report"), RoundedIds("patient")
        above, skipped = None, []
        if self.patient_by_content:
            faults.notes.append(
                f"The column {self.column_names()['patient']!r} is taken to hold patients' ids. If "
                f"it does not, name the right one, or `{NO_PATIENT}`, with --patient (`patient` in "
                "params.yaml)."
            )
        for number, row in enumerate(self.table.rows(faults), 1):
            try:
                raw = self.raw(row)
            except ValueError:
                place = self.table.place(row.number, self.text[0])
                faults.add(
                    f"{place}: the RTF, HTML or CDA is damaged. Export it again, or as text."
                )
                continue
            if len(raw) > MAX_REPORT_CHARACTERS:
                faults.add(
                    f"{self.table.place(row.number, self.text[0])}: longer than the limit of "
                    f"{MAX_REPORT_CHARACTERS:,} characters a report. Shorten or divide it."
                )
                faults.raise_any()
            if self.convert and is_no_report(row.cells, raw, above):
                skipped.append(row.number)
                continue
            above = row.cells
            name, patient = cell_at(row, self.id), cell_at(row, self.patient)
            ids.see(name)
            patients.see(patient)
            # The text as stored, so that converting it moves no report across the split.
            patient = patient or name or patient_of_text(self.raw(row, convert=False))
            name = str(number) if self.id is None else name
            yield number, row, Report(name, patient, source, raw, raw)
        if skipped:
            rows = f"{counted(len(skipped), 'row')} ({some_rows(skipped)})"
            faults.notes.append(f"Skipped {rows} with a title, a total or units, and no report.")
        ids.report(faults)
        patients.report(faults)

    def column_names(self) -> dict[str, str | None]:
        names = self.table.columns
        return {
            "text": "+".join(names[at] for at in self.text) or None,
            "id": None if self.id is None else names[self.id],
            "patient": None if self.patient is None else names[self.patient],
        }


def cell_at(row: Row, column: int | None) -> str:
    return "" if column is None else row.cells[column].strip()


def collection(
    path: Path,
    kind: str,
    read: Callable[[Faults], Iterable[list[str]]],
    labels: Sequence[str] = (),
) -> ReportTable:
    """For a reader whose rows are id, patient, text, split and then `labels`."""

    def rows(faults: Faults) -> Iterator[Row]:
        return (Row(number, cells) for number, cells in enumerate(read(faults), 1))

    table = Table(path, kind, ("id", "patient", "text", "split", *labels), rows)
    return ReportTable(table, (2,), 0, 1, 3, tuple(range(4, 4 + len(labels))))


def find_roles(table: Table, file: ReportFile) -> ReportTable:
    """Take the columns that `file` names, and the obvious ones for the rest."""
    faults = Faults()

    def named(name: str | None) -> list[int]:
        if name is None:
            return []
        try:
            parts = [name] if table.find(name) is not None else name.split("+")
            return [table.column(part) for part in parts]
        except UserError as error:
            faults.add(str(error))
            return []

    text, ids = named(file.text), named(file.id)
    patient = PATIENT.find(table) if file.patient is None else None
    if file.patient not in (None, NO_PATIENT):
        patient = next(iter(named(file.patient)), None)
    faults.raise_any()
    return ReportTable(
        table,
        tuple(text or _text_columns(table)),
        ids[0] if ids else ID.find(table),
        patient,
        table.find(*SPLIT),
        convert=True,
    )


def _text_columns(table: Table) -> list[int]:
    if len(table.columns) == 1:
        return [0]
    head = list(islice(table.rows(Faults()), 200))

    def words(column: int) -> float:
        filled = [len(row.cells[column].split()) for row in head if row.cells[column].strip()]
        return sum(filled) / max(1, len(filled))

    def present(names: list[str]) -> list[int]:
        return list(table.present(names).values())

    prose = [column for column in range(len(table.columns)) if words(column) >= 4]
    for column in present(TEXT):
        if words(column) != 1 or not prose:  # "report" may hold the report's number
            return [column]
    # "findings" may hold label names, and "note" the labeller's remarks.
    longest = max(map(words, prose), default=0)
    for columns in (present(SECTIONS), *([column] for column in present(PERHAPS_TEXT))):
        if columns and 3 * sum(map(words, columns)) >= longest:
            return columns
    if len(prose) == 1:
        return prose
    raise UserError(
        f"{table.path}: it is not clear which column holds the reports. {table.listing()}",
        "Name it with --text (`text` in params.yaml).",
    )
