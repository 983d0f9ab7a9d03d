"""What one curve's forecast means for someone who buys labels. Answers are ready for JSON."""

from dataclasses import asdict
from typing import Any, SupportsFloat

import numpy as np

from labelcurve.forecast.checked import QUANTILES, REACH, Forecast, band
from labelcurve.forecast.curve import Floats
from labelcurve.forecast.fit import Paths
from labelcurve.forecast.settings import Question

Answer = dict[str, Any]

GRID = np.array([1, 1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6.5, 8, REACH])  # times the largest size
SATURATED, RISING, UNKNOWN = "saturated", "still rising", "cannot tell"
REACHED, WITHIN_REACH, OUT_OF_REACH = "reached", "within reach", "out of reach"


def rounded(score: SupportsFloat) -> float:
    return round(float(score), 4) + 0.0  # never -0.0


def score_at(forecast: Forecast, n: int) -> Answer:
    """The figures are given even where they are not reliable, and None if there is no fit."""
    figures: list[float | None] = [None] * 3
    if forecast.paths:
        figures = [rounded(x) for x in band(forecast.paths, np.array([float(n)]))[:, 0]]
    reason = forecast.reason(n)
    named = dict(zip(("score", "low", "high"), figures, strict=True))
    return {"n": n, **named, "reliable": not reason, "reason": reason}


def grid(forecast: Forecast) -> Answer:
    sizes = np.unique(np.round(forecast.largest * GRID)) if forecast.paths else np.empty(0)
    rows = band(forecast.paths, sizes) if forecast.paths else np.empty((3, 0))
    score, low, high = ([rounded(x) for x in row] for row in rows)
    return {"n": [int(n) for n in sizes], "score": score, "low": low, "high": high}


def outlook(forecast: Forecast, question: Question, prevalence: float | None = None) -> Answer:
    """With `prevalence`, in positives a report, sizes are also given in positives."""
    parts = ("doubling", "diminishing_return", "target", "at_budget", "backtest")
    answer: Answer = {"verdict": UNKNOWN, **dict.fromkeys(parts)}
    paths, largest = forecast.paths, forecast.largest
    if paths is None:
        return answer
    now, doubled = paths.expected_at(np.array([largest, 2.0 * largest])).T
    gain, low, high = map(rounded, np.quantile(doubled - now, QUANTILES))
    answer["doubling"] = {"gain": gain, "low": low, "high": high}
    if not forecast.doubt and high < question.min_gain:
        answer["verdict"] = SATURATED
    elif not forecast.doubt and low > 0 and gain >= question.min_gain:
        answer["verdict"] = RISING

    sizes = np.union1d(np.geomspace(forecast.curve.sizes[0], REACH * largest, 200), [largest])
    scores = paths.expected_at(sizes)
    worthwhile = paths.expected_at(2 * sizes) - scores >= question.min_gain
    answer["diminishing_return"] = _size_range(_past_the_last(worthwhile, sizes), prevalence)
    if question.target is not None:
        needed = _past_the_last(np.maximum.accumulate(scores, axis=1) < question.target, sizes)
        answer["target"] = _target(forecast, needed, question, prevalence)
    if question.affordable is not None:
        answer["at_budget"] = _at_budget(paths, largest, question.affordable)
    if backtest := forecast.backtest:
        figures = asdict(backtest) | {"error": abs(backtest.score - backtest.observed)}
        figures = {key: round(value, 4) for key, value in figures.items()}
        answer["backtest"] = figures | {"passed": backtest.passed}
    return answer


def _past_the_last(flags: np.ndarray, sizes: Floats) -> Floats:
    """For each path, the size after its last flagged one; infinite if that is beyond reach."""
    after = (flags * np.arange(1, len(sizes) + 1)).max(axis=1)
    return np.append(sizes, np.inf)[after]


def _size_range(sizes: Floats, prevalence: float | None) -> Answer:
    def counts(keys: str, scale: float) -> Answer:
        ends = np.quantile(sizes, QUANTILES, method="nearest")
        whole = [round(size * scale) if np.isfinite(size) else None for size in ends]
        return dict(zip(keys.split(), whole, strict=True))

    reports = counts("reports low high", 1)
    if prevalence is None:
        return reports
    return reports | counts("positives positives_low positives_high", prevalence)


def _target(
    forecast: Forecast, needed: Floats, question: Question, prevalence: float | None
) -> Answer:
    """`needed` holds the size at which each path reaches the target."""
    sizes, largest = _size_range(needed, prevalence), forecast.largest
    more = None if sizes["reports"] is None else max(0, sizes["reports"] - largest)
    says_nothing = more and sizes["low"] <= largest and sizes["high"] is None
    if forecast.doubt or says_nothing:
        status = UNKNOWN
    elif more is not None:
        status = WITHIN_REACH if more else REACHED
    else:
        status = OUT_OF_REACH if sizes["low"] is None else UNKNOWN
    affordable = question.affordable
    return {
        "status": status,
        **sizes,
        "more_reports": more,
        "hours": None if more is None else question.hours(more),
        "money": None if more is None else question.money(more),
        "chance": None if affordable is None else rounded(np.mean(needed <= largest + affordable)),
    }


def _at_budget(paths: Paths, largest: int, affordable: int) -> Answer:
    n = min(largest + affordable, REACH * largest)
    score, low, high = map(rounded, band(paths, np.array([float(n)]))[:, 0])
    return {"n": n, "score": score, "low": low, "high": high}


def curve_answer(name: str, forecast: Forecast, question: Question, at: int | None) -> Answer:
    """All that can be said of a curve outside a study; by default at twice its largest size."""
    n = 2 * forecast.largest if at is None else at
    return {"curve": name, **score_at(forecast, n), **outlook(forecast, question)}
