from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from labelcurve.cli import options


class Purpose(StrEnum):
    train = "train"
    test = "test"


def next_batch(
    pool: Annotated[
        Path | None, typer.Argument(help="Unlabelled reports. Default: the study's pool.")
    ] = None,
    count: Annotated[
        int, typer.Option("-n", min=1, max=5000, help="How many reports.", metavar="N")
    ] = 200,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="An .xlsx worksheet, or .json for Label Studio.")
    ] = Path("batch.xlsx"),
    purpose: Annotated[
        Purpose, typer.Option("--for", help="test: all at random, from patients not yet seen.")
    ] = Purpose.train,
    random_share: Annotated[
        float, typer.Option(min=0, max=1, help="The share of a training batch drawn at random.")
    ] = 0.1,
    text: options.Text = None,
    id: options.Id = None,
    patient: options.Patient = None,
    line: options.Line = None,
    format: options.Format = None,
) -> None:
    """Pick the reports most worth an expert's time, and write them out for labelling."""
    from labelcurve.annotation.hand_out import Request
    from labelcurve.study import labelling
    from labelcurve.study.study import Study

    study = Study.open()
    file = labelling.pool_file(study, pool)
    named = {"text": text, "id": id, "patient": patient, "line": line, "format": format}
    given = file.model_dump(exclude={"path"}) | {
        key: value for key, value in named.items() if value is not None
    }
    file = options.from_options(type(file), file.path, **given)
    request = Request(file, count, output, purpose.value, random_share)
    typer.echo("\n".join(labelling.next_batch(study, request)))
