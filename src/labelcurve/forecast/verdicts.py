"""What one curve's forecast means for someone who buys labels."""

from dataclasses import asdict
from typing import Any, SupportsFloat

import numpy as np

from labelcurve.forecast.checked import QUANTILES, REACH, Forecast, band
from labelcurve.forecast.curve import Curve, Floats
from labelcurve.forecast.results import (
    Backtest,
    CheckedScore,
    Gain,
    Outlook,
    Score,
    ScoreBand,
    SizeRange,
    Status,
    Target,
    Verdict,
)
from labelcurve.forecast.settings import Question

GRID = np.array([1, 1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6.5, 8, REACH])  # times the largest size


def rounded(score: SupportsFloat) -> float:
    return round(float(score), 4) + 0.0  # never -0.0


def score_at(forecast: Forecast, n: int | None) -> CheckedScore:
    """By default at twice the largest size. Figures are given even where they are not reliable."""
    n = 2 * forecast.largest if n is None else n
    score = low = high = None
    if forecast.paths:
        score, low, high = map(rounded, band(forecast.paths, np.array([float(n)]))[:, 0])
    reason = forecast.reason(n)
    return CheckedScore(n, score, low, high, not reason, reason)


def grid(forecast: Forecast) -> ScoreBand:
    if forecast.paths is None:
        return ScoreBand([], [], [], [])
    sizes = np.unique(np.round(forecast.largest * GRID))
    rows = ([rounded(x) for x in row] for row in band(forecast.paths, sizes))
    return ScoreBand([int(n) for n in sizes], *rows)


def outlook(forecast: Forecast, question: Question, prevalence: float | None = None) -> Outlook:
    """With `prevalence`, in positives a report, sizes are also given in positives."""
    paths, largest = forecast.paths, forecast.largest
    if paths is None:
        return Outlook("cannot tell", None, None, None, None, None)
    now, doubled = paths.expected_at(np.array([largest, 2.0 * largest])).T
    doubling = Gain(*map(rounded, np.quantile(doubled - now, QUANTILES)))
    verdict: Verdict = "cannot tell"
    if not forecast.doubt and doubling.high < question.min_gain:
        verdict = "saturated"
    elif not forecast.doubt and doubling.low > 0 and doubling.gain >= question.min_gain:
        verdict = "still rising"

    sizes = np.union1d(np.geomspace(forecast.curve.sizes[0], REACH * largest, 200), [largest])
    scores = paths.expected_at(sizes)
    worthwhile = paths.expected_at(2 * sizes) - scores >= question.min_gain
    levels_off = _size_range(_past_the_last(worthwhile, sizes), prevalence)
    target = at_budget = None
    if question.target is not None:
        needed = _past_the_last(np.maximum.accumulate(scores, axis=1) < question.target, sizes)
        target = _target(forecast, needed, question, prevalence)
    if question.affordable is not None:
        at = score_at(forecast, min(largest + question.affordable, REACH * largest))
        at_budget = Score(at.n, at.score, at.low, at.high)
    if backtest := forecast.backtest:
        figures: dict[str, Any] = {key: round(x, 4) for key, x in vars(backtest).items()}
        backtest = Backtest(**figures | {"passed": backtest.passed})
    return Outlook(verdict, doubling, levels_off, target, at_budget, backtest)


def _past_the_last(flags: np.ndarray, sizes: Floats) -> Floats:
    """For each path, the size after its last flagged one; infinite if that is beyond reach."""
    after = (flags * np.arange(1, len(sizes) + 1)).max(axis=1)
    return np.append(sizes, np.inf)[after]


def _size_range(sizes: Floats, prevalence: float | None) -> SizeRange:
    ends = np.quantile(sizes, QUANTILES, method="nearest").tolist()
    counts = ends + [np.nan if prevalence is None else size * prevalence for size in ends]
    return SizeRange(*(round(count) if np.isfinite(count) else None for count in counts))


def _target(
    forecast: Forecast, needed: Floats, question: Question, prevalence: float | None
) -> Target:
    """`needed` holds the size at which each path reaches the target."""
    sizes, largest = _size_range(needed, prevalence), forecast.largest
    more = None if sizes.reports is None else max(0, sizes.reports - largest)
    says_nothing = more and sizes.low is not None and sizes.low <= largest and sizes.high is None
    if forecast.doubt or says_nothing:
        status: Status = "cannot tell"
    elif more is not None:
        status = "within reach" if more else "reached"
    else:
        status = "out of reach" if sizes.low is None else "cannot tell"
    affordable = question.affordable
    return Target(
        status,
        **vars(sizes),
        more_reports=more,
        hours=None if more is None else question.hours(more),
        money=None if more is None else question.money(more),
        chance=None if affordable is None else rounded(np.mean(needed <= largest + affordable)),
    )


def curve_record(name: str, curve: Curve, question: Question, at: int | None) -> dict[str, Any]:
    """A curve outside a study, for JSON or a DataFrame. Nothing is known of its positives."""

    def known(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {key: value for key, value in fields if not key.startswith("positives")}

    forecast = Forecast.of(curve)
    said = asdict(outlook(forecast, question), dict_factory=known)
    return {"curve": name, **asdict(score_at(forecast, at)), **said}
