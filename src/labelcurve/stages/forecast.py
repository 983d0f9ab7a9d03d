"""forecast: the expected gain from more labels, and the next step."""

from labelcurve import layout
from labelcurve.forecast.step import NEXT_STEP
from labelcurve.stages.runtime import stage
from labelcurve.study.forecasting import forecast_study
from labelcurve.study.study import Study


@stage
def main(study: Study) -> None:
    forecast, step, _ = forecast_study(study, {})
    forecast.save(study / layout.FORECAST)
    step.save(study / NEXT_STEP)
