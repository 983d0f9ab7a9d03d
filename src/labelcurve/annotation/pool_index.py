"""The words of an archive's reports, kept on disk so that picking loads few of the reports."""

import hashlib
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np
import pyarrow as pa
from filelock import FileLock
from joblib import cpu_count
from scipy.sparse import csr_array

from labelcurve.annotation.index_batch import Cells, IndexedBatch, index_batch
from labelcurve.core.archive import Archive
from labelcurve.core.corpus import Report, Rows
from labelcurve.core.progress import Progress
from labelcurve.core.sections import SectionSettings, clean
from labelcurve.core.storage import write_arrays
from labelcurve.core.workers import in_processes

_REPORTS_AT_ONCE = 20_000
REPORTS_A_PROCESS = 10_000  # fewer do not repay its start
MOST_PROCESSES = 8  # one process reads for them all


class PoolIndex:
    """The archive's reports in which a model has something to read. Each array has a row each."""

    def __init__(self, archive: Archive, sections: SectionSettings, path: Path) -> None:
        self._archive, self._sections = archive, sections
        with np.load(path) as stored:
            self.texts, self.patients, self.names, self._keys = stored["marks"].T
            self.has_patient, self._archive_rows = stored["has_patient"], stored["rows"]
            self.vocabulary: list[str] = bytes(stored["vocabulary"]).decode().split()
            columns, starts = stored["columns"], stored["starts"]
        shape = (len(self), len(self.vocabulary))
        self.words = csr_array((np.ones(len(columns), np.float32), columns, starts), shape)

    @classmethod
    def open(
        cls, archive: Archive, sections: SectionSettings, negations: tuple[str, ...], code: str
    ) -> Self:
        """Index the archive, unless that is done. `code` hashes this module and the parser."""
        inputs = ascii((sections.model_dump_json(), negations, code))
        made_by = hashlib.sha256(inputs.encode()).hexdigest()
        path = archive.folder / f"words-{made_by[:16]}.npz"
        with FileLock(archive.folder / "words.lock"):
            with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):
                return cls(archive, sections, path)
            for stale in archive.folder.glob("words-*.npz"):
                stale.unlink()
            _write(archive, sections, negations, path)
            return cls(archive, sections, path)

    def __len__(self) -> int:
        return len(self.texts)

    def keys(self, rows: Rows) -> list[str]:
        digits = self._keys[rows].tobytes().hex()
        return [digits[at : at + 16] for at in range(0, len(digits), 16)]

    def reports(self, rows: Rows) -> Iterator[Report]:
        """With the text that models read."""
        for report in self.uncleaned(rows):
            yield replace(report, text=clean(report.raw, self._sections))

    def uncleaned(self, rows: Rows) -> Iterator[Report]:
        """Much faster, for a search through them all."""
        for start in range(0, len(rows), _REPORTS_AT_ONCE):
            some = rows[start : start + _REPORTS_AT_ONCE]
            yield from self._archive.reports(self._archive_rows[some])


def _write(
    archive: Archive, sections: SectionSettings, negations: tuple[str, ...], path: Path
) -> None:
    marks, has_patient, vocabulary = bytearray(), [], dict[str, int]()
    rows, columns, counts = array("q"), array("i"), array("i", [0])
    with Progress("Indexing the pool", len(archive)) as progress:
        for batch, indexed in _indexed_batches(archive, sections, negations):
            rows.extend([progress.done + row for row in indexed.rows])
            marks += indexed.marks
            has_patient += indexed.has_patient
            places = [vocabulary.setdefault(word, len(vocabulary)) for word in indexed.vocabulary]
            columns.frombytes(np.array(places, np.int32)[indexed.words.indices].tobytes())
            counts.extend(np.diff(indexed.words.indptr).tolist())
            progress.advance(len(batch))
    arrays = {
        "marks": np.frombuffer(marks, np.uint64).reshape(-1, 4),
        "has_patient": np.array(has_patient, dtype=bool),
        "vocabulary": np.frombuffer(" ".join(vocabulary).encode(), np.uint8),
        "starts": np.cumsum(counts, dtype=np.int32),
    }
    write_arrays(path, arrays | {"rows": rows, "columns": columns})


def _indexed_batches(
    archive: Archive, sections: SectionSettings, negations: tuple[str, ...]
) -> Iterator[tuple[Sequence[Cells], IndexedBatch]]:
    work = partial(index_batch, sections=sections, negations=negations)
    batches = map(_cells, archive.tables(["id", "patient", "text"]))
    processes = min(cpu_count(), len(archive) // REPORTS_A_PROCESS, MOST_PROCESSES)
    if processes > 1:
        return in_processes(work, batches, processes)
    return ((batch, work(batch)) for batch in batches)


def _cells(table: pa.Table) -> list[Cells]:
    ids, patients, texts = (table[name].to_pylist() for name in ("id", "patient", "text"))
    return list(zip(ids, patients, texts, strict=True))
