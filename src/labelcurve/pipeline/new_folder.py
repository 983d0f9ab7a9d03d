"""A new study's folder, which appears whole or not at all, with its inputs and repository."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.git import git
from labelcurve.core.ignored import refresh_gitignore
from labelcurve.core.storage import naming_full_disk, write_text
from labelcurve.core.study import Study
from labelcurve.ingest.folder_copy import zip_reports
from labelcurve.output.report.vega import CHARTS
from labelcurve.pipeline.dvc_yaml import refresh_pipeline
from labelcurve.pipeline.template import TEMPLATES

COPIED = {
    "README.md": "study-readme.md",
    "inputs/.gitignore": "inputs.gitignore",
}
WRITTEN = {
    ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
    ".dvc/config": "[core]\n    analytics = false\n    check_update = false\n",
    ".dvcignore": "__pycache__\n.partial-*\n.DS_Store\n~$*\n",
    ".gitattributes": "* text=auto eol=lf\n",
    "ledger/.gitkeep": "",
}


def input_copier(study: Path) -> Callable[[Path], Path]:
    """Copies each file once into inputs/, so that the study works on any machine."""
    copies: dict[Path, Path] = {}

    def copy(path: Path) -> Path:
        path = path.expanduser().resolve()
        if path not in copies:
            name = re.sub(r"[^\w.-]+", "_", path.name).lstrip(".")
            if path.is_dir():
                name += ".zip"
            taken = (study / layout.INPUTS / name).exists()
            copies[path] = layout.INPUTS / (f"{len(copies)}-{name}" if taken else name)
            if path.is_dir():
                zip_reports(path, study / copies[path], without=study.parent)
            else:
                shutil.copyfile(path, study / copies[path])
        return copies[path]

    return copy


@contextmanager
def new_study(folder: Path, workflow: bool) -> Iterator[Path]:
    """Yield a folder that needs only its params; it becomes `folder` once it is whole."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists already, and init never overwrites. Name a new folder.")
    with naming_full_disk(folder), _draft_of(folder.resolve()) as study:
        workflows = {".github/workflows/compare.yml": "workflows/compare.yml"} if workflow else {}
        for target, template in (COPIED | workflows).items():
            write_text(study / target, (TEMPLATES / template).read_text(encoding="utf-8"))
        for name in ("learning.json", "pr.json"):
            write_text(study / "plots/templates" / name, (CHARTS / name).read_text("utf-8"))
        for target, text in WRITTEN.items():
            write_text(study / target, text)
        yield study
        refresh_pipeline(Study.open(study))
        refresh_gitignore(Study.open(study))
        _start_repository(study)
        if folder.exists():  # it may be the shell's current folder, which must stay
            for entry in list(study.iterdir()):
                entry.rename(folder / entry.name)
        else:
            study.rename(folder)


@contextmanager
def _draft_of(folder: Path) -> Iterator[Path]:
    """Named after `folder`, so that a second try removes the reports that a killed one copied."""
    scratch = folder.parent / f".partial-{folder.name}"
    scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(scratch / "lock").acquire(blocking=False)
    except Timeout as error:
        raise UserError(f"Another `labelcurve init` is making {folder}. Wait for it.") from error
    try:
        with lock:
            write_text(scratch / ".gitignore", "*\n")
            shutil.rmtree(scratch / "study", ignore_errors=True)
            yield scratch / "study"
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _start_repository(study: Path) -> None:
    def run(*arguments: str) -> None:
        done = git(study, *arguments)
        if done.returncode:
            raise UserError(f"git could not start the study: {done.stderr.strip()}")

    run("init", "--quiet")
    run("symbolic-ref", "HEAD", "refs/heads/main")
    run("add", "--all")
    nameless = git(study, "var", "GIT_COMMITTER_IDENT").returncode
    identity = ["-c", "user.name=labelcurve", "-c", "user.email="] if nameless else []
    run(*identity, "commit", "--quiet", "--message", "Start the study")
