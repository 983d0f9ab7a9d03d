"""`verify --plan`: the reads, hours and money that a goal needs, before anyone reads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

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
from labelcurve.evaluation.final_accuracy import FINAL_ACCURACY
from labelcurve.evaluation.tables import read_results_table
from labelcurve.evaluation.verification.batch import (
    ToVerify,
    candidate_of,
    fixed_output,
    is_own_model,
)
from labelcurve.evaluation.verification.estimates import number_labels
from labelcurve.evaluation.verification.output_file import OutputFile
from labelcurve.evaluation.verification.planning import (
    Expected,
    Goal,
    Plan,
    plan_accuracy,
    plan_reads,
)
from labelcurve.evaluation.verification.stored import StoredOutput
from labelcurve.ingest.labels.cells import Cell
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.ingest.study_archive import opened
from labelcurve.labelers.columns import PROBABILITY, study_columns
from labelcurve.labelers.rule_labeler import RuleLabeler

UNMEASURED_ACCURACY = 0.8

Planned = tuple[Goal, Plan, str]  # and what it assumes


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
    if not stored.population.frame(list(aliases.values())).any():
        raise UserError("An expert has answered every report, so there is nothing to plan.")
    of_labels = [goal for goal in goals if goal.measure != "accuracy"]
    planned = list(_label_plans(study, current, target, stored, of_labels, given, cost.affordable))
    for goal in (goal for goal in goals if goal.measure == "accuracy"):
        planned += _accuracy_plans(study, target, stored, goal)
    if not planned:
        raise UserError(
            "No goal suits these findings. --accuracy-margin is for choices and numbers, and the "
            "other goals are for yes/no findings and choices."
        )
    rows = [
        {"label": plan.label, "measure": goal.measure, "goal": goal.value}
        | {"expected": plan.expected, "reads": plan.reads}
        | {"hours": plan.reads and cost.hours(plan.reads)}
        | {"money": plan.reads and cost.money(plan.reads)}
        | {"reason": plan.reason, "assumes": assumes, "instead": plan.instead}
        for goal, plan, assumes in planned
    ]
    table = pd.DataFrame(rows).astype({"reads": "Int64", "money": "Int64", "hours": float})
    return table.assign(
        labeler=subject.labeler, labeler_id=subject.labeler_id, n_reports=len(stored.table)
    )


def _label_plans(
    study: Study,
    current: Current,
    target: ToVerify,
    stored: StoredOutput,
    goals: Sequence[Goal],
    given: Expected | None,
    affordable: int | None,
) -> Iterator[Planned]:
    """For the yes/no findings and each choice."""
    findings, aliases = Findings(stored.subject.findings), stored.subject.aliases()
    population = stored.population
    frame = population.frame(list(aliases.values()))
    unread, size = stored.output[frame], int(population.has_text.sum())
    numbers = number_labels(findings, aliases)
    aliases = {label: alias for label, alias in aliases.items() if alias not in numbers}
    if not (aliases and goals):
        return
    tested = {} if given else _tested(study, current, target, findings)
    assumed = {label: _assumption(given, tested.get(label)) for label in aliases}
    expected = {aliases[label]: each.expected for label, each in assumed.items() if each.expected}
    for label, alias in aliases.items():
        if alias not in expected and alias + PROBABILITY not in stored.table:
            raise UserError(
                f"The labeler has neither probabilities nor test results for {label}. Say what you "
                "expect of it with --expect-sensitivity and --expect-precision, or plan for other "
                "--findings."
            )
    for goal in goals:
        plans = plan_reads(
            unread,
            replace(goal, unread_share=len(unread) / size),
            findings=list(aliases.values()),
            expected=expected,
            affordable=affordable,
        )
        for label, plan in zip(aliases, plans, strict=True):
            value = plan.expected
            if goal.measure == "prevalence":
                is_known = (population.known.get(plan.label, Cell.BLANK) == Cell.POSITIVE) & ~frame
                value = (value * len(unread) + is_known.sum()) / size
            yield goal, plan._replace(label=label, expected=value), assumed[label].in_words


def _accuracy_plans(
    study: Study, target: ToVerify, stored: StoredOutput, goal: Goal
) -> Iterator[Planned]:
    """For the choices and the numbers."""
    findings, aliases = Findings(stored.subject.findings), stored.subject.aliases()
    population, labels = stored.population, list(aliases.values())
    frame, strata = population.frame(labels), population.strata(labels)
    strata = replace(strata, of_report=strata.of_report[frame])
    for name, finding in findings.items():
        if finding.kind == "yes/no":
            continue
        asked = np.ones(len(frame), dtype=bool)
        for parent in findings.parents(name):
            asked &= population.output.scored(aliases[parent]).flags
        accuracy, in_words = _assumed_accuracy(study, target, name)
        yield goal, plan_accuracy(name, goal.value, strata, asked[frame], accuracy), in_words


def _assumed_accuracy(study: Study, target: ToVerify, name: str) -> tuple[float, str]:
    if is_own_model(study, target):
        table = read_results_table(study / FINAL_ACCURACY, "label")
        rows = table[table["label"] == name]
        count, right = int(rows["n"].sum()), round((rows["n"] * rows["accuracy"]).sum())
        if count:
            accuracy = (right + 0.5) / (count + 1)
            return accuracy, f"accuracy {accuracy:.2f} ({right} of {count} held-out answers)"
    return UNMEASURED_ACCURACY, f"accuracy {UNMEASURED_ACCURACY:g}, since none has been measured"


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
