"""The deployed model's scores at its thresholds, and the labels that it disputes."""

import numpy as np
import pandas as pd

from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.csv_cells import as_text
from labelcurve.deploy.model_folder import DeployedModel
from labelcurve.experiments.held_out import HeldOut
from labelcurve.scoring.calibration import calibrated
from labelcurve.scoring.tables import Row, table
from labelcurve.scoring.thresholds import Goal, decision_scores

MOST_DISPUTED = 200
HEADER = "test_set model label threshold supported precision recall f1 brier calibration_error"


class FinalSettings(Goal):
    model: str


def final_table(
    model: DeployedModel, held_out: HeldOut, goal: Goal, tested: Corpus
) -> pd.DataFrame:
    """Under cross-validation the model has trained on `tested`: held-out predictions stand in."""
    output = model.apply(tested.reports)
    probabilities, decisions = output.scores, output.decisions.astype(bool)
    trained_on = {report: row for row, report in enumerate(held_out.corpus.reports)}
    seen = [row for row, report in enumerate(tested.reports) if report in trained_on]
    if seen:
        rows = [trained_on[tested.reports[row]] for row in seen]
        probabilities[seen], decisions[seen] = (each[rows] for each in held_out.judged_apart(goal))
    table_rows: list[Row] = []
    sources = np.array([report.source for report in tested.reports])
    for source in dict.fromkeys(sources.tolist()):
        known = tested.mask & (sources == source)[:, None]
        for column, cut in enumerate(model.thresholds):
            cells, label = (known[:, column], column), model.label_names[column]
            scores = decision_scores(tested.labels[cells], decisions[cells], probabilities[cells])
            table_rows.append((source, model.name, label, cut.value, not cut.warning, *scores))
        scores = decision_scores(tested.labels[known], decisions[known], probabilities[known])
        table_rows.append((source, model.name, "micro", np.nan, not model.warnings, *scores))
    return table(table_rows, HEADER)


def disputed_table(model: DeployedModel, held_out: HeldOut) -> pd.DataFrame:
    labelled, probabilities = held_out.corpus, calibrated(held_out.scores, model.calibration)
    rows: list[Row] = []
    distance = np.abs(probabilities - labelled.labels) * labelled.mask
    for cell in np.argsort(-distance, axis=None, kind="stable")[:MOST_DISPUTED]:
        row, column = np.unravel_index(cell, distance.shape)
        if distance[row, column] > 0.5:
            report, given = labelled.reports[row], int(labelled.labels[row, column])
            names = map(as_text, (report.source, report.id, labelled.label_names[column]))
            rows.append((*names, given, probabilities[row, column], as_text(report.raw)))
    return table(rows, "source id label given probability text")
