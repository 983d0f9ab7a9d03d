"""The `labelcurve` command. Commands import their work when called, so help is instant."""

import gc
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import typer

from labelcurve.core import layout
from labelcurve.core.errors import UserError, plain_errors
from labelcurve.core.messages import show_messages

app = typer.Typer(
    help="Label an archive of clinical reports with few expert labels, and verify it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so report text
    rich_markup_mode=None,
)
COMMANDS = (
    *("demo", "check", "init", "serve", "next_batch", "add", "redefine", "run", "agreement"),
    *("forecast", "label", "verify", "export", "update", "compare", "profile", "chexpert"),
)
for module in COMMANDS:
    command = getattr(import_module(f"labelcurve.cli.{module}"), module)
    app.command(module.removesuffix("_batch"))(command)


@app.callback()
def before_any_command() -> None:
    show_messages()
    watch_ledger()


def watch_ledger() -> None:
    """Git can roll a ledger back, and a finding be edited, at any time. So every command looks."""
    root = Path.cwd()
    if any(root.glob(f"{layout.LEDGER}/*.json*")) or (root / layout.LEDGER_COPY).is_dir():
        from labelcurve.annotation.ledger import Ledger
        from labelcurve.annotation.recovery import missing_answers

        ledger = Ledger(root)
        ledger.keep_copy()
        with suppress(UserError, OSError):  # the command will say so, if it is in its way
            if ledger.record_inferred():
                from labelcurve.core.ignored import refresh_gitignore
                from labelcurve.core.study import Study

                refresh_gitignore(Study(root, {}))
        warning = missing_answers(ledger)
        if warning:
            typer.echo(warning, err=True)


def main() -> None:
    try:
        with plain_errors():
            app()
    finally:
        gc.freeze()  # or Python would search all the libraries' objects for cycles as it exits
