"""What a study trains, and on which data."""

import os

from labelcurve import layout
from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.sample import SampleSettings
from labelcurve.corpus.split import Split
from labelcurve.experiments.dataset import Dataset
from labelcurve.experiments.recipe import Recipe
from labelcurve.models.classifier import model_settings
from labelcurve.study.study import Study


def recipe_of(study: Study, model: str | None = None) -> Recipe:
    """For `model`, or else for the model that the study deploys."""
    model = model or study.settings("final.model", str)
    settings = model_settings(model, study.value(f"models.{model}"), study.root)
    device = os.environ.get("LABELCURVE_DEVICE", study.params.get("device", "auto"))
    return Recipe(model, settings, study.settings("sample", SampleSettings), device)


def load_dataset(study: Study, recipe: Recipe | None = None) -> Dataset:
    """The pool can be large, so it is read only for a recipe that learns from it."""
    corpus, split = Corpus.load(study / layout.CORPUS), Split.load(study / layout.SPLIT)
    if recipe and recipe.settings.needs.unlabelled:
        return Dataset(corpus, split, Corpus.load(study / layout.POOL))
    return Dataset(corpus, split)
