"""crossfit: the training behind `final`, apart so that a new threshold or metric trains nothing."""

from pathlib import Path

import numpy as np

from labelcurve import layout
from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.sample import SampleSettings
from labelcurve.corpus.split import Split
from labelcurve.experiments.cross_fitting import Recipe, outside_every_test
from labelcurve.models.classifier import model_settings
from labelcurve.settings import read_params
from labelcurve.stages.runtime import run_stage, settings_at
from labelcurve.storage import atomic_folder

FOLDER = Path("data/crossfit")
CLASSIFIER = "classifier"
HELD_OUT = "held-out.npz"


def main() -> None:
    params = read_params(layout.PARAMS)
    model = params["final"]["model"]
    settings = model_settings(model, params["models"][model])
    sample = settings_at("sample", SampleSettings)
    recipe = Recipe(model, settings, sample, params.get("device", "auto"))
    corpus, split = Corpus.load(layout.CORPUS), Split.load(layout.SPLIT)
    pool = Corpus.load(layout.POOL) if settings.reads_unlabelled else Corpus.unlabelled([])
    labelled, unlabelled = outside_every_test(corpus, split, Corpus.load(layout.ADDED), pool)
    folds, scores = recipe.cross_fit(labelled, unlabelled)
    with atomic_folder(FOLDER) as folder:
        np.savez(folder / HELD_OUT, folds=folds, scores=scores)
        (folder / CLASSIFIER).mkdir()
        recipe.fit(labelled, unlabelled).save(folder / CLASSIFIER)


if __name__ == "__main__":
    run_stage(main)
