"""A long CSV output that appears only when whole, and goes on after an interruption."""

import csv
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from labelcurve.core.errors import UserError
from labelcurve.core.overwriting import replace_output
from labelcurve.core.storage import naming_full_disk, read_json, write_json


class ResumableCsv:
    def __init__(self, file: BinaryIO, state: Path, job: str) -> None:
        self._file, self._state, self._job = file, state, job
        saved = read_json(state) if state.exists() else {}
        usable = saved.get("job") == job and saved["bytes"] <= file.seek(0, os.SEEK_END)
        self.rows: int = saved["rows"] if usable else 0
        file.truncate(saved["bytes"] if usable else 0)
        file.seek(0, os.SEEK_END)
        if not usable:
            state.unlink(missing_ok=True)

    def append(self, rows: Sequence[Iterable[object]]) -> None:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(rows)
        self._file.write(text.getvalue().encode(errors="replace"))
        self._file.flush()
        os.fsync(self._file.fileno())
        self.rows += len(rows)
        write_json(self._state, {"job": self._job, "rows": self.rows, "bytes": self._file.tell()})


@contextmanager
def resumable_csv(path: Path, job: str) -> Iterator[ResumableCsv]:
    """Rows written for the same `job` before an interruption are kept; another job starts anew."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial, state, lock = (
        path.with_name(f".{path.name}.{ending}") for ending in ("partial", "progress", "lock")
    )
    try:
        with FileLock(lock, blocking=False):
            try:
                with naming_full_disk(path), partial.open("ab") as file:
                    yield ResumableCsv(file, state, job)
                replace_output(partial, path)
            except UserError:  # the same input would fail again, so there is nothing to resume
                partial.unlink()
                raise
            finally:
                if not partial.exists():
                    state.unlink(missing_ok=True)
    except Timeout as error:
        raise UserError(f"Another run is writing {path}. Wait, or name another file.") from error
    finally:
        if not partial.exists():
            lock.unlink(missing_ok=True)
