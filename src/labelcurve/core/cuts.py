"""What each cut of a list of probabilities would find, by labels or by the probabilities alone."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.floating]

# The best F1 lies at a probability of half that F1 (Lipton, Elkan and Naryanaswamy, 2014).
# Estimated probabilities are too sure of themselves, so the cut is a little lower.
SHARE_OF_F1 = 0.42
LOWEST_FOR_F1 = 0.08  # or a finding that the archive lacks would flag reports that say nothing


class Cuts(NamedTuple):
    """By distinct probability, from the highest: the totals of the reports that reach it."""

    values: Numbers
    found: Numbers  # positives
    flagged: Numbers

    @classmethod
    def of(cls, probabilities: Numbers, positives: Numbers, weights: Numbers) -> Self:
        """`positives` holds each report's label or, if it has none, its probability."""
        values, places = np.unique(-probabilities, return_inverse=True)
        found, flagged = (
            np.bincount(places, each, len(values)).cumsum()
            for each in (weights * positives, weights)
        )
        return cls(-values, found, flagged)

    @property
    def recall(self) -> Numbers:
        return self.found / self.found[-1]

    @property
    def precision(self) -> Numbers:
        return self.found / self.flagged

    @property
    def f1(self) -> Numbers:
        return 2 * self.found / (self.flagged + self.found[-1])

    def below(self, point: int) -> float:
        """A threshold halfway to the next probability, so that rounding moves no report over it."""
        return float(self.values[point] + np.append(self.values, 0)[point + 1]) / 2


def threshold_for_f1(probabilities: Numbers, weights: Numbers | None = None) -> float:
    """From the best F1 that these probabilities expect of themselves."""
    if not probabilities.any():
        return SHARE_OF_F1
    weights = np.ones(len(probabilities)) if weights is None else weights
    best = Cuts.of(probabilities, probabilities, weights).f1.max()
    return float(max(SHARE_OF_F1 * best, LOWEST_FOR_F1))
