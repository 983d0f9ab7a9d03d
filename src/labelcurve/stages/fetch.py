"""fetch: get the OpenI archive."""

from labelcurve import layout
from labelcurve.stages.runtime import run_stage
from labelcurve.study.openi_archive import FetchSettings, fetch
from labelcurve.study.study import Study


def main(study: Study) -> None:
    copy = study.settings("fetch", FetchSettings).archive
    fetch(copy and layout.locate(study.root, copy), study / layout.OPENI)


if __name__ == "__main__":
    run_stage(main)
