"""Work out a study's ReviewOutlook, from a bounded sample so that a large archive costs no more."""

from collections.abc import Sequence
from contextlib import closing, suppress

import numpy as np
import pyarrow as pa

from labelcurve.annotation.answer_doubts import Doubts
from labelcurve.annotation.expert_answers import ExpertAnswers
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.preparation import read_study
from labelcurve.annotation.review_outlook import ReviewOutlook
from labelcurve.annotation.review_queue import Queue
from labelcurve.annotation.reviewable import reviewable
from labelcurve.annotation.study_result import laid_over
from labelcurve.core import layout
from labelcurve.core.archive import Archive
from labelcurve.core.corpus import Corpus, Report, Rows
from labelcurve.core.errors import UserError
from labelcurve.core.predictions import PRESENT
from labelcurve.core.study import Study
from labelcurve.ingest.study_archive import archive_of
from labelcurve.labelers.loading import load_labeler

MOST_SCORED = 3000
LARGEST_STEP = 200  # reports. After so many, a retrained model ranks the rest better


def _kept_reports(archive: Archive, rows: Rows) -> Sequence[Report]:
    """Finding them reads all of the archive's text, so they are kept beside it."""
    path = archive.folder / f"first-{len(rows)}-by-key.jsonl"
    with suppress(UserError):
        return Corpus.load(path).reports
    reports = archive.reports(rows)
    Corpus.unlabelled(reports).save(path)
    return reports


def preview_review(study: Study) -> ReviewOutlook:
    archive = archive_of(study)
    if archive is None or not len(archive):
        return ReviewOutlook()
    with closing(archive):
        current, ledger = read_study(study), Ledger(study.root)
        rows = np.sort(np.argsort(archive.keys)[:MOST_SCORED])  # keys are hashes
        reports, size = _kept_reports(archive, rows), len(archive)
        experts = ExpertAnswers.read(ledger, current.labels, archive).of(rows)
        allowed = reviewable(ledger, current, archive)[rows]
    findings = current.labels.findings
    model = load_labeler(str(study / layout.FINAL)).labeler.apply(reports)
    doubts = Doubts.of(findings, laid_over(findings, model, experts, pa.table({})))
    removed, weight = Queue.of(doubts.asking_only(allowed[:, None])).removed, size / len(rows)
    places = (np.arange(LARGEST_STEP) / weight).astype(np.intp)
    top = removed[places[places < len(removed)]]
    yes_or_no = [each.kind == "yes/no" for each in findings.values()]
    return ReviewOutlook(
        reports=size,
        by_model=round(weight * int((doubts.wrong > 0).sum())),
        flags=round(weight * int((doubts.answers[:, yes_or_no] == PRESENT).sum())),
        wrong=round(weight * float(doubts.wrong.sum()), 1),
        removed=top.round(3).tolist(),
    )
