"""The files that hold messages, and the documents that are embedded in them."""

import base64
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from labelcurve.readers.tables import files
from labelcurve.readers.tables.archives import is_tar, is_zip, open_members
from labelcurve.readers.tables.files import Opener
from labelcurve.readers.tables.rich_text import without_formatting


def ending_in(endings: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(map(re.escape, endings))})$", re.IGNORECASE)


def message_files(path: Path, wanted: re.Pattern[str]) -> Iterator[tuple[str, Opener]]:
    """The file itself, or the wanted ones of a folder or archive, as messages should name them."""
    if path.is_dir() or is_zip(path) or is_tar(path):
        yield from ((f"{path}: {name}", opener) for name, opener in open_members(path, wanted))
    else:
        with files.damage_reported(path):
            files.check_gzip_size(path)
        yield str(path), partial(files.open_bytes, path)


def openings(path: Path, wanted: re.Pattern[str]) -> Iterator[bytes]:
    """The first megabyte of each file, with UTF-16 made readable enough to tell the format."""
    plain = path.is_file() and not is_zip(path) and not is_tar(path)
    for _, opener in (
        [("", partial(files.open_bytes, path))] if plain else open_members(path, wanted)
    ):
        with files.damage_reported(path), opener() as stream:
            start = stream.read(1 << 20)
        yield start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").lstrip()


def embedded_text(data: str, charset: str | None = None) -> str:
    """The plain text of a document in base64, or none of a PDF. Raises ValueError if damaged."""
    content = base64.b64decode("".join(data.split()).rstrip("=") + "==")
    if not content or content.startswith((b"%PDF", b"PK\x03\x04")):
        return ""
    try:
        return without_formatting(content.decode(charset) if charset else files.decode(content))
    except LookupError as error:
        raise ValueError("unknown character set") from error
