"""The rows of a file's parts: the sheets, tables or zipped files that share a header."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from labelcurve.core.counts import some_rows
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.tables.damage import holds_rows
from labelcurve.ingest.tables.grids import RawCells
from labelcurve.ingest.tables.headers import (
    Fit,
    Row,
    column_key,
    filled,
    first_rows,
)

_ROWS_A_PART = 10**9


class _NumberInPart(int):
    """A row's number where several sheets or files are read: unique, and printed with its part."""

    def __str__(self) -> str:
        part, row = divmod(self, _ROWS_A_PART)
        return f"{row} of part {part}"


def parts_of(parts: Sequence[Fit], rows: Sequence[Row]) -> list[str]:
    """The name of the sheet or file that each row is in."""
    member_of_rows = parts[0].grid.member_of_rows
    if member_of_rows:
        members = member_of_rows()
        return [members[row.number - 1] for row in rows]
    names = [part_name(part.grid) for part in parts]
    return [names[max(0, row.number // _ROWS_A_PART - 1)] for row in rows]


def part_name(grid: RawCells) -> str:
    return ", ".join(filter(None, [grid.member, grid.sheet]))


def column_names(part: Fit) -> list[str]:
    names = [name.strip() for name in part.header.cells] if part.header else []
    while len(names) > 1 and not names[-1]:
        names.pop()
    return names


def column_order(model: Fit, part: Fit) -> list[int] | None:
    """Where `part` has each column of `model`, or -1. None unless they name the same ones."""
    wanted, own = ([column_key(name) for name in column_names(each)] for each in (model, part))
    if wanted == own:
        return list(range(len(own)))
    if (
        len(set(wanted)) == len(wanted)
        and any(own)
        and sorted(filter(None, wanted)) == sorted(filter(None, own))
    ):
        return [own.index(key) if key else -1 for key in wanted]
    return None


def rows_of_parts(
    path: Path,
    parts: Sequence[Fit],
    grids: Sequence[RawCells],
    faults: Faults,
    order_of: Fit | None = None,
) -> Iterator[Row]:
    read = [part_name(part.grid) for part in parts]
    unread = {
        f"{part_name(grid)!r} (hidden)" if grid.hidden else repr(part_name(grid)): None
        for grid in grids
        if part_name(grid) not in read and (grid.columns or first_rows(grid))
    }
    if len(parts) > 1:
        listed = ", ".join(f"{name!r} (part {at})" for at, name in enumerate(read, 1))
        faults.notes.append(f"Read as one table, since they share a header: {listed}.")
    elif unread or parts[0].grid.member:
        faults.notes.append(f"Read {read[0]!r}.")
    if unread:
        faults.notes.append(
            f"Not read: {', '.join(unread)}. To have a sheet read too, give it the same columns "
            "and do not hide it."
        )
    for at, part in enumerate(parts, 1):
        rows = _rows(path, part, at if len(parts) > 1 else 0, faults)
        order = column_order(order_of, part) if order_of and part is not order_of else None
        if order:
            rows = (
                Row(number, [cells[at] if at >= 0 else "" for at in order])
                for number, cells in rows
            )
        yield from rows


def _rows(path: Path, part: Fit, position: int, faults: Faults) -> Iterator[Row]:
    """`position` is the part's among several, or 0."""
    grid, names, top = part.grid, column_names(part), part.header.number if part.header else 0
    width, number, held_back, swallowing = len(names), top, 0, []

    def place(row: int) -> int:
        return _NumberInPart(position * _ROWS_A_PART + row) if position else row

    try:
        for number, cells in enumerate(islice(grid.cells(True), top, None), top + 1):
            if grid.columns is None and not any(map(str.strip, cells)):
                if width > 1:
                    continue
                if not cells:
                    held_back += 1  # empty lines at the very end are no rows
                    continue
            yield from (Row(place(empty), [""]) for empty in range(number - held_back, number))
            held_back = 0
            if grid.delimiter and holds_rows(cells, grid.delimiter):
                swallowing.append(place(number))
            if len(cells) > width and filled(cells[width:]):
                faults.add(
                    f"{path}, row {place(number)}: more cells than the header's {width}. Name "
                    "every column, and put text that holds the delimiter in double quotes."
                )
            elif width == 1 or cells != names:  # joined files repeat their header
                yield Row(place(number), cells[:width] + [""] * (width - len(cells)))
    except csv.Error as error:
        faults.add(f"{path}, row {place(number + 1)}: {grid.explain(error)}")
    if swallowing:
        faults.warnings.append(
            f"In {some_rows(swallowing)}, one cell holds lines shaped like rows, so reports seem "
            'to be lost between two stray double quotes. Remove them, or write each as "" within '
            "a quoted cell."
        )
