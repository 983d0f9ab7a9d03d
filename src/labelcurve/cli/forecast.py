from pathlib import Path
from typing import Annotated

import typer


def forecast(
    context: typer.Context,
    curves: Annotated[
        Path | None,
        typer.Argument(
            metavar="[CURVE.csv]",
            help="A table with n, score and optionally repeat and curve. "
            "Without it, the study in this folder.",
        ),
    ] = None,
    at: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=10**9, help="Forecast the score at N labels in all."),
    ] = None,
    target: Annotated[
        float | None, typer.Option(metavar="SCORE", help="Give the labels that this score needs.")
    ] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="MONEY", help="What may be spent on more labels.")
    ] = None,
    minutes_per_report: Annotated[
        float | None, typer.Option(metavar="MINUTES", help="By default the study's, or 2.")
    ] = None,
    hourly_rate: Annotated[
        float | None, typer.Option(metavar="MONEY", help="By default the study's, or 100.")
    ] = None,
    min_gain: Annotated[
        float | None,
        typer.Option(
            metavar="GAIN",
            help="The gain that justifies doubling the labels. By default the study's, or 0.01.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Forecast the gain from more labels."""
    from labelcurve.forecast.command import file_output, study_output

    flags = ("target", "budget", "minutes_per_report", "hourly_rate", "min_gain")
    given = {flag: context.params[flag] for flag in flags if context.params[flag] is not None}
    if curves is not None:
        typer.echo(file_output(curves, given, at, as_json))
        return
    from labelcurve.study.forecasting import current_forecast
    from labelcurve.study.study import Study

    current = current_forecast(Study.open(), given, refit=at is not None)
    typer.echo(study_output(*current, given, at, as_json))
