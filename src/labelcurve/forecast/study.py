"""The forecast for a whole study."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from labelcurve.corpus.counts import counted
from labelcurve.corpus.findings import finding_of
from labelcurve.corpus.names import label_name
from labelcurve.errors import UserError
from labelcurve.forecast.advice import Advice, caveats, recommend, without_expert_labels
from labelcurve.forecast.checked import INTERVAL, Forecast
from labelcurve.forecast.curve import Curve
from labelcurve.forecast.origins import counts_machine_labels, machine_sources
from labelcurve.forecast.results import FORMAT_VERSION, Cost, LabelOutlook, StudyForecast
from labelcurve.forecast.sampling import MIN_POSITIVES, SamplingError, with_sampling_error
from labelcurve.forecast.settings import ForecastSettings, Question
from labelcurve.forecast.verdicts import grid, outlook, rounded
from labelcurve.scoring.estimate import AVERAGES, Estimate
from labelcurve.scoring.evaluation import Evaluation


@dataclass(frozen=True, eq=False)
class StudyCurve:
    test_set: str
    model: str
    label: str
    n_labelled: int
    n_positive: float  # among the labelled reports
    error: SamplingError
    forecast: Forecast


def study_curves(model: str, evaluations: Sequence[Evaluation]) -> Iterator[StudyCurve]:
    """A curve for each test set and label, from one model's scores at every size."""
    *smaller, last = by_size = sorted(evaluations, key=lambda each: each.n_labelled)
    half = min(smaller, key=lambda e: abs(_doublings(e, last) - 1), default=last)
    for test_set, latest in last.estimates.items():
        by_repeat = [each.estimates[test_set].by_repeat for each in by_size]
        sizes = np.repeat([each.n_labelled for each in by_size], list(map(len, by_repeat)))
        scores = np.vstack(by_repeat)
        low, high = latest.interval()
        _, gain_low, gain_high = latest.minus(half.estimates[test_set])
        # Like a random walk, the error of a paired gain grows as the root of the distance.
        gain_width = (gain_high - gain_low) / math.sqrt(_doublings(half, last) or 1)
        for at, label in enumerate(latest.names):
            figures = np.nan_to_num([low[at], high[at], gain_width[at]]).tolist()
            error = SamplingError(int(latest.positives[at]), *figures)
            forecast = with_sampling_error(Forecast.of(Curve.of(sizes, scores[:, at])), error)
            if label == "macro" and (doubt := _macro_doubt(latest)):
                forecast = replace(forecast, doubt=doubt)
            positives = float(last.n_positive[at])
            yield StudyCurve(test_set, model, label, last.n_labelled, positives, error, forecast)


def _macro_doubt(estimate: Estimate) -> str:
    """The macro average gives a scarce label full weight, and with it that label's error."""
    # A label with no positive is no part of it, but under cross-validation new labels bring it in.
    least = 0 if estimate.cross_validated else 1
    scarce = sum(least <= count < MIN_POSITIVES for count in estimate.positives[: -len(AVERAGES)])
    if not scarce:
        return ""
    return f"It averages {counted(scarce, 'label')} with under {MIN_POSITIVES} test positives."


def _doublings(smaller: Evaluation, larger: Evaluation) -> float:
    return math.log2(larger.n_labelled / smaller.n_labelled)


def study_forecast(
    curves: Sequence[StudyCurve],
    audit: Mapping[str, Any],
    settings: ForecastSettings,
    deployed: str | None = None,
) -> StudyForecast:
    unpriced, ruled = counts_machine_labels(audit), machine_sources(audit)
    if unpriced:
        settings = settings.model_copy(update={"budget": None})
    outlooks = [_label_outlook(curve, settings, unpriced) for curve in curves]
    test_set = settings.test_set or min(curves, key=lambda curve: curve.test_set in ruled).test_set
    notes = caveats(audit, test_set)
    model = settings.model or deployed or curves[0].model
    if all(curve.model != model for curve in curves):
        notes.append(f"The grid has no {model} model, so the advice is for {curves[0].model}.")
        model = curves[0].model
    _require(test_set, [curve.test_set for curve in curves], "test_set")
    tested = [each for each in outlooks if each.test_set == test_set]
    labels = [each.label for each in tested if each.model == model]
    named = [name if name in labels else label_name(name) for name in settings.priority]
    named = [c for n in named for c in [own for own in labels if finding_of(own) == n] or [n]]
    priority = list(dict.fromkeys(named)) or [name for name in labels if name not in AVERAGES]
    for name in priority:
        _require(name, labels, "priority")

    def advise(advised: str) -> Advice:
        own = {each.label: each for each in tested if each.model == advised}
        if unpriced:
            return without_expert_labels([own[name] for name in priority], test_set not in ruled)
        averages = [] if named else [own[name] for name in AVERAGES]
        return recommend([own[name] for name in priority], settings, averages)

    action, advice = advise(model)
    if deployed and deployed != model:
        verdict = "Add it to grid.models to get a forecast."
        if any(each.model == deployed for each in tested):
            verdict = advise(deployed)[1]
        advice = (
            f"The study deploys {deployed}, but this advice is for {model}. {advice} "
            f"For the deployed {deployed} model: {verdict}"
        )
    return StudyForecast(
        format_version=FORMAT_VERSION,
        recommendation=advice,
        action=action,
        test_set=test_set,
        model=model,
        priority=priority,
        caveats=notes,
        interval=INTERVAL,
        **settings.model_dump(include={"min_gain", "target", "budget"}),
        cost=Cost(settings.minutes_per_report, settings.hourly_rate, round(settings.per_report, 6)),
        curves=outlooks,
    )


def _require(name: str, known: list[str], key: str) -> None:
    if name not in known:
        choices = ", ".join(dict.fromkeys(known))
        raise UserError(f"forecast.{key}: the study has no {name!r}. Choose from {choices}.")


def _label_outlook(curve: StudyCurve, question: Question, unpriced: bool) -> LabelOutlook:
    forecast, error = curve.forecast, curve.error
    said = outlook(forecast, question, curve.n_positive / curve.n_labelled)
    if unpriced and said.target:
        said = replace(said, target=replace(said.target, hours=None, money=None))
    score = rounded(forecast.curve.scores[-1]) if len(forecast.curve) else None
    width = None if score is None else rounded(error.high - error.low)
    # The gain in question: the way to a target that lies ahead, or else what a doubling brings.
    gain = said.doubling.gain if said.doubling else 1.0
    if score is not None and question.target is not None and question.target > score:
        gain = question.target - score
    too_wide = width is not None and width > max(gain, question.min_gain)
    return LabelOutlook(
        test_set=curve.test_set,
        model=curve.model,
        label=curve.label,
        n_labelled=curve.n_labelled,
        n_positive=round(curve.n_positive),
        test_positives=error.positives,
        score=score,
        reliable=not forecast.doubt,
        reason=forecast.doubt,
        **vars(said),
        test_width=width,
        test_first=error.positives < MIN_POSITIVES or (too_wide and said.verdict != "saturated"),
        grid=grid(forecast),
    )
