"""Platt's method with a prior: the line that turns a score's log odds into a label's."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from labelcurve.core.corpus import Flags

Line = NDArray[np.float64]  # a slope and an intercept

UNCHANGED = np.array([1.0, 0.0])
LEAST_SLOPE = 0.05  # a positive slope keeps the ranking


def fit_line(
    labels: Flags,
    odds: NDArray[np.floating],
    weights: NDArray[np.floating],
    prior: Line,
    spreads: tuple[float, float],
    pivot: float = 0,
) -> Line:
    """The most probable line, if its slope and its height at `pivot` are normal around `prior`'s.

    Picked reports have a narrow range of scores, which fixes one point of the line. With a
    score that is typical of the archive as the pivot, their errors tilt the line and do not move
    all of it.
    """
    from scipy.optimize import minimize  # slow to import, and labelling does not need it

    design, precision = np.column_stack([odds - pivot, np.ones(len(odds))]), 1 / np.square(spreads)

    expected = np.array([prior[0], prior[1] + prior[0] * pivot])

    def loss(line: Line) -> tuple[float, Line]:
        fitted, drift = design @ line, line - expected
        misfit = (weights * (np.logaddexp(0, fitted) - labels * fitted)).sum()
        slope = design.T @ (weights * (expit(fitted) - labels))
        return misfit + precision @ drift**2 / 2, slope + precision * drift

    bounds = [(LEAST_SLOPE, None), (None, None)]
    slope, height = minimize(loss, expected, jac=True, bounds=bounds).x
    return np.array([slope, height - slope * pivot])
