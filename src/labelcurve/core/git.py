"""Calls git."""

import shutil
import subprocess
from pathlib import Path

from labelcurve.core.errors import UserError


def git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    if shutil.which("git") is None:
        raise UserError("git is not installed, and a study is a git repository. Install git.")
    return subprocess.run(
        ["git", *arguments], cwd=folder, capture_output=True, text=True, errors="replace"
    )


def require_repository(root: Path) -> None:
    if not (root / ".dvc").is_dir():
        raise UserError(
            "This folder is not a study.", "Go to one, or make one with `labelcurve init`."
        )
    if git(root, "rev-parse", "--git-dir").returncode:
        raise UserError(
            "This folder is not a git repository, as after a zip download, and DVC needs one.",
            "Run `git init`, `git add .` and `git commit -m Start` here, then try again.",
        )
