"""The numbers that the page's script draws."""

from dataclasses import asdict, astuple
from typing import Any

import pandas as pd

from labelcurve.forecast.in_words import amount
from labelcurve.forecast.step import NextStep
from labelcurve.report import outlook
from labelcurve.report.canvas import series_style, size_colours
from labelcurve.report.formatting import label_title, size_title
from labelcurve.report.results import ModelResults, Results
from labelcurve.scoring.estimate import AVERAGES
from labelcurve.verification.groups import WHOLE

PLACE = ("test_set", "model", "label")
SCORED = ("n_labelled", "auc_pr", "low", "high")


def chart_data(results: ModelResults) -> dict[str, Any]:
    verified = (label for sample in results.verified for label in sample.rows["label"])
    labels = dict.fromkeys([*AVERAGES, *results.labels, *verified])
    estimates = ("group", "label", "measure", "estimate", "low", "high", "clearly_worse")
    return {
        "labels": [{"name": label, "title": label_title(label)} for label in labels],
        "rounds": _records(
            results.rounds, *PLACE, *SCORED, "round", "n_picked", "gain", "gain_low", "gain_high"
        ),
        "verified": [
            {"title": sample.title, "rows": _records(sample.rows, *estimates)}
            for sample in results.verified
        ],
        "whole": WHOLE,
        "advice": results.advice and _advice(results.advice),
        **(_curves(results) if isinstance(results, Results) else _curve_of_rounds(results)),
    }


def _records(table: pd.DataFrame, *columns: str) -> list[Any]:
    """Only named columns reach the page, whatever else a table comes to hold."""
    return table[list(columns)].replace(float("nan"), None).to_dict("records")


def _advice(advice: NextStep) -> dict[str, Any]:
    stored = asdict(advice)
    before, _, after = amount(0, advice.price.currency).rpartition("0")
    return {
        **{key: stored[key] for key in ("model", "finding", "budget", "more_reports", "gains")},
        "price": stored["price"] | {"before": before, "after": after},
        "options": [
            {"kind": each.kind, "reports": each.reports, "money": each.money}
            for each in (advice.step, *advice.alternatives)
        ],
    }


def _curve_of_rounds(results: ModelResults) -> dict[str, Any]:
    """A study that began with no labels has one curve, which the advice draws from its rounds."""
    drawn: dict[str, Any] = {
        "models": [],
        "sizes": [],
        "rules": [],
        "scores": [],
        "forecasts": [],
        "target": None,
    }
    if not (advice := results.advice) or not results.scored_on:
        return drawn
    drawn["models"] = [{"name": advice.model, "colour": series_style(0)["color"]}]
    for curve in advice.gains:
        place = {"test_set": results.scored_on[0], "model": advice.model, "label": curve.label}
        drawn["scores"] += [
            place | dict(zip(SCORED, astuple(at), strict=True)) for at in curve.measured
        ]
        if curve.gain and curve.measured:
            ends = {"score": curve.gain, "low": curve.low, "high": curve.high}
            today = curve.measured[-1].score
            grid = {name: [min(today + gain, 1) for gain in gains] for name, gains in ends.items()}
            grid["n"] = [advice.labels_today + more for more in advice.more_reports]
            drawn["forecasts"].append(place | {"grid": grid, "reliable": True})
        elif curve.reason:
            drawn["forecasts"].append(place | {"statements": [("Cannot tell", curve.reason)]})
    return drawn


def _curves(results: Results) -> dict[str, Any]:
    forecast, sizes = results.forecast, results.sizes
    return {
        "models": [
            {"name": model, "colour": series_style(index)["color"]}
            for index, model in enumerate(results.models)
        ],
        "sizes": [
            {"name": size, "title": size_title(size, sizes[size]), "n": sizes[size], "colour": hue}
            for size, hue in zip(sizes, size_colours(len(sizes)), strict=True)
        ],
        "target": forecast.target,
        "forecasts": [
            {
                **{key: record[key] for key in (*PLACE, "score", "grid", "reliable", "reason")},
                "statements": outlook.statements(curve, results),
            }
            for curve, record in zip(forecast.curves, map(asdict, forecast.curves), strict=True)
        ],
        "scores": _records(results.scores, *PLACE, *SCORED, "n_positive"),
        "differences": _records(
            results.differences,
            *(*PLACE, "size", "other_model", "other_size", "difference", "low", "high"),
        ),
        "rules": _records(results.rules, *PLACE, "precision", "recall", "auc_pr", "low", "high"),
        "pr": [
            dict(zip((*PLACE, "size"), key, strict=True))
            | {"points": (points * 1000).round().astype(int).tolist()}
            for key, points in results.pr_curves.items()
        ],
    }
