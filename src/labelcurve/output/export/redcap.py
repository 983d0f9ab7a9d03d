"""A table as a REDCap import file and its data dictionary."""

import html
import logging
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelcurve.core.counts import counted
from labelcurve.core.errors import UserError
from labelcurve.output.export.columns import SOURCES, Batch, Column, Table

logger = logging.getLogger(__name__)

RECORD_ID, FORM = "record_id", "report_findings"
HEADER = {
    "name": "Variable / Field Name",
    "form": "Form Name",
    "section": "Section Header",
    "type": "Field Type",
    "label": "Field Label",
    "choices": "Choices, Calculations, OR Slider Labels",
    "note": "Field Note",
    "validation": "Text Validation Type OR Show Slider Number",
    "min": "Text Validation Min",
    "max": "Text Validation Max",
    "identifier": "Identifier?",
    "branching": "Branching Logic (Show field only if...)",
    "required": "Required Field?",
    "alignment": "Custom Alignment",
    "number": "Question Number (surveys only)",
    "matrix": "Matrix Group Name",
    "ranking": "Matrix Ranking?",
    "annotation": "Field Annotation",
}
_FIELDS: dict[str, dict[str, str]] = {
    "id": {"type": "text", "identifier": "y"},
    "text": {"type": "text", "identifier": "y"},
    "date": {"type": "text", "validation": "date_ymd", "identifier": "y"},
    "integer": {"type": "text", "validation": "integer"},
    "yes/no": {"type": "yesno"},
    "choice": {"type": "dropdown"},
    "number": {"type": "text", "validation": "number"},
    "probability": {"type": "text", "validation": "number", "min": "0", "max": "1"},
    "source": {"type": "dropdown", "choices": " | ".join(f"{name}, {name}" for name in SOURCES)},
    "quote": {"type": "notes", "identifier": "y"},
}
_LONGEST_NAME = 90  # REDCap allows 100 characters, and a number may have to follow


def import_table(table: Table) -> Table:
    """The first column becomes the record's id, and each choice its code."""
    names = _variable_names(table.columns)
    columns = [
        replace(
            column,
            name=names[column.name],
            kind="integer" if column.kind == "choice" else column.kind,
        )
        for column in table.columns
    ]
    return Table("records", columns, _records(table))


def _records(table: Table) -> Iterator[Batch]:
    ids, unnamed = [], 0
    for batch in table.batches:
        named = pc.fill_null(pc.not_equal(batch[0], ""), False)
        unnamed += named.false_count
        kept = [cells.filter(named) for cells in batch]
        ids.append(kept[0])
        yield list(map(_coded, table.columns, kept))
    every_id = pc.utf8_lower(pa.chunked_array(ids, pa.string()))  # as REDCap compares them
    repeated = len(every_id) - pc.count_distinct(every_id).as_py()
    if repeated:
        raise UserError(
            f"REDCap needs one row for each id, and {counted(repeated, 'row')} would overwrite an "
            "earlier one. Give each report in the pool its own id, or export by patient.",
            "That is --per patient.",
        )
    if unnamed:
        logger.warning(
            f"Warning: Left out {counted(unnamed, 'row')} with an empty {table.columns[0].name}, "
            "which REDCap needs as the record's id."
        )


def _coded(column: Column, cells: pa.Array) -> pa.Array:
    if column.kind != "choice" or column.finding is None:
        return cells
    return pc.add(pc.index_in(cells, pa.array(column.finding.choices)), np.int64(1))


def dictionary_table(table: Table) -> Table:
    names = _variable_names(table.columns)
    rows = [_field(column, names, table.title == "reports") for column in table.columns]
    cells = [pa.array([row.get(key) for row in rows], pa.string()) for key in HEADER]
    return Table("fields", [Column(title, "text") for title in HEADER.values()], [cells])


def _field(column: Column, names: Mapping[str, str], by_report: bool) -> dict[str, str]:
    field = {"name": names[column.name], "form": FORM, "label": _label(column.meaning)}
    finding = column.finding
    if finding and finding.choices:
        labels = (_label(choice).replace("|", "&#124;") for choice in finding.choices)
        field["choices"] = " | ".join(f"{code}, {label}" for code, label in enumerate(labels, 1))
    if finding and finding.when in names and by_report:
        field["branching"] = f"[{names[finding.when]}] = '1'"
    return field | _FIELDS[column.kind]


def _label(text: str) -> str:
    """REDCap shows a label as HTML."""
    return html.escape(" ".join(text.split()), quote=False)


def _variable_names(columns: Sequence[Column]) -> dict[str, str]:
    """REDCap takes only ASCII letters, digits and single underscores, and a letter first."""
    names = {columns[0].name: RECORD_ID}
    for column in columns[1:]:
        plain = unicodedata.normalize("NFKD", column.name).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall("[a-z0-9]+", plain[:_LONGEST_NAME]))
        if not re.match("[a-z]", plain) or stem.startswith("redcap_"):
            stem = f"finding_{stem}".rstrip("_")
        name, number = stem, 1
        while name in (*names.values(), f"{FORM}_complete"):
            number += 1
            name = f"{stem}_{number}"
        names[column.name] = name
    return names
