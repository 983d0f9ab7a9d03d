"""Work through batches in other processes: in order, and in bounded memory."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from labelcurve.core.parent import end_with

Batch = TypeVar("Batch")
Result = TypeVar("Result")


def in_processes(
    work: Callable[[Batch], Result],
    batches: Iterable[Batch],
    processes: int,
    prepare: Callable[[], None] | None = None,
) -> Iterator[tuple[Batch, Result]]:
    """Each batch with its result. Every process calls `prepare` first."""
    batches = iter(batches)
    first = next(batches, None)
    if first is None:
        return
    # Unlike the standard library's, these workers do not run the caller's script again.
    workers = ProcessPoolExecutor(
        processes,
        initializer=_start,
        initargs=(prepare, os.getpid()),
        env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    pending: deque[tuple[Batch, Any]] = deque()
    try:
        with _ctrl_c_ignored():  # the first batch starts the workers
            pending.append((first, workers.submit(work, first)))
        for batch in batches:
            pending.append((batch, workers.submit(work, batch)))
            if len(pending) > 2 * processes:
                oldest, future = pending.popleft()
                yield oldest, future.result()
        for batch, future in pending:
            yield batch, future.result()
    except BrokenProcessPool as error:
        raise OSError("A worker was killed, perhaps for memory. Run again to resume.") from error
    finally:
        workers.shutdown(kill_workers=True)


@contextmanager
def _ctrl_c_ignored() -> Iterator[None]:
    """A process started here inherits that, so Ctrl-C gives no traceback while it imports."""
    if threading.current_thread() is not threading.main_thread():  # only it may set handlers
        yield
        return
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _start(prepare: Callable[[], None] | None, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with(parent)
    if prepare:
        prepare()
