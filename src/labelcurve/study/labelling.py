"""A study's side of `next`: its pool, its data and the model that picks."""

from pathlib import Path

from labelcurve.annotation.hand_out import Request, hand_out
from labelcurve.annotation.ledger import Ledger
from labelcurve.corpus.sections import SectionSettings
from labelcurve.errors import UserError
from labelcurve.readers.source_settings import ReportFile
from labelcurve.study.preparation import pool_of
from labelcurve.study.study import Study


def pool_file(study: Study, path: Path | None) -> ReportFile:
    """The study's pool with its columns, unless `path` names another file."""
    own = pool_of(study)
    if path is not None and (own is None or own.path.resolve() != path.resolve()):
        return ReportFile(path=path)
    if own is None:
        raise UserError("This study has no `pool`. Name a file of unlabelled reports.")
    return own


def next_batch(study: Study, request: Request) -> list[str]:
    recipe, sections = study.recipe(), study.settings("sections", SectionSettings)
    return hand_out(request, Ledger(study.root), study.dataset(recipe), recipe, sections)
