"""When the study's model is trained and scored again. The owner never has to ask for it."""

from contextlib import suppress

from labelcurve.advice.step import NEXT_STEP
from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.short_hash import short_hash
from labelcurve.core.storage import read_json, write_json
from labelcurve.ingest.stored_updates import recorded_numbers
from labelcurve.server.blindness import open_verifications
from labelcurve.server.desk import Desk
from labelcurve.server.folder import private_folder
from labelcurve.server.jobs import Job, Jobs
from labelcurve.server.request import Reply


class Retraining:
    """What the last training saw is on disk, so one that a restart cut short is begun again."""

    def __init__(self, desk: Desk, jobs: Jobs) -> None:
        self._desk, self._jobs = desk, jobs
        self._path = private_folder(desk.study.root) / "trained.json"
        self._job: Job | None = None
        self._begun_on = self._trained_on = ""
        with suppress(UserError):
            self._trained_on = read_json(self._path)

    def keep_up(self) -> Reply:
        """Start it if it is due. Its state is current, running, failed, or why it has to wait."""
        job, today = self._job, self._study_state()
        if job and job.state == "done":
            write_json(self._path, self._begun_on)
            job, self._job, self._trained_on = None, None, self._begun_on
        if job and (job.state == "running" or self._begun_on == today):
            return self._jobs.status(job)
        if open_verifications(self._desk):
            return {"state": "verifying"}
        if self._trained_on == today and (self._desk.study / NEXT_STEP).exists():
            return {"state": "current"}
        if not self._desk.is_decided:
            return {"state": "undecided"}
        if self._jobs.running():  # such as the drawing of a verification
            return {"state": "waiting"}
        if self._desk.reserved():
            return {"state": "labelling"}
        return self._jobs.status(self.start())

    def start(self) -> Job:
        if self._job is None or self._job.state != "running":
            self._begun_on, self._job = self._study_state(), self._jobs.start("train")
        return self._job

    def _study_state(self) -> str:
        contents, root = self._desk.contents, self._desk.study.root
        counts = [len(contents.answers), len(contents.definitions.redefinitions)]
        facts = [counts, sorted(contents.closed), sorted(recorded_numbers(root))]
        settings = [dict(self._desk.declared), (root / layout.PARAMS).read_bytes()]
        return short_hash([repr(facts), repr(settings)])
