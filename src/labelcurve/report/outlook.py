"""The forecast in words and table cells."""

import re
from dataclasses import astuple

from labelcurve.corpus.counts import counted, listed
from labelcurve.forecast.in_words import size_text, target_status
from labelcurve.forecast.results import Backtest, LabelOutlook, SizeRange, StudyForecast, Target
from labelcurve.report.formatting import (
    SIGNED,
    UNDEFINED,
    count,
    label_title,
    number,
    with_interval,
)
from labelcurve.report.readers import limits
from labelcurve.report.results import Results, where
from labelcurve.report.rule_fit import rule_warnings
from labelcurve.scoring.estimate import AVERAGES

MOST_NAMED = 4
WIDEST_USEFUL_BACKTEST = 0.2  # a fifth of the scale; almost any score lies within a wider one


def caveats(results: Results) -> list[str]:
    """What a reader must know before acting on the recommendation."""
    forecast = results.forecast
    sentences = [*forecast.caveats, *filter(None, [limits(results).get("labels")])]
    unsure = [
        label_title(curve.label)
        for curve in forecast.curves_of(forecast.test_set, forecast.model)
        if curve.label in set(forecast.priority) - set(AVERAGES) and curve.verdict == "cannot tell"
    ]
    if unsure:
        many = f"{len(unsure)} of {len(forecast.priority)} findings"
        named = listed(unsure) if len(unsure) <= MOST_NAMED else many
        sentences.append(
            f"For {named}, this study cannot tell whether doubling the labels would gain "
            f"{forecast.min_gain:g} or more. The table of findings shows each."
        )
    micro = where(results.baselines, label="micro")
    contests = where(micro, test_set=forecast.test_set, model=forecast.model)
    if unbeaten := list(contests["baseline"][contests["passes_from_n"].isna()]):
        sentences.append(
            f"A rule labeler needs no training labels, and the {forecast.model} model has not "
            f"yet passed {'this one' if len(unbeaten) == 1 else 'these'}: {listed(unbeaten)}."
        )
    return sentences + rule_warnings(results.rules)


def audit_warnings(results: Results) -> list[str]:
    """Row numbers lead back to single reports, so they stay off the page."""
    return [re.sub(r" \(rows? \d[^)]*\)", "", warning) for warning in results.audit["warnings"]]


def gain_lines(curve: LabelOutlook) -> list[str]:
    assert curve.doubling  # only a reliable forecast shows its figures
    gain, low, high = (number(figure, SIGNED) for figure in astuple(curve.doubling))
    return [gain, f"{low} to {high}"]


def target_lines(curve: LabelOutlook, forecast: StudyForecast) -> list[str]:
    if curve.target and curve.target.status != "within reach":
        return [_status(curve.target, curve, forecast)]
    return size_lines(curve.target, curve)


def _size_and_range(sizes: SizeRange, curve: LabelOutlook) -> tuple[str, str]:
    low, high = (size_text(size, curve.grid.n[0]) for size in (sizes.low, sizes.high))
    return size_text(sizes.reports, curve.grid.n[0]), "" if low == high else f"{low} to {high}"


def size_lines(sizes: SizeRange | None, curve: LabelOutlook) -> list[str]:
    """A cell's lines: reports, their range, and the positives among them."""
    if sizes is None:
        return [UNDEFINED]
    lines = list(filter(None, _size_and_range(sizes, curve)))
    if sizes.positives is not None and curve.label not in AVERAGES:
        lines.append(counted(sizes.positives, "positive"))
    return lines


def _in_words(sizes: SizeRange, curve: LabelOutlook) -> str:
    middle, spread = _size_and_range(sizes, curve)
    about = "" if sizes.reports is None else "about "
    return f"{about}{middle} labelled reports" + (f" ({spread})" if spread else "")


def _status(target: Target, curve: LabelOutlook, forecast: StudyForecast) -> str:
    return target_status(target, certain=curve.grid.low[0] >= (forecast.target or 0))


def backtest_verdict(backtest: Backtest) -> str:
    off = f"That is {number(backtest.error)} off"
    if not backtest.passed:
        return f"{off} and outside the interval, so the check fails."
    if backtest.high - backtest.low > WIDEST_USEFUL_BACKTEST:
        return f"{off}. An interval this wide is uninformative, so it confirms nothing."
    return f"{off}, so the check passes."


def statements(
    curve: LabelOutlook, forecast: StudyForecast, priced: bool = True
) -> list[tuple[str, str]]:
    """Headed sentences that say what one curve's forecast means."""
    said = _promises(curve, forecast, priced) if curve.reliable else {"Cannot tell": curve.reason}
    if backtest := curve.backtest:
        said["Check of the forecast"] = (
            f"From samples of up to {count(backtest.from_n)} reports it predicted "
            f"{number(backtest.score)} ({number(backtest.low)} to {number(backtest.high)}) at "
            f"{count(backtest.n)}; the score there is {number(backtest.observed)}. "
            f"{backtest_verdict(backtest)}"
        )
    if curve.test_first and curve.test_width is not None:
        said["The test set is small"] = (
            f"With {counted(curve.test_positives, 'positive')} it gives an interval "
            f"{number(curve.test_width)} wide, too coarse to show the gain in question. "
            "More test labels would sharpen this answer."
        )
    return list(said.items())


def _promises(curve: LabelOutlook, forecast: StudyForecast, priced: bool) -> dict[str, str]:
    said = {}
    if doubling := curve.doubling:
        more, cost = curve.n_labelled, forecast.cost
        gain = with_interval(doubling.gain, doubling.low, doubling.high, SIGNED)
        hours, money = count(more * cost.minutes_per_report / 60), count(more * cost.per_report)
        price = f"take {hours} hours, cost {money} and" if priced else "labelled by the program"
        said["Doubling the labels"] = (
            f"{count(more)} more reports {price} should change the score by {gain}."
        )
    if levels_off := curve.diminishing_return:
        said["Diminishing return"] = (
            f"A doubling gains less than {forecast.min_gain:g} from {_in_words(levels_off, curve)}."
        )
    if curve.target:
        said[f"Target of {forecast.target:g}"] = _target_sentence(curve.target, curve, forecast)
    return said


def _target_sentence(target: Target, curve: LabelOutlook, forecast: StudyForecast) -> str:
    sentence = f"{_status(target, curve, forecast).capitalize()}."
    if target.status == "within reach":
        price = f": {count(target.hours)} more hours, costing {count(target.money)}"
        sentence = (
            f"It takes {_in_words(target, curve)} in all{price * (target.hours is not None)}."
        )
    if target.chance is not None and target.status != "reached":
        sentence += f" The chance of reaching it within the budget is {target.chance:.0%}."
    return sentence
