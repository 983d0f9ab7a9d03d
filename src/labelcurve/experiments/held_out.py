"""Calibration and thresholds from held-out predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labelcurve.corpus.corpus import Corpus, Flags, Rows
from labelcurve.scoring.calibration import Lines, calibrated, fit_calibration
from labelcurve.scoring.thresholds import Goal, Threshold, choose_threshold


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each labelled report's scores from a model that never saw its patient."""

    corpus: Corpus
    folds: Rows
    scores: NDArray[np.float32]

    def settle(self, goal: Goal, rows: Flags | bool = True) -> tuple[Lines, Sequence[Threshold]]:
        """Calibration and thresholds from the randomly chosen reports among `rows`."""
        mask = self.corpus.mask & (self.corpus.chosen_at_random & rows)[:, None]
        lines = fit_calibration(self.corpus.labels, self.scores, mask)
        columns = zip(self.corpus.labels.T, calibrated(self.scores, lines).T, mask.T, strict=True)
        return lines, [choose_threshold(y[known], p[known], goal) for y, p, known in columns]

    def judged_apart(self, goal: Goal) -> tuple[NDArray[np.float64], Flags]:
        """Probabilities and decisions, each fold's by what the other folds settled."""
        probabilities = np.zeros(self.scores.shape)
        decisions = np.zeros(self.scores.shape, dtype=bool)
        for fold in np.unique(self.folds):
            rows = self.folds == fold
            lines, thresholds = self.settle(goal, ~rows)
            probabilities[rows] = calibrated(self.scores[rows], lines)
            decisions[rows] = probabilities[rows] >= [each.value for each in thresholds]
        return probabilities, decisions
