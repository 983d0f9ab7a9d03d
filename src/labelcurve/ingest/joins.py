"""Join a second file's rows to the reports, by id."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np

from labelcurve.core.corpus import Report, Rows
from labelcurve.core.errors import UserError
from labelcurve.core.identity import AMBIGUOUS, NO_MATCH, match_ids
from labelcurve.ingest.collections import chexpert_plus
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.source_settings import Source
from labelcurve.ingest.tables.damage import ROUNDED, ROUNDED_ADVICE
from labelcurve.ingest.tables.id_columns import ID, PATIENT
from labelcurve.ingest.tables.report_table import OBVIOUS
from labelcurve.ingest.tables.table import Row, Table, read_table


@dataclass(frozen=True)
class SecondFile:
    table: Table
    rows: list[Row]
    id_column: int
    reports: Rows  # for each row, the report with its id, or -1

    def without_strays(self) -> Self:
        """Only the rows that belong to a report."""
        ours = self.reports >= 0
        return replace(self, rows=[*compress(self.rows, ours)], reports=self.reports[ours])


def join_by_id(path: Path, source: Source, known: Sequence[Report], faults: Faults) -> SecondFile:
    """Join on the column that `source` names, or else on the id that finds the most reports."""
    names = [*filter(None, [source.id]), chexpert_plus.IMAGE, *ID.names]
    table = read_table(path, [*OBVIOUS, *names, *(source.labels or ())])
    rows = list(table.rows(faults))
    known_ids = [each.id for each in known]
    exact = set(known_ids)

    def matches(column: int) -> Rows:
        cells = (row.cells[column].strip() for row in rows)
        wanted = [cell if cell in exact else _as_id(cell) for cell in cells]
        return np.array(match_ids(wanted, known_ids), dtype=np.intp)

    candidates = set(table.present(names).values())
    columns = [
        *(sorted(candidates) or [PATIENT.find(table) or 0]),
        ID.by_pattern(table),
    ]
    matched = {column: matches(column) for column in columns if column is not None}
    column = table.find(source.id) if source.id else None
    if column is None:
        column = max(matched, key=lambda at: len(set(matched[at].tolist()) - {NO_MATCH, AMBIGUOUS}))
    reports = matched[column]
    ids = [*known_ids, *(row.cells[column].strip() for row in rows)]
    if any(map(ROUNDED.fullmatch, ids)):
        raise UserError(
            f"A spreadsheet has rounded the ids in {path} or {source.path}, to a form like "
            f"1.23E+15, so the two cannot be joined. {ROUNDED_ADVICE}"
        )
    for at in np.flatnonzero(reports == AMBIGUOUS):
        faults.add(
            f"{table.place(rows[at].number, column)}: it is not clear which report has this id, "
            "since others differ from it only in leading zeros or letter case. Save ids as text in "
            "both files."
        )
    reports = np.maximum(reports, NO_MATCH)
    if (reports == NO_MATCH).all():
        faults.raise_any()
        raise UserError(
            f"No id in {path} is that of a report in {source.path}. Both need a column with the "
            f"same ids: name it with --id. {table.listing()}"
        )
    return SecondFile(table, rows, column, reports)


def _as_id(cell: str) -> str:
    """A report's id, from its file's name or an image's path."""
    return re.sub(r"(?i)^(?:.*[/\\])?(.*)\.(?:txt|pdf)$", r"\1", chexpert_plus.study_of(cell[:300]))
