"""`update`: add a file of reports to a study's archive, label them, and record what changed."""

import csv
import logging
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from filelock import FileLock

from labelcurve.advice.drift_step import is_verified
from labelcurve.annotation.corrected import answered_before_correction
from labelcurve.annotation.expert_answers import ExpertAnswers
from labelcurve.annotation.labels import Labels
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.preparation import read_study
from labelcurve.annotation.result import kept_predictions
from labelcurve.annotation.study_result import ResultRows, StudyResult
from labelcurve.core import layout
from labelcurve.core.archive import Archive
from labelcurve.core.csv_cells import as_text
from labelcurve.core.errors import UserError
from labelcurve.core.ignored import refresh_gitignore
from labelcurve.core.predictions import Predictions
from labelcurve.core.storage import atomic_file
from labelcurve.core.study import Study
from labelcurve.evaluation.changes import NewlyPositive, drift_from, newly_positive
from labelcurve.evaluation.drift import ChangedWord
from labelcurve.ingest.adding import add_file
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.ingest.stored_updates import recorded_numbers
from labelcurve.ingest.study_archive import own_archive, pool_of
from labelcurve.ingest.update_record import Update, recorded_updates
from labelcurve.labelers.kept_predictions import KeptPredictions
from labelcurve.labelers.loading import Loaded, load_labeler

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
    references, model_of = [earlier], None
    with ExitStack() as stack:
        try:
            waiting = list(answered_before_correction(Ledger(study.root), archive))
            update = replace(update, n_to_reread=int((new.rows_of(waiting) >= 0).sum()))
            references = _references(study, archive, number, earlier)
            model = _Model.of(study, stack)
            model.kept.fill(new)
        except UserError as error:
            logger.warning(f"The new reports are in the archive, but are not labelled. {error}")
        else:
            update, model_of = replace(update, labeler=model.loaded.title), model.predictions
            if new.n_with_patient:
                positive = newly_positive(model.labels.findings, earlier, new, model.result)
                listed = [row for rows in positive.values() for row in rows]
                _write_list(study / layout.newly_positive(number), NewlyPositive._fields, listed)
                counts = {name: len(rows) for name, rows in positive.items()}
                update = replace(update, newly_positive=counts)
        # Corrections are no random sample of reports, so they say nothing about drift.
        drift, words = drift_from(references, archive.added_by(number, corrections=False), model_of)
    if words:
        _write_list(study / layout.changed_words(number), ChangedWord._fields, words)
    return replace(update, drift=drift)


def _references(study: Study, archive: Archive, number: int, before: Archive) -> list[Archive]:
    """The earlier reports, less any that drifted; and the latest of those that was verified."""
    records = recorded_updates(study.root)
    drifted = [each.number for each in records if each.has_drifted and each.number < number]
    references = [archive.before(number, without=drifted) if drifted else before]
    for earlier in map(archive.added_by, reversed(drifted)):
        if is_verified(Ledger(study.root), earlier):
            return [*references, earlier]
    return references


@dataclass(frozen=True)
class _Model:
    """As it was last trained. Reports are labelled only as they are needed."""

    study: Study
    loaded: Loaded
    labels: Labels
    kept: KeptPredictions

    @classmethod
    def of(cls, study: Study, stack: ExitStack) -> Self:
        if not (study / layout.FINAL).is_dir():
            raise UserError("The study has no model yet.")
        loaded, labels = load_labeler(str(study / layout.FINAL)), read_study(study).labels
        kept = stack.enter_context(closing(kept_predictions(study, loaded)))
        return cls(study, loaded, labels, kept)

    def predictions(self, some: Archive) -> Predictions:
        self.kept.fill(some)
        return self.kept.of(some.keys)

    def result(self, some: Archive) -> ResultRows:
        experts = ExpertAnswers.read(Ledger(self.study.root), self.labels, some)
        labelled = self.kept.fill(some)
        result = StudyResult(self.labels.findings, some, self.loaded, self.kept, experts, labelled)
        return result.whole(["id", "patient"])


def _write_list(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with (
        atomic_file(path) as partial,
        partial.open("w", newline="", encoding="utf-8-sig") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows([as_text(str(cell)) for cell in row] for row in rows)
