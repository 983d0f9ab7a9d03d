"""The result with a row for each report."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from labelcurve.annotation.study_result import ResultRows, StudyResult
from labelcurve.core.archive_parts import names_something
from labelcurve.core.dates import Times
from labelcurve.core.findings import Finding
from labelcurve.output.export.columns import (
    Batch,
    Column,
    Table,
    answer_cells,
    date_cells,
    described,
    probability_cells,
    source_cells,
)


def report_table(result: StudyResult, times: Times | None, evidence: bool) -> Table:
    """`times` has one for each stored row. Without them, dates stay as the pool spells them."""
    columns = [
        Column("id", "id", "The report's id"),
        Column("patient", "id", "The patient's id"),
        Column("date", "text" if times is None else "date", "The report's date"),
    ]
    for name, finding in result.findings.items():
        columns += _columns_of(name, finding, evidence)
    return Table("reports", columns, _batches(result, times, evidence))


def _columns_of(name: str, finding: Finding, evidence: bool) -> Iterator[Column]:
    of_what = "is yes" if finding.kind == "yes/no" else "is right"
    yield Column(name, finding.kind, described(name, finding), finding)
    yield Column(f"{name}_probability", "probability", f"The probability that {name} {of_what}")
    yield Column(f"{name}_source", "source", f"Who answered {name}")
    if evidence:
        yield Column(f"{name}_evidence", "quote", f"The words behind the model's answer to {name}")
        yield Column(f"{name}_start", "integer", "Where those words start in the report, from 0")
        yield Column(f"{name}_end", "integer", "Where they end")


def _batches(result: StudyResult, times: Times | None, evidence: bool) -> Iterator[Batch]:
    fields = ["key", "id", "patient", "patient_mark", "date"]
    if evidence:
        fields += ["text", "cell"]
    for table, rows, stored_rows in result.archive.tables_with_empty(fields):
        some = result.of(rows, table)
        named = names_something(table["patient_mark"].to_numpy())
        cells = [
            table["id"].combine_chunks(),
            pc.if_else(named, table["patient"].combine_chunks(), None),
            table["date"].combine_chunks() if times is None else date_cells(times[stored_rows]),
        ]
        for at, (name, finding) in enumerate(result.findings.items()):
            cells.append(answer_cells(finding, some.answers[:, at]))
            cells.append(probability_cells(some.probabilities[:, at]))
            cells.append(source_cells(some.sources[:, at]))
            if evidence:
                cells += _evidence_cells(some, name, at)
        yield cells


def _evidence_cells(some: ResultRows, name: str, at: int) -> list[pa.Array]:
    found = some.evidence(name, at)
    return [
        pa.array([each.words if each else None for each in found], pa.string()),
        pa.array([each.start if each else None for each in found], pa.int64()),
        pa.array([each.end if each else None for each in found], pa.int64()),
    ]
