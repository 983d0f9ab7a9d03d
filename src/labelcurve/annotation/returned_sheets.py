"""Read a worksheet as it comes back: sorted, retyped, divided over sheets or saved as CSV."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from labelcurve.annotation.sheets import (
    CONTINUED,
    GIVEN,
    ID,
    KEY,
    OTHERS,
    READER,
    TEXT,
    ReturnedRow,
)
from labelcurve.corpus.findings import NO, UNSURE, YES, Finding, Findings
from labelcurve.errors import UserError
from labelcurve.readers.faults import Faults
from labelcurve.readers.labels.cells import Cell, read_cell
from labelcurve.readers.tables.grids import RawCells, grids_in
from labelcurve.readers.tables.headers import HEADER_WITHIN, column_key, looks_like_name
from labelcurve.readers.tables.table import Row, Table


def answer_sheets(path: Path, findings: Findings) -> list[Table]:
    """Each sheet of a workbook with keys and labels: experts may copy or divide a sheet."""
    sheets, labels = [], set(map(column_key, findings))
    for grid in grids_in(path):
        if not grid.sheet or grid.hidden:
            continue
        for top, header in enumerate(islice(grid.cells(False), HEADER_WITHIN), 1):
            names = set(map(column_key, header))
            if column_key(KEY) in names and names & labels:
                rows = partial(_rows_below, grid, top, header)
                sheets.append(Table(path, grid.kind, tuple(header), rows))
                break
    return sheets


def _rows_below(grid: RawCells, top: int, header: list[str], _: Faults) -> Iterator[Row]:
    """A cell beyond the header is a note in the margin: unlike in CSV, it has shifted nothing."""
    for number, cells in enumerate(islice(grid.cells(True), top, None), top + 1):
        if (row := (cells + [""] * len(header))[: len(header)]) != header:
            yield Row(number, row)


def read_value(finding: Finding, typed: str) -> str | None:
    """The value in a filled cell. Like `unsure`, `n/a` and a dash are no value."""
    if (choice := finding.choice(typed)) is not None:
        return choice
    cell = read_cell(typed)
    if cell == Cell.BLANK or (cell == Cell.UNCERTAIN and not (finding.choices and "1" in typed)):
        return None
    if cell is None or finding.choices:
        raise ValueError(f"write {', '.join(finding.values)} or {UNSURE}, or nothing.")
    return YES if cell == Cell.POSITIVE else NO


def read_worksheet(
    table: Table, where: str, findings: Findings, faults: Faults
) -> Iterator[ReturnedRow]:
    key = table.column(KEY)
    own = {name: table.find(name) for name in (ID, TEXT, READER, OTHERS, GIVEN)}
    columns = {name: at for name in findings if (at := table.find(name)) is not None}
    if not columns:
        raise UserError(f"{table.path} has no column for any label. {table.listing()}")
    taken = {key, *own.values(), *columns.values()}
    filled: set[int] = set()
    for number, row in table.rows(faults):
        place, values = f"{where}, row {number}", {}
        cells = {
            name: "" if at is None else row[at].strip() for name, at in (own | columns).items()
        }
        filled.update(at for at, cell in enumerate(row) if cell.strip())
        for name in filter(cells.get, [*columns, OTHERS]):
            try:
                values[name] = read_value(findings.get(name, Finding()), cells[name])
            except ValueError as error:
                faults.add(f"{place}, column {name!r}: {error}")
        # Only the columns at hand: a renamed one may hold a yes.
        absent = list(columns) if values.pop(OTHERS, None) == YES else []
        text = cells[TEXT].removeprefix(CONTINUED)
        yield ReturnedRow(place, row[key], values, cells[ID], text, absent, cells[READER])
    if absent := [name for name in findings if name not in columns]:
        faults.notes.append(f"{where} has no column for {', '.join(absent)}.")
    if unused := sorted(filled - taken):
        names = [table.columns[at] for at in unused]
        shown = (
            repr(name) if name and looks_like_name(name) else f"column {at + 1}"
            for at, name in zip(unused, names, strict=True)
        )
        faults.notes.append(
            f"Warning: {where} has filled columns that were ignored: {', '.join(shown)}. If one "
            "is a finding, restore its name or add it to findings.yaml, and add the file again."
        )
