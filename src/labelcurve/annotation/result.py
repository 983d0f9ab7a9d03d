"""Open a study's result, labelling only the reports that its model has not seen."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from labelcurve.annotation.expert_answers import ExpertAnswers
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.preparation import Current, read_study
from labelcurve.annotation.study_result import StudyResult
from labelcurve.core import layout
from labelcurve.core.archive import Archive
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.fingerprint import code_digest
from labelcurve.core.short_hash import short_hash
from labelcurve.core.study import Study
from labelcurve.ingest.study_archive import archive_of
from labelcurve.labelers.kept_predictions import KeptPredictions
from labelcurve.labelers.loading import Loaded, load_labeler
from labelcurve.labelers.model_choice import needs_update

_STALE = ("The study's model is missing or out of date.", "Run `labelcurve run`.")


@contextmanager
def pool_archive(study: Study) -> Iterator[Archive]:
    archive = archive_of(study)
    if archive is None:
        raise UserError(
            "The study has no pool.",
            "Name your archive as `pool` in params.yaml, or label any file with "
            "`labelcurve label`.",
        )
    with closing(archive):
        if not len(archive):
            raise UserError("The pool has no reports.")
        yield archive


@contextmanager
def study_result(
    study: Study,
    current: Current | None = None,
    evidence: bool = False,
    archive: Archive | None = None,
    in_run: bool = False,
) -> Iterator[StudyResult]:
    """For the whole pool, or for `archive`. `current` saves reading the study again.

    `in_run` is for a caller that has just updated the model, whatever dvc.lock may say.
    """
    with ExitStack() as stack:
        if archive is None:
            archive = stack.enter_context(pool_archive(study))
        if not in_run and needs_update(study):
            raise UserError(*_STALE)
        loaded = load_labeler(str(study / layout.FINAL))
        if evidence and not loaded.labeler.evidence_kind:
            raise UserError(f"A {loaded.kind} gives no evidence. The guided model does.")
        labels = (current or read_study(study)).labels
        if _questions(loaded.labeler.findings) != _questions(labels.findings):
            raise UserError(*_STALE)
        experts = ExpertAnswers.read(Ledger(study.root), labels, archive)
        kept = stack.enter_context(closing(kept_predictions(study, loaded, evidence)))
        yield StudyResult(labels.findings, archive, loaded, kept, experts, kept.fill(archive))


def _questions(findings: Findings) -> dict[str, object]:
    """What gives an answer its meaning."""
    return {name: (each.kind, each.choices, each.unit) for name, each in findings.items()}


def kept_predictions(study: Study, loaded: Loaded, evidence: bool = False) -> KeptPredictions:
    """For the study's own model. An upgrade may change what a saved model answers."""
    labeler = loaded.labeler
    parts = [labeler, getattr(labeler, "classifier", labeler)]
    modules = [KeptPredictions.__module__, *(type(part).__module__ for part in parts)]
    version = short_hash([code_digest(module) for module in modules])
    return KeptPredictions(study / layout.KEPT_PREDICTIONS, loaded, version, evidence)
