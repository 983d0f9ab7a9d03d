"""Errors and warnings as the pages show them. Their readers see no terminal and no files."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from labelcurve.core.errors import UserError

logger = logging.getLogger(__name__)

ELSEWHERE = "Whoever started the server can see the details there."
_FOR_A_TERMINAL = re.compile(
    r"(?m)(?:`|^\s*)(?:labelcurve|dvc|git|pip|hf) |`(?:init|next|add|run|verify|label)\b"
    r"|(?<![\w-])--[a-z]|(?<![\w.])[/~]\w+/|\b[A-Z]:\\"
)
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z`])")


def for_page(error: BaseException) -> str:
    """An error's plain words. What is left out goes to the server's terminal."""
    if isinstance(error, OSError):
        cause = error.__cause__ if isinstance(error.__cause__, OSError) else error
        plain = f"A file could not be used: {cause.strerror}." if cause.strerror else str(error)
    elif isinstance(error, UserError):
        plain = error.plain
    else:  # its message might quote a report
        return f"An internal error occurred ({type(error).__name__})."
    if plain != str(error):
        _log_once(str(error))
    if _FOR_A_TERMINAL.search(plain):  # as a stage's error may be, which arrives as one text
        _log_once(str(error))
        return f"That did not work. {ELSEWHERE}"
    return plain.replace("`", "")


def without_settings(message: str) -> str:
    """Without the sentences that say what to write in params.yaml."""
    return " ".join(each for each in _SENTENCE_END.split(message) if "params.yaml" not in each)


def notes_for_page(lines: Iterable[str]) -> list[str]:
    """What a command would print, less any line that names a command or a file."""
    notes = (without_settings(line.removeprefix("Warning: ")) for line in lines)
    return [note.replace("`", "") for note in notes if note and not _FOR_A_TERMINAL.search(note)]


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """They still reach the server's terminal, at the end."""
    package, collector = logging.getLogger("labelcurve"), _Collector()
    package.addHandler(collector)
    try:
        yield collector.messages
    finally:
        package.removeHandler(collector)
        for message in collector.messages:
            _log_once(message)


@cache
def _log_once(message: str) -> None:
    logger.warning(message)
