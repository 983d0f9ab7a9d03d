"""What `labelcurve forecast` prints."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from labelcurve.advice.step import Advice, NextStep
from labelcurve.advice.step_text import detail_lines, step_lines
from labelcurve.core.settings import parse_settings
from labelcurve.curves.forecast.checked import Forecast
from labelcurve.curves.forecast.curve import Curve
from labelcurve.curves.forecast.curve_table import read_curves
from labelcurve.curves.forecast.in_words import (
    aligned,
    chance,
    cost,
    interval,
    size_range,
    size_text,
    target_status,
)
from labelcurve.curves.forecast.results import CheckedScore, LabelOutlook, StudyForecast, Target
from labelcurve.curves.forecast.settings import CurveSettings
from labelcurve.curves.forecast.verdicts import curve_record, outlook, score_at

AT_KEYS = ("curve", "n", "score", "low", "high", "reliable", "reason")
TOO_SMALL = "too small"
_json = partial(json.dumps, indent=2, allow_nan=False)


def file_output(path: Path, flags: Mapping[str, object], at: int | None, as_json: bool) -> str:
    question, curves = parse_settings(CurveSettings, flags, "forecast"), read_curves(path).items()
    if not as_json:
        return "\n\n".join("\n".join(_curve_lines(*named, question, at)) for named in curves)
    records = [curve_record(*named, question, at) for named in curves]
    return _json(records if at is None else _at_only(records, flags))


def study_output(
    study: StudyForecast,
    advice: Advice,
    forecasts: Sequence[Forecast],
    step: NextStep,
    flags: Mapping[str, object],
    at: int | None,
    as_json: bool,
) -> str:
    """`forecasts` follows the study's curves, and is needed only with `at`."""
    scores = [] if at is None else [score_at(forecast, at) for forecast in forecasts]
    if not as_json:
        return "\n".join(_study_lines(study, advice, step, scores))
    records = (
        asdict(said) | asdict(score) | {"curve": f"{said.test_set}/{said.model}/{said.label}"}
        for said, score in zip(study.curves, scores, strict=True)
    )
    return _json(asdict(study) if at is None else _at_only(records, flags))


def _at_only(
    records: Iterable[dict[str, Any]], flags: Mapping[str, object]
) -> list[dict[str, Any]]:
    asked = [key for flag, key in (("target", "target"), ("budget", "at_budget")) if flag in flags]
    return [{key: record[key] for key in (*AT_KEYS, *asked)} for record in records]


def _curve_lines(name: str, curve: Curve, question: CurveSettings, at: int | None) -> Iterator[str]:
    forecast = Forecast.of(curve)
    score, said, largest = score_at(forecast, at), outlook(forecast, question), forecast.largest
    yield name
    if not score.reliable:
        yield f"  Cannot tell. {score.reason}"
    levels_off = said.diminishing_return
    if levels_off is None:
        return
    if not score.reliable:
        yield "  Do not spend money on these figures."
    facts = {
        f"Score at {score.n:,}": interval(score),
        f"Gain from doubling {largest:,}": f"{interval(said.doubling)}: {said.verdict}",
        "Cost of doubling": cost(largest, question),
        f"A doubling gains under {question.min_gain:g} past": size_range(levels_off, largest),
    }
    if said.at_budget:
        facts["Score within the budget"] = f"{interval(said.at_budget)} at {said.at_budget.n:,}"
    target = said.target
    if target:
        status = _status(target, largest)
        facts[f"Target {question.target}"] = f"{status}: {size_range(target, largest)}"
        more = target.more_reports
        if more:
            facts["Still to label"] = f"{more:,} reports, {cost(more, question)}"
        if target.chance is not None:
            facts["Chance within the budget"] = chance(target.chance)
    test = said.backtest
    if test:
        facts[f"Backtest from {test.from_n:,} to {test.n:,}"] = (
            f"{interval(test)}, measured {test.observed:.3f}, error {test.error:.3f}"
        )
    yield from (f"  {line}" for line in aligned(list(facts.items())))


def _study_lines(
    study: StudyForecast, advice: Advice, step: NextStep, at: Sequence[CheckedScore]
) -> Iterator[str]:
    """`at` has a score for each of the study's curves, or is empty."""
    yield from step_lines(step)
    if step != advice.step:
        yield from ("", f"As of the last run: {advice.headline}")
    yield from (f"Note: {note}" for note in study.caveats)
    yield from detail_lines(advice)
    if not study.curves:
        return
    yield ""
    yield f"Model {study.model} on {study.test_set}; sizes are totals, ranges 90%."
    header = ["label", "score", "gain from doubling", "verdict", "diminishing return"]
    header += ["in positives", "backtest error", "test set"]
    if study.target is not None:
        header.append(f"target {study.target}")
    rows = [header + [f"score at {each.n:,}" for each in at[:1]]]
    refused: dict[str, list[str]] = {}
    for number, said in enumerate(study.curves):
        if (said.test_set, said.model) == (study.test_set, study.model):
            rows.append(_study_row(said))
            if study.target is not None:
                rows[-1].append(_target_cell(said))
            if at:
                rows[-1].append(interval(at[number], named=""))
            reason = at[number].reason if at else said.reason
            if reason:
                refused.setdefault(reason, []).append(said.label)
    yield from aligned(rows)
    if any(row[header.index("test set")] == TOO_SMALL for row in rows):
        yield ""
        yield f"A test set is {TOO_SMALL} where its interval is wider than the gain in question."
        purpose = "verify" if advice.evidence == "verification" else "test"
        yield f"`labelcurve next --for {purpose}` draws reports to enlarge it."
    if refused:
        yield from ("", "Not reliable:")
        yield from (f"  {', '.join(labels)}: {reason}" for reason, labels in refused.items())


def _study_row(said: LabelOutlook) -> list[str]:
    point = said.diminishing_return if said.reliable else None
    return [
        said.label,
        "-" if said.score is None else f"{said.score:.3f}",
        interval(said.doubling, named="") if said.reliable else "-",
        said.verdict,
        size_text(point.reports) if point else "-",
        size_text(point.positives) if point else "-",
        f"{said.backtest.error:.3f}" if said.backtest else "-",
        TOO_SMALL if said.test_first else "enough",
    ]


def _target_cell(said: LabelOutlook) -> str:
    target = said.target
    if not said.reliable or target is None:
        return "-"
    if target.status in ("reached", "out of reach"):
        return _status(target, said.n_today or said.n_labelled)
    odds = "" if target.chance is None else f", {chance(target.chance)} within budget"
    middle, low, high = map(size_text, (target.reports, target.low, target.high))
    return f"{middle} ({low} to {high}){odds}"


def _status(target: Target, largest: int) -> str:
    return target_status(target, certain=target.high is not None and target.high <= largest)
