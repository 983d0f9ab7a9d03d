"""Turn a model's scores into probabilities, by Platt's method on held-out predictions."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from labelcurve.corpus.corpus import Flags
from labelcurve.scoring.precision import Numbers

Lines = NDArray[np.float64]  # a slope and an intercept a label, on the scale of log odds

UNCHANGED = np.array([1.0, 0.0])
PRIOR_WEIGHT = 2.0
BINS = 10


def _log_odds(scores: Numbers) -> NDArray[np.float64]:
    return logit(np.clip(scores.astype(np.float64), 1e-12, 1 - 1e-7))


def fit_calibration(
    labels: Flags, scores: Numbers, mask: Flags, weights: Numbers | None = None
) -> Lines:
    """Each label's line is shrunk towards that of all labels, which stabilises rare labels."""
    odds = _log_odds(scores)
    weights = np.ones(len(labels)) if weights is None else weights
    by_cell = np.broadcast_to(weights[:, None], mask.shape)
    pooled = _fit_line(labels[mask], odds[mask], by_cell[mask], UNCHANGED)
    columns = zip(labels.T, odds.T, mask.T, strict=True)
    return np.array([_fit_line(y[at], x[at], weights[at], pooled) for y, x, at in columns])


def _fit_line(labels: Flags, odds: NDArray[np.float64], weights: Numbers, prior: Lines) -> Lines:
    from scipy.optimize import minimize  # slow to import, and labelling does not need it

    design = np.column_stack([odds, np.ones(len(odds))])

    def loss(line: Lines) -> tuple[float, Lines]:
        fitted, drift = design @ line, line - prior
        misfit = (weights * (np.logaddexp(0, fitted) - labels * fitted)).sum()
        slope = design.T @ (weights * (expit(fitted) - labels))
        return misfit + PRIOR_WEIGHT * drift @ drift / 2, slope + PRIOR_WEIGHT * drift

    # A positive slope keeps the model's ranking.
    return minimize(loss, prior, jac=True, bounds=[(0.05, None), (None, None)]).x


def calibrated(scores: Numbers, lines: Lines) -> NDArray[np.float64]:
    return expit(_log_odds(scores) * lines[:, 0] + lines[:, 1])


def calibration_error(labels: Flags, probabilities: Numbers) -> float:
    """The mean gap between probability and outcome, over ten bins of equal width."""
    bins = np.minimum(probabilities * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - labels)).sum() / len(labels))
