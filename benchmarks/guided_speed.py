"""The CPU time of `linear` and `guided`: `python benchmarks/guided_speed.py [STUDY]`.

The peer for predicting is the rule labeler alone. `guided` reads a recurring sentence once, so the
reports are also timed with a different number put into every sentence.
"""

import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from multiprocessing import get_context
from pathlib import Path

from threadpoolctl import threadpool_limits

from labelcurve.core import layout
from labelcurve.core.corpus import Corpus
from labelcurve.core.dataset import Dataset
from labelcurve.core.sample import SampleSettings, draw_samples
from labelcurve.core.split import Split
from labelcurve.curves.training import train_draws
from labelcurve.labelers.models.classifier import load_model, model_settings
from labelcurve.labelers.rules.engine import load_engine
from labelcurve.labelers.training.recipe import Recipe

SIZES, REPEATS = ("p001", "p002", "p005", "p010", "p020", "p050", "p100"), 5


def train_the_grid(model, corpus, split):
    """Returns a model that has all the labels."""
    recipe, dataset = Recipe(model, model_settings(model, {})), Dataset(corpus, split)
    started, fits = time.process_time(), 0
    for size in SIZES:
        draws = draw_samples(corpus, split, size, SampleSettings(), REPEATS)
        fits += len(train_draws(recipe, dataset, draws).runs)
    print(f"{model}: {fits} fits with their predictions in {time.process_time() - started:.0f} s")
    return recipe.fit(dataset.training_data(0, draws[0, 0]))


def reports_a_second(name, folder, texts):
    """Timed in a fresh process, because the one that trained the model has cached the texts."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_reports_a_second, name, folder, texts).result()


def _reports_a_second(name, folder, texts):
    if name == "rules":
        engine = load_engine("rules")

        def read(texts):
            return [engine.label(text) for text in texts]
    else:
        read = load_model(name, folder / name).predict
    with threadpool_limits(1):
        started = time.process_time()
        read(texts)
        return len(texts) / (time.process_time() - started)


def main(study, folder):
    corpus, split = Corpus.load(study / layout.CORPUS), Split.load(study / layout.SPLIT)
    for model in ("linear", "guided"):
        (folder / model).mkdir()
        train_the_grid(model, corpus, split).save(folder / model)
    numbers = count()
    distinct = [re.sub(r"\.(?!\d)", lambda _: f" {next(numbers)}.", text) for text in corpus.texts]
    for kind, texts in (("as they are", corpus.texts), ("no sentence twice", distinct)):
        speeds = {}
        for name in ("rules", "linear", "guided"):
            speeds[name] = reports_a_second(name, folder, texts)
            ratio = speeds[name] / speeds["rules"]
            print(f"{name}, {kind}: {speeds[name]:,.0f} reports a second, {ratio:.2f} of rules")


if __name__ == "__main__":
    with threadpool_limits(1), tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else "."), Path(temporary))
