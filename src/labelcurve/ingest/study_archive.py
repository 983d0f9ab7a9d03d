"""A study's Archive, which holds the reports of its pool."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from labelcurve.core import layout
from labelcurve.core.archive import Archive
from labelcurve.core.errors import UserError
from labelcurve.core.fingerprint import code_digest
from labelcurve.core.study import Study
from labelcurve.ingest.archiving import archive_lock, open_archive
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.ingest.stored_updates import stored_updates


def pool_of(study: Study) -> ReportFile | None:
    return study.settings("pool", ReportFile).in_study(study.root) if study.value("pool") else None


def archive_of(study: Study) -> Archive | None:
    """The pool is read now, if it is new or has changed. None if the study has no pool."""
    file = pool_of(study)
    return None if file is None else own_archive(study, file)


@contextmanager
def opened(study: Study, file: ReportFile) -> Iterator[Archive]:
    """The reports of any file. The study keeps no copy of a file other than its own pool.

    The folder of an update, such as inputs/updates/003, stands for the reports that it added.
    """
    if file == pool_of(study):
        with closing(own_archive(study, file)) as archive:
            yield archive
        return
    update, pool = _update_in(study, file.path), pool_of(study)
    if update and pool:
        with closing(own_archive(study, pool)) as archive:
            yield archive.added_by(update)
        return
    (study / layout.LOCAL).mkdir(exist_ok=True)
    with (
        TemporaryDirectory(prefix=".partial-", dir=study / layout.LOCAL) as home,
        closing(open_archive(file, Path(home), "")) as archive,
    ):
        yield archive


def own_archive(study: Study, file: ReportFile) -> Archive:
    """`file` is the study's pool."""
    # An earlier release's copy of the text, which nothing else would ever delete.
    shutil.rmtree(study / layout.LOCAL / "pool", ignore_errors=True)
    home = study / layout.ARCHIVE
    with archive_lock(home):  # or an update could come between the list and the opening
        return open_archive(file, home, readers_digest(), stored_updates(study.root))


def readers_digest() -> str:
    return code_digest(open_archive.__module__)


def _update_in(study: Study, path: Path) -> int | None:
    is_update = path.resolve().parent == (study / layout.UPDATE_FILES).resolve()
    return int(path.name) if is_update and path.name.isdecimal() else None


def pool_file(study: Study, path: Path | None) -> ReportFile:
    """The study's pool with its columns, unless `path` names another file."""
    own = pool_of(study)
    if path is not None and (own is None or own.path.resolve() != path.resolve()):
        return ReportFile(path=path)
    if own is None:
        raise UserError("This study has no `pool`. Name a file of unlabelled reports.")
    return own
