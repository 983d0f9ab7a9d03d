from typing import Annotated

import typer

from labelcurve.cli import options
from labelcurve.core.errors import UserError


def _share(help: str) -> object:
    return typer.Option(metavar="SHARE", help=f"With --plan: {help}")


def verify(
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Also by this column of the pool, or month or year."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    plan: Annotated[
        bool, typer.Option("--plan", help="Say how many reads a goal needs, before any reading.")
    ] = False,
    margin: Annotated[float | None, _share("the margin on the prevalence, such as 0.02.")] = None,
    sensitivity: Annotated[float | None, _share("a lower bound for the sensitivity.")] = None,
    precision: Annotated[float | None, _share("a lower bound for the precision.")] = None,
    accuracy_margin: Annotated[
        float | None, _share("the margin on the accuracy of a choice or a number.")
    ] = None,
    expect_sensitivity: Annotated[float | None, _share("assume this sensitivity.")] = None,
    expect_precision: Annotated[float | None, _share("assume this precision.")] = None,
    model: options.Verified = None,
    findings: options.FindingNames = None,
) -> None:
    """Estimate the pool's prevalence and the accuracy of the export and the labeler."""
    from labelcurve.core.study import Study
    from labelcurve.evaluation.verification.batch import ToVerify
    from labelcurve.evaluation.verification.planning import Expected, Goal
    from labelcurve.evaluation.verification.results import samples_the_model
    from labelcurve.output import verifying
    from labelcurve.pipeline.runner.current_model import update_verified

    target, expected = ToVerify(model, options.names_in(findings)), None
    goals = [Goal("prevalence", margin)] if margin is not None else []
    goals += [Goal("sensitivity", sensitivity)] if sensitivity is not None else []
    goals += [Goal("precision", precision)] if precision is not None else []
    goals += [Goal("accuracy", accuracy_margin)] if accuracy_margin is not None else []
    if expect_sensitivity is not None and expect_precision is not None:
        expected = Expected(expect_sensitivity, expect_precision)
    elif (expect_sensitivity, expect_precision) != (None, None):
        raise UserError("Give both --expect-sensitivity and --expect-precision, or neither.")
    if plan and by is not None:
        raise UserError("A plan is for the whole pool, so leave out --by.")
    if plan:
        study = Study.open()
        update_verified(study, model)
        typer.echo(verifying.plan_output(study, target, goals, expected, as_json))
    elif goals or expected:
        raise UserError(verifying.CHOSEN_BY_NEXT)
    else:
        study = Study.open()
        if samples_the_model(study):  # `export` would update it too
            try:
                update_verified(study, None)
            except UserError as error:  # the figures of the model alone need no update
                typer.echo(f"Warning: {error}", err=True)
        named = None if target == ToVerify() else target
        typer.echo(verifying.estimates_output(study, by, as_json, target=named))
