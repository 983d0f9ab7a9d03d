from typing import Annotated

import typer


def agreement(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Measure agreement between readers on each finding."""
    from labelcurve.annotation.preparation import read_study
    from labelcurve.core.study import Study
    from labelcurve.evaluation.study_agreement import readers_agreement
    from labelcurve.output.report.agreement_output import agreement_json, agreement_text
    from labelcurve.pipeline.batches import fetch_example

    study = Study.open()
    fetch_example(study)
    rows = readers_agreement(read_study(study).labels)
    typer.echo(agreement_json(rows) if as_json else agreement_text(rows))
