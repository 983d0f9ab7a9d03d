"""train@MODEL-SIZE: fit a model on each fold and repeat of a sample, and store its predictions."""

import hashlib
import json
import os
import platform
import shutil
import sys
import time
from importlib.metadata import version
from itertools import product
from pathlib import Path

from labelcurve import layout
from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.sample import load_draw
from labelcurve.corpus.split import Split
from labelcurve.experiments.curve import Trainer
from labelcurve.models.classifier import ModelSettings, model_settings
from labelcurve.settings import read_params
from labelcurve.stages.runtime import run_stage
from labelcurve.storage import atomic_folder, write_json
from labelcurve.study.fingerprint import file_hashes, model_fingerprint

LIBRARIES = {
    "numpy": "numpy",
    "sklearn": "scikit-learn",
    "nltk": "nltk",
    "torch": "torch",
    "transformers": "transformers",
}


def main(model: str, size: str) -> None:
    started = time.monotonic()
    params = read_params(layout.PARAMS)
    settings = model_settings(model, params["models"][model])
    device = os.environ.get("LABELCURVE_DEVICE", params.get("device", "auto"))
    corpus, split = Corpus.load(layout.CORPUS), Split.load(layout.SPLIT)
    pool = Corpus.load(layout.POOL) if settings.reads_unlabelled else Corpus.unlabelled([])
    trainer = Trainer(model, settings, corpus, split, pool, device)
    checkpoints = _checkpoint_folder(model, size, settings)
    runs = []
    with atomic_folder(layout.models(model, size)) as folder:
        for fold, repeat in product(range(split.folds), range(settings.repeats)):
            name = f"fold{fold}-repeat{repeat}"
            draw = load_draw(layout.sample(size), fold, repeat)
            classifier, run = trainer.train(fold, repeat, draw, checkpoints / name)
            (folder / name).mkdir()
            classifier.save(folder / name)
            runs.append(run)
    trainer.predictions(runs).save(layout.predictions(model, size))
    _record(model, size, device, time.monotonic() - started)
    shutil.rmtree(checkpoints.parent, ignore_errors=True)


def _checkpoint_folder(model: str, size: str, settings: ModelSettings) -> Path:
    """Named by a hash of every input, so that a training never resumes from another's state."""
    data = file_hashes([layout.CORPUS, layout.POOL, layout.SPLIT, layout.sample(size)])
    inputs = json.dumps([settings.model_dump_json(), model_fingerprint(model, settings), data])
    key = hashlib.sha256(inputs.encode()).hexdigest()[:16]
    folder = layout.LOCAL / "checkpoints" / f"{model}-{size}" / key
    for other in set(folder.parent.glob("*")) - {folder}:
        shutil.rmtree(other)
    return folder


def _record(model: str, size: str, device: str, seconds: float) -> None:
    """Kept outside the stage's outputs, where another machine or version makes nothing stale."""
    versions = {"python": platform.python_version()}
    versions |= {name: version(name) for module, name in LIBRARIES.items() if module in sys.modules}
    torch = sys.modules.get("torch")
    if torch is None:
        device = "cpu"
    elif torch.cuda.is_initialized():
        device = f"cuda ({torch.cuda.get_device_name()})"
    elif device == "auto":
        device = "mps" if torch.backends.mps.is_available() else "cpu"
    record = {"model": model, "size": size, "device": device, "seconds": round(seconds, 1)}
    write_json(layout.run_record(model, size), {**record, "versions": versions})


if __name__ == "__main__":
    run_stage(main)
