"""rules@NAME: a labeler's decisions on the test reports."""

from labelcurve import layout
from labelcurve.errors import UserError
from labelcurve.experiments.baseline import BaselineSettings, save_decisions
from labelcurve.stages.runtime import stage
from labelcurve.study.study import Study


@stage
def main(study: Study, name: str) -> None:
    settings, tested = study.settings(f"rules.{name}", BaselineSettings), study.dataset().tested
    try:
        labeler = settings.labeler(study.root, tested)
        save_decisions(labeler, tested, study / layout.RULES / f"{name}.npz")
    except UserError as error:
        raise UserError(f"rules.{name}: {error}") from error
