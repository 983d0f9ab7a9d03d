"""The forecast for a study, from its stored scores."""

from collections.abc import Mapping

from labelcurve import layout
from labelcurve.errors import UserError
from labelcurve.forecast.checked import Forecast
from labelcurve.forecast.results import StudyForecast
from labelcurve.forecast.settings import ForecastSettings
from labelcurve.forecast.study import StudyCurve, study_curves, study_forecast
from labelcurve.scoring.evaluation import SCORES, Evaluation, scores_path
from labelcurve.settings import parse_settings
from labelcurve.storage import read_json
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
    study: Study, overrides: Mapping[str, float]
) -> tuple[StudyForecast, list[Forecast]]:
    """The study's forecast, and the fit behind each of its curves."""
    values = {**forecast_settings(study).model_dump(exclude_unset=True), **overrides}
    settings = parse_settings(ForecastSettings, values, "forecast")
    grid = study.settings("grid", Grid)
    curves: list[StudyCurve] = []
    for model in grid.models:
        evaluations = [Evaluation.load(study / scores_path(model, size)) for size in grid.sizes]
        curves += study_curves(model, evaluations)
    audit, deployed = read_json(study / layout.AUDIT), study.value("final.model")
    return study_forecast(curves, audit, settings, deployed), [curve.forecast for curve in curves]


def current_forecast(
    study: Study, overrides: Mapping[str, float], refit: bool
) -> tuple[StudyForecast, list[Forecast]]:
    """Like `forecast_study`, but a clone without the scores can still show the stored one."""
    if not has_sources(study):
        raise UserError(
            "A forecast needs a learning curve, and so randomly chosen labelled reports under "
            "`sources`. `labelcurve run` gives this study's next step."
        )
    if overrides or refit or (study / SCORES).exists() or not (study / layout.FORECAST).exists():
        return forecast_study(study, overrides)
    return StudyForecast.load(study / layout.FORECAST), []
