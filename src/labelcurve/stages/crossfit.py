"""crossfit: the training behind `final`, apart so that a new threshold or metric trains nothing."""

from pathlib import Path

from labelcurve.core import layout
from labelcurve.core.corpus import Corpus, Rows
from labelcurve.core.findings import Findings
from labelcurve.core.sections import SectionSettings
from labelcurve.core.storage import atomic_folder, write_arrays
from labelcurve.core.study import Study
from labelcurve.labelers.mentions.ranker import MIN_PATIENTS
from labelcurve.labelers.mentions.training import cross_fit_finder
from labelcurve.labelers.training.cross_fitting import (
    archive_scores,
    cross_fit,
    fit_on_all,
    fit_on_first_half,
)
from labelcurve.labelers.training.recipe import Recipe
from labelcurve.labelers.training.stopping import FEWEST_TO_STOP
from labelcurve.stages.runtime import stage

CLASSIFIER = "classifier"
HELD_OUT = "held-out.npz"
FINDER, OPTIONS = "finder.npz", "options.json"  # only for choices and numbers


def _train_finder(
    study: Study, recipe: Recipe, labelled: Corpus, folds: Rows, folder: Path
) -> None:
    path = study / layout.FINDINGS
    findings = Findings.read(path) if path.exists() else Findings()
    if all(finding.kind == "yes/no" for finding in findings.values()):
        return
    sections = study.settings("sections", SectionSettings)
    min_patients = study.value(f"models.{recipe.model}.min_patients") or MIN_PATIENTS
    findings = findings.covering(labelled.label_names)
    finder, options = cross_fit_finder(findings, labelled, folds, sections, min_patients)
    finder.save(folder / FINDER)
    options.save(folder / OPTIONS)


@stage
def main(study: Study) -> None:
    recipe, added = Recipe.of(study), study.added()
    labelled, unlabelled = recipe.dataset(study).outside_every_test(added)
    folds, scores = cross_fit(recipe, labelled, unlabelled)
    classifier = fit_on_all(recipe, labelled, unlabelled)
    count = len(labelled.label_names)
    arrays: dict[str, object] = {"folds": folds, "scores": scores}
    arrays["archive"] = archive_scores(classifier, unlabelled, count)
    if len(added) >= FEWEST_TO_STOP and len(unlabelled):
        earlier = fit_on_first_half(recipe, labelled, unlabelled)
        arrays["earlier"] = archive_scores(earlier, unlabelled, count)
    with atomic_folder(study / layout.CROSSFIT) as folder:
        write_arrays(folder / HELD_OUT, arrays)
        (folder / CLASSIFIER).mkdir()
        classifier.save(folder / CLASSIFIER)
        _train_finder(study, recipe, labelled, folds, folder)
