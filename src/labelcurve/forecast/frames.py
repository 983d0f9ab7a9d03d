"""Forecasts for curves in a DataFrame."""

import numpy as np
import pandas as pd

from labelcurve.errors import UserError
from labelcurve.forecast.checked import Forecast
from labelcurve.forecast.curve import LARGEST_SIZE, UNNAMED, Curve
from labelcurve.forecast.settings import Question
from labelcurve.forecast.verdicts import curve_answer
from labelcurve.settings import parse_settings

# The result's columns, each with its place in an answer.
COLUMNS = {
    **{key: key for key in ("curve", "n", "score", "low", "high", "reliable", "reason", "verdict")},
    "gain": "doubling.gain",
    "gain_low": "doubling.low",
    "gain_high": "doubling.high",
    "diminishing_return": "diminishing_return.reports",
    "backtest_error": "backtest.error",
}
TARGET_COLUMNS = {
    "target": "target.status",
    "target_n": "target.reports",
    "target_low": "target.low",
    "target_high": "target.high",
    "target_hours": "target.hours",
    "target_money": "target.money",
    "target_chance": "target.chance",
}


def forecast_curves(
    table: pd.DataFrame, at: int | None = None, **question: float | None
) -> pd.DataFrame:
    """Forecast what more labels would buy, for each learning curve in `table`.

    `table` has a row for each measurement: `n` (labelled reports), `score` (0 to 1, higher is
    better, NaN if undefined) and optionally `repeat` and `curve` (a name). `at` is the size to
    forecast, by default twice each curve's largest. The keywords are `min_gain`, `target`,
    `budget`, `minutes_per_report` and `hourly_rate`, as under `forecast` in params.yaml.

    The result has a row a curve: `curve`, `n`, `score`, `low` and `high` (90%), `reliable`,
    `reason`, `verdict`, the `gain` from doubling with `gain_low` and `gain_high`, the size of
    `diminishing_return`, and `backtest_error`. With a target, `target` says whether it is within
    reach, and columns named `target_*` give the labels needed, their cost and the chance within
    the budget. A size beyond ten times the largest is NaN. Figures are given even where
    `reliable` is false: check it first. Bad input raises `UserError`.
    """
    asked = parse_settings(Question, question, "forecast")
    if at is not None and not 1 <= at <= LARGEST_SIZE:
        raise UserError(f"`at` must be a number of reports from 1 to {LARGEST_SIZE:,}, not {at}.")
    answers = [
        curve_answer(name, Forecast.of(curve), asked, at) for name, curve in _curves(table).items()
    ]
    columns = COLUMNS if asked.target is None else COLUMNS | TARGET_COLUMNS
    flat = pd.json_normalize(answers).reindex(columns=list(columns.values()))
    return flat.set_axis(list(columns), axis="columns").fillna(np.nan).infer_objects()


def _curves(table: pd.DataFrame) -> dict[str, Curve]:
    runs = pd.DataFrame(
        {"n": _numbers(table, "n", 1, LARGEST_SIZE), "score": _numbers(table, "score", 0, 1)}
    )
    if runs.empty or runs["n"].isna().any():
        raise UserError("The table needs rows, each with an `n`: the number of labelled reports.")
    runs["curve"] = table["curve"].to_numpy() if "curve" in table else UNNAMED
    repeats = pd.factorize(table["repeat"])[0] if "repeat" in table else -1
    runs["repeat"] = np.where(repeats < 0, -1 - runs.index, repeats)  # unnamed ones all differ
    return {
        str(name): Curve.of(rows["n"], rows["score"], rows["repeat"])
        for name, rows in runs.groupby("curve", sort=False, dropna=False)
    }


def _numbers(table: pd.DataFrame, column: str, least: int, most: int) -> np.ndarray:
    if list(table.columns).count(column) != 1:
        raise UserError(f"The table needs one column {column!r}. It has {list(table.columns)}.")
    numbers = pd.to_numeric(table[column], errors="coerce").to_numpy(float, na_value=np.nan)
    wrong = table[column].notna().to_numpy() & ~((least <= numbers) & (numbers <= most))
    if wrong.any():
        raise UserError(
            f"Row {table.index[wrong][0]}, column {column!r}: "
            f"give a number from {least} to {most:,}."
        )
    return numbers
