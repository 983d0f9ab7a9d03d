"""`update`: add a file of reports to a study's archive, label them, and record what changed."""

import csv
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from filelock import FileLock

from labelcurve.advice.drift_step import is_verified
from labelcurve.annotation.corrected import answered_before_correction
from labelcurve.annotation.expert_answers import ExpertAnswers
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.preparation import read_study
from labelcurve.annotation.result import kept_predictions
from labelcurve.annotation.study_result import ResultRows, StudyResult
from labelcurve.core import layout
from labelcurve.core.archive import Archive
from labelcurve.core.csv_cells import as_text
from labelcurve.core.errors import UserError
from labelcurve.core.ignored import refresh_gitignore
from labelcurve.core.storage import atomic_file
from labelcurve.core.study import Study
from labelcurve.evaluation.changes import NewlyPositive, ResultOf, drift_from, newly_positive
from labelcurve.ingest.adding import add_file
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.ingest.stored_updates import recorded_numbers
from labelcurve.ingest.study_archive import own_archive, pool_of
from labelcurve.ingest.update_record import Update, recorded_updates
from labelcurve.labelers.loading import load_labeler

logger = logging.getLogger(__name__)


def add_reports(study: Study, file: ReportFile) -> Update:
    """It also finishes an earlier update that was interrupted, and returns that if none is new."""
    pool = pool_of(study)
    if pool is None:
        raise UserError("The study has no archive to add to. Name one as `pool` in params.yaml.")
    refresh_gitignore(study)
    with FileLock(study / layout.LOCAL / "update.lock"):
        with closing(own_archive(study, pool)) as archive:
            intake = add_file(study, pool, archive, file)
        with closing(own_archive(study, pool)) as archive:
            update = Update(0, intake, len(archive))
            for number in sorted(archive.intakes.keys() - recorded_numbers(study.root)):
                update = _described(study, archive, number)
                update.save(study.root)
    return update


def _described(study: Study, archive: Archive, number: int) -> Update:
    earlier, new = archive.before(number), archive.added_by(number)
    update = Update(number, archive.intakes[number], len(archive))
    ledger = Ledger(study.root)
    with ExitStack() as stack:
        try:
            waiting = list(answered_before_correction(ledger, archive))
            update = replace(update, n_to_reread=int((new.rows_of(waiting) >= 0).sum()))
            references = _references(study, archive, number)
            whole, result_of = stack.enter_context(_labelling(study, new))
        except UserError as error:
            logger.warning(f"The new reports are in the archive, but are not labelled. {error}")
            return replace(update, drift=drift_from([earlier], new, None))
        if new.n_with_patient:
            positive = newly_positive(whole.findings, earlier, new, result_of)
            _list_patients(study, number, positive)
            update = replace(update, newly_positive={n: len(own) for n, own in positive.items()})
        # Corrections are no random sample of reports, so they say nothing about drift.
        drift = drift_from(references, archive.added_by(number, corrections=False), result_of)
        return replace(update, labeler=whole.loaded.title, drift=drift)


def _references(study: Study, archive: Archive, number: int) -> list[Archive]:
    """The earlier reports, less any that drifted; and the latest of those that was verified."""
    records = recorded_updates(study.root)
    drifted = [each.number for each in records if each.has_drifted and each.number < number]
    references = [archive.before(number, without=drifted)]
    for earlier in map(archive.added_by, reversed(drifted)):
        if is_verified(Ledger(study.root), earlier):
            return [*references, earlier]
    return references


@contextmanager
def _labelling(study: Study, new: Archive) -> Iterator[tuple[StudyResult, ResultOf]]:
    """With the model as it was last trained. Reports are labelled only as they are needed."""
    if not (study / layout.FINAL).is_dir():
        raise UserError("The study has no model yet.")
    loaded, labels = load_labeler(str(study / layout.FINAL)), read_study(study).labels
    with closing(kept_predictions(study, loaded)) as kept:

        def result(some: Archive) -> StudyResult:
            experts = ExpertAnswers.read(Ledger(study.root), labels, some)
            return StudyResult(labels.findings, some, loaded, kept, experts, kept.fill(some))

        def rows(some: Archive) -> ResultRows:
            return result(some).whole(["id", "patient"])

        yield result(new), rows


def _list_patients(study: Study, number: int, found: Mapping[str, Sequence[NewlyPositive]]) -> None:
    with (
        atomic_file(study / layout.newly_positive(number)) as partial,
        partial.open("w", newline="", encoding="utf-8-sig") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(NewlyPositive._fields)
        writer.writerows(map(as_text, row) for rows in found.values() for row in rows)
