"""A forecast with its backtest, and the reasons for not trusting it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from labelcurve.curves.forecast.curve import Curve, Floats
from labelcurve.curves.forecast.fit import Paths, fit
from labelcurve.curves.forecast.results import Backtest

INTERVAL = 0.9
QUANTILES = (0.5, 0.05, 0.95)
REACH = 10  # times the largest measured size
MIN_SIZES = 4  # three to fit and one to hide
SLACK = 0.01  # how far outside its interval a backtest may land
LITTLE_ROOM = 0.9  # a curve that is flat above this has no steep rise ahead


@dataclass(frozen=True, eq=False)
class Forecast:
    curve: Curve
    paths: Paths | None  # None with fewer than two sizes
    backtest: Backtest | None
    refusal: str  # why it cannot be trusted at any size; empty if it can
    unplotted: int = 0  # labels in hand beyond the largest size, as under cross-validation
    pooled: bool = False  # then each measured path is one team's, and its gains have their luck

    @classmethod
    def of(cls, curve: Curve) -> Self:
        backtest = _backtest(curve)
        return cls(
            curve, fit(curve) if len(curve) > 1 else None, backtest, _refusal(curve, backtest)
        )

    @property
    def largest(self) -> int:
        return round(self.curve.sizes[-1]) if len(self.curve) else 0

    @property
    def today(self) -> int:
        """The labels in hand, from which every purchase counts."""
        return self.largest + self.unplotted

    def reason(self, n: int) -> str:
        """Why the forecast for `n` labels cannot be trusted; empty if it can."""
        if self.refusal:
            return self.refusal
        if n > REACH * self.largest:
            return (
                f"{n:,} is too far: a forecast reaches {REACH} times the largest measured size, "
                f"so up to {REACH * self.largest:,}."
            )
        smallest = round(self.curve.sizes[0])
        if n < smallest:
            return f"{n:,} is below the smallest measured size, {smallest:,}."
        return ""


def band(paths: Paths, sizes: Floats) -> Floats:
    """Three rows: the score at each size, and the low and high ends of its interval."""
    return np.quantile(paths.measured_at(sizes), QUANTILES, axis=0).clip(0, 1)


def _backtest(curve: Curve) -> Backtest | None:
    """Hide the last two doublings, or only the last where that would leave too few sizes."""
    if len(curve) < MIN_SIZES:
        return None
    seen = curve.up_to(curve.sizes[-1] / 4)
    if len(seen) < MIN_SIZES:
        seen = curve.up_to(curve.sizes[-1] / 1.5)
    if len(seen) < MIN_SIZES - 1:
        return None
    score, low, high = band(fit(seen), curve.sizes[-1:])[:, 0].tolist()
    from_n, n, observed = round(seen.sizes[-1]), round(curve.sizes[-1]), float(curve.scores[-1])
    passed = low - SLACK <= observed <= high + SLACK
    return Backtest(from_n, n, observed, score, low, high, abs(score - observed), passed)


def _refusal(curve: Curve, backtest: Backtest | None) -> str:
    if len(curve) < MIN_SIZES:
        return f"There are too few sizes with a score: {len(curve)}, and {MIN_SIZES} are needed."
    if backtest is None:
        return (
            "The sizes lie too close together for a backtest, which needs "
            f"{MIN_SIZES - 1} of them under two thirds of the largest."
        )
    scores = curve.scores
    if scores[-1] < scores[0] - 0.02:
        return f"The score falls as labels are added, from {scores[0]:.3f} to {scores[-1]:.3f}."
    deepest_dip = (np.maximum.accumulate(scores) - scores).max()
    if scores[-1] < LITTLE_ROOM and scores[-1] - scores.min() < 0.03 + 1.5 * deepest_dip:
        return (
            "The score has not risen by more than its noise, "
            "so a plateau cannot be told from a slow start."
        )
    if not backtest.passed:
        return (
            f"The backtest failed: the sizes up to {backtest.from_n:,} forecast "
            f"{backtest.low:.3f} to {backtest.high:.3f} at {backtest.n:,}, "
            f"where {backtest.observed:.3f} was measured."
        )
    return ""
