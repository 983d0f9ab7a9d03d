"""The server's own files. They hold secrets and notes, so they stay out of git and DVC."""

from pathlib import Path

from labelcurve.core import layout


def private_folder(root: Path) -> Path:
    folder = root / layout.LOCAL / "serve"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    ignore = folder / ".gitignore"
    if not ignore.exists():  # whatever the study's own file says
        ignore.write_text("*\n", encoding="utf-8")
    return folder


def downloads_folder(root: Path) -> Path:
    return private_folder(root) / "downloads"


def marks_path(root: Path, batch: str) -> Path:
    """The passages to highlight. Only a review or a batch of the training queue has this file."""
    return root / layout.LOCAL / "serve" / "marks" / f"{batch}.json"
