"""Label Studio's JSON, JSON-MIN and CSV exports, as a row an annotation."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from labelcurve.errors import UserError
from labelcurve.readers.faults import Faults
from labelcurve.readers.labels.cells import read_cell, read_names
from labelcurve.readers.labels.columns import choose_label_columns
from labelcurve.readers.source_settings import ReportFile
from labelcurve.readers.tables.report_table import ReportTable, find_roles
from labelcurve.readers.tables.table import Row, Table

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_BOOKKEEPING = {"annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement"}
_NOTHING_CHOSEN = '["none"]'

Answers = dict[str, list[str]]  # the choices made under each question


def is_label_studio(table: Table) -> bool:
    nested = any(column.startswith("data.") for column in table.columns)
    flat = {"annotation_id", "annotator"} <= set(table.columns)
    return flat or (nested and "annotations" in table.columns)


def annotations_in(task: Mapping[str, str], questions: Collection[str]) -> list[Answers]:
    """The annotations in a row of an export, but for skipped ones. May raise any of MALFORMED.

    Only a flat export needs `questions`, since it does not say which columns are answers.
    """
    if "annotations" not in task:
        cells = {name: task.get(f"{name}.choices") or task.get(name) for name in questions}
        return [{name: _choices(cell) for name, cell in cells.items() if cell and cell.strip()}]
    return [
        {
            result["from_name"]: [str(choice) for choice in result["value"]["choices"]]
            for result in annotation["result"]
            if result.get("type", "choices") == "choices"
        }
        for annotation in json.loads(task["annotations"] or "[]")
        if not annotation.get("was_cancelled")
    ]


def _choices(cell: str) -> list[str]:
    """One choice is a bare string. Several are `{"choices": [...]}`, or in JSON-MIN the list."""
    if cell.lstrip().startswith('{"'):
        return [str(choice) for choice in json.loads(cell)["choices"]]
    return read_names(cell) if cell.startswith("[") else [cell]


def read_label_studio(table: Table, file: ReportFile) -> ReportTable:
    """A question answered yes or no is one label; the choices of any other are labels each."""
    if nested := "annotations" in table.columns:
        fields = {name[5:]: at for at, name in enumerate(table.columns) if name.startswith("data.")}
        if "id" in table.columns:  # the task's number, for data that has no id of its own
            fields.setdefault("task_id", table.column("id"))
    else:
        fields = {name: at for at, name in enumerate(table.columns) if name not in _BOOKKEEPING}
    asked = set() if nested else _flat_questions(table, file)
    annotations: list[tuple[Row, Answers | None]] = []  # None for a task that nobody finished
    for row in table.rows():
        task = dict(zip(table.columns, row.cells, strict=True))
        try:
            done = annotations_in(task, asked) if nested or task["annotation_id"].strip() else []
        except MALFORMED as error:
            raise UserError(
                f"{table.path}, task {row.number}: the annotations are not as Label Studio writes "
                "them. Export the project again as JSON."
            ) from error
        annotations += [(row, answers) for answers in done] or [(row, None)]
    answered = [answers for _, answers in annotations if answers]
    questions = sorted({question for answers in answered for question in answers})
    fields = {
        name: at for name, at in fields.items() if name.removesuffix(".choices") not in questions
    }
    yes_or_no = {
        question: all(
            read_cell(choice) is not None for a in answered for choice in a.get(question, ())
        )
        for question in questions
    }

    def cell(answers: Answers | None, question: str) -> str:
        if answers is None:
            return ""
        chosen = answers.get(question)
        if yes_or_no[question]:
            return " ".join(chosen or ())
        return json.dumps(chosen) if chosen else _NOTHING_CHOSEN

    def rows(_: Faults) -> Iterator[Row]:
        for row, answers in annotations:
            data = [row.cells[at] for at in fields.values()]
            yield Row(row.number, data + [cell(answers, question) for question in questions])

    columns = (*fields, *questions)
    data_only = Table(table.path, f"Label Studio ({table.kind})", tuple(fields), rows)
    return replace(
        find_roles(data_only, file),
        table=replace(data_only, columns=columns),
        labels=tuple(range(len(fields), len(columns))),
    )


def _flat_questions(table: Table, file: ReportFile) -> set[str]:
    """The columns that hold answers, told as the label columns of any table are."""
    rows, annotation = list(table.rows()), table.column("annotation_id")
    roles = find_roles(table, file)
    taken = {*roles.text, roles.id, roles.patient, roles.split}
    open_tasks = [row for row in rows if not row.cells[annotation].strip()]
    free = [
        at
        for at, name in enumerate(table.columns)
        if at not in taken and name not in _BOOKKEEPING and not any(r.cells[at] for r in open_tasks)
    ]
    # Several choices give JSON: in the same column in CSV, in a column of their own in JSON-MIN.
    several = {
        table.columns[at].removesuffix(".choices")
        for at in free
        if table.columns[at].endswith(".choices")
        or any(row.cells[at].startswith('{"choices"') for row in rows)
    }
    told = choose_label_columns(table, rows, free, getattr(file, "labels", None))[0]
    return several | {table.columns[at].removesuffix(".choices") for at in told}
