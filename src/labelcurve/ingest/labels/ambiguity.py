"""Label columns that can be read in more than one way. Ask, and do not guess."""

from collections.abc import Iterable, Sequence

import numpy as np

from labelcurve.core.counts import counted
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.labels.cells import Cell
from labelcurve.ingest.labels.codes import HOW_TO_SAY, code_of, small_numbers
from labelcurve.ingest.labels.columns import OTHER_VALUES, tally_of
from labelcurve.ingest.labels.maps import chexpert_columns
from labelcurve.ingest.labels.marks import Marks
from labelcurve.ingest.source_settings import Source
from labelcurve.ingest.tables.table import Row, Table

BY_CHANCE = 0.001  # a run of uncertain rows that is less likely than this has another cause


def set_aside_coded(
    table: Table, rows: Sequence[Row], chosen: list[int], left_out: dict[int, str], faults: Faults
) -> list[int]:
    """Warn of columns that were left out and seem to be coded labels. Returns the chosen rest."""
    others = (at for at, reason in left_out.items() if reason == OTHER_VALUES)
    numbers = {at: small_numbers(tally_of(rows, at)) for at in others}
    coded = {at: codes for at, codes in numbers.items() if codes}
    if not coded:
        return chosen
    values = sorted({code for codes in coded.values() for code in codes})
    # Among columns of 1 and 2, a column of nothing but 1 may say no throughout.
    ones = [at for at in chosen if {code_of(row.cells[at]) for row in rows} == {"1"}]
    if 0 in values or 1 not in values or len(rows) == 1:
        ones = []
    faults.warnings.append(
        f"Not read as labels, since the codes {', '.join(map(str, values))} are ambiguous: "
        f"{_named(table, sorted([*coded, *ones]))}. {HOW_TO_SAY}"
    )
    return [at for at in chosen if at not in ones]


def check_minus_one(
    table: Table, rows: Sequence[Row], marks: Marks, source: Source, faults: Faults
) -> None:
    """-1 is uncertain in CheXpert's convention, but also stands for no, and for unread."""
    if "-1" in map(code_of, source.codes) or source.uncertain != "positive":
        return
    minus = marks.cells == Cell.UNCERTAIN
    for row, label in np.argwhere(minus):
        minus[row, label] = code_of(rows[row].cells[marks.columns[label]]) == "-1"
    if not minus.any():
        return
    marked = (marks.cells > Cell.BLANK).any(axis=1)
    cells = marks.cells[marked]
    two_valued = ((cells == Cell.POSITIVE) | minus[marked]).all(axis=0) & minus.any(axis=0)
    three_valued = (marks.cells == Cell.NEGATIVE).any(axis=0) & minus.any(axis=0)
    as_in_chexpert = three_valued.any() or chexpert_columns(marks.names)
    if len(cells) > 2 and two_valued.any() and not as_in_chexpert:
        question = (
            f"{_named(table, np.array(marks.columns)[two_valued])}: with only 1 and -1, it is "
            "ambiguous whether -1 means no, uncertain or unread. Say which, with --codes=-1=no, "
            "--codes=-1=uncertain or --codes=-1=unlabelled (`codes` in params.yaml)."
        )
        faults.add(f"{table.path}, {question}")
        return
    whole_rows = minus.all(axis=1)
    tail = len(rows) if whole_rows.all() else int(np.argmin(whole_rows[::-1]))
    share_above = whole_rows[: len(rows) - tail].sum() / max(1, len(rows) - tail)
    if tail >= 5 and share_above**tail < BY_CHANCE:
        faults.add(
            f"{table.path}: -1 fills the last {counted(tail, 'row')} and may mean unread, not "
            "uncertain. Say which, with --codes=-1=unlabelled or --codes=-1=uncertain (`codes` in "
            "params.yaml)."
        )
    elif whole_rows.mean() > 0.25:
        faults.warnings.append(
            f"-1 fills {counted(int(whole_rows.sum()), 'row')}, and was read as uncertain, which "
            "counts as positive. If it means unread, pass --codes=-1=unlabelled (`codes` in "
            "params.yaml)."
        )


def _named(table: Table, columns: Iterable[int]) -> str:
    return ", ".join(map(table.shown, columns))
