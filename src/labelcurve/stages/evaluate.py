"""evaluate@MODEL: a model's scores at every size, with their bootstrap replicates."""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from labelcurve import layout
from labelcurve.scoring.bootstrap import EvaluateSettings
from labelcurve.scoring.evaluation import Evaluation, scores_path
from labelcurve.scoring.predictions import Predictions
from labelcurve.settings import parse_settings
from labelcurve.stages.runtime import run_stage, settings_at
from labelcurve.study.grid import Grid


def check_params(params: dict[str, Any]) -> None:
    parse_settings(EvaluateSettings, params.get("evaluate"), "evaluate")


def keep_only(paths: Collection[Path], folder: Path) -> None:
    """Delete what a wider grid left, which would change the folder's hash. It stays cached."""
    for path in set(folder.glob("*")).difference(paths):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def main(model: str) -> None:
    settings = settings_at("evaluate", EvaluateSettings)
    sizes = settings_at("grid", Grid).sizes
    for path_of in (layout.predictions, scores_path):
        paths = [path_of(model, size) for size in sizes]
        keep_only(paths, paths[0].parent)
    for size in sizes:
        predictions = Predictions.load(layout.predictions(model, size))
        Evaluation.of(predictions, size, settings).save(scores_path(model, size))


if __name__ == "__main__":
    run_stage(main)
