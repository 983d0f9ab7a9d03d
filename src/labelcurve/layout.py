"""Where stages hand files to each other, relative to the study's folder."""

import os
from pathlib import Path

PARAMS = Path("params.yaml")
INPUTS = Path("inputs")
LEDGER = Path("ledger")
METRICS = Path("metrics")
PLOTS = Path("plots")
LOCAL = Path(".labelcurve")  # checkpoints, logs and run records: in neither git nor DVC

CORPUS = Path("data/prepared/corpus.jsonl")
POOL = Path("data/prepared/pool.jsonl")
ADDED = Path("data/prepared/added.jsonl")
SPLIT = Path("data/prepared/split.npz")


def plan(model: str) -> Path:
    return Path("data/plan", f"{model}.json")


def sample(size: str) -> Path:
    return Path("data/samples", f"{size}.npz")


def models(model: str, size: str) -> Path:
    return Path("data/models", model, size)


def predictions(model: str, size: str) -> Path:
    return Path("data/predictions", model, f"{size}.npz")


def run_record(model: str, size: str) -> Path:
    return LOCAL / "runs" / f"{model}-{size}.json"


def locate(root: Path, path: Path | str) -> Path:
    """An input of the study in `root`.

    A queued DVC experiment runs in a copy without the files that git ignores, so it reads the
    original study's.
    """
    own, original = (
        Path(folder, Path(path).expanduser()) for folder in (root, os.environ.get("DVC_ROOT", root))
    )
    return original if not own.exists() and original.exists() else own
