"""Keep git from taking any file but labelcurve's own in the folders that it tracks."""

import re
from pathlib import Path

from labelcurve.core.storage import write_text
from labelcurve.core.study import Study

_OUR_LINES = re.compile(r"(?ms)^# labelcurve keeps the lines.*?^# End of labelcurve's lines\.\n?")


def refresh_gitignore(study: Study) -> None:
    """Write the file, or renew our lines. The user's own stay, and later ones overrule ours."""
    path = study / ".gitignore"
    if path.is_file():
        before = path.read_text(encoding="utf-8", errors="surrogateescape")
    elif (study / ".dvc").is_dir():  # git would otherwise take worksheets and other report text
        before = Path(__file__).with_name("study.gitignore").read_text(encoding="utf-8")
    else:
        return
    ours = Path(__file__).with_name("tracked.gitignore").read_text(encoding="utf-8")
    after, found = _OUR_LINES.subn(lambda _: ours, before, count=1)
    if not found:
        after = f"{before.rstrip()}\n\n{ours}"
    if after != before:
        write_text(path, after)
