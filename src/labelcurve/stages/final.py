"""final: the model to deploy, its scores at its thresholds, and the labels that it disputes."""

import logging

import numpy as np

from labelcurve.annotation.preparation import findings_of
from labelcurve.core import layout
from labelcurve.core.corpus import Corpus
from labelcurve.core.sections import SectionSettings
from labelcurve.core.storage import write_json
from labelcurve.core.study import Study
from labelcurve.evaluation.deployed_scores import CROSS_VALIDATED, SUMMARY, TESTED, deployed_summary
from labelcurve.evaluation.final_accuracy import FINAL_ACCURACY, accuracy_table
from labelcurve.evaluation.final_model import (
    FinalSettings,
    blended_finder,
    disputed_table,
    final_table,
    settle,
)
from labelcurve.evaluation.tables import write_table
from labelcurve.evaluation.unseen import FOUND, Found, Unseen, save_found
from labelcurve.labelers.mentions.finder import Finder
from labelcurve.labelers.mentions.training import HeldOutOptions
from labelcurve.labelers.model_folder import DeployedModel
from labelcurve.labelers.models.classifier import load_model
from labelcurve.labelers.training.held_out import HeldOut
from labelcurve.labelers.training.stopping import STOPPING
from labelcurve.stages.crossfit import CLASSIFIER, FINDER, HELD_OUT, OPTIONS
from labelcurve.stages.runtime import stage

logger = logging.getLogger("labelcurve.stages")  # run as a program, its own name is __main__


@stage
def main(study: Study) -> None:
    goal, dataset = study.settings("final", FinalSettings), study.dataset()
    labelled, _ = dataset.outside_every_test(study.added())
    held_out = HeldOut.load(study / layout.CROSSFIT / HELD_OUT, labelled)
    classifier = load_model(goal.model, study / layout.CROSSFIT / CLASSIFIER)
    sections = study.settings("sections", SectionSettings)
    findings = findings_of(study).covering(labelled.label_names)
    lines, thresholds = settle(held_out, goal, findings)
    finder: Finder | None = None
    found: Found = {}
    if any(finding.kind != "yes/no" for finding in findings.values()):
        finder = Finder.load(study / layout.CROSSFIT / FINDER, findings, sections)
        options = HeldOutOptions.load(study / layout.CROSSFIT / OPTIONS)
        finder, found = blended_finder(finder, options, held_out, lines)
    model = DeployedModel(goal.model, classifier, sections, findings, lines, thresholds, finder)
    save_found(found, study / FOUND)
    model.save(study / layout.FINAL)
    for warning in model.joined_warnings:
        logger.warning(warning)
    unsure = Corpus.load(study / layout.UNSURE)
    unseen = Unseen.of(model, held_out, goal, found)
    scores = final_table(unseen, goal, dataset.tested, unsure)
    cross_validated = scores.head(0)
    if scores.empty:  # without a test set, an experiment still needs something to be judged by
        cross_validated = final_table(unseen, goal, labelled, unsure.take(np.arange(0)))
        cross_validated["test_set"] = "cross_validation"
    write_table(scores, study / TESTED)
    write_table(accuracy_table(unseen, dataset.tested), study / FINAL_ACCURACY)
    write_table(cross_validated, study / CROSS_VALIDATED)
    write_json(study / SUMMARY, deployed_summary(cross_validated if scores.empty else scores))
    write_json(study / STOPPING, {"last_gain": held_out.last_gain()})
    write_table(disputed_table(model, held_out, found), study / "data/disputed.csv")
