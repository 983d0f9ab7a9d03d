"""Calibration and thresholds from held-out predictions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labelcurve.corpus.corpus import Corpus, Flags, Rows
from labelcurve.corpus.sample import machine_labelled
from labelcurve.scoring.calibration import Lines, calibrated, fit_calibration
from labelcurve.scoring.thresholds import Goal, Threshold, choose_threshold


def sampling_weights(corpus: Corpus) -> NDArray[np.float64]:
    """1 for a report of a uniform sample; in a batch, inversely as its chance of being drawn.

    Each batch counts by its size, and together they weigh as much as their effective count.
    """
    drawn = {row: report for row, report in enumerate(corpus.reports) if report.chance}
    sizes = Counter(report.batch for report in drawn.values())
    inverse = np.array([sizes[each.batch] / (each.chance or 1) for each in drawn.values()])
    weights = np.ones(len(corpus))
    if drawn:
        weights[list(drawn)] = inverse * inverse.sum() / (inverse**2).sum()
    return weights


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each labelled report's scores from a model that never saw its patient."""

    corpus: Corpus
    folds: Rows
    scores: NDArray[np.float32]

    def settle(self, goal: Goal, rows: Flags | bool = True) -> tuple[Lines, Sequence[Threshold]]:
        """Calibration and thresholds from the random reports among `rows` that people labelled."""
        by_machine, weights = machine_labelled(self.corpus), sampling_weights(self.corpus)
        mask = self.corpus.mask & (self.corpus.chosen_at_random & ~by_machine & rows)[:, None]
        lines = fit_calibration(self.corpus.labels, self.scores, mask, weights)
        columns = zip(self.corpus.labels.T, calibrated(self.scores, lines).T, mask.T, strict=True)
        cuts = [choose_threshold(y[at], p[at], goal, weights[at]) for y, p, at in columns]
        note = " (labels from rules do not count)" if by_machine.any() else ""
        return lines, [Threshold(value, warning and warning + note) for value, warning in cuts]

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
