"""The slow work that requests ask for and never wait for: picking reports, and summaries."""

import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from labelcurve.advice.step import NEXT_STEP
from labelcurve.annotation.contents import Contents
from labelcurve.core import layout
from labelcurve.server.page_text import for_page
from labelcurve.server.worker import Worker

if TYPE_CHECKING:
    from labelcurve.server.summary import Summary

RETRY_SECONDS = 30
# The next step depends on each. A run writes dvc.lock last, seconds after its advice.
WATCHED = (NEXT_STEP, layout.UPDATE_RECORDS, layout.PARAMS, Path("dvc.lock"))


# These import their work in the worker, so that the server opens without the models.
def _next_round(root: Path, count: int) -> int:
    from labelcurve.server.trainer import trainer_of

    return trainer_of(root).next_round(count)


def _search(root: Path, phrase: str) -> tuple[int, str | None]:
    from labelcurve.server.trainer import trainer_of

    return trainer_of(root).search(phrase)


def _summarise(root: Path) -> "Summary":
    from labelcurve.server.summary import summarise

    return summarise(root)


class Training:
    def __init__(self, root: Path) -> None:
        self._root, self._worker = root, Worker()
        self._round: Future[int] | None = None
        self._retry_at = 0.0
        self.problem = ""

    @property
    def busy(self) -> bool:
        return self._round is not None

    def collect(self) -> None:
        """Call it before reading the ledger, which then holds the batch of a finished round."""
        if self._round is None or not self._round.done():
            return
        finished, self._round = self._round, None
        error = finished.exception()
        if error:
            self.problem = f"No more reports could be chosen. {for_page(error)}"
        else:
            added = finished.result()
            self.problem = "" if added else "Every report that can be used for training is read."
        self._retry_at = time.monotonic() + (RETRY_SECONDS if self.problem else 0)

    def ask_for(self, count: int) -> None:
        if not self.busy and time.monotonic() >= self._retry_at:
            self._round = self._worker.submit(_next_round, self._root, count)

    def search(self, phrase: str) -> Future[tuple[int, str | None]]:
        return self._worker.submit(_search, self._root, phrase)


def _changed(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime_ns
    return 0


class Summaries:
    def __init__(self, root: Path) -> None:
        self._root, self._worker = root, Worker()
        self._running: Future[Summary] | None = None
        self._contents: Contents | None = None  # these two as the last summary began
        self._written: list[int] = []
        self._retry_at = 0.0
        self.latest: Summary | None = None
        self.problem = ""

    @property
    def busy(self) -> bool:
        return self._running is not None

    def update(self, contents: Contents, answers_can_wait: bool = False) -> None:
        """Take a finished summary, and start another if the ledger or the advice has changed."""
        if self._running and self._running.done():
            error = self._running.exception()
            self.latest = self.latest if error else self._running.result()
            self._running, self.problem = None, for_page(error) if error else ""
            self._retry_at = time.monotonic() + RETRY_SECONDS
        written = [_changed(self._root / path) for path in WATCHED]
        is_old = time.monotonic() > self._retry_at
        if contents is self._contents:
            is_due = bool(self.problem) and is_old
        else:
            is_due = is_old or not answers_can_wait
        if not self._running and (is_due or written != self._written):
            self._contents, self._written = contents, written
            self._running = self._worker.submit(_summarise, self._root)
