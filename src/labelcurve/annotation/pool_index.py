"""A pool read once and kept on disk, so that a later batch loads only the reports that it needs."""

import hashlib
import json
import mmap
import re
import shutil
import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from scipy.sparse import csr_array

from labelcurve.annotation.picking import fingerprint
from labelcurve.corpus.corpus import Report, Rows
from labelcurve.corpus.identity import bare_id, names_patient
from labelcurve.corpus.sections import SectionSettings
from labelcurve.errors import UserError
from labelcurve.models.terms.vocabulary import NEGATED, TermSettings
from labelcurve.readers.source_settings import ReportFile
from labelcurve.readers.tables.files import existing
from labelcurve.readers.unlabelled import POOL, read_cleaned
from labelcurve.storage import atomic_folder, file_digest, write_arrays

FORMAT_VERSION = 1
REPORTS, ARRAYS = "reports.jsonl", "arrays.npz"
TOLD_EVERY = 50_000  # reports, where there is no terminal for a bar
WORD = re.compile(r"[^\W\d_]{2,24}")
_DENIED = re.compile(rf"\b(?:{'|'.join(TermSettings().negations)})\b([^.;]*)")

Marks = NDArray[np.uint64]


def patient_mark(patient: str) -> bytes:
    return _hashed(bare_id(patient))


def name_mark(report: Report) -> bytes:
    """Of the id with its patient, because ids that are row numbers recur from file to file."""
    return _hashed(bare_id(report.id), bare_id(report.patient))


def _hashed(*parts: str) -> bytes:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest()


def as_marks(digests: Iterable[bytes]) -> Marks:
    return np.frombuffer(b"".join(digests), dtype=np.uint64)


def words_of(text: str) -> list[str]:
    """Each once. Those between a negation and the sentence's end are marked."""
    parts = _DENIED.split(text.casefold())
    denied = (NEGATED + word for word in WORD.findall(" ".join(parts[1::2])))
    return list(dict.fromkeys([*WORD.findall(" ".join(parts[::2])), *denied]))


class PoolIndex:
    """The reports that have text, in the file's order. Each array has a row for each."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with np.load(folder / ARRAYS) as stored:
            self.texts, self.patients, self.names, self._keys = stored["marks"].T
            self.has_patient, self._ends = stored["has_patient"], stored["ends"]
            self.vocabulary: list[str] = bytes(stored["vocabulary"]).decode().split()
            columns, starts = stored["columns"], stored["starts"]
        shape = (len(self), len(self.vocabulary))
        self.words = csr_array((np.ones(len(columns), np.float32), columns, starts), shape)
        with (folder / REPORTS).open("rb") as file:  # mapped, so a newer index may replace it
            self._lines = mmap.mmap(file.fileno(), int(self._ends[-1]), access=mmap.ACCESS_READ)

    def __len__(self) -> int:
        return len(self.texts)

    def keys(self, rows: Rows) -> list[str]:
        digits = self._keys[rows].tobytes().hex()
        return [digits[at : at + 16] for at in range(0, len(digits), 16)]

    def reports(self, rows: Rows) -> Iterator[Report]:
        for start, end in zip(self._ends[rows], self._ends[rows + 1], strict=True):
            try:
                name, patient, raw, text = json.loads(self._lines[start:end])
            except ValueError as error:
                raise UserError(f"{self._folder} is damaged. It is a cache: delete it.") from error
            yield Report(name, patient, POOL, raw, text or raw)

    @classmethod
    def open(cls, file: ReportFile, sections: SectionSettings, home: Path) -> Self:
        """Read the file, unless `home` has its index. That holds report text."""
        folder = home / _identity(file, sections)
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "lock"):
            with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):
                return cls(folder)
            for stale in filter(Path.is_dir, home.iterdir()):
                shutil.rmtree(stale, ignore_errors=True)
            with atomic_folder(folder) as partial:
                _write(_with_bar(read_cleaned(file, sections)), partial)
            return cls(folder)

    def close(self) -> None:
        self._lines.close()


def _identity(file: ReportFile, sections: SectionSettings) -> str:
    path = existing(file.path)
    inside = ((str(each), each.stat()) for each in sorted(path.rglob("*")) if each.is_file())
    content = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in inside]
    settings = (file.model_dump(exclude={"path"}), path.name, sections.model_dump())
    made_by = (FORMAT_VERSION, version("labelcurve"))
    return _hashed(repr((content if path.is_dir() else file_digest(path), settings, made_by))).hex()


def _write(reports: Iterable[Report], folder: Path) -> None:
    marks, has_patient, vocabulary = bytearray(), [], dict[str, int]()
    columns, starts = array("i"), array("i", [0])
    with (folder / REPORTS).open("wb") as file:
        ends = array("q", [file.write(b"\n")])  # an empty file cannot be mapped
        for each in reports:
            line = json.dumps(
                [each.id, each.patient, each.raw, each.text * (each.text != each.raw)]
            )
            ends.append(ends[-1] + file.write(f"{line}\n".encode()))
            marks += fingerprint(each.text) + patient_mark(each.patient) + name_mark(each)
            marks += bytes.fromhex(each.key)
            has_patient.append(names_patient(each))
            columns.extend([vocabulary.setdefault(w, len(vocabulary)) for w in words_of(each.text)])
            starts.append(len(columns))
    arrays = {
        "marks": np.frombuffer(marks, np.uint64).reshape(-1, 4),
        "has_patient": np.array(has_patient, dtype=bool),
        "vocabulary": np.frombuffer(" ".join(vocabulary).encode(), np.uint8),
    }
    write_arrays(folder / ARRAYS, arrays | {"ends": ends, "columns": columns, "starts": starts})


def _with_bar(batches: Iterable[Sequence[Report]]) -> Iterator[Report]:
    console, read = Console(stderr=True), 0
    count = TextColumn("{task.completed:,} reports")
    columns = (TextColumn("Indexing the pool"), BarColumn(), count, TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)
        for batch in batches:
            yield from (report for report in batch if report.text)
            bar.advance(task, len(batch))
            if read // TOLD_EVERY < (read := read + len(batch)) // TOLD_EVERY and bar.disable:
                print(f"Indexed {read:,} reports of the pool.", file=sys.stderr)
