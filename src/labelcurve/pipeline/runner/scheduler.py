"""Runs stale stages side by side, each as soon as those before it are done."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Event
from typing import TYPE_CHECKING, Any, Protocol

from labelcurve.core.errors import UserError
from labelcurve.pipeline.runner.progress import RunDisplay

if TYPE_CHECKING:
    from labelcurve.pipeline.runner.dvc_adapter import Record


class Runner(Protocol):
    """Somewhere that stages run."""

    slots: int

    def run(self, stage: str, command: str, stop: Event) -> None:
        """Leave the stage's outputs in place, or raise a UserError that says why not."""


def affected(upstream: Mapping[str, set[str]], stale: set[str]) -> set[str]:
    """The stale stages and all after them."""
    found = set(stale)
    while more := {stage for stage, before in upstream.items() if before & found} - found:
        found |= more
    return found


class Scheduler:
    """Only the calling thread touches the record; other threads wait for the runners."""

    def __init__(
        self,
        record: "Record",
        order: Callable[[str], Any],
        runner_for: Callable[[str], Runner],
        display: RunDisplay,
    ) -> None:
        self._record, self._order = record, order
        self._runner_for, self._display = runner_for, display
        self._unfinished = affected(record.upstream, record.stale_at_start)
        self._waiting = set(self._unfinished)
        self._running: dict[Future[float], str] = {}
        self._failures: dict[str, list[str]] = defaultdict(list)
        self._stop = Event()

    def run(self) -> None:
        """A failed stage holds back only those after it; the errors are raised at the end."""
        with ThreadPoolExecutor(max(1, len(self._waiting))) as threads:
            try:
                while (stage := self._next()) or self._running:
                    if stage:
                        with self._noting_failure(stage):
                            self._start(stage, threads)
                        continue
                    self._record.write()
                    self._display.refresh()
                    for future in wait(self._running, 1, FIRST_COMPLETED).done:
                        done = self._running.pop(future)
                        with self._noting_failure(done):
                            self._finish(done, future.result())
            finally:
                self._stop.set()
        if self._failures:
            told = (f"{error} (in {', '.join(each)})" for error, each in self._failures.items())
            raise UserError("\n".join(told))

    def _next(self) -> str | None:
        return min(filter(self._can_start, sorted(self._waiting)), key=self._order, default=None)

    def _can_start(self, stage: str) -> bool:
        if self._record.upstream[stage] & self._unfinished:
            return False
        runner = self._runner_for(stage)
        busy = sum(self._runner_for(each) is runner for each in self._running.values())
        return busy < runner.slots

    def _start(self, stage: str, threads: ThreadPoolExecutor) -> None:
        self._waiting.remove(stage)
        # A stage after one that rebuilt the same bytes has nothing to do.
        if not self._record.is_stale(stage):
            self._unfinished.remove(stage)
            self._display.dropped(stage)
            return
        command = self._record.begin(stage)
        if command is None:
            self._finish(stage, None)
        else:
            self._display.started(stage)
            self._running[threads.submit(self._timed, stage, command)] = stage

    def _timed(self, stage: str, command: str) -> float:
        started = time.monotonic()
        self._runner_for(stage).run(stage, command, self._stop)
        return time.monotonic() - started

    def _finish(self, stage: str, seconds: float | None) -> None:
        self._record.finish(stage)
        self._unfinished.remove(stage)
        self._display.finished(stage, seconds)

    @contextmanager
    def _noting_failure(self, stage: str) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self._failures[str(error)].append(stage)
            self._display.dropped(stage)
