"""Copy a file of reports into a study, as the next update of its archive.

Renaming one folder adds it, so a kill or a full disk leaves the study with all of it or none.
"""

import re
import shutil
from pathlib import Path

import pyarrow.parquet as pq

from labelcurve.core import layout
from labelcurve.core.archive import Archive
from labelcurve.core.archive_index import intake_of
from labelcurve.core.errors import UserError
from labelcurve.core.storage import atomic_file, write_text
from labelcurve.core.study import Study
from labelcurve.core.versions import Intake
from labelcurve.ingest.archiving import adopt_part, archive_lock, read_part
from labelcurve.ingest.folder_copy import zip_reports
from labelcurve.ingest.source_settings import LaterFile, ReportFile
from labelcurve.ingest.stored_updates import SETTINGS, folder_of, save_settings, stored_updates
from labelcurve.ingest.study_archive import readers_digest
from labelcurve.ingest.tables.files import existing

DRAFT = ".partial-update"  # DVC ignores such names
_FEWEST_HALVED = 10  # fewer may all be real corrections


def add_file(study: Study, pool: ReportFile, archive: Archive, given: ReportFile) -> Intake:
    """A file with nothing new is not kept. Only one call may run at a time."""
    number = 1 + max((each.number for each in stored_updates(study.root)), default=0)
    draft, part = study / layout.UPDATE_FILES / DRAFT, study / layout.LOCAL / "incoming.parquet"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        write_text(study / layout.UPDATE_FILES / ".gitignore", "*\n")
        copy = _copied(existing(given.path).absolute(), draft)
        file = LaterFile(**given.model_dump(exclude={"path"}), path=copy, number=number)
        try:
            read_part(part, file, pool)
        except UserError as error:
            plain = error.plain.replace(str(copy), str(given.path))
            raise UserError(plain, error.terminal) from error
        intake = intake_of(part, archive.parts)
        _check(given, intake, part)
        if intake.n_new or intake.n_corrected:
            save_settings(file)
            home = study / layout.ARCHIVE
            with archive_lock(home):
                adopt_part(part, file, pool, home, readers_digest())
                draft.rename(study / folder_of(number))
        return intake
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        part.unlink(missing_ok=True)


def _copied(path: Path, folder: Path) -> Path:
    """It keeps its name, which may be a report's id."""
    name = re.sub(r"^\.+", "", path.resolve().name if path.is_dir() else path.name)
    if path.is_dir():
        name += ".zip"
    if name == SETTINGS:
        name = f"the-{name}"
    with atomic_file(folder / name) as partial:
        if path.is_dir():
            zip_reports(path, partial, without=folder.parent)
        else:
            shutil.copyfile(path, partial)
    return folder / name


def _check(given: ReportFile, intake: Intake, part: Path) -> None:
    if not intake.n_new + intake.n_corrected + intake.n_known:
        raise UserError(f"{given.path} holds no report with text. Nothing was added.")
    if given.text is None and intake.n_halved >= max(_FEWEST_HALVED, intake.n_corrected / 2):
        raise UserError(
            f"{given.path} would replace {intake.n_halved:,} reports with texts of under half "
            "their length. It may hold only one section of each, or texts that were cut off. "
            "Nothing was added.",
            "If these are corrections, name their column with --text.",
        )
    doubtful, sure = intake.n_sharing_id, intake.n_known
    if intake.has_patients:
        sure += intake.n_corrected
    else:
        doubtful += intake.n_corrected
    if given.id is None and doubtful > sure and _counts_rows(part):
        raise UserError(
            f"The ids in {given.path} count 1, 2, 3, and the archive has other reports under the "
            "same ids. Nothing was added. If they are only row numbers, give none as the id "
            "column. If these are corrections, name that column.",
            "Use `--id none` or `--id COLUMN`.",
        )


def _counts_rows(part: Path) -> bool:
    ids = pq.read_table(part, columns=["id"])["id"].to_pylist()
    return ids[0] in ("0", "1") and all(
        name == str(number) for number, name in enumerate(ids, int(ids[0]))
    )
