"""A process for slow work, so that no request waits for it or shares its interpreter lock."""

import os
import signal
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from labelcurve.core.parent import end_with

T = TypeVar("T")


class Worker:
    """It starts on first use, starts again if it is killed, and ends with the server."""

    def __init__(self) -> None:
        self._executor: ProcessPoolExecutor | None = None

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        if self._executor is None:
            self._executor = ProcessPoolExecutor(1, get_context("spawn"), _start, (os.getpid(),))
        try:
            return self._executor.submit(_on_one_core, function, *arguments)
        except BrokenProcessPool:
            self._executor = None
            return self.submit(function, *arguments)


def _start(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with(parent)
    if hasattr(os, "nice"):  # on a small machine, a reader's request comes first
        os.nice(10)


def _on_one_core(function: Callable[..., T], *arguments: Any) -> T:
    with threadpool_limits(1):
        return function(*arguments)
