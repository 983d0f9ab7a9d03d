"""An archive's parts: all rows of one user's file, in a Parquet file that never changes."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from labelcurve.core.corpus import Flags, Report, Rows
from labelcurve.core.identity import Marks, as_marks, id_mark, text_mark
from labelcurve.core.storage import atomic_file
from labelcurve.core.tidying import tidied
from labelcurve.core.versions import Versions

SCHEMA = pa.schema(
    [
        ("key", pa.uint64()),  # `Report.key`, as a number
        ("id", pa.string()),
        ("patient", pa.string()),
        ("date", pa.string()),  # as the file spells it
        ("text", pa.string()),
        ("cell", pa.string()),  # the text as the file has it, if reading only tidied it; or null
        ("columns", pa.map_(pa.string(), pa.string())),  # the file's other cells
        ("has_text", pa.bool_()),
        ("patient_mark", pa.uint64()),  # 0 if the file names no patient
        ("text_mark", pa.uint64()),
        ("id_mark", pa.uint64()),  # 0 if the file gives no id
        ("date_mark", pa.uint64()),
        ("length", pa.int32()),
        ("longest_replaced", pa.int32()),
    ]
)
_ADDENDUM = re.compile(r"\W{0,20}(\w+ )?addend", re.IGNORECASE)
# What exports write for a missing id. All such rows are not one patient's, or one report.
_PLACEHOLDERS = as_marks(map(id_mark, str.split(r"null na n/a nan none unknown #n/a \N - ? . -1")))


class Roles(NamedTuple):
    """Which of the reports' `columns` hold these, if any does."""

    id: str | None = None
    patient: str | None = None
    date: str | None = None
    text: str | None = None


def write_part(
    path: Path,
    batches: Iterable[Sequence[Report]],
    column_names: Sequence[str],
    roles: Roles,
    are_messages: bool,
) -> None:
    schema = SCHEMA.with_metadata({"column_names": json.dumps(list(column_names))})
    with (
        atomic_file(path) as partial,
        pq.ParquetWriter(partial, schema, compression="lz4", write_statistics=False) as writer,
    ):
        for batch in batches:
            cells = [dict(report.columns) for report in batch]
            # The cells, since a Report cannot tell a missing id or patient from a made-up one.
            ids, patients, dates, texts = (
                ["" if name is None else row[name] for row in cells] for name in roles
            )
            columns = [
                as_numbers(report.key for report in batch),
                [report.id for report in batch],
                [report.patient for report in batch],
                dates,
                [report.raw for report in batch],
                list(map(_untidy, texts, batch)),
                [[(name, row[name]) for name in column_names] for row in cells],
                [report.has_text for report in batch],
                _marks(patients),
                as_marks(text_mark(report.raw) for report in batch),
                _marks(ids),
                _marks(dates),
                [len(report.raw) for report in batch],
                [_longest_replaced(report.raw, are_messages) for report in batch],
            ]
            writer.write_table(pa.table(columns, schema=schema))


def read_versions(parts: Sequence[Path]) -> tuple[Versions, Rows, int]:
    """The rows with text, their places among all rows, and the number of all rows."""
    names = list(Versions.__dataclass_fields__)
    tables = []
    for path in parts:
        with pq.ParquetFile(path) as part:  # twice as fast as `read_table`, on many row groups
            tables.append(part.read([*names, "has_text"], use_threads=False))
    table = pa.concat_tables(tables)
    places = np.flatnonzero(table["has_text"].to_numpy())
    versions = Versions(*(table[name].to_numpy()[places] for name in names))
    for marks in (versions.id_mark, versions.patient_mark):
        marks[~names_something(marks)] = 0
    return versions, places, len(table)


def names_something(marks: Marks) -> Flags:
    """False for the mark of an empty id, or of a placeholder such as NULL."""
    return (marks != 0) & ~np.isin(marks, _PLACEHOLDERS)


def as_numbers(keys: Iterable[str]) -> Marks:
    return np.array([int(key, 16) for key in keys], dtype=np.uint64)


def _untidy(cell: str, report: Report) -> str | None:
    return cell if cell != report.raw and tidied(cell.strip()) == report.raw else None


def _longest_replaced(raw: str, is_message: bool) -> int:
    """An addendum may come without its report, and an HL7 or FHIR message with a single part."""
    if _ADDENDUM.match(raw):
        return len(raw) - 1
    return 2 * len(raw) if is_message else np.iinfo(np.int32).max


def _marks(cells: Sequence[str]) -> Marks:
    return as_marks(id_mark(cell) if cell.strip() else bytes(8) for cell in cells)
