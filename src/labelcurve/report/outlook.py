"""The forecast in words and table cells."""

import re
from typing import Any

from labelcurve.corpus.counts import counted
from labelcurve.report.formatting import (
    SIGNED,
    UNDEFINED,
    count,
    label_title,
    listed,
    number,
    with_interval,
)
from labelcurve.report.results import AVERAGES, Results, where
from labelcurve.report.rule_fit import rule_warnings

Curve = dict[str, Any]  # an entry of `curves` in metrics/forecast.json
MOST_NAMED = 4


def caveats(results: Results) -> list[str]:
    """What a reader must know before acting on the recommendation."""
    forecast = results.forecast
    sentences = list(forecast["caveats"])
    unsure = [
        label_title(curve["label"])
        for curve in forecast["curves"]
        if (curve["test_set"], curve["model"]) == (forecast["test_set"], forecast["model"])
        and curve["label"] in forecast["priority"]
        and curve["label"] not in AVERAGES
        and curve["verdict"] == "cannot tell"
    ]
    if unsure:
        many = f"{len(unsure)} of {len(forecast['priority'])} findings"
        named = listed(unsure) if len(unsure) <= MOST_NAMED else many
        sentences.append(
            f"For {named}, this study cannot tell whether doubling the labels would gain "
            f"{forecast['min_gain']:g} or more. The table of findings shows each."
        )
    advised = {key: forecast[key] for key in ("test_set", "model")}
    contests = where(results.baselines, label="micro", **advised)
    if unbeaten := list(contests["baseline"][contests["passes_from_n"].isna()]):
        sentences.append(
            f"A rule labeler needs no training labels, and the {forecast['model']} model has not "
            f"yet passed {'this one' if len(unbeaten) == 1 else 'these'}: {listed(unbeaten)}."
        )
    return sentences + rule_warnings(results.rules)


def audit_warnings(results: Results) -> list[str]:
    """Row numbers lead back to single reports, so they stay off the page."""
    return [re.sub(r" \(rows? \d[^)]*\)", "", warning) for warning in results.audit["warnings"]]


def finding_row(curve: Curve, forecast: dict[str, Any]) -> dict[str, Any]:
    """A forecast that is not reliable shows its reason in place of its figures."""
    row = {
        "title": label_title(curve["label"]),
        "average": curve["label"] in AVERAGES,
        "priority": curve["label"] in forecast["priority"],
        "positives": counted(round(curve["n_positive"]), "positive"),
        "score": number(curve["score"]),
        "verdict": curve["verdict"],
        "reason": curve["reason"],
        "reliable": curve["reliable"],
    }
    if not curve["reliable"]:
        return row
    doubling, backtest = curve["doubling"], curve["backtest"]
    return row | {
        "gain": number(doubling and doubling["gain"], SIGNED),
        "gain_range": _gain_range(doubling) if doubling else "",
        "levels_off": _amount(curve["diminishing_return"], curve),
        "target": _target_cell(curve, forecast),
        "backtest": number(backtest and backtest["error"]),
    }


def _gain_range(doubling: dict[str, float]) -> str:
    return f"{number(doubling['low'], SIGNED)} to {number(doubling['high'], SIGNED)}"


def _beyond(curve: Curve) -> str:
    return f"over {count(curve['grid']['n'][-1])}"


def _reports(value: float | None, curve: Curve) -> str:
    """The forecast gives no count past the end of its grid."""
    return _beyond(curve) if value is None else count(value)


def _range(amount: dict[str, Any], curve: Curve) -> str:
    low, high = _reports(amount["low"], curve), _reports(amount["high"], curve)
    return "" if low == high else f"{low} to {high}"


def _amount(amount: dict[str, Any] | None, curve: Curve) -> list[str]:
    """A cell's lines: reports, their range, and the positives among them."""
    if amount is None:
        return [UNDEFINED]
    lines = [_reports(amount["reports"], curve), _range(amount, curve)]
    if amount["positives"] is not None and curve["label"] not in AVERAGES:
        lines.append(counted(round(amount["positives"]), "positive"))
    return list(filter(None, lines))


def _target_status(curve: Curve, forecast: dict[str, Any]) -> str:
    status = curve["target"]["status"]
    doubted = status == "reached" and curve["grid"]["low"][0] < forecast["target"]
    return "probably reached" if doubted else status


def _target_cell(curve: Curve, forecast: dict[str, Any]) -> list[str]:
    target = curve["target"]
    if target and target["status"] != "within reach":
        return [_target_status(curve, forecast)]
    return _amount(target, curve)


def statements(curve: Curve, forecast: dict[str, Any]) -> list[tuple[str, str]]:
    """Headed sentences that say what one curve's forecast means."""
    said = []
    if curve["reliable"]:
        said += _promises(curve, forecast)
    else:
        said.append(("Cannot tell", curve["reason"]))
    if backtest := curve["backtest"]:
        said.append(
            (
                "Check of the forecast",
                f"From samples of up to {count(backtest['from_n'])} reports it predicted "
                f"{number(backtest['score'])} at {count(backtest['n'])}; the score there is "
                f"{number(backtest['observed'])}. That is {number(backtest['error'])} off, "
                f"which {'passes' if backtest['passed'] else 'fails'}.",
            )
        )
    if curve["test_first"] and curve["test_width"] is not None:
        said.append(
            (
                "The test set is small",
                f"With {counted(curve['test_positives'], 'positive')} it gives an interval "
                f"{number(curve['test_width'])} wide, too coarse to show the gain in question. "
                "More test labels would sharpen this answer.",
            )
        )
    return said


def _promises(curve: Curve, forecast: dict[str, Any]) -> list[tuple[str, str]]:
    said = []
    if doubling := curve["doubling"]:
        more, cost = curve["n_labelled"], forecast["cost"]
        gain = with_interval(doubling["gain"], doubling["low"], doubling["high"], SIGNED)
        said.append(
            (
                "Doubling the labels",
                f"{count(more)} more reports take {count(more * cost['minutes_per_report'] / 60)} "
                f"hours, cost {count(more * cost['per_report'])} and should change the score "
                f"by {gain}.",
            )
        )
    if levels_off := curve["diminishing_return"]:
        said.append(
            (
                "Diminishing return",
                f"A doubling gains less than {forecast['min_gain']:g} from "
                f"{_in_words(levels_off, curve)}.",
            )
        )
    if curve["target"]:
        said.append((f"Target of {forecast['target']:g}", _target_sentence(curve, forecast)))
    return said


def _in_words(amount: dict[str, Any], curve: Curve) -> str:
    about = _beyond(curve) if amount["reports"] is None else f"about {count(amount['reports'])}"
    spread = _range(amount, curve)
    return f"{about} labelled reports" + (f" ({spread})" if spread else "")


def _target_sentence(curve: Curve, forecast: dict[str, Any]) -> str:
    target = curve["target"]
    sentence = f"{_target_status(curve, forecast).capitalize()}."
    if target["status"] == "within reach":
        sentence = f"It takes {_in_words(target, curve)} in all"
        if target["money"] is not None:
            sentence += f": {count(target['hours'])} more hours, costing {count(target['money'])}"
        sentence += "."
    if target["chance"] is not None and target["status"] != "reached":
        sentence += f" The chance of reaching it within the budget is {target['chance']:.0%}."
    return sentence
