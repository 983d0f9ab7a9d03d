from pathlib import Path
from typing import Annotated

import typer

from labelcurve.cli import options

NO_PREVALENCE = (
    "The share of flagged reports is not a prevalence, because a labeler both misses findings and "
    "flags false ones. To estimate it, run `labelcurve next --for verify` in a study."
)


def label(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The reports.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The CSV file to write.")],
    model: Annotated[
        str | None,
        typer.Option(help="rules (the default), chexpert, a YAML rule file or a model folder."),
    ] = None,
    findings: options.FindingsFile = None,
    encoder: options.Encoder = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the words behind each answer.")
    ] = False,
    parser: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Apply the rules on this spaCy model's parse."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMNS", help="Columns to copy to the output, with commas between."),
    ] = None,
    text: options.Text = None,
    id: options.Id = None,
    patient: options.Patient = None,
    line: options.Line = None,
    format: options.Format = None,
) -> None:
    """Label reports with rules, descriptions or a trained model. An interrupted run resumes."""
    from labelcurve.deploy.archive import label_reports
    from labelcurve.deploy.loading import Described
    from labelcurve.errors import UserError
    from labelcurve.readers.source_settings import ReportFile
    from labelcurve.study.inputs import protect_study_inputs

    if findings and (model or parser):
        raise UserError("--findings labels from descriptions, so leave out --model and --parser.")
    if encoder and not findings:
        raise UserError("--encoder is for descriptions. Add --findings, or leave it out.")
    model = "rules" if model is None else model
    labeler = Described(findings, encoder) if findings else model
    reports = options.from_options(
        ReportFile, file, text=text, id=id, patient=patient, line=line, format=format
    )
    protect_study_inputs(output, file, findings or Path(model))
    count = label_reports(reports, labeler, output, explain, parser, options.names_in(keep))
    typer.echo(f"Wrote {count:,} labelled reports to {output}.")
    typer.echo(NO_PREVALENCE, err=True)
