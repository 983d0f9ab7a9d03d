"""The owner's slow work. A request starts a job and returns, and the page asks how it is going."""

import secrets
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labelcurve.core.errors import UserError
from labelcurve.core.storage import read_json
from labelcurve.server.folder import private_folder
from labelcurve.server.page_text import for_page
from labelcurve.server.request import Reply
from labelcurve.server.worker import Worker

REMEMBERED = 50  # finished jobs


def _perform(kind: str, root: Path, activity: Path, *arguments: Any) -> Reply:
    from labelcurve.server.job_work import perform  # so that the server opens without the models

    return perform(kind, root, activity, *arguments)


@dataclass(frozen=True, eq=False)
class Job:
    kind: str  # a function of `job_work`
    arguments: tuple[Any, ...]
    future: Future[Reply]
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def state(self) -> str:
        if not self.future.done():
            return "running"
        return "failed" if self.future.exception() else "done"


class Jobs:
    """They run one after another, in the order in which they were started."""

    def __init__(self, root: Path, name: str) -> None:
        self._root, self._worker = root, Worker()
        self._activity = private_folder(root) / f"{name}-activity.json"
        self._activity.unlink(missing_ok=True)
        self._jobs: list[Job] = []

    def start(self, kind: str, *arguments: Any) -> Job:
        future = self._worker.submit(_perform, kind, self._root, self._activity, *arguments)
        self._jobs = [*self._jobs[-REMEMBERED:], Job(kind, arguments, future)]
        return self._jobs[-1]

    def find(self, wanted: str) -> Job | None:
        return next((job for job in self._jobs if job.id == wanted), None)

    def latest(self, kind: str) -> Job | None:
        return next((job for job in reversed(self._jobs) if job.kind == kind), None)

    def running(self) -> list[Job]:
        """With those that wait for their turn."""
        return [job for job in self._jobs if job.state == "running"]

    def status(self, job: Job) -> Reply:
        status: Reply = {"id": job.id, "kind": job.kind, "state": job.state}
        if status["state"] == "running":
            with suppress(UserError):  # it has not said yet
                status["activity"] = read_json(self._activity)
        elif error := job.future.exception():
            status["problem"] = for_page(error)
        else:
            status["result"] = job.future.result()
        return status
