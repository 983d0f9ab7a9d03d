"""Probabilities as the cells of a table."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

DECIMALS = 4


def as_cells(distributions: Sequence[NDArray[np.float64]]) -> list[list[str]]:
    """A row a report, from each finding's probability of yes or of each choice."""
    rounded = np.hstack(list(map(_rounded, distributions))).tolist()
    return [[f"{share:.{DECIMALS}f}" for share in row] for row in rounded]


def _rounded(distribution: NDArray[np.float64]) -> NDArray[np.float64]:
    """Choices' probabilities still sum to 1: those with the largest remainders are rounded up."""
    if distribution.shape[1] == 1:
        return distribution
    units, remainders = np.divmod(distribution * 10**DECIMALS, 1)
    ranks = np.argsort(np.argsort(-remainders, axis=1, kind="stable"), axis=1)
    return (units + (ranks < 10**DECIMALS - units.sum(axis=1, keepdims=True))) / 10**DECIMALS
