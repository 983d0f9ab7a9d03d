"""Atomic writes and format versions."""

import errno
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from labelcurve.core.errors import UserError

T = TypeVar("T")
UNIX = 3  # in a zip file's header


def _hidden_sibling(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    # The ending stays, because writers choose their format by it.
    return path.with_name(f".partial-{uuid.uuid4().hex[:8]}{''.join(path.suffixes[-2:])}")


@contextmanager
def naming_full_disk(path: Path) -> Iterator[None]:
    """Around code that writes `path`. The system's own error for a full disk names no file."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise OSError(f"{path} could not be written: {error.strerror}.") from error
        raise


@contextmanager
def atomic_file(
    path: Path, replace: Callable[[Path, Path], object] = Path.replace
) -> Iterator[Path]:
    """Yield a path to write; it replaces `path` only if the block succeeds."""
    partial = _hidden_sibling(path)
    try:
        with naming_full_disk(path):
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a folder to fill; it replaces `path` only if the block succeeds."""
    partial, previous = _hidden_sibling(path), _hidden_sibling(path)
    partial.mkdir()
    try:
        with naming_full_disk(path):
            yield partial
        if path.exists():
            path.rename(previous)
        partial.rename(path)
        shutil.rmtree(previous, ignore_errors=True)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def write_arrays(path: Path, arrays: Mapping[str, Any], compressed: bool = False) -> None:
    """An .npz file. numpy's own would name the system that wrote it, and so differ on Windows."""
    import numpy as np

    with atomic_file(path) as partial, ZipFile(partial, "w") as archive:
        for name, array in arrays.items():
            member = ZipInfo(f"{name}.npy")
            member.create_system = UNIX
            member.compress_type = ZIP_DEFLATED if compressed else ZIP_STORED
            with archive.open(member, "w", force_zip64=True) as file:
                np.lib.format.write_array(file, np.asanyarray(array), allow_pickle=False)


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise UserError(f"{path} is missing or damaged. Restore it or make it again.") from error


@contextmanager
def reading_stage_output(path: Path) -> Iterator[None]:
    """Around code that reads `path`, a file that a stage can make again."""
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise UserError(f"{path} is missing or damaged.", "Run `labelcurve run`.") from error


def read_stage_output(kind: type[T], path: Path, newest: int) -> T:
    """A dataclass that a stage wrote as JSON, with a `format_version` up to `newest`."""
    from pydantic import TypeAdapter

    with reading_stage_output(path):
        stored = json.loads(path.read_bytes())
        check_format(stored, newest, path)
        return TypeAdapter(kind).validate_python(stored)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def word_hash(word: str) -> str:
    """How a saved model names a word. Models are shared, and any word could be a name."""
    return hashlib.blake2b(word.encode(errors="replace"), digest_size=6).hexdigest()


def check_format(header: object, newest: int, path: Path) -> None:
    """Refuse a stored thing that has no `format_version`, or one from a later release."""
    version = header.get("format_version") if isinstance(header, Mapping) else None
    if not isinstance(version, int):
        raise UserError(f"{path} has no format_version: it is damaged or not from labelcurve.")
    if version > newest:
        raise UserError(
            f"{path} has format {version}, and this release reads up to {newest}. "
            "Upgrade labelcurve."
        )
