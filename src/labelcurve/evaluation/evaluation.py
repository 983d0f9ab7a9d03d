"""The scores of one model at one size, and their file."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from labelcurve.core.corpus import Numbers
from labelcurve.core.storage import check_format, reading_stage_output, write_arrays
from labelcurve.evaluation.bootstrap import EvaluateSettings, bootstrap, in_averages, with_totals
from labelcurve.evaluation.estimate import Estimate
from labelcurve.evaluation.scored_runs import ScoredRuns

FORMAT_VERSION = 1
SCORES = Path("data/scores")
_ARRAYS = ("positives", "by_repeat", "replicates")


def scores_path(model: str, size: str) -> Path:
    return SCORES / model / f"{size}.npz"


@dataclass(frozen=True, eq=False)
class Evaluation:
    percent: float  # of the training pool
    n_labelled: int  # a mean over the folds and repeats
    n_positive: Numbers  # among those, in the order of the estimates' names
    estimates: dict[str, Estimate]  # by test set

    @classmethod
    def of(
        cls,
        predictions: ScoredRuns,
        size: str,
        settings: EvaluateSettings,
        weights: Numbers | None = None,
    ) -> Self:
        number = int(size[1:])
        share = min(100.0, round(100 * number / max(predictions.pool_size, 1), 4))
        averaged = in_averages(predictions.truth.label_names)
        return cls(
            number if size.startswith("p") else share,
            predictions.n_labelled,
            np.mean([with_totals(run.positives, averaged) for run in predictions.runs], axis=0),
            bootstrap(predictions.truth, predictions.scores(), settings, weights),
        )

    def save(self, path: Path) -> None:
        header = {
            "format_version": FORMAT_VERSION,
            "percent": self.percent,
            "n_labelled": self.n_labelled,
            "test_sets": [
                (test_set, estimate.names, estimate.cross_validated)
                for test_set, estimate in self.estimates.items()
            ],
        }
        arrays: dict[str, Any] = {
            f"{number}.{key}": getattr(estimate, key)
            for number, estimate in enumerate(self.estimates.values())
            for key in _ARRAYS
        }
        write_arrays(path, {"header": json.dumps(header), "n_positive": self.n_positive, **arrays})

    @classmethod
    def load(cls, path: Path) -> Self:
        with reading_stage_output(path), np.load(path) as stored:
            header = json.loads(stored["header"].item())
            check_format(header, FORMAT_VERSION, path)
            estimates = {}
            for number, (test_set, names, folded) in enumerate(header["test_sets"]):
                arrays = {key: stored[f"{number}.{key}"] for key in _ARRAYS}
                estimates[test_set] = Estimate(tuple(names), **arrays, cross_validated=folded)
            return cls(header["percent"], header["n_labelled"], stored["n_positive"], estimates)
