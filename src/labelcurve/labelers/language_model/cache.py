"""The answers that a language model has given, under hashes of the model, prompt and text."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from labelcurve.errors import UserError
from labelcurve.labelers.language_model.questions import Prompt, Shares
from labelcurve.storage import check_format

FORMAT_VERSION = 1
_TABLES = """
CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, shares, date) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS revisions (model TEXT PRIMARY KEY, revision) WITHOUT ROWID;
"""


class Cached(NamedTuple):
    shares: Shares
    date: str  # when it was asked, as 2025-01-31


def key_of(model: str, revision: str, prompt: Prompt) -> bytes:
    return hashlib.sha256(json.dumps([model, revision, prompt.message]).encode()).digest()


class AnswerCache:
    """One SQLite file. It holds no text, and a run that adds nothing leaves its bytes alone."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._opened() as store:
            if version := store.execute("PRAGMA user_version").fetchone()[0]:
                check_format({"format_version": version}, FORMAT_VERSION, path)
            else:
                store.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            store.executescript(_TABLES)

    def find(self, keys: Iterable[bytes]) -> dict[bytes, Cached]:
        with self._opened() as store:
            query = "SELECT shares, date FROM answers WHERE key = ?"
            rows = {key: store.execute(query, [key]).fetchone() for key in keys}
        return {k: Cached(tuple(json.loads(row[0])), row[1]) for k, row in rows.items() if row}

    def add(self, key: bytes, answer: Cached) -> None:
        with self._opened() as store:
            row = key, json.dumps(answer.shares), answer.date
            store.execute("INSERT OR IGNORE INTO answers VALUES (?, ?, ?)", row)

    def last_revision(self, model: str) -> str | None:
        with self._opened() as store:
            query = "SELECT revision FROM revisions WHERE model = ?"
            row = store.execute(query, [model]).fetchone()
        return row[0] if row else None

    def note_revision(self, model: str, revision: str) -> None:
        if self.last_revision(model) != revision:
            with self._opened() as store:
                store.execute("INSERT OR REPLACE INTO revisions VALUES (?, ?)", [model, revision])

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as store, store:
                yield store
        except sqlite3.Error as error:
            raise UserError(
                f"{self.path}: {error}. It holds the language model's answers. If it is damaged, "
                "restore it, or delete it to ask again."
            ) from error
