"""The deployed model's scores as the labelling rounds were added, and their folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np

from labelcurve.core.corpus import Numbers
from labelcurve.core.storage import (
    atomic_folder,
    check_format,
    read_json,
    reading_stage_output,
    write_arrays,
    write_json,
)
from labelcurve.evaluation.evaluation import Evaluation
from labelcurve.evaluation.scored_runs import ScoredRuns

FORMAT_VERSION = 1
ROUNDS = Path("data/rounds")
_HEADER, _LATEST, _WEIGHTS = "curve.json", "latest.npz", "weights.npz"


@dataclass(frozen=True, eq=False)
class RoundsCurve:
    model: str
    scored_on: Literal["test", "verification", "none"] = "none"
    evaluations: Sequence[Evaluation] = ()  # from the fewest labels
    latest: ScoredRuns | None = None  # behind the last of them
    weights: Numbers | None = None  # of its reports, if their chances of being drawn differ

    def save(self, folder: Path) -> None:
        with atomic_folder(folder) as partial:
            header: dict[str, object] = {"model": self.model, "scored_on": self.scored_on}
            header |= {"format_version": FORMAT_VERSION, "points": len(self.evaluations)}
            write_json(partial / _HEADER, header)
            for number, evaluation in enumerate(self.evaluations):
                evaluation.save(partial / f"{number}.npz")
            if self.latest:
                self.latest.save(partial / _LATEST)
            if self.weights is not None:
                write_arrays(partial / _WEIGHTS, {"weights": self.weights})

    @classmethod
    def load(cls, folder: Path) -> Self:
        header = read_json(folder / _HEADER)
        check_format(header, FORMAT_VERSION, folder / _HEADER)
        with reading_stage_output(folder):
            points = [Evaluation.load(folder / f"{n}.npz") for n in range(header["points"])]
            latest, weights = ScoredRuns.load(folder / _LATEST) if points else None, None
            if (folder / _WEIGHTS).exists():
                with np.load(folder / _WEIGHTS) as stored:
                    weights = stored["weights"]
            return cls(header["model"], header["scored_on"], points, latest, weights)
