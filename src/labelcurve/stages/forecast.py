"""forecast: what more labels would buy, from the scores at every size."""

from labelcurve import layout
from labelcurve.stages.runtime import run_stage
from labelcurve.study.forecasting import forecast_study
from labelcurve.study.study import Study


def main(study: Study) -> None:
    forecast_study(study, {})[0].save(study / layout.FORECAST)


if __name__ == "__main__":
    run_stage(main)
