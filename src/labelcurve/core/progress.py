"""The progress of a long job: a bar in a terminal, and a line now and then anywhere else."""

import logging
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import ExitStack
from typing import Self, TypeVar

logger = logging.getLogger(__name__)
Batch = TypeVar("Batch", bound=Sized)

SECONDS_BETWEEN_LINES = 30.0
_display = threading.Lock()  # a job inside another one shows nothing
_outermost: list["Progress"] = []  # the job that holds the display


def current_progress() -> "Progress | None":
    """For another thread, which shows it somewhere else."""
    return next(iter(_outermost), None)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


class Progress:
    """`with Progress("Labelling", total) as progress:`, then `progress.advance(count)`.

    `done` is what an earlier run finished. It counts towards the total, and not towards the pace.
    """

    def __init__(
        self, title: str, total: int | None = None, unit: str = "reports", done: int = 0
    ) -> None:
        self.total, self.done = total, done
        self.title, self._unit, self._done_before = title, unit, done
        self._started = self._last_line = time.monotonic()
        self._writes_lines = False
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        if _display.acquire(blocking=False):
            self._opened.callback(_display.release)
            _outermost.append(self)
            self._opened.callback(_outermost.clear)
            if sys.stderr.isatty():
                self._show_bar()
            else:
                self._writes_lines = True
        return self

    def __exit__(self, *error: object) -> None:
        self._opened.close()

    def advance(self, count: int = 1) -> None:
        self.done += count
        now = time.monotonic()
        if self._writes_lines and now - self._last_line >= SECONDS_BETWEEN_LINES:
            self._last_line = now
            logger.info(self.describe())

    def seconds_left(self) -> float | None:
        """At the pace so far."""
        done_now = self.done - self._done_before
        if self.total is None or done_now <= 0:
            return None
        return (time.monotonic() - self._started) / done_now * max(0, self.total - self.done)

    def describe(self) -> str:
        count = f"{self.done:,}" if self.total is None else f"{self.done:,} of {self.total:,}"
        left = self.seconds_left()
        ending = "" if left is None else f", about {duration(left)} left"
        return f"{self.title}: {count} {self._unit}{ending}"

    def _show_bar(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        def draw() -> Table:
            row = Table.grid(padding=(0, 1))
            row.add_row(ProgressBar(self.total, self.done, width=20), Text(self.describe()))
            return row

        live = Live(
            get_renderable=draw,
            console=Console(stderr=True, soft_wrap=True),
            transient=True,
            refresh_per_second=2,
            redirect_stdout=sys.stdout.isatty(),  # output that is piped elsewhere must get there
        )
        self._opened.enter_context(live)


def tracked(
    batches: Iterable[Batch], title: str, total: int | None = None, unit: str = "reports"
) -> Iterator[Batch]:
    """Yield the batches, and count each one's items once it has been dealt with."""
    with Progress(title, total, unit) as progress:
        for batch in batches:
            yield batch
            progress.advance(len(batch))
