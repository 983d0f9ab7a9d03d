"""A labeler's answers on a study's labels: from a rule set, or from another labeler's file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from labelcurve.corpus.corpus import Report
from labelcurve.corpus.names import label_name
from labelcurve.errors import UserError
from labelcurve.labelers.rules.engine import RuleEngine
from labelcurve.readers.faults import Faults
from labelcurve.readers.joins import join_by_id
from labelcurve.readers.labels.cells import Cell, read_cell
from labelcurve.readers.labels.maps import chexpert_columns
from labelcurve.readers.source_settings import Source
from labelcurve.storage import atomic_file

FORMAT_VERSION = 1

_WEAKEST_FIRST = np.array([Cell.BLANK, Cell.NEGATIVE, Cell.UNCERTAIN, Cell.POSITIVE], dtype=np.int8)
_STRENGTH = {None: 0} | {int(cell): strength for strength, cell in enumerate(_WEAKEST_FIRST)}


@dataclass(frozen=True, eq=False)
class Answers:
    """A row a report and a column a label: 1, -1, 0, or -2 for not mentioned."""

    label_names: NDArray[np.str_]
    covered: NDArray[np.bool_]  # the labels that the labeler knows
    keys: NDArray[np.str_]
    answers: NDArray[np.int8]

    def save(self, path: Path) -> None:
        with atomic_file(path) as partial:
            np.savez_compressed(partial, format_version=FORMAT_VERSION, **vars(self))


def answers_of_rules(
    labeler: RuleEngine, reports: Sequence[Report], labels: Sequence[str]
) -> Answers:
    columns = _columns(labeler.label_names, labels, "The rule set")
    strengths = [[_STRENGTH[answer] for answer in labeler.label(report.raw)] for report in reports]
    return _merged(np.array(strengths), columns, reports, labels)


def answers_in_file(
    path: Path, id_column: str | None, reports: Sequence[Report], labels: Sequence[str]
) -> Answers:
    """Every report needs a row, found by its id. Other rows and columns are ignored."""
    faults = Faults()
    study = Source(path=Path("the test set"), id=id_column, labels=tuple(labels))
    joined = join_by_id(path, study, reports, faults)
    table = joined.table
    if id_column:
        table.column(id_column)
    columns = _columns(table.columns, labels, str(path))
    used = sorted({column for parts in columns for column in parts})
    by_id: dict[str, list[int]] = {}
    for row, report in zip(joined.rows, joined.reports, strict=True):
        if report < 0:
            continue
        strengths = [0] * len(table.columns)
        for column in used:
            if (cell := read_cell(row.cells[column])) is None:
                faults.add(f"{table.place(row.number, column)}: write 1, 0, -1 or nothing.")
            strengths[column] = _STRENGTH[cell]
        if by_id.setdefault(reports[report].id, strengths) != strengths:
            place = table.place(row.number, joined.id_column)
            faults.add(f"{place}: an earlier row gives this id other labels. Keep one of them.")
    if missing := sum(report.id not in by_id for report in reports):
        faults.add(
            f"{path} has no row for {missing:,} of the {len(reports):,} test reports. "
            "Run that labeler on them all: it is scored on the same reports as the models."
        )
    faults.raise_any()
    return _merged(np.array([by_id[report.id] for report in reports]), columns, reports, labels)


def _columns(own: Sequence[str], labels: Sequence[str], owner: str) -> list[list[int]]:
    """For each of the study's labels, the labeler's columns that make it up."""
    names = [label_name(name[:200]) for name in own]
    parts = {name: [column] for column, name in enumerate(names)}
    # A study that keeps CheXpert's own labels apart is answered label for label.
    if "cardiomegaly" not in labels:
        parts |= chexpert_columns(names) or {}
    if parts.keys().isdisjoint(labels):
        raise UserError(
            f"{owner} has none of the study's labels ({', '.join(labels)}). "
            "Give its labels the same names."
        )
    return [parts.get(label, []) for label in labels]


def _merged(
    strengths: NDArray[np.int_],
    columns: list[list[int]],
    reports: Sequence[Report],
    labels: Sequence[str],
) -> Answers:
    strongest = [strengths[:, parts].max(axis=1, initial=0) for parts in columns]
    return Answers(
        np.array(labels),
        np.array([bool(parts) for parts in columns]),
        np.array([report.key for report in reports]),
        _WEAKEST_FIRST[np.column_stack(strongest)],
    )
