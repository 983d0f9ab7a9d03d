from pathlib import Path
from typing import Annotated

import typer

from labelcurve.cli import options


def check(
    file: Annotated[
        Path, typer.Argument(help="A table, an export, or a folder or zip of reports.")
    ],
    text: options.Text = None,
    id: options.Id = None,
    patient: options.Patient = None,
    line: options.Line = None,
    labels: options.Labels = None,
    labels_file: options.LabelsFile = None,
    split_file: options.SplitFile = None,
    format: options.Format = None,
    uncertain: options.Uncertain = None,
    blank: options.Blank = None,
    codes: options.Codes = None,
    labelled_if: options.LabelledIf = None,
    reader: options.Reader = None,
    findings: options.FindingsFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say how a file is read, and what matters before training."""
    import json

    from labelcurve.corpus.findings import Findings
    from labelcurve.readers.check import check_source, in_words
    from labelcurve.readers.source_settings import Source

    source = options.from_options(
        Source,
        file,
        text=text,
        id=id,
        patient=patient,
        labels=labels,
        labels_file=labels_file,
        split_file=split_file,
        format=format,
        uncertain=uncertain,
        blank=blank,
        codes=codes,
        labelled_if=labelled_if,
        reader=reader,
        line=line,
    )
    result = check_source(source, Findings.read(findings) if findings else None)
    typer.echo(json.dumps(result, indent=2) if as_json else in_words(result))
