"""The column of a finding that is declared with choices."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from labelcurve.corpus.findings import Finding, Findings
from labelcurve.corpus.names import label_name
from labelcurve.readers.faults import Faults
from labelcurve.readers.labels.cells import Cell, read_cell
from labelcurve.readers.labels.codes import code_of
from labelcurve.readers.labels.columns import Codes
from labelcurve.readers.tables.table import Row, Table

# Beside the position of an answer in its finding's `values`.
NOT_ANSWERED, NOT_SURE = -1, -2
Values = NDArray[np.int8]


def has_choices(column: str, findings: Findings) -> bool:
    return bool(findings.get(label_name(column), Finding()).choices)


def read_choices(
    table: Table,
    rows: Sequence[Row],
    columns: Iterable[int],
    findings: Findings,
    codes: Codes,
    faults: Faults,
) -> dict[str, Values]:
    """By finding, each row's answer."""
    answers: dict[str, Values] = {}
    for at in columns:
        name = label_name(table.columns[at])
        if name in answers:
            faults.add(f"{table.path}: two columns give the finding {name!r}. Rename one.")
        finding = findings[name]
        meaning = {cell: _value(cell, finding, codes) for cell in {row.cells[at] for row in rows}}
        values = [meaning[row.cells[at]] for row in rows]
        for row in (row for row, value in zip(rows, values, strict=True) if value is None):
            faults.add(
                f"{table.place(row.number, at)}: not a choice of {name}. Write one of "
                f"{', '.join(finding.choices)}, or unsure, or nothing; or add it to the choices."
            )
        answers[name] = np.array([NOT_ANSWERED if v is None else v for v in values], dtype=np.int8)
        unsure = int((answers[name] == NOT_SURE).sum())
        faults.note(unsure, "unsure cell", f"Read {{}} of {table.shown(at)} as unlabelled.")
    return answers


def _value(cell: str, finding: Finding, codes: Codes) -> int | None:
    if (choice := finding.choice(cell) or finding.choice(code_of(cell))) is not None:
        return finding.choices.index(choice)
    coded = {code_of(code): meaning for code, meaning in codes.items()}.get(code_of(cell))
    if coded == "unlabelled" or read_cell(cell) == Cell.BLANK:
        return NOT_ANSWERED
    return NOT_SURE if coded == "uncertain" or read_cell(cell) == Cell.UNCERTAIN else None
