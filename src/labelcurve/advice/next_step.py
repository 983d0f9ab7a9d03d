"""A study's one next step, which commands and pages only show, and its readers' pace."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from labelcurve.advice.drift_step import drift_step
from labelcurve.advice.pending import OpenBatch, current_step
from labelcurve.advice.step import NEXT_STEP, Advice, LedgerSize, NextStep
from labelcurve.annotation.ledger import Ledger
from labelcurve.core.errors import UserError
from labelcurve.core.study import Study
from labelcurve.curves.forecast.settings import ForecastSettings
from labelcurve.labelers.freshness import edited_since_run

FEWEST_TIMED, MOST_TIMED = 20, 500
LONGEST_READ = 10  # times the median; a report left open over lunch took no longer than this


def stored_advice(study: Study) -> Advice:
    return Advice.load(study / NEXT_STEP)


def ledger_size(study: Study) -> LedgerSize:
    batches, answers = Ledger(study.root).read()
    return LedgerSize(len(batches), len(answers))


def at_measured_pace(study: Study, settings: ForecastSettings) -> tuple[ForecastSettings, int]:
    """With the readers' mean time on their latest reports, and how many of those were timed."""
    answers = Ledger(study.root).read()[1] if settings.measured_pace else []
    reads: dict[tuple[str, str, str], float] = {}
    for answer in sorted(answers, key=lambda answer: answer.time):
        if answer.seconds and 0 < answer.seconds < np.inf and not answer.adjudicates:
            reads.setdefault((answer.batch, answer.key, answer.reader), answer.seconds)
    seconds = list(reads.values())[-MOST_TIMED:]
    if len(seconds) < FEWEST_TIMED:
        return settings, 0
    minutes = np.minimum(seconds, LONGEST_READ * np.median(seconds)).mean() / 60
    pace = max(0.01, round(float(minutes), 2))
    return settings.model_copy(update={"minutes_per_report": pace}), len(seconds)


def step_after_drift(study: Study) -> NextStep | None:
    cost, _ = at_measured_pace(study, study.settings("forecast", ForecastSettings))
    return drift_step(study, cost)


def next_step(
    study: Study, already_applied: Collection[str] = (), queued: Collection[str] = ()
) -> NextStep:
    """`already_applied` names the blocks of params whose edits the caller takes in by itself.

    `queued` names the batches that a server keeps ahead of its readers, which nobody has to finish.
    """
    try:
        advice = stored_advice(study)
    except UserError:  # the step is then to run, which writes it
        advice = None
    ledger = Ledger(study.root)
    batches, answers = ledger.read()
    answered = defaultdict(set)
    for answer in answers:
        answered[answer.batch].add(answer.key)
    states, ended = [], {*queued, *ledger.stored().closed}
    for batch in batches:
        left = 0 if batch.name in ended else len(batch.reports.keys() - answered[batch.name])
        states.append(OpenBatch(batch.name, batch.number, batch.trains, left))
    edited = [name for name in edited_since_run(study) if name not in already_applied]
    step = current_step(advice, LedgerSize(len(batches), len(answers)), states, edited)
    if step.kind in ("finish", "run"):
        return step
    return step_after_drift(study) or step
