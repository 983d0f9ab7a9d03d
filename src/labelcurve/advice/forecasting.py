"""The forecast for a study, from its stored scores."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ruamel.yaml import YAML

from labelcurve.advice.drift_step import drift_step
from labelcurve.advice.next_step import at_measured_pace, next_step, stored_advice
from labelcurve.advice.reading_situation import read_situation
from labelcurve.advice.situation import Situation
from labelcurve.advice.step import Advice, NextStep
from labelcurve.advice.study import study_advice
from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.settings import parse_settings
from labelcurve.core.study import Study
from labelcurve.curves.forecast.checked import Forecast
from labelcurve.curves.forecast.results import StudyForecast
from labelcurve.curves.forecast.settings import ForecastSettings
from labelcurve.curves.forecast.study_curves import StudyCurve, study_curves
from labelcurve.curves.rounds_curve import ROUNDS, RoundsCurve
from labelcurve.evaluation.evaluation import SCORES, Evaluation, scores_path
from labelcurve.labelers.outline import Grid, has_sources


def forecast_settings(study: Study) -> ForecastSettings:
    settings, grid = study.settings("forecast", ForecastSettings), study.settings("grid", Grid)
    _check_money_as_typed(study)
    # A model that is only left out of the grid, as in an experiment, is no mistake.
    if settings.model not in (None, *grid.models, *(study.value("models") or ())):
        raise UserError(
            f"forecast.model: the study has no model {settings.model!r}. "
            f"Choose from {', '.join(grid.models)}."
        )
    return settings


def _check_money_as_typed(study: Study) -> None:
    """YAML reads 2.000 as two, where its author may mean two thousand."""
    keys = [k for k in ("budget", "hourly_rate") if isinstance(study.value(f"forecast.{k}"), float)]
    if keys:
        typed = YAML(typ="base").load(study / layout.PARAMS)["forecast"]
        parse_settings(ForecastSettings, {k: typed[k] for k in keys if k in typed}, "forecast")


def forecast_study(
    study: Study, overrides: Mapping[str, object]
) -> tuple[StudyForecast, Advice, list[Forecast]]:
    """The study's forecast, its next step, and the fit behind each of its curves."""
    values = forecast_settings(study).model_dump(exclude_unset=True)
    if overrides.keys() & {"goal", "target"}:  # either replaces the study's aim
        values |= {"goal": None, "target": None}
    settings, timed = parse_settings(ForecastSettings, {**values, **overrides}, "forecast"), 0
    if "minutes_per_report" not in overrides:
        settings, timed = at_measured_pace(study, settings)
    rounds = RoundsCurve.load(study / ROUNDS)
    situation = read_situation(study, rounds, timed)
    curves = list(_curves(study, rounds, situation))
    forecast, advice = study_advice(curves, situation, settings)
    drift = drift_step(study, settings)
    if drift:
        others = [each for each in (advice.step, *advice.alternatives) if each.kind != drift.kind]
        advice = replace(advice, headline=drift.headline, step=drift, alternatives=others)
    return forecast, advice, [curve.forecast for curve in curves]


def _curves(study: Study, rounds: RoundsCurve, situation: Situation) -> Iterator[StudyCurve]:
    if situation.from_zero:
        yield from study_curves(rounds.model, rounds.evaluations) if rounds.evaluations else ()
        return
    grid = study.settings("grid", Grid)
    for model in grid.models:
        points = [Evaluation.load(study / scores_path(model, size)) for size in grid.sizes]
        in_hand = situation.reports("training")
        if model == rounds.model and rounds.evaluations:
            points, in_hand = [*points, *rounds.evaluations], in_hand + situation.added
        yield from study_curves(model, points, max(0, in_hand - max(e.n_labelled for e in points)))


def current_forecast(
    study: Study, overrides: Mapping[str, object], refit: bool
) -> tuple[StudyForecast, Advice, list[Forecast], NextStep]:
    """The forecast and the next step. A clone without the scores shows the stored ones."""
    scores = study / (SCORES if has_sources(study) else ROUNDS)
    if not (overrides or refit or scores.exists()):
        stored = StudyForecast.load(study / layout.FORECAST)
        return stored, stored_advice(study), [], next_step(study)
    step = next_step(study, already_applied=["forecast"])
    forecast, advice, fits = forecast_study(study, overrides)
    return forecast, advice, fits, step if step.kind in ("run", "finish") else advice.step
