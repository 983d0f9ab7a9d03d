"""The deployed model's scores at its thresholds, and the labels that it disputes."""

from typing import Any

import numpy as np
import pandas as pd

from labelcurve.core.corpus import Corpus
from labelcurve.core.csv_cells import as_text
from labelcurve.core.findings import Findings, finding_of
from labelcurve.core.predictions import PRESENT, Predictions
from labelcurve.evaluation.bootstrap import in_averages
from labelcurve.evaluation.rates import decision_scores, rates_with_intervals
from labelcurve.evaluation.tables import Row, table
from labelcurve.evaluation.unseen import Found, Unseen
from labelcurve.labelers.mentions.combining import choice_chances, with_found
from labelcurve.labelers.mentions.finder import Finder
from labelcurve.labelers.mentions.training import HeldOutOptions
from labelcurve.labelers.model_folder import DeployedModel
from labelcurve.labelers.training.calibration import Lines, calibrated
from labelcurve.labelers.training.held_out import HeldOut
from labelcurve.labelers.training.thresholds import EVEN_ODDS, Goal, Threshold

MOST_DISPUTED = 200
HEADER = (
    "test_set model label threshold supported precision recall f1 brier calibration_error "
    "precision_low precision_high recall_low recall_high specificity specificity_low "
    "specificity_high tp fp fn tn n_unsure"
)


class FinalSettings(Goal):
    model: str


def settle(held_out: HeldOut, goal: Goal, findings: Findings) -> tuple[Lines, list[Threshold]]:
    """Calibration and thresholds. A finding with choices has no threshold to meet a goal with."""
    lines, thresholds = held_out.settle(goal)
    unmet = "the most probable choice is taken, whatever recall or precision is asked for"
    settled = []
    for column, cut in zip(findings.columns, thresholds, strict=True):
        kind = "yes/no" if column in findings else findings[finding_of(column)].kind
        if kind == "number":  # the finder alone answers it
            cut = Threshold(EVEN_ODDS, "")
        elif kind == "choice":
            cut = Threshold(EVEN_ODDS, unmet if goal.stated else cut.warning)
        settled.append(cut)
    return lines, settled


def blended_finder(
    finder: Finder, options: HeldOutOptions, held_out: HeldOut, lines: Lines
) -> tuple[Finder, Found]:
    """Weighed against the classifier and calibrated, and its held-out answers."""
    findings, labelled, folds = finder.findings, held_out.corpus, held_out.folds
    others = choice_chances(findings, calibrated(held_out.scores, lines))
    found = options.judged_apart(findings, labelled, others, folds)
    return options.blended(finder, labelled, others), found


def final_table(unseen: Unseen, goal: Goal, tested: Corpus, unsure: Corpus) -> pd.DataFrame:
    """Under cross-validation the model has trained on `tested`: held-out predictions stand in.

    The mask of `unsure` marks the answers that readers left open. The intervals allow for them.
    """
    is_open = np.vstack([np.zeros_like(tested.mask), unsure.mask])
    tested = tested + unsure
    model, predicted = unseen.model, unseen.predict(tested.reports).as_columns()
    decisions, probabilities = predicted.decisions == PRESENT, predicted.scores
    table_rows: list[Row] = []
    sources = np.array([report.source for report in tested.reports])
    patients = np.broadcast_to(pd.factorize(np.array(tested.patients))[0], tested.mask.T.shape).T

    in_micro = in_averages(model.findings.columns)

    def scored(cells: Any, supported: bool) -> Row:
        labels, flags, left_open = tested.labels[cells], decisions[cells], is_open[cells]
        answered = (each[~left_open] for each in (labels, flags, probabilities[cells]))
        precision, recall, *_ = scores = decision_scores(*answered)
        missed = precision < (goal.precision or 0) or recall < (goal.recall or 0)
        intervals = rates_with_intervals(labels, flags, patients[cells], left_open)
        return supported and not missed, *scores, *intervals

    for source in dict.fromkeys(sources.tolist()):
        known, all_supported = tested.mask & (sources == source)[:, None], True
        for column, cut in enumerate(model.thresholds):
            label = model.findings.columns[column]
            scores = scored((known[:, column], column), not cut.warning)
            all_supported &= scores[0]
            threshold = cut.value if label in model.findings else np.nan
            table_rows.append((source, model.name, label, threshold, *scores))
        micro = scored(known & in_micro, all_supported)
        table_rows.append((source, model.name, "micro", np.nan, *micro))
    return table(table_rows, HEADER)


def disputed_table(model: DeployedModel, held_out: HeldOut, found: Found) -> pd.DataFrame:
    """For a number, the probability is the most that the model leaves to the one given."""
    labelled, apart = held_out.corpus, calibrated(held_out.scores, model.calibration)
    findings, cuts = model.findings, [each.value for each in model.thresholds]
    predictions = with_found(Predictions.decide(findings, apart, cuts), found)
    probabilities = np.nan_to_num(predictions.as_columns().scores)
    distance = np.abs(probabilities - labelled.labels)
    names, given = list(findings.columns), labelled.labels.astype(int).astype(object)
    for name, finding in findings.items():
        if finding.kind == "number":
            at = findings.columns.index(finding.columns(name)[0])
            names[at], given[:, at] = name, labelled.answers(name, finding)
            differs = given[:, at] != np.array(found[name].values(finding), dtype=object)
            distance[:, at] = differs * np.nan_to_num(found[name].scores)
            probabilities[:, at] = 1 - distance[:, at]
    distance *= labelled.mask
    rows: list[Row] = []
    for cell in np.argsort(-distance, axis=None, kind="stable")[:MOST_DISPUTED]:
        row, column = np.unravel_index(cell, distance.shape)
        if distance[row, column] > 0.5:
            report = labelled.reports[row]
            place = map(as_text, (report.source, report.id, names[column]))
            answer = (given[row, column], probabilities[row, column])
            rows.append((*place, *answer, as_text(report.raw)))
    return table(rows, "source id label given probability text")
