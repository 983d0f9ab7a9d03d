"""`verify --plan`: the reads, hours and money that a goal needs, before anyone reads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labelcurve.advice.next_step import at_measured_pace
from labelcurve.annotation.preparation import Current, read_study
from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.predictions import PRESENT, UNCERTAIN
from labelcurve.core.study import Study
from labelcurve.curves.forecast.settings import ForecastSettings
from labelcurve.evaluation.tables import read_results_table
from labelcurve.evaluation.verification.batch import (
    ToVerify,
    candidate_of,
    fixed_output,
    is_own_model,
)
from labelcurve.evaluation.verification.estimates import number_labels
from labelcurve.evaluation.verification.output_file import OutputFile
from labelcurve.evaluation.verification.planning import Expected, Goal, plan_reads
from labelcurve.ingest.labels.cells import Cell
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.ingest.study_archive import opened
from labelcurve.labelers.columns import PROBABILITY, study_columns
from labelcurve.labelers.rule_labeler import RuleLabeler


class Assumption(NamedTuple):
    expected: Expected | None  # None takes the probabilities as calibrated
    in_words: str


def plan_table(
    study: Study, pool: ReportFile, target: ToVerify, goals: Sequence[Goal], given: Expected | None
) -> pd.DataFrame:
    """A row for each goal and label. `reads` is the size of one sample that serves them all."""
    cost, _ = at_measured_pace(study, study.settings("forecast", ForecastSettings))
    current = read_study(study)
    with opened(study, pool) as archive:
        stored = fixed_output(study, current, archive, target)
    subject, aliases = stored.subject, stored.subject.aliases()
    population = stored.population
    frame = population.frame(list(aliases.values()))
    unread, size = stored.output[frame], int(population.has_text.sum())
    if unread.empty:
        raise UserError("An expert has answered every report, so there is nothing to plan.")
    numbers = number_labels(Findings(subject.findings), aliases)
    aliases = {label: alias for label, alias in aliases.items() if alias not in numbers}
    if not aliases:
        raise UserError(
            "A plan is for yes/no findings and choices. For a number, 200 answers give its "
            "accuracy to within about 0.07, and 400 to within 0.05."
        )
    tested = {} if given else _tested(study, current, target, Findings(subject.findings))
    assumed = {label: _assumption(given, tested.get(label)) for label in aliases}
    expected = {aliases[label]: each.expected for label, each in assumed.items() if each.expected}
    for label, alias in aliases.items():
        if alias not in expected and alias + PROBABILITY not in stored.table:
            raise UserError(
                f"The labeler has neither probabilities nor test results for {label}. Say what you "
                "expect of it with --expect-sensitivity and --expect-precision, or plan for other "
                "--findings."
            )
    rows: list[dict[str, Any]] = []
    for goal in goals:
        plans = plan_reads(
            unread,
            replace(goal, unread_share=len(unread) / size),
            findings=list(aliases.values()),
            expected=expected,
            affordable=cost.affordable,
        )
        for label, plan in zip(aliases, plans, strict=True):
            value = plan.expected
            if goal.measure == "prevalence":
                is_known = (population.known.get(plan.label, Cell.BLANK) == Cell.POSITIVE) & ~frame
                value = (value * len(unread) + is_known.sum()) / size
            rows.append(
                {"label": label, "measure": goal.measure, "goal": goal.value}
                | {"expected": value, "reads": plan.reads}
                | {"hours": plan.reads and cost.hours(plan.reads)}
                | {"money": plan.reads and cost.money(plan.reads)}
                | {"reason": plan.reason, "assumes": assumed[label].in_words}
                | {"instead": plan.instead}
            )
    table = pd.DataFrame(rows).astype({"reads": "Int64", "money": "Int64", "hours": float})
    return table.assign(
        labeler=subject.labeler, labeler_id=subject.labeler_id, n_reports=len(stored.table)
    )


def _assumption(given: Expected | None, counts: Sequence[int] | None) -> Assumption:
    if given:
        rates = f"sensitivity {given.sensitivity:g} and precision {given.precision:g}"
        return Assumption(given, f"{rates}, as given")
    if not counts or not counts[0] + counts[2]:
        return Assumption(None, "that the probabilities are calibrated")
    tp, fp, fn = counts
    # Half an error and half a success are added, so that 11 of 11 does not plan for perfection.
    sensitivity, precision = (tp + 0.5) / (tp + fn + 1), (tp + 0.5) / (tp + fp + 1)
    return Assumption(
        Expected(sensitivity, precision),
        f"sensitivity {sensitivity:.2f} ({tp} of {tp + fn} in the test set) and "
        f"precision {precision:.2f} ({tp} of {tp + fp})",
    )


def _tested(
    study: Study, current: Current, target: ToVerify, findings: Findings
) -> dict[str, list[int]]:
    """True positives, false positives and false negatives on the study's test reports.

    Another study's model may have trained on them, and another program's file may lack them.
    """
    if is_own_model(study, target):
        final = read_results_table(study / layout.METRICS / "final.csv")
        totals = final.groupby("label")[["tp", "fp", "fn"]].sum().astype(int)
        return dict(zip(totals.index, totals.to_numpy().tolist(), strict=True))
    candidate, tested = candidate_of(study, target, findings), current.dataset.tested
    labeler = None if isinstance(candidate, OutputFile) else candidate.labeler
    if not isinstance(labeler, RuleLabeler) or not len(tested):
        return {}
    counts, known = {}, current.labels.findings
    for label, prediction in study_columns(labeler.apply(tested.reports), known).items():
        column = tested.label_names.index(label)
        truth = tested.labels[:, column]
        flags = np.isin(prediction.decisions, (PRESENT, UNCERTAIN)) & tested.mask[:, column]
        counts[label] = [int(c.sum()) for c in (flags & truth, flags & ~truth, ~flags & truth)]
    return counts
