"""What the owner's page can ask for."""

from typing import Any, Literal

from pydantic import Field

from labelcurve.annotation.records import Purpose
from labelcurve.annotation.redefining import redefine
from labelcurve.core.answers import is_disputed
from labelcurve.core.dates import DateOrder
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.names import label_name
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.pipeline import editing_findings
from labelcurve.server import blindness
from labelcurve.server.date_order import state_order
from labelcurve.server.desk import Desk
from labelcurve.server.files import LARGEST_UPLOAD, Files
from labelcurve.server.flagged import flagged_report, settle_unread
from labelcurve.server.flags import close_flags
from labelcurve.server.jobs import Jobs
from labelcurve.server.links import Link
from labelcurve.server.overview import EDITED, overview
from labelcurve.server.request import Reply, Request
from labelcurve.server.retraining import Retraining

Column = Literal["text", "id", "patient", "date"]


class OwnerRequest(Request):
    name: str = Field("", max_length=200)  # of a finding, a reader, a job or an upload
    purpose: Purpose = "train"
    count: int = Field(100, ge=1, le=5000)
    settings: dict[str, Any] = Field(default_factory=dict)  # of a finding
    before: dict[str, Any] | None = None  # as the page was given them; None for a new finding
    keep_answers: bool | None = None
    answers: dict[str, str] = Field(default_factory=dict)
    answer: str = ""
    phrase: str = Field("", max_length=200)
    start: int = Field(0, ge=0)
    form: Literal["table", "omop", "redcap", "statement"] = "table"
    ending: Literal["xlsx", "csv", "parquet", "html", "md"] = "xlsx"
    per: Literal["report", "patient"] = "report"
    evidence: bool = False
    order: DateOrder | None = None
    columns: dict[Column, str] = Field(default_factory=dict)

    @property
    def changes(self) -> dict[str, Any]:
        return {key: value for key, value in self.settings.items() if key in EDITED}


class OwnerActions:
    NAMES = (
        *("overview", "job", "run", "start", "close", "export", "update", "date_order"),
        *("preview", "save_finding", "remove_finding", "redefine"),
        *("browse", "correct", "flagged", "close_flag", "invite", "revoke", "release"),
    )

    def __init__(self, desk: Desk) -> None:
        self.desk, self.files = desk, Files(desk)
        # Lookups have a process of their own, so that they do not wait for a training.
        self.jobs, self.lookups = Jobs(desk.study.root, "jobs"), desk.lookups
        self.retraining = Retraining(desk, self.jobs)

    def overview(self, link: Link, asked: OwnerRequest) -> Reply:
        training = self.retraining.keep_up()
        running = [self.jobs.status(job) for job in self.jobs.running()]
        self.desk.refresh()  # after those, so that a finished job's batch is listed
        return overview(self.desk, link) | {
            "training": training,
            "running": running,
            "files": self.files.address(link),
            "results": self.files.has_results(link),
            "no_download": self.files.why_no_download(link),
            "largest_upload": LARGEST_UPLOAD,
        }

    def job(self, link: Link, asked: OwnerRequest) -> Reply:
        for jobs in (self.jobs, self.lookups):
            job = jobs.find(asked.name)
            if job:
                if job.kind in ("browse", "preview"):
                    blindness.refuse_while_reading(self.desk, link.name)
                return jobs.status(job)
        raise UserError("The server was restarted before that was done. Try it again.")

    def run(self, link: Link, asked: OwnerRequest) -> Reply:
        blindness.refuse_retraining(self.desk)
        self._refuse_while_drawing()
        return {"job": self.retraining.start().id}

    def start(self, link: Link, asked: OwnerRequest) -> Reply:
        if asked.purpose in ("review", "verify"):  # each brings the model up to date first
            blindness.refuse_retraining(self.desk)
        return self._once("open_batch", asked.purpose, asked.count)

    def close(self, link: Link, asked: OwnerRequest) -> Reply:
        for batch in self.desk.batches_of(asked.batch):
            if len(self.desk.tally.done[batch.name]) < len(batch.reports):
                self.desk.ledger.close_batch(batch)
            self.desk.assignments.release_batch(batch.name)
        return {}

    def export(self, link: Link, asked: OwnerRequest) -> Reply:
        blindness.refuse_download(self.desk, link.name)
        blindness.refuse_retraining(self.desk)
        self._refuse_while_drawing()
        stem = {"table": "answers", "statement": "accuracy"}.get(asked.form, asked.form)
        if asked.per == "patient":
            stem += "-by-patient"
        return self._once("export", f"{stem}.{asked.ending}", asked.per, asked.evidence, asked.form)

    def update(self, link: Link, asked: OwnerRequest) -> Reply:
        columns: dict[str, Any] = {role: name for role, name in asked.columns.items() if name}
        return self._once("update", ReportFile(path=self.files.uploaded(asked.name), **columns))

    def date_order(self, link: Link, asked: OwnerRequest) -> Reply:
        if asked.order is None:
            raise UserError("Say whether the day or the month comes first.")
        state_order(self.desk.study, asked.order)
        return {}

    def _refuse_while_drawing(self) -> None:
        """The batch may be a verification, and its job holds the ledger's lock."""
        if any(job.kind == "open_batch" for job in self.jobs.running()):
            raise UserError("The reports of a batch are being chosen. Try again when it is open.")

    def _once(self, kind: str, *arguments: Any) -> Reply:
        """A request that is sent twice, by a second click or a retry, starts one job."""
        same = self.jobs.latest(kind)
        if same and same.state == "running":
            if same.arguments != arguments:
                raise UserError("The last such request is still in progress. Wait for it to end.")
            return {"job": same.id}
        return {"job": self.jobs.start(kind, *arguments).id}

    def preview(self, link: Link, asked: OwnerRequest) -> Reply:
        blindness.refuse_while_reading(self.desk, link.name)
        return {
            "job": self.lookups.start("preview", self._edited(asked), label_name(asked.name)).id
        }

    def save_finding(self, link: Link, asked: OwnerRequest) -> Reply:
        """Nothing is saved until the owner has said whether any earlier answers still hold."""
        name, study, edited = label_name(asked.name), self.desk.study, self._edited(asked)
        today = self.desk.findings.get(name)
        if today == edited[name]:
            return {"saved": True}
        if (today and today.model_dump(mode="json", include=set(EDITED))) != asked.before:
            if asked.before is None:
                raise UserError("The study has a finding of that name already.")
            raise UserError("Someone has changed this finding meanwhile. Open it again.")
        self._refuse_while_drawing()
        in_question = editing_findings.answers_in_question(study, name, edited)
        if in_question is not None and asked.keep_answers is None:
            return {"saved": False, "answered": in_question}
        editing_findings.save_finding(study, name, asked.changes, asked.keep_answers)
        return {"saved": True}

    def _edited(self, asked: OwnerRequest) -> Findings:
        return editing_findings.with_finding(self.desk.ledger.declared(), asked.name, asked.changes)

    def remove_finding(self, link: Link, asked: OwnerRequest) -> Reply:
        editing_findings.remove_finding(self.desk.study, asked.name)
        return {}

    def redefine(self, link: Link, asked: OwnerRequest) -> Reply:
        if asked.keep_answers is None:
            raise UserError("Say whether the earlier answers still hold.")
        self._refuse_while_drawing()
        redefine(self.desk.study, asked.name, asked.keep_answers)
        return {}

    def browse(self, link: Link, asked: OwnerRequest) -> Reply:
        blindness.refuse_while_reading(self.desk, link.name)
        query = (asked.name, asked.answer, asked.phrase, asked.start)
        return {"job": self.lookups.start("browse", *query).id}

    def correct(self, link: Link, asked: OwnerRequest) -> Reply:
        """`batch` is given for a flagged report, which may still wait for its answer there."""
        blindness.refuse_while_reading(self.desk, link.name)
        if asked.batch and settle_unread(self.desk, link.name, asked.item, asked.answers):
            return {}
        given = self.desk.tally.on_report(asked.key)
        disputed = any(is_disputed([a for a in given if a.finding == n]) for n in asked.answers)
        if disputed and self.desk.is_party(link.name, asked.item):
            raise UserError(
                "You are one of the readers who disagree here. Start an adjudication, which goes "
                "to another reader."
            )
        return {"job": self.lookups.start("correct", asked.key, asked.answers, link.name).id}

    def flagged(self, link: Link, asked: OwnerRequest) -> Reply:
        blindness.refuse_while_reading(self.desk, link.name)
        return flagged_report(self.desk, link.name, asked.item)

    def close_flag(self, link: Link, asked: OwnerRequest) -> Reply:
        close_flags(self.desk.study.root, *asked.item)
        return {}

    def invite(self, link: Link, asked: OwnerRequest) -> Reply:
        """A reader who has a link keeps it."""
        granted = self.desk.links.grant(asked.name)
        if granted.owner and granted != link:
            raise UserError(f"{granted.name} is an owner, and has a link already.")
        return {"name": granted.name, "secret": granted.secret}

    def revoke(self, link: Link, asked: OwnerRequest) -> Reply:
        if " ".join(asked.name.split()).casefold() == link.name.casefold():
            raise UserError("You cannot revoke your own link.")
        self.desk.links.revoke(asked.name)
        return self.release(link, asked)

    def release(self, link: Link, asked: OwnerRequest) -> Reply:
        self.desk.assignments.release_all(asked.name)
        return {}
