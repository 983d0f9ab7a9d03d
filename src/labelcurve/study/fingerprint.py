"""Hashes of the code that a stage imports, because DVC does not follow imports."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from labelcurve.models.classifier import ModelSettings

PACKAGE = Path(__file__).parents[1]
RESOURCE_ENDINGS = {".css", ".csv", ".html", ".j2", ".jinja", ".js", ".json", ".yaml"}


@cache
def _imported_files(file: Path) -> list[Path]:
    names = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    ours = (name.split(".")[1:] for name in names if name.startswith("labelcurve."))
    files = (PACKAGE.joinpath(*parts).with_suffix(".py") for parts in ours)
    return [file for file in files if file.is_file()]


def code_files(roots: Iterable[str]) -> list[Path]:
    """The package's files named in `roots`, all that they import, and the resources beside them."""
    found: set[Path] = set()
    waiting = [PACKAGE / root for root in roots]
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += _imported_files(file)
    for folder in {file.parent for file in found} - {PACKAGE}:
        found.update(file for file in folder.rglob("*") if file.suffix in RESOURCE_ENDINGS)
    return sorted(found, key=Path.as_posix)


def code_hashes(roots: Iterable[str]) -> dict[str, str]:
    """Line endings do not count, so Windows and Linux agree."""
    return {
        file.relative_to(PACKAGE).as_posix(): hashlib.sha256(
            file.read_bytes().replace(b"\r\n", b"\n")
        ).hexdigest()
        for file in code_files(roots)
    }


def files_under(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        inside = (file for file in path.rglob("[!.]*") if file.is_file())
        visible = (file for file in inside if "/." not in f"/{file.relative_to(path).as_posix()}")
        yield from sorted(visible, key=Path.as_posix) if path.is_dir() else [path]


def file_hashes(paths: Iterable[Path]) -> dict[str, str]:
    hashes = {}
    for path in files_under(paths):
        with path.open("rb") as file:
            hashes[path.as_posix()] = hashlib.file_digest(file, "sha256").hexdigest()
    return hashes


def model_fingerprint(model: str, settings: ModelSettings) -> dict[str, dict[str, str]]:
    """All that training `model` reads, apart from its params and the prepared data."""
    return {
        "code": code_hashes(["stages/train.py", f"models/{model}.py"]),
        "files": file_hashes(settings.files()),
    }
