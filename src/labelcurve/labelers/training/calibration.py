"""Turn a model's scores into probabilities, by Platt's method on held-out predictions."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from labelcurve.core.corpus import Flags, Numbers
from labelcurve.core.platt import UNCHANGED, Line, fit_line

Lines = NDArray[np.float64]  # a slope and an intercept a label, on the scale of log odds

# Of the slope and the intercept: how far all labels may move together, and each from the others.
SHARED_SPREADS, OWN_SPREADS = (0.3, 0.5), (0.3, 0.45)
# Where the typical report is a clear no, two or three missed positives among the labels would set
# the chance of thousands, and one false flag, far from the pivot, would flatten the line. So it
# moves less. These are log odds.
RARE_AND_COMMON, FREEDOM_IF_RARE = (-5.0, -2.0), 0.4
BINS = 10


def _log_odds(scores: Numbers) -> NDArray[np.float64]:
    return logit(np.clip(scores.astype(np.float64), 1e-12, 1 - 1e-7))


def fit_calibration(
    labels: Flags,
    scores: Numbers,
    mask: Flags,
    weights: Numbers | None = None,
    archive: Numbers | None = None,
) -> Lines:
    """Each label's line is shrunk towards that of all labels, and that one towards no change.

    `archive` holds the scores of reports like those to be labelled. Their median is the pivot.
    """
    odds = _log_odds(scores)
    weights = np.ones(len(labels)) if weights is None else weights
    archive = scores if archive is None else archive
    typical = _log_odds(archive) if len(archive) else np.zeros((1, labels.shape[1]))

    def line(cells: Flags, prior: Line, spreads: tuple[float, float], pivot: float) -> Line:
        freedom = float(np.interp(pivot, RARE_AND_COMMON, (FREEDOM_IF_RARE, 1)))
        own = labels[cells], odds[cells], np.broadcast_to(weights[:, None], mask.shape)[cells]
        return fit_line(*own, prior, (spreads[0] * freedom, spreads[1] * freedom), pivot)

    pooled = line(mask, UNCHANGED, SHARED_SPREADS, float(np.median(typical)))
    columns = zip(np.eye(mask.shape[1], dtype=bool), np.median(typical, axis=0), strict=True)
    return np.array([line(mask & own, pooled, OWN_SPREADS, pivot) for own, pivot in columns])


def calibrated(scores: Numbers, lines: Lines) -> NDArray[np.float64]:
    return expit(_log_odds(scores) * lines[:, 0] + lines[:, 1])


def calibration_error(labels: Flags, probabilities: Numbers) -> float:
    """The mean gap between probability and outcome, over ten bins of equal width."""
    bins = np.minimum(probabilities * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - labels)).sum() / len(labels))
