"""Hashes of the code that a stage imports, because DVC does not follow imports."""

import ast
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from labelcurve.core.storage import file_digest

PACKAGE = Path(__file__).parents[1]
RUNTIME = ["stages/runtime.py", "core/storage.py"]  # what every stage imports
# Each run reads every module, and parsing them whole would take a second.
_OUR_IMPORT = re.compile(
    r"^ *(from labelcurve[\w.]* import (?:\([^)]*\)|.+)|import labelcurve.*)", re.MULTILINE
)
_QUOTED_NAME = re.compile(r"""["']([\w.-]+)(?=["'])""")


@cache
def _files_used_by(file: Path) -> list[Path]:
    """The modules that it imports, and the resources beside it whose file or folder it names."""
    source = file.read_text(encoding="utf-8")
    names = []
    for statement in _OUR_IMPORT.findall(source):
        node = ast.parse(statement).body[0]
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    strings = set(_QUOTED_NAME.findall(source))
    ours = (name.split(".")[1:] for name in names if name.startswith("labelcurve."))
    modules = (PACKAGE.joinpath(*parts).with_suffix(".py") for parts in ours)
    named = (path for path in file.parent.iterdir() if path.name in strings)
    resources = files_under(path for path in named if not (path / "__init__.py").exists())
    return [*filter(Path.is_file, modules), *resources]


def code_files(roots: Iterable[str]) -> list[Path]:
    """The package's files named in `roots`, and all that they use."""
    found: set[Path] = set()
    waiting = [PACKAGE / root for root in roots]
    while waiting:
        file = waiting.pop()
        if file not in found:
            found.add(file)
            waiting += _files_used_by(file) if file.suffix == ".py" else []
    return sorted(found, key=Path.as_posix)


def code_hashes(roots: Iterable[str]) -> dict[str, str]:
    return dict(_name_and_hash(file, file.stat().st_mtime_ns) for file in code_files(roots))


@cache  # most files serve many stages
def _name_and_hash(file: Path, modified: int) -> tuple[str, str]:
    """Line endings do not count, so Windows and Linux agree."""
    content = file.read_bytes().replace(b"\r\n", b"\n")
    return file.relative_to(PACKAGE).as_posix(), hashlib.sha256(content).hexdigest()


@cache
def code_digest(module: str) -> str:
    """A hash of one of the package's modules and all that it uses, to key what they make."""
    file = module.removeprefix(f"{PACKAGE.name}.").replace(".", "/") + ".py"
    return hashlib.sha256(json.dumps(code_hashes([file])).encode()).hexdigest()


def files_under(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        inside = (file for file in path.rglob("[!.]*") if file.is_file())
        visible = (file for file in inside if "/." not in f"/{file.relative_to(path).as_posix()}")
        yield from sorted(visible, key=Path.as_posix) if path.is_dir() else [path]


def file_hashes(paths: Iterable[Path], root: Path) -> dict[str, str]:
    """A file in `root` goes by its name there, which is the same in every clone."""
    files, inside = files_under(paths), f"{root.as_posix()}/"
    return {file.as_posix().removeprefix(inside): file_digest(file) for file in files}
