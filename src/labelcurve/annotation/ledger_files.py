"""The ledger's files, for `Ledger` alone. They hold opaque keys, never text or ids.

No two clones write different things to one name, so ledgers merge in git. A file is written once
and named by its content, except a sitting's, which has a random name and grows by whole lines.
"""

import json
import os
import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count, groupby
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from labelcurve.annotation.records import Batch, DefinitionRecord, digest
from labelcurve.core.answers import Answer
from labelcurve.core.errors import UserError
from labelcurve.core.migrations.ledger import split_format_1
from labelcurve.core.settings import StrictSettings
from labelcurve.core.storage import (
    atomic_file,
    check_format,
    naming_full_disk,
    write_json,
    write_text,
)

FORMAT_VERSION = 3
BATCH_FILE = re.compile(r"batch-\d{3,}(-[0-9a-f]{8})?\.json")
ANSWERS_FILE = re.compile(r"answers-\d{8}-[0-9a-f]{8}\.jsonl")
DEFINITIONS_FILE = re.compile(r"definitions-[0-9a-f]{8}\.json")
CLOSING_FILE = re.compile(r"closed-[0-9a-f]{8}\.json")
_FILES = (BATCH_FILE, ANSWERS_FILE, DEFINITIONS_FILE, CLOSING_FILE)
LONGEST_SITTING = 1_000_000  # bytes


class _Line(StrictSettings):
    """A line of an answers file: what one reader said about one report."""

    key: str
    batch: str
    reader: str
    time: str
    seconds: float | None = None
    answers: dict[str, str | None]
    definitions: dict[str, str] = Field(default_factory=dict)
    corrects: tuple[str, ...] = ()
    claims: bool = False

    def unpacked(self) -> Iterator[Answer]:
        for name, value in self.answers.items():
            yield Answer(
                self.key,
                name,
                value,
                self.reader,
                self.batch,
                self.time,
                self.seconds,
                corrects=name in self.corrects,
                claims=self.claims,
                definition=self.definitions.get(name, ""),
            )


@dataclass(frozen=True, eq=False)
class LedgerFile:
    content: bytes
    batch: Batch | None = None
    answers: Sequence[Answer] = ()
    definitions: DefinitionRecord | None = None
    closes: str = ""  # the name of a batch that was ended early

    @cached_property
    def undefined(self) -> set[tuple[str, str]]:
        """The batch and the finding of each answer that names no definition."""
        return {(each.batch, each.finding) for each in self.answers if not each.definition}


class LedgerFolder:
    """ledger/ or its copy. A file is parsed again only if it has changed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._known: dict[str, tuple[tuple[int, int, int], LedgerFile]] = {}

    def files(self, skip_damaged: bool = False) -> dict[str, LedgerFile]:
        """By name. Other files in the folder are ignored."""
        files = {}
        for name in sorted(os.listdir(self.path)) if self.path.is_dir() else ():  # noqa: PTH208
            if name in self._known or any(kind.fullmatch(name) for kind in _FILES):
                try:
                    files[name] = self.file(name)
                except UserError:
                    if not skip_damaged:
                        raise
        return files

    def file(self, name: str) -> LedgerFile:
        stat = os.stat(f"{self.path}/{name}")  # noqa: PTH116  (a Path would take longer than this)
        state = (stat.st_ino, stat.st_size, stat.st_mtime_ns)
        known_state, file = self._known.get(name, (None, None))
        if file is None or state != known_state:
            file = read_file(self.path / name, file)
            self._known[name] = (state, file)
        return file

    def put(self, name: str, file: LedgerFile) -> None:
        with atomic_file(self.path / name) as partial:
            partial.write_bytes(file.content)


def read_file(path: Path, earlier: LedgerFile | None = None) -> LedgerFile:
    """Of a file that has only grown since `earlier`, just the new lines are parsed."""
    content = path.read_bytes()
    with _reading(path):
        if path.suffix == ".jsonl":
            return _answers_file(path, content, earlier)
        stored = json.loads(content)
        check_format(stored, FORMAT_VERSION, path)
        version = stored.pop("format_version")
        if DEFINITIONS_FILE.fullmatch(path.name):
            return LedgerFile(content, definitions=DefinitionRecord.model_validate(stored))
        if CLOSING_FILE.fullmatch(path.name):
            return LedgerFile(content, closes=stored["batch"])
        lines = split_format_1(stored, path.stem) if version == 1 else []
        answers = [answer for line in lines for answer in _Line(**line).unpacked()]
        batch = Batch.model_validate({**stored, "name": path.stem})
    if int(path.stem.split("-")[1]) != batch.number:
        raise UserError(f"{path} holds batch {batch.number}. Restore its original name.")
    return LedgerFile(content, batch, answers)


def _answers_file(path: Path, content: bytes, earlier: LedgerFile | None) -> LedgerFile:
    first_line, _, body = content.lstrip().partition(b"\n")
    header = json.loads(first_line)
    check_format(header, FORMAT_VERSION, path)
    answers: list[Answer] = []
    if earlier and earlier.content.endswith(b"\n") and content.startswith(earlier.content):
        answers, body = list(earlier.answers), content[len(earlier.content) :]
    *lines, unended = body.split(b"\n")
    for line in filter(bytes.strip, lines):
        answers += _Line.model_validate_json(line).unpacked()
    if unended.strip():
        try:
            answers += _Line.model_validate_json(unended).unpacked()
        except ValueError:
            # A kill can tear a sitting's last line. Its reader was not told that it was saved.
            if not header.get("sitting"):
                raise
    return LedgerFile(content, answers=answers)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        inside = error.errors()[0]["loc"] if isinstance(error, ValidationError) else ()
        place = f" at {'.'.join(map(str, inside))}" if inside else ""
        raise UserError(f"{path} is damaged{place}. Restore it from git.") from error


def write_batch(batch: Batch, folder: Path) -> None:
    content = batch.model_dump(exclude={"name"}, exclude_defaults=True)
    write_json(folder / f"{batch.name}.json", _versioned(content))


def write_definitions(record: DefinitionRecord, folder: Path) -> None:
    content = _versioned(record.model_dump(exclude_defaults=True))
    write_json(folder / f"definitions-{digest(json.dumps(content))}.json", content)


def write_closing(batch: Batch, folder: Path) -> None:
    write_json(folder / f"closed-{digest(batch.name)}.json", _versioned({"batch": batch.name}))


def write_answers(answers: Iterable[Answer], time: str, folder: Path) -> None:
    content = f"{json.dumps(_versioned({}))}\n{_lines(answers, time)}"
    write_text(_answers_path(folder, time, digest(content)), content)


class Sitting:
    """One reader's answers as they come, in one file.

    Another file is begun whenever this one may not be as it was left: after a failed write, or if
    git has replaced it. So a torn line is always the last, and a file never has two histories.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = folder
        self._left_as: tuple[object, ...] = ()

    def append(self, answers: Iterable[Answer], time: str) -> str:
        """Return the file's name, once the answers are on disk."""
        lines = _lines(answers, time)
        left_as, self._left_as = self._left_as, ()
        if left_as == self._state(time) and self._path.stat().st_size < LONGEST_SITTING:
            with naming_full_disk(self._path), self._path.open("ab") as file:
                file.write(lines.encode())
                file.flush()
                os.fsync(file.fileno())
        else:
            self._begin(lines, time)
        self._left_as = self._state(time)
        return self._path.name

    def _begin(self, lines: str, time: str) -> None:
        names = (_answers_path(self._folder, time, secrets.token_hex(4)) for _ in count())
        self._path = next(path for path in names if not path.exists())
        write_text(self._path, f"{json.dumps(_versioned({'sitting': True}))}\n{lines}")
        with suppress(OSError):  # so that the name survives a power cut; Windows opens no folder
            descriptor = os.open(self._folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def _state(self, time: str) -> tuple[object, ...]:
        """A new day ends a sitting. So does `git add`, or the next pull would meet a change."""
        return time[:10], _stamp(self._path), _stamp(self._folder.parent / ".git" / "index")


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        stat = path.stat()
        return stat.st_size, stat.st_mtime_ns
    return None


def _versioned(content: dict[str, Any]) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, **content}


def _answers_path(folder: Path, time: str, ending: str) -> Path:
    return folder / f"answers-{time[:10].replace('-', '')}-{ending}.jsonl"


def _lines(answers: Iterable[Answer], time: str) -> str:
    lines = []
    for (key, batch, reader), group in groupby(answers, lambda a: (a.key, a.batch, a.reader)):
        own = list(group)
        line = _Line(
            key=key,
            batch=batch,
            reader=reader,
            time=time,
            seconds=own[0].seconds,
            answers={answer.finding: answer.value for answer in own},
            definitions={answer.finding: answer.definition for answer in own if answer.definition},
            corrects=tuple(answer.finding for answer in own if answer.corrects),
            claims=own[0].claims,
        )
        lines.append(f"{line.model_dump_json(exclude_defaults=True)}\n")
    return "".join(lines)
