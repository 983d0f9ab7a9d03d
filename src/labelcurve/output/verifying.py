"""What the `verify` command does in a study."""

import json
import sys
from collections.abc import Sequence

import pandas as pd

from labelcurve.advice.next_step import at_measured_pace, next_step
from labelcurve.advice.step_text import step_lines
from labelcurve.advice.verification_plan import plan_table
from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.ignored import refresh_gitignore
from labelcurve.core.names import label_name
from labelcurve.core.storage import atomic_file
from labelcurve.core.study import Study
from labelcurve.curves.forecast.settings import ForecastSettings
from labelcurve.evaluation.verification.batch import ToVerify, answered_output
from labelcurve.evaluation.verification.lost import restore_outputs
from labelcurve.evaluation.verification.planning import Expected, Goal
from labelcurve.evaluation.verification.results import census_table, verification_table
from labelcurve.ingest.study_archive import pool_file
from labelcurve.output.report.verification import samples_of
from labelcurve.output.report.verification_figure import group_figure
from labelcurve.output.report.verification_text import estimates_text, plan_text

DEFAULT_GOALS = (Goal("prevalence", 0.02), Goal("sensitivity", 0.9), Goal("accuracy", 0.05))
CHOSEN_BY_NEXT = (
    "Without --plan, `verify` takes only --by and --json. The labeler and the findings are chosen "
    "by `labelcurve next --for verify`."
)


def estimates_output(
    study: Study,
    by: str | None,
    as_json: bool,
    with_step: bool = True,
    target: ToVerify | None = None,
) -> str:
    """`target` names a labeler to judge on a pool that experts have answered in full."""
    restore_outputs(study)
    table, notes = verification_table(study, by)
    if target or not (len(table) or notes):
        answered = answered_output(study, target or ToVerify())
        if answered:
            table, notes = census_table(study, answered, by), []
        elif target:
            raise UserError(CHOSEN_BY_NEXT)
    if table.empty:
        none = "There is no verification sample. Draw one with `labelcurve next --for verify`."
        raise UserError("\n".join(notes) or none)
    parts = []
    for sample in samples_of(table):
        parts.append(estimates_text(sample))
        if by is not None and len(sample.grouped):
            refresh_gitignore(study)
            plot = layout.PLOTS / f"verification-{sample.number}-by-{label_name(by)[:60]}.png"
            with atomic_file(study / plot) as partial:
                partial.write_bytes(group_figure(sample))
            notes.append(f"Wrote {plot}.")
    if as_json:
        sys.stderr.writelines(f"{note}\n" for note in notes)
        return _as_json(table)
    if with_step:
        notes.append("\n".join(step_lines(next_step(study))))
    return "\n\n".join([*parts, *notes])


def plan_output(
    study: Study, target: ToVerify, goals: Sequence[Goal], expected: Expected | None, as_json: bool
) -> str:
    if not study.value("pool"):
        raise UserError("A plan is for the study's `pool`. Name your archive there in params.yaml.")
    plan = plan_table(study, pool_file(study, None), target, goals or DEFAULT_GOALS, expected)
    cost, _ = at_measured_pace(study, study.settings("forecast", ForecastSettings))
    return _as_json(plan) if as_json else plan_text(plan, cost)


def _as_json(table: pd.DataFrame) -> str:
    """Through pandas, which writes NaN as null."""
    return json.dumps(json.loads(table.to_json(orient="records")), indent=2, ensure_ascii=False)
