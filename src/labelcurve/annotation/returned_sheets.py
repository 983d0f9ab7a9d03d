"""Read a worksheet as it comes back: sorted, retyped, divided over sheets or saved as CSV."""

import re
import unicodedata
from collections.abc import Callable, Iterator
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
    TO_ANSWER,
    ReturnedRow,
)
from labelcurve.core.errors import UserError
from labelcurve.core.findings import NO, UNSURE, YES, Finding, Findings
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.labels.cells import Cell, read_cell
from labelcurve.ingest.tables.grids import RawCells, grids_in
from labelcurve.ingest.tables.headers import HEADER_WITHIN, column_key, looks_like_name
from labelcurve.ingest.tables.table import Row, Table

_DASH = "[-\u2010-\u2015\u2212\u2796]"
_PLUS = re.compile(r"'?\(?[+\u2795]+(ve)?\)?")
_MINUS = re.compile(rf"'?\(?{_DASH}+(ve)?\)?")
_PLUS_OR_MINUS = re.compile(rf"'?\(?(\+/?{_DASH}|±)\)?")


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
        row = (cells + [""] * len(header))[: len(header)]
        if row != header:
            yield Row(number, row)


def _is_sign(sign: re.Pattern[str], typed: str) -> bool:
    return bool(sign.fullmatch("".join(unicodedata.normalize("NFKC", typed).lower().split())))


def read_value(finding: Finding, typed: str) -> str | None:
    """The value in a filled cell. Like `unsure`, `n/a` is no value."""
    cell = read_cell(typed)
    if finding.kind != "yes/no":
        try:
            answer = finding.read(typed)
        except ValueError as error:
            # Unlike in a yes/no column, -1 is no code for unsure.
            if cell == Cell.BLANK or (cell == Cell.UNCERTAIN and "1" not in typed):
                return None
            raise ValueError(f"{error}.") from None
        return None if answer == UNSURE else answer
    for sign, value in ((_PLUS, YES), (_MINUS, NO), (_PLUS_OR_MINUS, None)):
        if _is_sign(sign, typed):
            return value
    if cell in (Cell.BLANK, Cell.UNCERTAIN):
        return None
    if cell is None:
        raise ValueError(f"write {', '.join(finding.values)} or {UNSURE}, or nothing.")
    return YES if cell == Cell.POSITIVE else NO


def _read_as_asked(asked: Finding, today: Finding, typed: str) -> str | None:
    """A reader may have been told of a choice that was added while the sheet was out."""
    try:
        return read_value(asked, typed)
    except ValueError:
        if asked.kind == "number":  # today's may have another unit
            raise
        return read_value(today, typed)


def _ambiguous_dashes(typed: dict[str, str]) -> str | None:
    """The place of a dash that may mean "cannot tell", since the column has a word for no.

    `typed` is a yes/no column's distinct cells, each with its first place.
    """
    dashes = [cell for cell in typed if _is_sign(_MINUS, cell)]
    has_word = any(read_cell(cell) == Cell.NEGATIVE for cell in typed)
    if dashes and has_word and not any(_is_sign(_PLUS, cell) for cell in typed):
        return typed[dashes[0]]
    return None


def read_worksheet(
    table: Table,
    where: str,
    findings: Findings,
    findings_of: Callable[[str], Findings],
    faults: Faults,
) -> Iterator[ReturnedRow]:
    """`findings_of` gives the findings as they were asked under a row's key."""
    key = table.column(KEY)
    own = {name: table.find(name) for name in (ID, TEXT, READER, OTHERS, GIVEN, TO_ANSWER)}
    columns = table.present(findings)
    if not columns:
        raise UserError(f"{table.path} has no column for any label. {table.listing()}")
    taken = {key, *own.values(), *columns.values()}
    filled: set[int] = set()
    yes_or_no: dict[str, dict[str, str]] = {name: {} for name in columns}
    for number, row in table.rows(faults):
        place, values = f"{where}, row {number}", {}
        cells = {
            name: "" if at is None else row[at].strip() for name, at in (own | columns).items()
        }
        filled.update(at for at, cell in enumerate(row) if cell.strip())
        for name in filter(cells.get, [*columns, OTHERS]):
            asked = findings_of(row[key]).get(name, Finding())
            if name in columns and asked.kind == "yes/no":
                yes_or_no[name].setdefault(cells[name], place)
            try:
                values[name] = _read_as_asked(asked, findings.get(name, asked), cells[name])
            except ValueError as error:
                faults.add(f"{place}, column {name!r}: {error}")
        # Only the columns at hand: a renamed one may hold a yes.
        absent = list(columns) if values.pop(OTHERS, None) == YES else []
        text = cells[TEXT].removeprefix(CONTINUED)
        yield ReturnedRow(place, row[key], values, cells[ID], text, absent, cells[READER])
    for name, typed in yes_or_no.items():
        dash = _ambiguous_dashes(typed)
        if dash:
            faults.add(
                f"{dash}, column {name!r}: a dash is ambiguous, because the column also has a word "
                f"for no. Replace each dash with {NO} or {UNSURE}."
            )
    lacking = [name for name in findings if name not in columns]
    if lacking:
        faults.notes.append(f"{where} has no column for {', '.join(lacking)}.")
    unused = sorted(filled - taken)
    if unused:
        names = [table.columns[at] for at in unused]
        shown = (
            repr(name) if name and looks_like_name(name) else f"column {at + 1}"
            for at, name in zip(unused, names, strict=True)
        )
        faults.notes.append(
            f"Warning: {where} has filled columns that were ignored: {', '.join(shown)}. If one "
            "is a finding, restore its name or add it to findings.yaml, and add the file again."
        )
