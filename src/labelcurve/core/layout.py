"""Where stages hand files to each other, relative to the study's folder."""

import os
from pathlib import Path

PARAMS = Path("params.yaml")
FINDINGS = Path("findings.yaml")
INPUTS = Path("inputs")
BATCH_TEXTS = INPUTS / "batches"
UPDATE_FILES = INPUTS / "updates"
LEDGER = Path("ledger")
METRICS = Path("metrics")
PLOTS = Path("plots")
LOCAL = Path(".labelcurve")  # checkpoints, logs and run records: in neither git nor DVC
LEDGER_COPY = LOCAL / "ledger"
ARCHIVE = LOCAL / "archive"
KEPT_PREDICTIONS = LOCAL / "predictions"  # the model's answers for the archive

OPENI = Path("data/raw/NLMCXR_reports.tgz")
CORPUS = Path("data/prepared/corpus.jsonl")
POOL = Path("data/prepared/pool.jsonl")  # the sample of the pool that models learn from
ADDED = Path("data/prepared/added.jsonl")
UNSURE = Path("data/prepared/unsure.jsonl")  # test reports with an open answer
SPLIT = Path("data/prepared/split.npz")
RULES = Path("data/rules")
START_ANSWERS = Path("data/answers/start")
START_RECORDS = Path("data/start/labelers.json")
BASELINE_RECORDS = Path("data/tables/labelers.json")
CROSSFIT = Path("data/crossfit")
FINAL = Path("data/final")
AUDIT = METRICS / "audit.json"
SPLIT_RECORD = METRICS / "split.json"
UNLABELLED_RECORD = METRICS / "unlabelled.json"
UPDATE_RECORDS = METRICS / "updates"
FORECAST = METRICS / "forecast.json"
ANNOUNCED = "Asking "  # `labelcurve run` shows a stage's lines that begin so


def plan(model: str) -> Path:
    return Path("data/plan", f"{model}.json")


def baseline_answers(labeler: str) -> Path:
    return Path("data/answers/rules", labeler)


def start(model: str) -> Path:
    return Path("data/start", f"{model}.npz")


def sample(size: str) -> Path:
    return Path("data/samples", f"{size}.npz")


def models(model: str, size: str) -> Path:
    return Path("data/models", model, size)


def predictions(model: str, size: str) -> Path:
    return Path("data/predictions", model, f"{size}.npz")


def newly_positive(update: int) -> Path:
    return Path("data/updates", f"{update:03}-newly-positive.csv")


def changed_words(update: int) -> Path:
    return Path("data/updates", f"{update:03}-changed-words.csv")


def run_record(model: str, size: str) -> Path:
    return LOCAL / "runs" / f"{model}-{size}.json"


def locate(root: Path, path: Path | str) -> Path:
    """A study's input. A queued DVC experiment runs in a copy without the files git ignores."""
    path = Path(path).expanduser()
    original = Path(os.environ.get("DVC_ROOT", root), path)
    return original if original.exists() and not (root / path).exists() else root / path
