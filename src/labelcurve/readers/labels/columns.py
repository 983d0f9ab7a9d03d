"""Which columns of a table are labels, and their cells as a matrix."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labelcurve.corpus.names import label_name
from labelcurve.errors import UserError
from labelcurve.readers.faults import Faults
from labelcurve.readers.labels.cells import NO_FINDING, Cell, read_cell, read_names
from labelcurve.readers.labels.maps import chexpert_columns, is_chexpert_name
from labelcurve.readers.tables.table import Row, Table, column_key

MAX_LABELS = 300
_EMPTY = "it is empty"

# These describe the patient, the study or the labelling, even when coded 0 and 1.
_NOT_A_FINDING = re.compile(
    r"(.*_)?(age|sex|gender|male|female|date|time|year|month|day|id|fold|split|train|test|index|"
    r"count|view|annotator|labell?er|reviewer|reader|rater|reviewed|checked|done|labell?ed|"
    r"annotated|flagged|comments?|notes?|remarks?|hash|timestamp|inpatient|outpatient|portable|deceased)"
    r"|(sex|gender|date|num|number|n|unnamed)_.*|age_(years?|y|group|at|over|under|in)(_.*)?"
    r"|site|hospital|batch|round|row|no|nr|weight|race|ethnicity|smoker|answer"
    r"|alter|geschlecht|datum|befunder|edad|sexo|fecha|âge|sexe"
)
_NAMES = re.compile(r"(labels?|findinglabels?|tags?|accept|choices?)\d*")
_PERHAPS_NAMES = re.compile(r"(findings?|diagnos[ie]s|class(es)?|categor(y|ies)|conditions?)\d*")


@dataclass(frozen=True)
class Marks:
    """A `Cell` for each row and label."""

    names: tuple[str, ...]
    cells: NDArray[np.int8]
    listed: NDArray[np.bool_]  # a label each: it came from a column of names
    says_none: bool  # some row says "labelled, and nothing found"
    one_name_a_row: bool


def choose_label_columns(
    table: Table, rows: Sequence[Row], free: Iterable[int], named: Sequence[str] | None
) -> tuple[list[int], dict[int, str]]:
    """The label columns, and why each other one of `free` was left out."""
    if named:
        chosen = _named_columns(table, named)
        return chosen, {at: "not named as a label" for at in free if at not in chosen}
    reasons = {at: _why_no_label(table.columns[at], _tally(rows, at)) for at in free}
    chosen = [at for at, reason in reasons.items() if not reason]
    # An empty column among the labels is a finding that never came up.
    chexpert = chexpert_columns([label_name(column) for column in table.columns])
    chosen += [
        at
        for at, reason in reasons.items()
        if reason == _EMPTY
        and chosen
        and (
            chosen[0] < at < chosen[-1]
            or (chexpert and is_chexpert_name(label_name(table.columns[at])))
        )
    ]
    chosen.sort()
    if not chosen:
        perhaps = (at for at in reasons if _PERHAPS_NAMES.fullmatch(column_key(table.columns[at])))
        chosen = [at for at in perhaps if _holds_names(_tally(rows, at))]
    return chosen, {at: reason for at, reason in reasons.items() if at not in chosen}


def _named_columns(table: Table, named: Sequence[str]) -> list[int]:
    faults, chosen = Faults(), []
    for entry in named:
        for name in [entry] if table.find(entry) is not None else entry.split(","):
            try:
                chosen.append(table.column(name.strip()))
            except UserError as error:
                faults.add(str(error))
    faults.raise_any()
    return list(dict.fromkeys(chosen))


def _tally(rows: Sequence[Row], column: int) -> Counter[str]:
    """How often each value fills the column."""
    tally = Counter(row.cells[column].strip() for row in rows)
    return Counter(
        {cell: n for cell, n in tally.items() if len(cell) > 12 or read_cell(cell) != Cell.BLANK}
    )


def _unreadable(tally: Counter[str]) -> Counter[str]:
    return Counter(
        {cell: n for cell, n in tally.items() if len(cell) > 12 or read_cell(cell) is None}
    )


def _why_no_label(name: str, tally: Counter[str]) -> str:
    if not label_name(name):
        return "it has no name"
    if _NOT_A_FINDING.fullmatch(label_name(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))):
        return "its name is not that of a finding"
    if not tally:
        return _EMPTY
    odd = _unreadable(tally)
    numbers = sum(count for cell, count in odd.items() if _is_number(cell))
    # A few odd cells are slips, to be reported; many make it a grade or a count.
    if odd.total() * 2 <= tally.total() and numbers <= max(1, tally.total() // 10):
        return ""
    if _NAMES.fullmatch(column_key(name)) and _holds_names(tally):
        return ""
    return "it holds other values than yes and no"


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+\d.,]+", cell))


def _separator(cells: Iterable[str]) -> str:
    """Programs join names with | or #, so a comma beside those belongs to a name."""
    joined = "".join(cells)
    return next((f"[{sign}]" for sign in "|#" if sign in joined), r"[;,\n]")


def _holds_names(tally: Counter[str]) -> bool:
    separator = _separator(tally)
    names: set[str] = set()
    for cell in tally:
        names.update(name.lower() for name in read_names(cell, separator))
        if len(names) > MAX_LABELS:
            return False
    # Anything longer is free text, which must not become a name in shared tables.
    return bool(tally) and all(len(name) <= 80 and len(name.split()) <= 8 for name in names)


def read_marks(table: Table, rows: Sequence[Row], columns: Sequence[int], faults: Faults) -> Marks:
    tallies = {at: _tally(rows, at) for at in columns}
    lists = [at for at, tally in tallies.items() if _is_list(tally)]
    values = [at for at in columns if at not in lists]
    names = [label_name(table.columns[at]) for at in values]
    cells = np.full((len(rows), len(values)), Cell.BLANK, dtype=np.int8)
    for index, row in enumerate(rows if values else ()):
        read = [read_cell(row.cells[at]) for at in values]
        for at in (at for at, cell in zip(values, read, strict=True) if cell is None):
            faults.add(
                f"{table.place(row.number, at)}: not a label value. Write 1 or 0 (or yes, no, x), "
                "-1 for uncertain, or nothing; or name the label columns with --labels."
            )
        cells[index] = [Cell.BLANK if cell is None else cell for cell in read]
    for at in lists:
        if not _holds_names(tallies[at]):
            raise UserError(
                f"{table.path}: column {at + 1} holds free text or more than {MAX_LABELS} names, "
                "so it gives no labels. Name other columns with --labels."
            )
    listed = _names_by_row(rows, {at: tallies[at] for at in lists})
    found = sorted({name for row in listed for name in row or ()})
    ticks = [[Cell.BLANK if row is None else name in row for name in found] for row in listed]
    cells = np.hstack([cells, np.array(ticks, dtype=np.int8).reshape(len(rows), len(found))])
    normal = [at for at, name in enumerate(names) if name in NO_FINDING]
    _check_names(table, names + found, faults)
    return Marks(
        tuple(names + found),
        cells,
        np.arange(cells.shape[1]) >= len(names),
        set() in listed or bool((cells[:, normal] == Cell.POSITIVE).any()),
        not values and all(len(row or ()) <= 1 for row in listed),
    )


def _is_list(tally: Counter[str]) -> bool:
    odd = _unreadable(tally)
    return odd.total() * 2 > tally.total() and not all(map(_is_number, odd))


def _names_by_row(rows: Sequence[Row], tallies: dict[int, Counter[str]]) -> list[set[str] | None]:
    """None for a row that names nothing, not even "none"."""
    by_row: list[set[str] | None] = [None] * len(rows)
    for at, tally in tallies.items():
        separator = _separator(tally)
        named = {cell: set(map(label_name, read_names(cell, separator))) for cell in tally}
        # Beside empty cells `[]` is an answer; without them, it may be a row that nobody opened.
        has_empty_cells = tally.total() < len(rows)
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
