"""Errors as the pages show them. Their readers have no terminal, and no view of its disk."""

import logging
import re
from functools import cache

from labelcurve.core.errors import UserError

logger = logging.getLogger(__name__)

ELSEWHERE = "Whoever started the server can see the details there."
_FOR_A_TERMINAL = re.compile(
    r"(?m)(?:`|^\s*)(?:labelcurve|dvc|git|pip|hf) |`(?:init|next|add|run|verify|label)\b"
    r"|(?<![\w-])--[a-z]|(?<![\w.])[/~]\w+/|\b[A-Z]:\\"
)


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


@cache
def _log_once(message: str) -> None:
    logger.warning(message)
