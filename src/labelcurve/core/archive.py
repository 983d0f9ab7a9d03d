"""The Archive: every report of the user's files, read once and kept in Parquet.

Each file becomes one part, which is never changed. An Archive is a list of parts, and has a folder
that says which of their rows are reports. All of it is private, and can be made again.
"""

import copy
import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from labelcurve.core.archive_index import (
    BY_KEY,
    MANIFEST,
    REPLACED_ROWS,
    STORED_ROWS,
    snapshot_of,
    sorted_by_key,
)
from labelcurve.core.archive_inherited import read_inherited, with_inherited
from labelcurve.core.archive_parts import as_numbers
from labelcurve.core.corpus import POOL, Flags, Report, Rows
from labelcurve.core.errors import UserError
from labelcurve.core.identity import Marks, as_marks, id_mark
from labelcurve.core.versions import Intake

_KEY = re.compile("[0-9a-f]{16}")


class Archive:
    """The distinct reports that have text, in the files' order. Rows count these from 0.

    Opening it reads no report, so a command pays only for those that it asks for.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder  # its name changes with anything in the archive, so caches go here
        manifest = json.loads((folder / MANIFEST).read_bytes())
        self.snapshot: str = manifest["snapshot"]  # the same for the same reports in any order
        self.n_without_text: int = manifest["n_without_text"]
        self.n_repeated: int = manifest["n_repeated"]  # rows with an earlier row's id and text
        self.n_with_patient: int = manifest["n_with_patient"]
        self.n_in_pool: int = manifest["n_in_pool"]  # before any update
        self.intakes = {int(n): Intake(**counts) for n, counts in manifest["intakes"].items()}
        self.parts = {int(n): folder.parent / name for n, name in manifest["parts"].items()}
        self.update = 0  # its number, in what `added_by` gives
        self._replaced = np.load(folder / REPLACED_ROWS)
        self._inherited = read_inherited(folder)
        self._stored_rows = np.load(folder / STORED_ROWS, mmap_mode="r")
        self._keys, self._rows_of_keys, self._patients = np.load(folder / BY_KEY, mmap_mode="r")
        # Held open, so that a running server keeps its reports when a newer archive replaces them.
        self._parts = [pq.ParquetFile(path) for path in self.parts.values()]
        self._groups = [(part, at) for part in self._parts for at in range(part.num_row_groups)]
        sizes = [part.metadata.row_group(at).num_rows for part, at in self._groups]
        self._starts = np.cumsum([0, *sizes])

    def __len__(self) -> int:
        return len(self._stored_rows)

    @property
    def keys(self) -> Marks:
        """Each report's."""
        keys = np.empty(len(self), dtype=np.uint64)
        keys[self._rows_of_keys] = self._keys
        return keys

    @property
    def patients(self) -> Marks:
        """Each report's, or 0 if its file names none."""
        patients = np.empty(len(self), dtype=np.uint64)
        patients[self._rows_of_keys] = self._patients
        return patients

    @property
    def stored_rows(self) -> Rows:
        """Each report's place among all rows of the files, empty and repeated ones included."""
        return np.asarray(self._stored_rows)

    @property
    def column_names(self) -> list[str]:
        """The files' other columns. They may hold anything, such as patients' names."""
        listed = (json.loads(part.schema_arrow.metadata[b"column_names"]) for part in self._parts)
        return list(dict.fromkeys(name for names in listed for name in names))

    def batches(
        self, columns: Sequence[str] = (), every_row: bool = False
    ) -> Iterator[list[Report]]:
        """All reports, with these other `columns`. `every_row` adds the empty and repeated rows."""
        for table in self.tables(_fields(columns), every_row):
            yield _as_reports(table, columns)

    def tables(self, fields: Sequence[str], every_row: bool = False) -> Iterator[pa.Table]:
        """The same as tables, with these fields of `SCHEMA`."""
        bounds = np.searchsorted(self._stored_rows, self._starts)
        for group in range(len(self._groups)):
            kept = self._stored_rows[bounds[group] : bounds[group + 1]] - self._starts[group]
            if every_row or len(kept):
                table = self._read(group, fields)
                yield table if every_row or len(kept) == len(table) else table.take(kept)

    def tables_by_file(self, fields: Sequence[str]) -> Iterator[Iterator[pa.Table]]:
        """Every row of each file."""
        for part in self._parts:
            groups = [at for at, (owner, _) in enumerate(self._groups) if owner is part]
            yield (self._read(group, fields) for group in groups)

    def tables_with_empty(self, fields: Sequence[str]) -> Iterator[tuple[pa.Table, Rows, Rows]]:
        """The reports and the rows without text, each with its row (or -1) and its stored row."""
        bounds = np.searchsorted(self._stored_rows, self._starts)
        for group, start in enumerate(self._starts[:-1].tolist()):
            table = self._read(group, [*fields, "has_text"])
            own = np.arange(bounds[group], bounds[group + 1])
            rows = np.full(len(table), -1, dtype=np.intp)
            rows[self._stored_rows[own] - start] = own
            kept = np.flatnonzero((rows >= 0) | ~table["has_text"].to_numpy())
            if len(kept):
                yield table.take(kept), rows[kept], start + kept

    def reports(self, rows: Rows) -> list[Report]:
        stored = self._stored_rows[rows]
        groups = np.searchsorted(self._starts, stored, side="right") - 1
        found: dict[int, Report] = {}
        for group in np.unique(groups):
            own = stored[groups == group]
            table = self._read(group, _fields(())).take(own - self._starts[group])
            found.update(zip(own.tolist(), _as_reports(table, ()), strict=True))
        return [found[row] for row in stored.tolist()]

    def rows_of(self, keys: Sequence[str]) -> Rows:
        """-1 for a key that the archive lacks."""
        places, present = self._search(keys)
        rows = np.full(len(keys), -1, dtype=np.intp)
        rows[present] = self._rows_of_keys[places[present]]
        return rows

    def find(self, keys: Collection[str]) -> dict[str, Report]:
        """Those of these reports that the archive has."""
        rows = self.rows_of(list(keys))
        return {report.key: report for report in self.reports(rows[rows >= 0])}

    def with_another_patient(self, reports: Sequence[Report]) -> dict[str, Report]:
        """The archive's version of those for which it names another patient than they do."""
        places, present = self._search([report.key for report in reports])
        named = np.zeros(len(reports), dtype=np.uint64)
        named[present] = self._patients[places[present]]
        differs = (named != 0) & (named != as_marks(id_mark(report.patient) for report in reports))
        return self.find([reports[row].key for row in np.flatnonzero(differs).tolist()])

    def only(self, rows: Rows) -> Self:
        """An archive of these rows, which ascend. Closing either closes both."""
        return self._view(self._stored_rows[rows], self.keys[rows], self.patients[rows])

    def added_by(self, update: int, corrections: bool = True) -> Self:
        """The reports from that update that still stand."""
        start, end = self._span(update)
        own = (self._stored_rows >= start) & (self._stored_rows < end)
        if not corrections:
            own &= ~np.isin(self._stored_rows, self._replaced["by"])
        added = self.only(np.flatnonzero(own))
        added.update = update
        return added

    def before(self, update: int, without: Collection[int] = ()) -> Self:
        """As it stood before that update, less the reports of the updates in `without`."""
        first, _ = self._span(update)
        then = self._replaced[self._replaced["by"] >= first]
        stored = np.concatenate([self._stored_rows, then["row"]])
        keys = np.concatenate([self.keys, then["key"]])
        patients = np.concatenate([self.patients, then["patient"]])
        kept = stored < first
        for start, end in map(self._span, without):
            kept &= (stored < start) | (stored >= end)
        rows = np.flatnonzero(kept)[np.argsort(stored[kept])]
        return self._view(stored[rows], keys[rows], patients[rows])

    def states(self) -> Iterator[Self]:
        """Itself, then for each update from the latest, its reports and the archive before it."""
        yield self
        for update in reversed(self.intakes):
            yield self.added_by(update)
            yield self.before(update)

    def replaced(self) -> Self:
        """The earlier versions of corrected reports."""
        return self._view(*(self._replaced[name] for name in ("row", "key", "patient")))

    def replacements(self) -> list[tuple[int, int]]:
        """The stored rows of each replaced report and of its correction, from the earliest."""
        pairs: list[tuple[int, int]] = np.sort(self._replaced[["row", "by"]], order="by").tolist()
        return pairs

    def corrections(self) -> dict[str, str]:
        """From the key of each earlier text to that of the report which stands for it now."""
        if not len(self._replaced):
            return {}
        keys, latest = self.keys, dict[int, int]()
        corrections = {}
        for row, key, _, by in reversed(self._replaced.tolist()):
            latest[row] = latest.get(by, by)
            place = int(np.searchsorted(self._stored_rows, latest[row]))
            is_here = place < len(self) and self._stored_rows[place] == latest[row]
            if is_here and keys[place] != key:
                corrections[f"{key:016x}"] = f"{keys[place]:016x}"
        return corrections

    def close(self) -> None:
        for part in self._parts:
            part.close()
        with suppress(AttributeError):  # Windows cannot delete a file while it is mapped
            del self._stored_rows, self._keys, self._rows_of_keys, self._patients

    def _span(self, update: int) -> tuple[int, int]:
        if update not in self.parts:
            raise UserError(f"The archive has no update {update}.")
        at = list(self.parts).index(update)
        sizes = [part.metadata.num_rows for part in self._parts]
        return sum(sizes[:at]), sum(sizes[: at + 1])

    def _view(self, stored_rows: Rows, keys: Marks, patients: Marks) -> Self:
        view = copy.copy(self)
        view._stored_rows = stored_rows
        view._keys, view._rows_of_keys, view._patients = sorted_by_key(keys, patients)
        view.snapshot = snapshot_of(view._keys)
        view.folder = self.folder / f"only-{view.snapshot}"
        view.n_without_text = view.n_repeated = 0
        view.n_with_patient = int(np.count_nonzero(patients))
        return view

    def _search(self, keys: Sequence[str]) -> tuple[Rows, Flags]:
        wanted = as_numbers(key if _KEY.fullmatch(key) else "0" for key in keys)
        places = np.searchsorted(self._keys, wanted)
        present = places < len(self)
        present[present] = self._keys[places[present]] == wanted[present]
        return places, present

    def _read(self, group: int, fields: Sequence[str]) -> pa.Table:
        part, at = self._groups[group]
        try:
            table = part.read_row_group(at, columns=fields, use_threads=False)
        except (OSError, pa.ArrowException) as error:
            raise UserError(
                f"{self.parts[0].parent} is damaged. Delete it: it is made again from your files."
            ) from error
        if self._inherited is None:
            return table
        return with_inherited(table, int(self._starts[group]), self._inherited)


def _fields(columns: Sequence[str]) -> list[str]:
    return ["id", "patient", "text", "columns"] if columns else ["id", "patient", "text"]


def _as_reports(table: pa.Table, columns: Sequence[str]) -> list[Report]:
    ids, patients, texts = (table[name].to_pylist() for name in ("id", "patient", "text"))
    others: list[tuple[tuple[str, str], ...]] = [()] * len(table)
    if columns:
        rows = map(dict, table["columns"].to_pylist())
        others = [tuple((name, row.get(name, "")) for name in columns) for row in rows]
    return [
        Report(name, patient, POOL, text, text, columns=cells)
        for name, patient, text, cells in zip(ids, patients, texts, others, strict=True)
    ]
