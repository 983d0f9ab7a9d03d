from pathlib import Path
from typing import Annotated

import typer


def add(
    file: Annotated[Path, typer.Argument(help="A filled worksheet, or a Label Studio export.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Let this file overrule labels added before.")
    ] = False,
) -> None:
    """Take the labels of a batch back into the study."""
    from labelcurve.annotation.ledger import Ledger
    from labelcurve.annotation.take_back import add_labels

    typer.echo("\n".join(add_labels(Ledger(Path.cwd()), file, replace)))
