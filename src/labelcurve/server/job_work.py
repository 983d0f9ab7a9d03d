"""What each kind of job does, in a worker's process. Each returns what the page shows of it."""

import re
import secrets
import shutil
from collections.abc import Callable, Mapping
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from labelcurve.advice.next_step import step_after_drift
from labelcurve.annotation import browsing, correcting
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.records import Batch, Purpose
from labelcurve.core import layout
from labelcurve.core.corpus import Report
from labelcurve.core.errors import UserError
from labelcurve.core.evidence import Evidence
from labelcurve.core.findings import Findings
from labelcurve.core.storage import write_json
from labelcurve.core.study import Study
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.ingest.study_archive import pool_file
from labelcurve.labelers.loading import load_labeler
from labelcurve.pipeline import preview as previewing
from labelcurve.pipeline.batches import FROM_POOL, Request, fetch_example, next_batch
from labelcurve.pipeline.exporting import ExportRequest, export_study
from labelcurve.pipeline.runner.current_model import update_verified
from labelcurve.pipeline.runner.last_run import unchanged_answer
from labelcurve.pipeline.runner.run import run_study
from labelcurve.pipeline.updating_archive import add_reports
from labelcurve.server.activity import reported_in
from labelcurve.server.folder import downloads_folder, marks_path, private_folder
from labelcurve.server.page_text import collected_warnings, notes_for_page
from labelcurve.server.request import Reply


def perform(kind: str, root: Path, activity: Path, *arguments: Any) -> Reply:
    try:
        with reported_in(activity):
            return KINDS[kind](Study.open(root), *arguments)
    except UserError as error:  # a file goes by its name, without the server's folders
        plain = re.sub(rf"{re.escape(str(root))}[/\\](?:[^\s/\\]+[/\\])*", "", error.plain)
        raise UserError(plain, error.terminal) from error


def train(study: Study) -> Reply:
    if unchanged_answer(study.root) is None:
        Ledger(study.root).read()  # an edited finding stops it before any stage starts
        log = private_folder(study.root) / "command.log"
        with log.open("w", encoding="utf-8") as file, redirect_stdout(file), redirect_stderr(file):
            previewing.study_encoder(study)  # first, so that the page can say what takes the time
            run_study(study)
    return {}


def open_batch(study: Study, purpose: Purpose, count: int) -> Reply:
    ledger = Ledger(study.root)
    pool = pool_file(study, None) if purpose in FROM_POOL else None
    if purpose in ("verify", "review"):
        update_verified(study, None)
    if purpose == "verify":
        drift = step_after_drift(study)
        if drift:  # the page then asks for a sample of the new reports
            pool = pool_file(study, study / drift.pool)
    earlier = {batch.name for batch in ledger.stored().batches}
    next_batch(study, Request(pool, count, None, purpose))
    new = [b for b in ledger.stored().batches if b.name not in earlier and b.purpose == purpose]
    if not new:
        raise UserError("No report is left for such a batch.")
    if purpose == "review":
        mark_review(study, new[-1])
    return {"work": new[-1].name}


def mark_review(study: Study, batch: Batch) -> Reply:
    """Highlight the model's evidence for each finding that is asked."""
    marks: dict[str, list[tuple[int, int, str]]] = {key: [] for key in batch.reports}
    with suppress(UserError):  # without a model, the batch is read without highlights
        labeler = load_labeler(str(study / layout.FINAL)).labeler
        reports = Ledger(study.root).reports_of(batch)
        for name, own in labeler.apply(reports, bool(labeler.evidence_kind)).items():
            for report, evidence in zip(reports, own.evidence, strict=False):
                if evidence and name in batch.asked_of(report.key):
                    marks[report.key].append((evidence.start, evidence.end, name))
    write_json(marks_path(study.root, batch.name), marks)
    return {}


def export(study: Study, name: str, per: str, evidence: bool, form: str) -> Reply:
    """Only the latest export is kept, since it is patient data."""
    shutil.rmtree(downloads_folder(study.root), ignore_errors=True)
    folder = downloads_folder(study.root) / secrets.token_hex(8)
    with collected_warnings() as warnings:
        exported = export_study(study, ExportRequest(folder / name, per, evidence, form))
    return {
        "files": [f"{folder.name}/{file.name}" for file in exported.files],
        "notes": notes_for_page([*exported.lines, *warnings]),
    }


def update(study: Study, file: ReportFile) -> Reply:
    try:
        fetch_example(study)
        with collected_warnings() as warnings:
            added = add_reports(study, file)
    finally:
        shutil.rmtree(file.path.parent, ignore_errors=True)
    return {"number": added.number, "notes": notes_for_page(warnings)}


def preview(study: Study, findings: Findings, name: str) -> Reply:
    found = previewing.preview(study, findings, name)
    surest = [
        {"id": report.id, "value": value, "words": _words(report, evidence)}
        for report, value, evidence in found.surest
    ]
    return {"read": found.n_read, "found": found.n_found, "surest": surest}


def browse(study: Study, finding: str, answer: str, phrase: str, start: int) -> Reply:
    page = browsing.browse(study, browsing.Query(finding, answer, phrase, start))
    return {
        "start": start,
        "size": browsing.PAGE,
        "matches": page.n_matches,
        "hidden": page.n_hidden,
        "reports": [_listed(*each) for each in page.reports],
    }


def correct(study: Study, key: str, answers: Mapping[str, str], reader: str) -> Reply:
    correcting.correct(study, key, answers, reader)
    return {}


def _words(report: Report, evidence: Evidence | None) -> str:
    return evidence.quoted if evidence else " ".join(report.raw[:200].split())


def _listed(report: Report, cells: Mapping[str, browsing.Cell]) -> Reply:
    """The text comes in parts, of which every second is evidence."""
    parts, at = [], 0
    for start, end in sorted(
        (c.evidence.start, c.evidence.end) for c in cells.values() if c.evidence
    ):
        if end > at:
            parts += [report.raw[at:start], report.raw[max(at, start) : end]]
            at = end
    return {
        "key": report.key,
        "id": report.id,
        "parts": [*parts, report.raw[at:]],
        "answers": {name: cell.value for name, cell in cells.items()},
        "experts": [name for name, cell in cells.items() if cell.by_expert],
        "evidence": {name: cell.evidence.quoted for name, cell in cells.items() if cell.evidence},
    }


KINDS: dict[str, Callable[..., Reply]] = {
    each.__name__: each
    for each in (train, open_batch, mark_review, export, update, preview, browse, correct)
}
