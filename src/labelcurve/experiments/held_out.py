"""Calibration and thresholds from held-out predictions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labelcurve.corpus.corpus import Corpus, Flags, Rows
from labelcurve.corpus.sample import machine_labelled
from labelcurve.scoring.calibration import Lines, calibrated, fit_calibration
from labelcurve.scoring.thresholds import Goal, Threshold, choose_threshold, effective_count

# The best F1 lies at a probability of half that F1 (Lipton et al., 2014). A fixed value did better
# than one fitted to the few picked positives.
AFTER_PICKING = 0.35
PICKED = "it rests on picked reports, as those drawn at random hold {} of the {} positives needed"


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
        """Calibration and thresholds from the reports among `rows` that people labelled.

        Only random reports can support a threshold. A label that has too few of them uses the
        picked ones too: they were picked by their text alone, so a score means much the same there.
        """
        by_machine, at_random = machine_labelled(self.corpus), self.corpus.chosen_at_random
        by_people = ~by_machine & rows
        lines, cuts = self._settled(goal, by_people & at_random)
        picked = (self.corpus.mask & (by_people & ~at_random)[:, None]).any(axis=0)
        weights = sampling_weights(self.corpus)
        found = self.corpus.labels & (by_people & at_random)[:, None]
        counts = np.array([effective_count(weights[at]) for at in found.T])
        if (lacking := picked & (counts < goal.positives_needed)).any():
            all_lines, all_cuts = self._settled(goal, by_people)
            for column in np.flatnonzero(lacking):
                # Above this, evenly spread probabilities have the goal's precision as their mean.
                value = max(AFTER_PICKING, 2 * (goal.precision or 0) - 1)
                if goal.recall:  # only downwards: picking may have missed the low scores
                    value = min(value, all_cuts[column].value)
                lines[column] = all_lines[column]
                cuts[column] = Threshold(
                    value, PICKED.format(counts[column], goal.positives_needed)
                )
        note = " (labels from rules do not count)" if by_machine.any() else ""
        return lines, [Threshold(value, warning and warning + note) for value, warning in cuts]

    def _settled(self, goal: Goal, rows: Flags) -> tuple[Lines, list[Threshold]]:
        mask, weights = self.corpus.mask & rows[:, None], sampling_weights(self.corpus)
        lines = fit_calibration(self.corpus.labels, self.scores, mask, weights)
        columns = zip(self.corpus.labels.T, calibrated(self.scores, lines).T, mask.T, strict=True)
        return lines, [choose_threshold(y[at], p[at], goal, weights[at]) for y, p, at in columns]

    def judged_apart(self, goal: Goal) -> tuple[NDArray[np.float64], Flags]:
        """Probabilities and decisions, with each fold calibrated on the other folds."""
        probabilities = np.zeros(self.scores.shape)
        decisions = np.zeros(self.scores.shape, dtype=bool)
        for fold in np.unique(self.folds):
            rows = self.folds == fold
            lines, thresholds = self.settle(goal, ~rows)
            probabilities[rows] = calibrated(self.scores[rows], lines)
            decisions[rows] = probabilities[rows] >= [each.value for each in thresholds]
        return probabilities, decisions
