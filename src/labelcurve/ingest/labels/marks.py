"""The cells of a table's label columns, as a matrix."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labelcurve.core.errors import UserError
from labelcurve.core.names import label_name
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.labels.cells import NO_FINDING, Cell, read_names
from labelcurve.ingest.labels.codes import (
    HOW_TO_SAY,
    cell_reader,
    is_answer,
    small_numbers,
)
from labelcurve.ingest.labels.columns import (
    MAX_LABELS,
    Codes,
    holds_names,
    is_checkbox_list,
    is_number,
    separator_in,
    tally_of,
    unreadable,
)
from labelcurve.ingest.source_settings import Source
from labelcurve.ingest.tables.table import Row, Table

POOLED = re.compile("label|finding|diagnos|choice|class|categor|condition|tag")


@dataclass(frozen=True)
class Marks:
    """A `Cell` for each row and label."""

    names: tuple[str, ...]
    columns: tuple[int, ...]  # a label each: where it came from
    cells: NDArray[np.int8]
    listed: NDArray[np.bool_]  # a label each: it came from a column of names
    says_none: bool  # some row says "labelled, and nothing found"
    one_name_a_row: bool


def read_marks(
    table: Table, rows: Sequence[Row], columns: Sequence[int], source: Source, faults: Faults
) -> Marks:
    tallies = {at: tally_of(rows, at) for at in columns}
    lists = [at for at, tally in tallies.items() if is_list(tally, source.codes)]
    values = [at for at in columns if at not in lists]
    names = [label_name(table.columns[at]) for at in values]
    cells = np.full((len(rows), len(values)), Cell.BLANK, dtype=np.int8)
    for index, at in enumerate(values):
        cells[:, index] = _values(table, rows, at, tallies[at], source.codes, faults)
    for at in lists:
        if not holds_names(tallies[at]):
            raise UserError(
                f"{table.path}: column {at + 1} holds free text or more than {MAX_LABELS} names, "
                "so it gives no labels. Name other columns with --labels."
            )
    names_in = {at: _names_in(table.columns[at], tallies[at]) for at in lists}
    offered = {at: set().union(*each.values()) - NO_FINDING - {""} for at, each in names_in.items()}
    _check_choices(table, offered, faults)
    listed = _names_by_row(rows, names_in)
    found = sorted({name for row in listed for name in row or ()})
    ticks = [[Cell.BLANK if row is None else name in row for name in found] for row in listed]
    cells = np.hstack([cells, np.array(ticks, dtype=np.int8).reshape(len(rows), len(found))])
    normal = [at for at, name in enumerate(names) if name in NO_FINDING]
    _check_names(table, names + found, faults)
    return Marks(
        tuple(names + found),
        (*values, *(next(at for at in lists if name in offered[at]) for name in found)),
        cells,
        np.arange(cells.shape[1]) >= len(names),
        set() in listed or bool((cells[:, normal] == Cell.POSITIVE).any()),
        not values and all(len(row or ()) <= 1 for row in listed),
    )


def _values(
    table: Table,
    rows: Sequence[Row],
    column: int,
    tally: Counter[str],
    codes: Codes,
    faults: Faults,
) -> list[int]:
    read = cell_reader(tally, codes)
    meanings = {cell: read(cell) for cell in {row.cells[column] for row in rows}}
    odd = [row.number for row in rows if meanings[row.cells[column]] is None]
    numbers = small_numbers(tally)
    if len(odd) > 1 and numbers:
        faults.add(
            f"{table.place(odd[0], column)}: the column's codes {', '.join(map(str, numbers))} "
            f"are ambiguous. {HOW_TO_SAY}"
        )
    else:
        for number in odd:
            faults.add(
                f"{table.place(number, column)}: not a label value. Write 1 or 0 (or yes, no, x), "
                "-1 for uncertain, or nothing; or name the label columns with --labels, or say "
                "what other values mean with --codes."
            )
    cells = (meanings[row.cells[column]] for row in rows)
    return [Cell.BLANK if cell is None else cell for cell in cells]


def is_list(tally: Counter[str], codes: Codes) -> bool:
    odd = unreadable(tally, codes)
    if odd and is_checkbox_list(tally):
        return True
    return odd.total() * 2 > tally.total() and not all(map(is_number, odd))


def _names_in(column: str, tally: Counter[str]) -> dict[str, set[str]]:
    """By cell. Ticked codes are named as REDCap names their own columns: `findings_1`."""
    separator = separator_in(tally)
    prefix = f"{column} " if is_checkbox_list(tally) else ""
    return {
        cell: {label_name(prefix + name) for name in read_names(cell, separator)} for cell in tally
    }


def _check_choices(table: Table, offered: dict[int, set[str]], faults: Faults) -> None:
    """Where a column is one finding, its choices are answers, and must not become labels."""
    uses = Counter(name for names in offered.values() for name in names)
    for at, names in offered.items():
        if POOLED.search(table.columns[at].lower()):
            continue
        shared = len(names) <= 8 and any(uses[name] > 1 for name in names)
        if shared or any(len(name) > 1 and is_answer(name) for name in names):
            faults.add(
                f"{table.path}, {table.shown(at)}: its choices seem to be answers about one "
                f"finding, and their meaning is ambiguous. {HOW_TO_SAY} If the choices are "
                "findings, put the word `findings` in the column's name."
            )


def _names_by_row(
    rows: Sequence[Row], names_in: dict[int, dict[str, set[str]]]
) -> list[set[str] | None]:
    """None for a row that names nothing, not even "none"."""
    by_row: list[set[str] | None] = [None] * len(rows)
    for at, named in names_in.items():
        # Beside empty cells `[]` is an answer; without them, it may be a row that nobody opened.
        has_empty_cells = any(row.cells[at].strip() not in named for row in rows)
        for index, row in enumerate(rows):
            names = named.get(row.cells[at].strip())
            if names or (names is not None and has_empty_cells):
                by_row[index] = (by_row[index] or set()) | (names - NO_FINDING - {""})
    return by_row


def _check_names(table: Table, names: list[str], faults: Faults) -> None:
    if len(names) > MAX_LABELS:
        faults.add(f"{table.path} has more than {MAX_LABELS} labels. Choose some with --labels.")
    for name, count in Counter(names).items():
        if not 0 < len(name) <= 80:
            faults.add(f"{table.path}: a label needs a name of 1 to 80 letters or digits.")
        elif count > 1:
            faults.add(f"{table.path}: {count} columns give the label {name!r}. Rename one.")
        elif name in ("micro", "macro"):
            faults.add(
                f"{table.path}: {name!r} names an average in the results. Rename that label."
            )
