"""A study's agreement: among its readers, and between them and the deployed model."""

import pandas as pd

from labelcurve.annotation.labels import Labels
from labelcurve.corpus.answers import Answer
from labelcurve.corpus.corpus import Report
from labelcurve.corpus.findings import NO, YES, Findings
from labelcurve.deploy.model_folder import DeployedModel
from labelcurve.experiments.held_out import HeldOut
from labelcurve.scoring.agreement import (
    Agreement,
    Comparison,
    compare_model,
    reader_agreement,
    repeated_readings,
)
from labelcurve.scoring.thresholds import Goal

COLUMNS = [
    *(*Agreement._fields, "adjudicated", "named_readers", "unnamed_reports"),
    *("model", *Comparison._fields),
]


def answers_by_finding(labels: Labels) -> dict[str, dict[str, list[Answer]]]:
    """By finding and report key. A batch that was pasted into a source was not read again."""
    sent = {report.key for report in labels.sent}
    by_finding: dict[str, dict[str, list[Answer]]] = {name: {} for name in labels.findings}
    for (key, name), given in labels.answers.items():
        by_finding[name][key] = [a for a in given if a.batch or a.reader or key not in sent]
    return by_finding


def readers_agreement(labels: Labels) -> list[Agreement]:
    answers = answers_by_finding(labels).items()
    return [reader_agreement(name, labels.findings[name], given) for name, given in answers]


def agreement_table(
    labels: Labels, model: DeployedModel, held_out: HeldOut, goal: Goal
) -> pd.DataFrame:
    """The content of metrics/agreement.csv, which names no reader and no report."""
    answers = answers_by_finding(labels)
    readings = {name: repeated_readings(given) for name, given in answers.items()}
    reread = {key for each in readings.values() for key in each}
    reports = {r.key: r for r in (*labels.sources.reports, *labels.sent) if not r.by_machine}
    wanted = [report for key, report in reports.items() if key in reread]
    predicted = _unseen_answers(labels.findings, wanted, model, held_out, goal)

    named = [answer for given in labels.answers.values() for answer in given if answer.reader]
    labelled = {r.key for r in (*labels.sources.reports, *labels.rounds.reports)} & set(reports)
    readers = len({a.reader.casefold() for a in named}), len(labelled - {a.key for a in named})
    rows = [
        (
            *reader_agreement(name, finding, answers[name]),
            sum(any(a.adjudicates for a in given) for given in answers[name].values()),
            *readers,
            model.name,
            *compare_model(finding, readings[name], predicted.get(name, {})),
        )
        for name, finding in labels.findings.items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _unseen_answers(
    findings: Findings, reports: list[Report], model: DeployedModel, held_out: HeldOut, goal: Goal
) -> dict[str, dict[str, str]]:
    """The model's answer by finding and key: its held-out one, if it trained on the report."""
    if not reports:
        return {}
    probabilities = model.probabilities(report.raw for report in reports)
    decisions = probabilities >= [each.value for each in model.thresholds]
    trained_on = {report.key: row for row, report in enumerate(held_out.corpus.reports)}
    if seen := [at for at, report in enumerate(reports) if report.key in trained_on]:
        rows = [trained_on[reports[at].key] for at in seen]
        probabilities[seen], decisions[seen] = (each[rows] for each in held_out.judged_apart(goal))
    answers = {}
    for name, finding in findings.items():
        own = [held_out.corpus.label_names.index(column) for column in finding.columns(name)]
        if finding.choices:
            chosen = (
                decisions[:, own].sum(1) if finding.ordered else probabilities[:, own].argmax(1)
            )
            values = [finding.choices[at] for at in chosen]
        else:
            values = [YES if flagged else NO for flagged in decisions[:, own[0]]]
        answers[name] = {report.key: value for report, value in zip(reports, values, strict=True)}
    return answers
