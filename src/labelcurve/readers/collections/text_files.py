"""A folder or archive with one text file a report."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from labelcurve.readers.tables.archives import is_zip, member_names, read_members
from labelcurve.readers.tables.files import decode
from labelcurve.readers.tables.report_table import ReportTable, collection

MEMBER = re.compile(r"\.txt$", re.IGNORECASE)


def read_text_files(path: Path) -> ReportTable:
    """The id is the file's name without `.txt`, and with its folders if others share the name."""

    def rows(_: object) -> Iterator[list[str]]:
        uses = Counter(
            PurePosixPath(name).stem for name in member_names(path) if MEMBER.search(name)
        )
        for name, content in read_members(path, MEMBER):
            stem = PurePosixPath(name).stem
            yield [stem if uses[stem] == 1 else name[:-4], "", decode(content), ""]

    return collection(path, "text files", rows)


def labels_among(path: Path) -> Path | None:
    """A table named `labels` beside the reports."""
    if path.is_dir():
        return next(iter(sorted(path.glob("[Ll]abels.*"))), None)
    inside = any(PurePosixPath(name).stem.lower() == "labels" for name in member_names(path))
    return path if inside and is_zip(path) else None
