"""The error that users can fix, and how a program ends on it."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """A mistake in the input. The message names the file, the place and the remedy.

    It is shown without a traceback and may reach a log, so it never quotes a report.
    `terminal` holds the sentences that name a command or a flag, which a browser page leaves out.
    """

    def __init__(self, message: str, terminal: str = "") -> None:
        super().__init__(message)
        self.plain, self.terminal = message, terminal

    def __str__(self) -> str:
        return f"{self.plain} {self.terminal}" if self.terminal else self.plain


@contextmanager
def plain_errors() -> Iterator[None]:
    """Around a command or a stage: what is no fault of the code ends it with one message."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a label may be in any script, a console not
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: out of memory. Use fewer jobs, a smaller file or a larger machine.")
    except KeyboardInterrupt:
        sys.exit(130)
