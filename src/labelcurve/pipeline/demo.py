"""The study that `labelcurve demo` serves: OpenI's reports, three findings and no labels."""

import logging
import tempfile
from pathlib import Path

from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.study import Study
from labelcurve.ingest.openi_archive import LICENCE, download, read_copy
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.pipeline.scaffold import init_from_pool
from labelcurve.pipeline.template import TEMPLATES

logger = logging.getLogger(__name__)

BY_HAND = "Then run `labelcurve demo --archive FILE`."


def demo_study(folder: Path, archive: Path | None = None) -> Study:
    """Make the study, unless an earlier demo is in the folder. `archive` is a copy of OpenI."""
    if (folder / layout.INPUTS / layout.OPENI.name).is_file():
        return Study.open(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists already, and is no demo. Name a new folder.")
    if archive:
        content = read_copy(archive, BY_HAND)
    else:
        logger.info("Downloading the OpenI chest X-ray reports.")
        content = download(BY_HAND)
    with tempfile.TemporaryDirectory() as scratch:
        reports = Path(scratch, layout.OPENI.name)
        reports.write_bytes(content)
        pool = ReportFile(path=reports, format="openi")
        init_from_pool(folder, pool, TEMPLATES / "demo-findings.yaml")
    logger.info(f"Made the study {folder}. {LICENCE}")
    return Study.open(folder)
