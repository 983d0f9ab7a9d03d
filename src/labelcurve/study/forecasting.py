"""The forecast for a study, from its stored scores."""

from collections.abc import Iterator, Mapping

from labelcurve import layout
from labelcurve.errors import UserError
from labelcurve.forecast.checked import Forecast
from labelcurve.forecast.results import StudyForecast
from labelcurve.forecast.settings import ForecastSettings
from labelcurve.forecast.situation import Situation
from labelcurve.forecast.step import NextStep
from labelcurve.forecast.study import study_advice
from labelcurve.forecast.study_curves import StudyCurve, study_curves
from labelcurve.scoring.evaluation import SCORES, Evaluation, scores_path
from labelcurve.scoring.rounds_curve import ROUNDS, RoundsCurve
from labelcurve.settings import parse_settings
from labelcurve.study.next_step import at_measured_pace, read_situation, stored_step
from labelcurve.study.outline import Grid, has_sources
from labelcurve.study.study import Study


def forecast_settings(study: Study) -> ForecastSettings:
    settings, grid = study.settings("forecast", ForecastSettings), study.settings("grid", Grid)
    # A model that is only left out of the grid, as in an experiment, is no mistake.
    if settings.model not in (None, *grid.models, *(study.value("models") or ())):
        raise UserError(
            f"forecast.model: the study has no model {settings.model!r}. "
            f"Choose from {', '.join(grid.models)}."
        )
    return settings


def forecast_study(
    study: Study, overrides: Mapping[str, object]
) -> tuple[StudyForecast, NextStep, list[Forecast]]:
    """The study's forecast, its next step, and the fit behind each of its curves."""
    values = forecast_settings(study).model_dump(exclude_unset=True)
    if overrides.keys() & {"goal", "target"}:  # either replaces the study's aim
        values |= {"goal": None, "target": None}
    settings, timed = parse_settings(ForecastSettings, {**values, **overrides}, "forecast"), 0
    if "minutes_per_report" not in overrides:
        settings, timed = at_measured_pace(study, settings)
    rounds = _rounds(study)
    situation = read_situation(study, rounds, timed)
    curves = list(_curves(study, rounds, situation))
    return *study_advice(curves, situation, settings), [curve.forecast for curve in curves]


def _rounds(study: Study) -> RoundsCurve:
    """Under an older or edited dvc.yaml they may be missing, or of another model."""
    none = RoundsCurve(study.value("final.model"))
    stored = RoundsCurve.load(study / ROUNDS) if (study / ROUNDS).exists() else none
    return stored if stored.model == none.model else none


def _curves(study: Study, rounds: RoundsCurve, situation: Situation) -> Iterator[StudyCurve]:
    if situation.from_zero:
        yield from study_curves(rounds.model, rounds.evaluations) if rounds.evaluations else ()
        return
    grid = study.settings("grid", Grid)
    for model in grid.models:
        points = [Evaluation.load(study / scores_path(model, size)) for size in grid.sizes]
        in_hand = situation.reports("training")
        if model == rounds.model and rounds.continues(points[0]):
            points, in_hand = [*points, *rounds.evaluations], in_hand + situation.added
        yield from study_curves(model, points, max(0, in_hand - max(e.n_labelled for e in points)))


def current_forecast(
    study: Study, overrides: Mapping[str, object], refit: bool
) -> tuple[StudyForecast, NextStep | None, list[Forecast]]:
    """Like `forecast_study`, but a clone without the scores can still show the stored one."""
    scores = study / (SCORES if has_sources(study) else ROUNDS)
    if not (overrides or refit or scores.exists()) and (study / layout.FORECAST).exists():
        return StudyForecast.load(study / layout.FORECAST), stored_step(study), []
    if not has_sources(study) and not scores.exists():
        raise UserError(f"There is no {ROUNDS} yet. Run `labelcurve run`.")
    return forecast_study(study, overrides)
