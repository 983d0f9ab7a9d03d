"""forecast: the expected gain from more labels, from the scores at every size."""

from labelcurve import layout
from labelcurve.stages.runtime import stage
from labelcurve.study.forecasting import forecast_study
from labelcurve.study.study import Study


@stage
def main(study: Study) -> None:
    forecast_study(study, {})[0].save(study / layout.FORECAST)
