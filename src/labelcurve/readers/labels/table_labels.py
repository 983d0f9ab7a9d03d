"""The labels in a table's rows, under a source's settings."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from labelcurve.corpus.corpus import Flags, Rows
from labelcurve.corpus.counts import counted
from labelcurve.readers.faults import Faults
from labelcurve.readers.labels.ambiguity import check_minus_one, set_aside_coded
from labelcurve.readers.labels.blanks import blanks_as_negative, blanks_of_annotators
from labelcurve.readers.labels.cells import Cell, read_cell
from labelcurve.readers.labels.codes import are_coded, code_of
from labelcurve.readers.labels.columns import choose_label_columns, tally_of
from labelcurve.readers.labels.forms import mark_unopened, status_columns
from labelcurve.readers.labels.maps import any_part, chexpert_columns
from labelcurve.readers.labels.marks import Marks, read_marks
from labelcurve.readers.source_settings import Source
from labelcurve.readers.tables.table import Row, Table

_RULE_OUTPUT = re.compile(r"chexpert|negbio|chexbert|_fixed\.json|labeled_reports", re.IGNORECASE)


@dataclass(frozen=True)
class Labels:
    """`positive` and `known` have a row for each row given, and a column a label."""

    names: tuple[str, ...]
    positive: Flags
    known: Flags
    one_name_a_row: bool  # so a report may take several rows to name its labels
    detected: dict[str, Any]  # the settings that would give this reading
    notes: list[str]


def read_labels(
    table: Table,
    rows: Sequence[Row],
    reports: Rows,
    free: Iterable[int],
    fixed: Sequence[int] | None,
    source: Source,
    faults: Faults,
) -> Labels:
    """Labels are the `fixed` columns of a known format, or are looked for among the `free` ones.

    `reports` says which report each row belongs to.
    """
    detected: dict[str, Any] = {}
    notes = []
    condition = source.labelled_if
    if not condition and {"accept", "answer"} <= set(table.columns):  # Prodigy's
        condition = detected["labelled_if"] = {"answer": "accept"}
    opened = np.ones(len(rows), dtype=bool)
    for name, value in condition.items():
        at = table.column(name)
        opened &= np.array([_same(row.cells[at], value) for row in rows], dtype=bool)
        free = [column for column in free if column != at]
        notes.append(f"Only rows whose {name!r} is {value!r} count as labelled.")
    rows = [row for row, is_open in zip(rows, opened, strict=True) if is_open]

    statuses = status_columns(table, rows) if fixed is None else []
    if fixed is not None and not source.labels:
        columns = list(fixed)
    else:
        free = [at for at in free if at not in statuses]
        columns, left_out = choose_label_columns(table, rows, free, source.labels, source.codes)
        columns = set_aside_coded(table, rows, columns, left_out, faults)
        detected["labels"] = tuple(table.columns[at] for at in columns) or None
        statuses = [at for at in statuses if at not in columns]
        notes += _left_out(table, left_out | dict.fromkeys(statuses, "it is a form's status"))
    marks = read_marks(table, rows, columns, source, faults)
    notes += _codes_used(table, rows, marks, source)
    check_minus_one(table, rows, marks, source, faults)
    by_status = mark_unopened(
        table, rows, marks, statuses, source.legacy or bool(condition), faults
    )
    all_opened = by_status or bool(condition)

    # A known format says itself which rows are labelled.
    asked = "unlabelled" if fixed is not None and source.blank == "auto" else source.blank
    by_annotator = None
    if fixed is None and not all_opened:
        by_annotator = blanks_of_annotators(marks, asked, reports[opened], faults)
    if by_annotator:  # no value of `blank` gives this reading, so none is stored
        negative, sentence = by_annotator
        notes += [sentence] * bool(sentence)
    else:
        reading, negative, sentence = blanks_as_negative(marks, asked, all_opened)
        if sentence and (fixed is None or source.blank != "auto"):
            detected["blank"] = reading
            notes.append(sentence)
    uncertain = marks.cells == Cell.UNCERTAIN
    if uncertain.any():
        cells = counted(int(uncertain.sum()), "uncertain cell")
        notes.append(f"Read {cells} as {source.uncertain}; --uncertain changes that.")
    positive, known = np.zeros((2, len(opened), len(marks.names)), dtype=bool)
    positive[opened] = (marks.cells == Cell.POSITIVE) | uncertain & (source.uncertain == "positive")
    known[opened] = (marks.cells >= 0) | negative | uncertain & (source.uncertain != "unlabelled")
    labels = Labels(marks.names, positive, known, marks.one_name_a_row, detected, notes)

    parts = chexpert_columns(marks.names)
    if source.label_origin == "auto":
        by_rules = parts and (_RULE_OUTPUT.search(table.path.name) or _labeler_layout(table))
        detected["label_origin"] = "rules" if by_rules else "people"
    if parts and source.merge_chexpert:
        notes.append(
            "CheXpert's labels are merged into the paper's ten, without Edema or No Finding."
        )
        positive, known = any_part(list(parts.values()), positive, known)
        return replace(labels, names=tuple(parts), positive=positive, known=known)
    return labels


def _codes_used(table: Table, rows: Sequence[Row], marks: Marks, source: Source) -> list[str]:
    if not source.codes:
        return []
    columns = (at for at, listed in zip(marks.columns, marks.listed, strict=True) if not listed)
    coded = [table.shown(at) for at in columns if are_coded(tally_of(rows, at), source.codes)]
    meanings = ", ".join(f"{code} as {meaning}" for code, meaning in source.codes.items())
    return [f"Read {meanings} in {', '.join(coded) or 'no column'}."]


def _same(cell: str, value: str) -> bool:
    if read_cell(value) is not None:
        return read_cell(cell) == read_cell(value)
    return code_of(cell) == code_of(value)


def _labeler_layout(table: Table) -> bool:
    """The first column as the CheXpert labeler and CheXbert write it."""
    return table.columns[0] in ("Reports", "Report Impression")


def _left_out(table: Table, reasons: dict[int, str]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for at, reason in reasons.items():
        by_reason.setdefault(reason, []).append(table.shown(at))
    notes = [f"Left out ({reason}): {', '.join(names)}." for reason, names in by_reason.items()]
    if notes:
        notes[-1] += " To choose the labels yourself, name their columns with --labels."
    return notes
