"""`next --for review`: hand out the answers of the study's result that are most likely wrong."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from labelcurve.advice.next_step import at_measured_pace
from labelcurve.annotation.answer_doubts import Doubts
from labelcurve.annotation.corrected import answered_before_correction
from labelcurve.annotation.hand_out import hand_out
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.per_patient import Patients
from labelcurve.annotation.preparation import Current
from labelcurve.annotation.result import study_result
from labelcurve.annotation.review_queue import Queue
from labelcurve.annotation.reviewable import reviewable
from labelcurve.annotation.study_result import ResultRows, StudyResult
from labelcurve.core.archive_dates import archive_dates
from labelcurve.core.archive_parts import names_something
from labelcurve.core.corpus import Flags
from labelcurve.core.counts import counted, listed
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.predictions import PRESENT
from labelcurve.core.study import Study
from labelcurve.curves.forecast.in_words import aligned, cost
from labelcurve.curves.forecast.settings import ForecastSettings
from labelcurve.evaluation.verification.batch import named_findings
from labelcurve.ingest.study_archive import pool_of


@dataclass(frozen=True)
class ToReview:
    findings: tuple[str, ...] = ()  # all
    target: float | None = None  # the F1, or else the accuracy, to expect of each
    flags: bool = False  # confirm every flag, however sure the model is
    per_patient: bool = False
    dry_run: bool = False


def hand_out_review(
    study: Study, current: Current, wanted: ToReview, count: int, output: Path | None
) -> list[str]:
    """At most `count` reports. The first line gives the hours."""
    labels, ledger = current.labels, Ledger(study.root)
    findings = named_findings(labels.findings, wanted.findings)
    _check(wanted, findings)
    with study_result(study, current) as result:
        table = result.whole(["patient_mark"])
        allowed = reviewable(ledger, current, result.archive)[:, None]
        doubts = Doubts.of(labels.findings, table).asking_only(allowed)
        if wanted.per_patient:
            doubts = _by_patient(study, result, table, doubts)
        doubts = doubts.about(findings)
        whole = _queue(doubts, wanted)
        if not (wanted.flags or wanted.per_patient):
            whole = whole.led_by(_corrected(study, result) & (doubts.priority > 0))
        queue = whole.top(count)
        reports = result.archive.reports(queue.rows)
    if not reports:
        return _nothing_to_review(queue, wanted)
    pace, _ = at_measured_pace(study, study.settings("forecast", ForecastSettings))
    lines = [f"Reviewing {counted(len(queue), 'report')} takes {cost(len(queue), pace)}."]
    if len(queue) < len(whole) and (wanted.flags or wanted.target):
        lines.append(f"That is the first part of {len(whole):,}: {cost(len(whole), pace)}.")
    lines += _outlook(queue, wanted)
    if wanted.dry_run:
        return [*lines, "Nothing was handed out."]
    picked = [replace(report, chosen="picked") for report in reports]
    asks = {report.key: own for report, own in zip(picked, queue.questions(), strict=True)}
    return lines + hand_out(ledger, labels, picked, "review", output, asks=asks)


def _check(wanted: ToReview, findings: Findings) -> None:
    if wanted.target is not None and not 0 < wanted.target < 1:
        raise UserError("--target is a share above 0 and below 1, such as 0.95.")
    if wanted.target is not None and wanted.flags:
        raise UserError("--confirm asks for every flag, so leave out --target.")
    others = [name for name, each in findings.items() if each.kind != "yes/no"]
    if wanted.flags and others:
        raise UserError(f"Only a yes/no finding has flags to confirm. Leave out {listed(others)}.")


def _by_patient(study: Study, result: StudyResult, table: ResultRows, doubts: Doubts) -> Doubts:
    marks, pool = table.table["patient_mark"].to_numpy(), pool_of(study)
    if not names_something(marks).any():
        raise UserError(
            "The pool names no patients. Name the column as `patient` under `pool` in params.yaml."
        )
    times = archive_dates(result.archive, pool.date_order if pool else None)
    return doubts.by_patient(Patients.of(marks, times), dated=not np.isnat(times).all())


def _queue(doubts: Doubts, wanted: ToReview) -> Queue:
    if wanted.flags:
        return Queue.of_every(doubts.asking_only(doubts.answers == PRESENT))
    return Queue.of(doubts) if wanted.target is None else Queue.to_reach(doubts, wanted.target)


def _corrected(study: Study, result: StudyResult) -> Flags:
    """The cells that an expert answered before the report's text was corrected."""
    cells = np.zeros((len(result.archive), len(result.findings)), dtype=bool)
    earlier = answered_before_correction(Ledger(study.root), result.archive)
    for row, names in zip(result.archive.rows_of(list(earlier)), earlier.values(), strict=True):
        if row >= 0:
            cells[row] = [name in names for name in result.findings]
    return cells


def _nothing_to_review(queue: Queue, wanted: ToReview) -> list[str]:
    if wanted.target and all(today >= wanted.target for today, _ in queue.scores().values()):
        met = f"No review is needed: the model expects {wanted.target:g} or more already."
        return [f"{met} Only a verification measures that.", *_scores(queue, wanted)]
    what = "flag" if wanted.flags else "answer"
    raise UserError(
        f"No {what} is left to review: each is an expert's, still out in a batch, or in a test set "
        "or a source."
    )


def _outlook(queue: Queue, wanted: ToReview) -> list[str]:
    whose = "patients' answers" if wanted.per_patient else "answers"
    lines = [
        f"The model expects {queue.doubts.wrong.sum():,.0f} of the {whose} to be wrong, and this "
        f"review to correct {queue.removed.sum():,.0f}. Only a verification measures that.",
        *_scores(queue, wanted),
    ]
    if wanted.per_patient:
        lines.append(
            "It asks one report for each patient and finding. If that does not settle the "
            "patient, the next review asks another."
        )
    return lines


def _scores(queue: Queue, wanted: ToReview) -> list[str]:
    rows = [["finding", "expected", "today", "after review", ""]]
    for name, (today, after) in queue.scores().items():
        measure = "F1" if queue.doubts.findings[name].kind == "yes/no" else "accuracy"
        note = "short of the target" if wanted.target and after < wanted.target else ""
        rows.append([name, measure, f"{today:.3f}", f"{after:.3f}", note])
    return [f"  {line}" for line in aligned(rows)]
