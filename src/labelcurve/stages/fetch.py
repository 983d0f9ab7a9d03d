"""fetch: get the OpenI archive."""

from labelcurve.stages.runtime import stage
from labelcurve.study.openi_archive import fetch
from labelcurve.study.study import Study


@stage
def main(study: Study) -> None:
    fetch(study)
