"""One labeler's predictions, kept on disk by report, so that no report is labelled twice.

The file is a list of records of one size, and only grows. A record that a kill or a full disk cut
short is ignored. It holds no text: evidence is kept as offsets.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from labelcurve.core.archive import Archive
from labelcurve.core.corpus import Flags, Report
from labelcurve.core.evidence import Evidence
from labelcurve.core.identity import Marks
from labelcurve.core.predictions import Prediction, Predictions
from labelcurve.core.progress import Progress
from labelcurve.core.storage import naming_full_disk, write_text
from labelcurve.labelers.labelling import label_archive
from labelcurve.labelers.loading import Loaded

LOCK, IGNORE = "lock", ".gitignore"
_RECORDS_AT_ONCE = 20_000
_REPORTS_AT_ONCE = 1000


class KeptPredictions:
    """`version` is a hash of the labeler's code. `fill` deletes what any other made."""

    def __init__(self, home: Path, loaded: Loaded, version: str, evidence: bool = False) -> None:
        self._home, self._loaded, self._evidence = home, loaded, evidence
        self._name = f"{loaded.id}-{version}"
        self._record = _record_type(loaded.labeler.apply([]), evidence)
        write_text(home / IGNORE, "*\n")
        ending = ".evidence" if evidence else ".answers"
        # Held open, so that a reader keeps its predictions when a newer model's replace them.
        self._file = (home / (self._name + ending)).open("a+b", buffering=0)
        self._keys: Marks = np.zeros(0, dtype=np.uint64)  # sorted
        self._places = np.zeros(0, dtype=np.intp)

    def close(self) -> None:
        self._file.close()

    def fill(self, archive: Archive) -> int:
        """Label the reports that have no predictions yet, and return their number."""
        with FileLock(self._home / LOCK):
            self._delete_others()
            self._file.truncate(self._count() * self._record.itemsize)
            self._index()
            lacking = ~self._has(archive.keys)
            count = int(lacking.sum())
            if count:
                self._label(archive, lacking)
                self._index()
        return count

    def of(self, keys: Marks, texts: Sequence[str] = ()) -> Predictions:
        """For reports that `fill` has seen. With their `texts`, the evidence too."""
        places = self._places[np.searchsorted(self._keys, keys)]
        records = self._records()[places]
        findings, each = self._loaded.labeler.findings, []
        for at in range(len(findings)):
            evidence: list[Evidence | None] = []
            if self._evidence and texts:
                spans = zip(texts, records["spans"][:, at].tolist(), strict=True)
                evidence = [Evidence.at(raw, *span) if span[1] else None for raw, span in spans]
            each.append(Prediction(records["answers"][:, at], records[f"p{at}"], evidence))
        return Predictions(findings, each, self._loaded.title)

    def _has(self, keys: Marks) -> Flags:
        places = np.searchsorted(self._keys, keys)
        found = places < len(self._keys)
        found[found] = self._keys[places[found]] == keys[found]
        return found

    def _label(self, archive: Archive, lacking: Flags) -> None:
        batches = _batches(archive, lacking)
        labelled = label_archive(self._loaded, batches, archive.snapshot, self._evidence)
        with Progress("Labelling the pool", int(lacking.sum())) as progress:
            for reports, predictions in labelled:
                self._append(self._as_records(reports, predictions).tobytes())
                progress.advance(len(reports))

    def _as_records(self, reports: Sequence[Report], predictions: Predictions) -> NDArray[Any]:
        records = np.zeros(len(reports), dtype=self._record)
        records["key"] = np.array([int(report.key, 16) for report in reports], dtype=np.uint64)
        for at, own in enumerate(predictions.of_findings):
            records["answers"][:, at] = own.answers
            records[f"p{at}"] = own.probabilities
            if self._evidence and own.evidence:
                spans = [(each.start, each.end) if each else (0, 0) for each in own.evidence]
                records["spans"][:, at] = spans
        return records

    def _append(self, content: bytes) -> None:
        with naming_full_disk(self._home):
            while content:
                content = content[self._file.write(content) :]
            os.fsync(self._file.fileno())

    def _count(self) -> int:
        return os.fstat(self._file.fileno()).st_size // self._record.itemsize

    def _records(self) -> NDArray[Any]:
        """Mapped anew for each use, so that only the pages in use take memory."""
        count = self._count()
        if not count:
            return np.zeros(0, dtype=self._record)
        return np.memmap(self._file, dtype=self._record, mode="r", shape=(count,)).view(np.ndarray)

    def _index(self) -> None:
        """Of the records that were added since the last time."""
        known = len(self._keys)
        keys = np.zeros(self._count() - known, dtype=np.uint64)
        for start in range(0, len(keys), _RECORDS_AT_ONCE):
            some = slice(start, start + _RECORDS_AT_ONCE)
            keys[some] = self._records()["key"][known:][some]
        if len(keys):
            order = np.argsort(keys)
            places = np.searchsorted(self._keys, keys[order])
            self._keys = np.insert(self._keys, places, keys[order])
            self._places = np.insert(self._places, places, known + order)

    def _delete_others(self) -> None:
        for path in self._home.iterdir():
            if path.suffix in (".answers", ".evidence") and path.stem != self._name:
                with suppress(OSError):  # on Windows, while another command reads it
                    path.unlink()


def _record_type(example: Predictions, evidence: bool) -> np.dtype[Any]:
    fields: list[tuple[Any, ...]] = [("key", "<u8"), ("answers", "<f8", (len(example),))]
    for at, own in enumerate(example.of_findings):
        fields.append((f"p{at}", "<f8", (own.probabilities.shape[1],)))
    if evidence:
        fields.append(("spans", "<i4", (len(example), 2)))
    return np.dtype(fields)


def _batches(archive: Archive, wanted: Flags) -> Iterator[list[Report]]:
    """Only the parts of the archive that hold these reports are read."""
    rows = np.flatnonzero(wanted)
    for start in range(0, len(rows), _REPORTS_AT_ONCE):
        yield archive.reports(rows[start : start + _REPORTS_AT_ONCE])
