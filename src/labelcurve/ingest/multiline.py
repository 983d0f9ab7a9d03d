"""Join a report that takes a row for each line, as in Epic Clarity's narrative tables."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice, pairwise

from labelcurve.core.errors import UserError
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.labels.cells import Cell, read_cell, read_names
from labelcurve.ingest.labels.columns import NAMES_COLUMN
from labelcurve.ingest.source_settings import NO_LINES, ReportFile
from labelcurve.ingest.tables.damage import ROUNDED, ROUNDED_ADVICE
from labelcurve.ingest.tables.id_columns import ID
from labelcurve.ingest.tables.report_table import ReportTable, cell_at
from labelcurve.ingest.tables.rich_text import RTF
from labelcurve.ingest.tables.spool import grouped
from labelcurve.ingest.tables.table import Row, column_key

_OF_TEXT = "(note|text|report|rpt|result|narrative|impression|obx)?"
_NUMBER = "(no|nr|nbr|num|number|id|seq|index|count)?"
_LINE = re.compile(f"{_OF_TEXT}(line|zeile){_NUMBER}")
_PERHAPS_LINE = re.compile(f"{_OF_TEXT}(seq|sequence|segment|chunk){_NUMBER}|(obx)?setid")
_VERSION = ("contact_date_real", "contact_num", "note_csn_id")  # a note that was edited has several
_FIELD_WIDTHS = (255, 1000, 2000, 4000, 8000)  # a database cuts here, even within a word
_REMEMBERED = 20_000  # reports, while looking for one with two lines
_STRONGEST_FIRST = (Cell.POSITIVE, Cell.UNCERTAIN, Cell.NEGATIVE)


def join_lines(layout: ReportTable, file: ReportFile) -> ReportTable:
    """`layout` as it is, unless rows with one id have different line numbers and texts."""
    table = layout.table
    if file.line == NO_LINES:
        return layout
    keys = list(enumerate(map(column_key, table.columns)))
    names = [_LINE, _PERHAPS_LINE]
    found = (at for name in names for at, key in keys if name.fullmatch(key) and at != layout.id)
    line = table.column(file.line) if file.line else next(found, None)
    if line is None:
        return layout
    name = ID.by_pattern(table) if layout.id is None else layout.id
    if name is None and (file.line or _counts_lines(layout, line)):
        raise UserError(
            f"{table.path}: the column {table.columns[line]!r} seems to number the lines of each "
            "report. Name the column of report ids.",
            "Use --id, or pass --line none.",
        )
    if name is None or not (file.line or _has_lines(layout, name, line)):
        return layout
    joined = replace(layout, id=name, line=line, row_per_annotation=True)
    return replace(joined, table=replace(table, read=_Joiner(joined, line).rows))


@lru_cache(maxsize=4096)
def _number(cell: str) -> int | None:
    try:
        number = float(cell.replace(",", ".").lstrip("'"))
    except ValueError:
        return None
    return int(number) if number.is_integer() and number >= 0 else None


def _counts_lines(layout: ReportTable, line: int) -> bool:
    rows = islice(layout.table.rows(Faults()), 1000)
    numbers = [_number(row.cells[line]) or 0 for row in rows]
    steps = (later in (1, earlier + 1) for earlier, later in pairwise(numbers))
    return numbers.count(1) > 1 and 2 in numbers and all(steps)


def _has_lines(layout: ReportTable, name: int, line: int) -> bool:
    """A column `line` may also be a finding, or count the rows of the file."""
    first: dict[int, tuple[int, int]] = {}
    for row in layout.table.rows(Faults()):
        number = _number(row.cells[line])
        if number is not None and cell_at(row, name):
            text = hash(tuple(row.cells[at] for at in layout.text))
            if len(first) > _REMEMBERED and hash(cell_at(row, name)) not in first:
                first.popitem()
            before, its_text = first.setdefault(hash(cell_at(row, name)), (number, text))
            if number != before and text != its_text and max(number, before) > 1:
                return True
    return False


class _Joiner:
    def __init__(self, layout: ReportTable, line: int) -> None:
        self.layout, self.table, self.line = layout, layout.table, line
        self.version = layout.table.find(*_VERSION)

    def rows(self, faults: Faults) -> Iterator[Row]:
        tally: Counter[str] = Counter()
        for group in grouped(self.table.rows(faults), self._key):
            rows = self._latest(group)
            tally.update(reports=1, lines=len(rows), replaced=len(rows) < len(group))
            yield from self._joined(rows, tally, faults)
        faults.note(
            tally["reports"],
            "report",
            f"Joined {tally['lines']:,} rows into {{}}, in the order of "
            f"{self.table.columns[self.line]!r}. If each row is a report, pass --line none.",
        )
        faults.note(tally["replaced"], "report", "Read only the latest version of {}.")
        faults.warn(tally["gaps"], "report", "Line numbers are missing in {}, so text may be too.")
        faults.warn(
            tally["mixed"],
            "report",
            "Yes/no cells differ between the lines of {}. A yes on any line counts for the report.",
        )

    def _key(self, row: Row) -> object:
        return cell_at(row, self.layout.id) or row.number

    def _latest(self, rows: list[Row]) -> list[Row]:
        if self.version is None:
            return rows

        def version(row: Row) -> float:
            cell = cell_at(row, self.version).replace(",", ".")
            return float(cell) if re.fullmatch(r"\d+(\.\d+)?", cell) else 0

        latest = max(map(version, rows))
        return [row for row in rows if version(row) == latest]

    def _joined(self, rows: list[Row], tally: Counter[str], faults: Faults) -> Iterator[Row]:
        by_line: dict[int, list[Row]] = {}
        for row in rows:
            number = _number(row.cells[self.line]) if len(rows) > 1 else 1
            copies = by_line.setdefault(number or 0, [])
            copies.append(row)
            if number is None:
                faults.add(f"{self.table.place(row.number, self.line)}: not a line number.")
            elif len(copies) > 1 and any(
                cell_at(row, at) != cell_at(copies[0], at) for at in self.layout.text
            ):
                faults.add(f"{self.table.place(row.number, self.line)}: {self._clash(row)}")
        numbers = sorted(by_line)
        tally["gaps"] += len(rows) > 1 and numbers[-1] > len(numbers)
        lines = [by_line[number][0] for number in numbers]
        columns = list(zip(*(row.cells for row in lines), strict=True))
        texts = {at: _one_text(columns[at]) for at in self.layout.text}
        cells = [
            texts[at] if at in texts else self._one_cell(at, each)
            for at, each in enumerate(columns)
        ]
        if len(rows) == len(lines):
            answers = (
                set(map(read_cell, each))
                for at, each in enumerate(columns)
                if at != self.line and at not in texts
            )
            tally["mixed"] += any(
                {Cell.POSITIVE, Cell.NEGATIVE} <= each and None not in each for each in answers
            )
            yield Row(min(row.number for row in rows), cells)
            return
        # Every line comes once for each reader, or for each finding, of the report.
        for row in by_line[numbers[0]]:
            yield Row(
                row.number, [texts.get(at, cell or cells[at]) for at, cell in enumerate(row.cells)]
            )

    def _clash(self, row: Row) -> str:
        if ROUNDED.fullmatch(cell_at(row, self.layout.id)):
            return f"a spreadsheet has rounded the ids, so lines cannot be joined. {ROUNDED_ADVICE}"
        return (
            "an earlier row has this id and line number with another text. Name a column that "
            "tells the reports apart with --id, or pass --line none if each row is a report."
        )

    def _one_cell(self, column: int, cells: Sequence[str]) -> str:
        values = list(dict.fromkeys(cell for cell in cells if cell.strip()))
        if len(values) > 1:
            read = {read_cell(value): value for value in values}
            if None not in read:
                return next((read[cell] for cell in _STRONGEST_FIRST if cell in read), "")
            if NAMES_COLUMN.fullmatch(column_key(self.table.columns[column])):
                return json.dumps([name for value in values for name in read_names(value)])
        return values[0] if values else ""


def _one_text(lines: Sequence[str]) -> str:
    lines = ["" if line == "NULL" else line for line in lines]  # as SQL Server exports an empty one
    rtf = lines[0].lstrip().startswith(RTF)
    parts = [lines[0]]
    for before, line in pairwise(lines):
        cut = len(before) in _FIELD_WIDTHS and (
            rtf or (before[-1].isalpha() and line[:1].islower())
        )
        # RTF ignores line breaks, so words that the rows divide need a space.
        parts += ["" if cut else " " if rtf and not before.endswith(" ") else "\n", line]
    return "".join(parts)
