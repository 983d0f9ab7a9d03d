"""forecast: what more labels would buy, from the scores at every size."""

from collections.abc import Mapping
from typing import Any

from labelcurve import layout
from labelcurve.errors import UserError
from labelcurve.forecast.checked import Forecast
from labelcurve.forecast.results import StudyForecast
from labelcurve.forecast.settings import ForecastSettings
from labelcurve.forecast.study import StudyCurve, study_curves, study_forecast
from labelcurve.scoring.evaluation import SCORES, Evaluation, scores_path
from labelcurve.settings import parse_settings, read_params
from labelcurve.stages.runtime import run_stage, settings_at
from labelcurve.storage import read_json
from labelcurve.study.grid import Grid

FORECAST = layout.METRICS / "forecast.json"
AUDIT = layout.METRICS / "audit.json"


def check_params(params: dict[str, Any]) -> None:
    settings = parse_settings(ForecastSettings, params.get("forecast"), "forecast")
    models = parse_settings(Grid, params.get("grid"), "grid").models
    # A model that is only left out of the grid, as in an experiment, is no mistake.
    if settings.model not in (None, *models, *(params.get("models") or ())):
        raise UserError(
            f"forecast.model: the study has no model {settings.model!r}. "
            f"Choose from {', '.join(models)}."
        )


def forecast_study(overrides: Mapping[str, float]) -> tuple[StudyForecast, list[Forecast]]:
    """What the study in the current folder says, and the forecast behind each of its curves."""
    params = read_params(layout.PARAMS)
    check_params(params)
    values = {**(params.get("forecast") or {}), **overrides}
    settings, grid = parse_settings(ForecastSettings, values, "forecast"), settings_at("grid", Grid)
    curves: list[StudyCurve] = []
    for model in grid.models:
        evaluations = [Evaluation.load(scores_path(model, size)) for size in grid.sizes]
        curves += study_curves(model, evaluations)
    deployed = (params.get("final") or {}).get("model")
    study = study_forecast(curves, read_json(AUDIT), settings, deployed)
    return study, [curve.forecast for curve in curves]


def current_forecast(
    overrides: Mapping[str, float], refit: bool
) -> tuple[StudyForecast, list[Forecast]]:
    """Like `forecast_study`, but a clone without the scores can still show the stored answer."""
    if overrides or refit or SCORES.exists() or not FORECAST.exists():
        return forecast_study(overrides)
    return StudyForecast.load(FORECAST), []


def main() -> None:
    forecast_study({})[0].save(FORECAST)


if __name__ == "__main__":
    run_stage(main)
