"""fetch: get the OpenI archive."""

from labelcurve import layout
from labelcurve.stages.runtime import stage
from labelcurve.study.openi_archive import FetchSettings, fetch
from labelcurve.study.study import Study


@stage
def main(study: Study) -> None:
    copy = study.settings("fetch", FetchSettings).archive
    fetch(copy and layout.locate(study.root, copy), study / layout.OPENI)
