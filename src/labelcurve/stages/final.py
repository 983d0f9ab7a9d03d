"""final: the model to deploy, its scores at its thresholds, and the labels that it disputes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from labelcurve import layout
from labelcurve.corpus.corpus import Corpus, Flags
from labelcurve.corpus.sections import SectionSettings
from labelcurve.corpus.split import Split
from labelcurve.deploy.csv_cells import as_text
from labelcurve.deploy.model_folder import DeployedModel
from labelcurve.errors import UserError
from labelcurve.experiments.cross_fitting import outside_every_test
from labelcurve.experiments.held_out import HeldOut
from labelcurve.models.classifier import load_model
from labelcurve.scoring.calibration import calibrated
from labelcurve.scoring.precision import Numbers
from labelcurve.scoring.tables import Row, table, write_table
from labelcurve.scoring.thresholds import Goal, decision_scores
from labelcurve.settings import parse_settings
from labelcurve.stages import crossfit
from labelcurve.stages.runtime import run_stage, settings_at

FOLDER = Path("data/final")
DISPUTED = Path("data/disputed.csv")
MOST_DISPUTED = 200
HEADER = "test_set model label threshold supported precision recall f1 brier calibration_error"


class FinalSettings(Goal):
    model: str


def check_params(params: dict[str, Any]) -> None:
    model = parse_settings(FinalSettings, params.get("final"), "final").model
    if model not in params["models"]:
        raise UserError(f"final.model: {model} has no block under `models`.")


def main() -> None:
    goal, sections = settings_at("final", FinalSettings), settings_at("sections", SectionSettings)
    corpus, split = Corpus.load(layout.CORPUS), Split.load(layout.SPLIT)
    added = Corpus.load(layout.ADDED)
    labelled, _ = outside_every_test(corpus, split, added, Corpus.unlabelled([]))
    with np.load(crossfit.FOLDER / crossfit.HELD_OUT) as stored:
        held_out = HeldOut(labelled, stored["folds"], stored["scores"])
    classifier = load_model(goal.model, crossfit.FOLDER / crossfit.CLASSIFIER)
    model = DeployedModel(
        goal.model, classifier, sections, corpus.label_names, *held_out.settle(goal)
    )
    model.save(FOLDER)
    print(*model.warnings, sep="\n")

    rows = _score_rows(model, *_tested(model, held_out, goal, corpus, split))
    write_table(table(rows, HEADER), layout.METRICS / "final.csv")
    disputed = _disputed(labelled, calibrated(held_out.scores, model.calibration))
    write_table(table(disputed, "source id label given probability text"), DISPUTED)


def _tested(
    model: DeployedModel, held_out: HeldOut, goal: Goal, corpus: Corpus, split: Split
) -> tuple[Corpus, Numbers, Flags]:
    """The tested reports with their probabilities and decisions.

    Under cross-validation the model has trained on them, so held-out predictions stand in.
    """
    tested = corpus.take(np.flatnonzero(split.tested))
    probabilities = model.probabilities(report.raw for report in tested.reports)
    decisions = model.decisions(probabilities).astype(bool)
    trained_on = {report: row for row, report in enumerate(held_out.corpus.reports)}
    seen = [row for row, report in enumerate(tested.reports) if report in trained_on]
    if seen:
        rows = [trained_on[tested.reports[row]] for row in seen]
        probabilities[seen], decisions[seen] = (each[rows] for each in held_out.judged_apart(goal))
    return tested, probabilities, decisions


def _score_rows(
    model: DeployedModel, tested: Corpus, probabilities: Numbers, decisions: Flags
) -> Iterator[Row]:
    sources = np.array([report.source for report in tested.reports])
    for source in dict.fromkeys(sources.tolist()):
        known = tested.mask & (sources == source)[:, None]
        for column, (label, cut) in enumerate(
            zip(model.label_names, model.thresholds, strict=True)
        ):
            cells = known[:, column], column
            scores = decision_scores(tested.labels[cells], decisions[cells], probabilities[cells])
            yield source, model.name, label, cut.value, not cut.warning, *scores
        scores = decision_scores(tested.labels[known], decisions[known], probabilities[known])
        yield source, model.name, "micro", np.nan, not model.warnings, *scores


def _disputed(labelled: Corpus, probabilities: Numbers) -> Iterator[Row]:
    doubt = np.abs(probabilities - labelled.labels) * labelled.mask
    for cell in np.argsort(-doubt, axis=None, kind="stable")[:MOST_DISPUTED]:
        row, column = np.unravel_index(cell, doubt.shape)
        if doubt[row, column] > 0.5:
            report, given = labelled.reports[row], int(labelled.labels[row, column])
            names = map(as_text, (report.source, report.id, labelled.label_names[column]))
            yield *names, given, probabilities[row, column], as_text(report.raw)


if __name__ == "__main__":
    run_stage(main)
