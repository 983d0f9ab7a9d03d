"""The `labelcurve` command. Commands import their work when called, so help is instant."""

from importlib import import_module

import typer

from labelcurve.errors import plain_errors

app = typer.Typer(
    help="How many more expert labels are worth buying, and which reports should they be?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so report text
    rich_markup_mode=None,
)
for module in str.split("check init next_batch add run forecast label chexpert compare profile"):
    command = getattr(import_module(f"labelcurve.cli.{module}"), module)
    app.command(module.removesuffix("_batch"))(command)


def main() -> None:
    with plain_errors():
        app()
