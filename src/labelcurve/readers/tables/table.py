"""Any table as rows of strings: CSV, TSV, Excel, Parquet or JSON, plain or compressed."""

import csv
import difflib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from labelcurve.corpus.names import label_name
from labelcurve.errors import UserError
from labelcurve.readers.faults import Faults
from labelcurve.readers.tables.files import existing
from labelcurve.readers.tables.grids import RawCells, grids_in

HEADER_WITHIN = 40  # rows


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: list[str]  # one a column


@dataclass(frozen=True)
class Table:
    path: Path
    kind: str  # how it was read, in words
    columns: tuple[str, ...]
    read: Callable[[Faults], Iterator[Row]]

    def rows(self, faults: Faults | None = None) -> Iterator[Row]:
        """Stream the rows. Faulty ones go to `faults`, or are raised together at the end."""
        own = Faults()
        yield from self.read(faults or own)
        own.raise_any()

    def find(self, *names: str) -> int | None:
        """The column with the first of these names, whatever its letter case and punctuation."""
        keys = [column_key(column) for column in self.columns]
        for name in names:
            exact = [at for at, column in enumerate(self.columns) if column == name]
            found = exact or [at for at, key in enumerate(keys) if key and key == column_key(name)]
            if len(found) > 1:
                raise UserError(f"{self.path} has {len(found)} columns named {name!r}. Rename one.")
            if found:
                return found[0]
        return None

    def column(self, name: str) -> int:
        """Like `find`, for a column that must be there."""
        found = self.find(name)
        if found is None:
            near = difflib.get_close_matches(name, filter(looks_like_name, self.columns), n=1)
            hint = f"Did you mean {near[0]!r}?" if near else self.listing()
            raise UserError(f"{self.path} has no column {name!r}. {hint}")
        return found

    def listing(self) -> str:
        """A sentence on the columns that quotes no report, even if the header is missing."""
        named = [column for column in self.columns if column]
        if all(map(looks_like_name, named)):
            return f"Its columns are: {', '.join(named[:60])}."
        return "Its first row does not look like column names: add a header row."

    def place(self, row: int, column: int) -> str:
        name = self.columns[column]
        shown = repr(name) if name and looks_like_name(name) else column + 1
        return f"{self.path}, row {row}, column {shown}"


def column_key(name: str) -> str:
    return label_name(name[:200]).replace("_", "")


def looks_like_name(cell: str) -> bool:
    """As against a cell of data, which no message may quote."""
    words = cell.split()
    sentence = len(words) > 5 or (len(words) > 1 and cell.endswith(".")) or ". " in cell[6:]
    return len(cell) <= 60 and not sentence and not cell.isdigit()


def read_table(path: Path, expected: Iterable[str] = (), header: bool = True) -> Table:
    """Open a table. `expected` column names help to find its sheet, delimiter and header row.

    Titles above the header and empty rows are skipped, but in a table of one column an empty
    row is a row. With `header=False` the file is one column, `text`, from its first row on.
    """
    path = existing(path)
    grids = grids_in(path)
    if not header:
        grid = _one_column(path, grids)
        return Table(path, grid.kind, ("text",), lambda faults: _rows(path, grid, 0, [""], faults))
    keys = {column_key(name) for name in expected}
    _, grid, top = max((_fit(grid, keys) for grid in grids), key=lambda fit: fit[0])
    if top is None:
        raise UserError(f"{path} is empty. Save the table with a header row and its rows.")
    names = [name.strip() for name in top.cells]
    while len(names) > 1 and not names[-1]:
        names.pop()
    columns = tuple(" ".join(name.split()) for name in names)
    return Table(
        path, grid.kind, columns, lambda faults: _rows(path, grid, top.number, names, faults)
    )


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _head(grid: RawCells) -> list[Row]:
    """The first rows that are not empty."""
    head = []
    try:
        for number, cells in enumerate(islice(grid.cells(False), 10 * HEADER_WITHIN), 1):
            if _filled(cells):
                head.append(Row(number, cells))
            if len(head) == HEADER_WITHIN:
                break
    except csv.Error:
        pass  # reading the rows says where
    return head


def _one_column(path: Path, grids: list[RawCells]) -> RawCells:
    """A delimiter is part of the text, unless every row has it before an empty cell or by an id."""
    whole = next((grid for grid in grids if grid.undivided), None)
    for grid in grids if whole else grids[:1]:
        rows = [row.cells for row in _head(grid)]
        if not rows or min(map(len, rows)) < 2:
            continue
        if not any(_filled(cells[1:]) for cells in rows):
            return grid
        columns = zip(*rows[1:], strict=False)  # the first row may be a header
        if not whole or any(all(map(_looks_like_id, column)) for column in columns):
            raise UserError(
                f"{path} has several columns. Save the reports alone, in one column with no "
                "header, or use `labelcurve label`, which takes a header and keeps ids."
            )
    return whole or grids[0]


def _looks_like_id(cell: str) -> bool:
    return len(cell.split()) == 1 and any(map(str.isdigit, cell))


def _fit(grid: RawCells, keys: set[str]) -> tuple[tuple[float, ...], RawCells, Row | None]:
    """How well this way of reading the file fits, and its header row."""
    if grid.columns is not None:
        return (), grid, Row(0, grid.columns) if grid.columns else None
    head = _head(grid)
    if not head:
        return (-1,), grid, None

    def known(row: Row) -> int:
        return len(keys.intersection(column_key(cell) for cell in row.cells if len(cell) < 80))

    widest = sorted(_filled(row.cells) for row in head)[len(head) * 3 // 4]
    wide = [row for row in head if _filled(row.cells) >= min(2, widest)]
    top = max(wide, key=lambda row: (known(row), known(row) and _filled(row.cells)))
    if not known(top):
        top = next(row for row in wide if _filled(row.cells) >= widest - (not row.cells[0]))
    below = [row for row in head if row.number > top.number]
    even = sum(len(row.cells) == len(top.cells) for row in below) / len(below) if below else 0
    named_on_top = top is head[0] and all(map(looks_like_name, top.cells))
    divided = _filled(top.cells) > 1
    return (known(top), divided and (even > 0.5 or named_on_top), grid.undivided, even), grid, top


def _rows(path: Path, grid: RawCells, top: int, names: list[str], faults: Faults) -> Iterator[Row]:
    width, number, held_back = len(names), top, 0
    try:
        for number, cells in enumerate(islice(grid.cells(True), top, None), top + 1):
            if grid.columns is None and not any(map(str.strip, cells)):
                if width > 1:
                    continue
                if not cells:
                    held_back += 1  # empty lines at the very end are no rows
                    continue
            yield from (Row(empty, [""]) for empty in range(number - held_back, number))
            held_back = 0
            if len(cells) > width and _filled(cells[width:]):
                faults.add(
                    f"{path}, row {number}: more cells than the header's {width}. Name every "
                    "column, and put text that holds the delimiter in double quotes."
                )
            elif width == 1 or cells != names:  # joined files repeat their header
                yield Row(number, cells[:width] + [""] * (width - len(cells)))
    except csv.Error as error:
        faults.add(f"{path}, row {number + 1}: {grid.explain(error)}")
