"""Any table as rows of strings: CSV, a workbook, HTML, Parquet or JSON, plain or compressed."""

import difflib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from labelcurve.core.errors import UserError
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.tables.files import existing
from labelcurve.ingest.tables.grids import RawCells, grids_in
from labelcurve.ingest.tables.headers import HEADER_WITHIN as HEADER_WITHIN
from labelcurve.ingest.tables.headers import Fit, filled, first_rows, fit
from labelcurve.ingest.tables.headers import Row as Row
from labelcurve.ingest.tables.headers import column_key as column_key
from labelcurve.ingest.tables.headers import looks_like_name as looks_like_name
from labelcurve.ingest.tables.parts import (
    column_names,
    column_order,
    part_name,
    parts_of,
    rows_of_parts,
)


@dataclass(frozen=True)
class Table:
    path: Path
    kind: str  # how it was read, in words
    columns: tuple[str, ...]
    read: Callable[[Faults], Iterator[Row]]
    zipped_files: bool = False  # several, which may be copies of one another
    parts_of: Callable[[Sequence[Row]], list[str]] | None = None  # each row's sheet or file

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

    def present(self, names: Iterable[str]) -> dict[str, int]:
        """The column of each of these names that the table has."""
        found = {name: self.find(name) for name in names}
        return {name: at for name, at in found.items() if at is not None}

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

    def shown(self, column: int) -> str:
        name = self.columns[column]
        return repr(name) if name and looks_like_name(name) else f"column {column + 1}"

    def place(self, row: int, column: int) -> str:
        return f"{self.path}, row {row}, column {self.shown(column).removeprefix('column ')}"


def read_table(path: Path, expected: Iterable[str] = (), header: bool = True) -> Table:
    """Open a table. `expected` column names help to find its sheet, delimiter and header row.

    Titles above the header and empty rows are skipped, but in a table of one column an empty
    row is a row. With `header=False` the file is one column, `text`, from its first row on.
    """
    path = existing(path)
    grids = grids_in(path)
    shown = [grid for grid in grids if not grid.hidden] or grids[:1]
    if not header:
        only = Fit((), _one_column(path, shown), Row(0, [""]))
        return Table(path, only.grid.kind, ("text",), partial(rows_of_parts, path, [only], grids))
    keys = {column_key(name) for name in expected}
    fits = [_best(fit(grid, keys) for grid in ways) for _, ways in groupby(shown, part_name)]
    best = _best(fits) if fits else None
    if best is None or best.header is None:
        raise UserError(f"{path} is empty. Save the table with a header row and its rows.")
    if best.header_missing:
        raise UserError(
            f"{path}: the header seems to be missing, since row {best.header.number} looks like "
            "data and not like column names. Please add a header row, such as `id,patient,text`."
        )
    parts = [each for each in fits if each is best or column_order(best, each)]
    columns = tuple(" ".join(name.split()) for name in column_names(best))
    rivals = sum(each.score[0] == best.score[0] > 0 for each in fits if each not in parts)

    def rows(faults: Faults) -> Iterator[Row]:
        faults.warn(rivals, "sheet", "Left out {} that may hold reports too, under other columns.")
        return rows_of_parts(path, parts, grids, faults, order_of=best)

    kind = best.grid.kind
    if len(parts) > 1:
        kind += f" and {len(parts) - 1} more"
    return Table(path, kind, columns, rows, bool(best.grid.member), partial(parts_of, parts))


def _best(fits: Iterable[Fit]) -> Fit:
    return max(fits, key=lambda each: each.score)


def _one_column(path: Path, grids: list[RawCells]) -> RawCells:
    """A delimiter is part of the text, unless every row has it before an empty cell or by an id."""
    whole = next((grid for grid in grids if not grid.divides), None)
    for grid in grids if whole else grids[:1]:
        rows = [row.cells for row in first_rows(grid)]
        if not rows or min(map(len, rows)) < 2:
            continue
        if not any(filled(cells[1:]) for cells in rows):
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
