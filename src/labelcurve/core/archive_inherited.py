"""What a correction keeps from the report that it replaces: all that its own file leaves out.

A file of corrections often has only ids and texts. Parts never change, so the completed cells
stand in the archive's folder, and are laid over a part's own as it is read.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from labelcurve.core.archive_parts import SCHEMA, names_something
from labelcurve.core.corpus import Rows

INHERITED = "inherited.parquet"
_FIELDS = ["patient", "patient_mark", "columns"]
_SCHEMA = pa.schema([("row", pa.int64()), *map(SCHEMA.field, _FIELDS)])

_Cells = dict[str, Any]


def write_inherited(folder: Path, parts: Sequence[Path], replaced_by: Mapping[int, int]) -> None:
    """`replaced_by` is by stored row. No file is written if every correction is complete."""
    cells = _read(parts, np.unique([*replaced_by, *replaced_by.values()]))
    completed = []
    for old, new in sorted(replaced_by.items(), key=lambda pair: pair[1]):
        own, cells[new] = cells[new], _completed(cells[new], cells[old])
        if cells[new] != own:
            completed.append({"row": new, **cells[new]})
    if completed:
        pq.write_table(pa.Table.from_pylist(completed, _SCHEMA), folder / INHERITED)


def read_inherited(folder: Path) -> pa.Table | None:
    path = folder / INHERITED
    return pq.ParquetFile(path).read(use_threads=False) if path.exists() else None


def with_inherited(table: pa.Table, start: int, inherited: pa.Table) -> pa.Table:
    """`table` holds the stored rows from `start` on."""
    first, end = np.searchsorted(inherited["row"].to_numpy(), [start, start + len(table)])
    if first == end:
        return table
    own, order = inherited[first:end], np.arange(len(table))
    order[own["row"].to_numpy() - start] = len(table) + np.arange(len(own))
    for at, name in enumerate(table.column_names):
        if name in _FIELDS:
            both = pa.concat_arrays([*table[name].chunks, *own[name].chunks])
            table = table.set_column(at, table.field(at), both.take(order))
    return table


def _completed(own: _Cells, earlier: _Cells) -> _Cells:
    has_patient = names_something(np.array([own["patient_mark"]], dtype=np.uint64))[0]
    columns = dict(own["columns"])
    for name, cell in earlier["columns"]:
        if cell and not columns.get(name):
            columns[name] = cell
    return {**(own if has_patient else earlier), "columns": list(columns.items())}


def _read(parts: Sequence[Path], rows: Rows) -> dict[int, _Cells]:
    """Only the row groups that hold these rows, which ascend."""
    found: dict[int, _Cells] = {}
    end = 0
    for path in parts if len(rows) else ():
        with pq.ParquetFile(path) as part:
            for group in range(part.num_row_groups):
                start, end = end, end + part.metadata.row_group(group).num_rows
                own = rows[np.searchsorted(rows, start) : np.searchsorted(rows, end)]
                if len(own):
                    table = part.read_row_group(group, columns=_FIELDS, use_threads=False)
                    found.update(
                        zip(own.tolist(), table.take(own - start).to_pylist(), strict=True)
                    )
    return found
