"""Which study's model a command means, and whether that model may be used as it stands."""

from pathlib import Path

from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.study import Study
from labelcurve.labelers.freshness import model_is_stale


def study_at(folder: Path) -> Study | None:
    """Other projects have a params.yaml too. A study's is known by `final`, or by its model."""
    if not (folder / layout.PARAMS).is_file():
        return None
    try:
        study = Study.open(folder)
    except UserError:
        if (folder / layout.FINAL).is_dir() or (folder / layout.LEDGER).is_dir():
            raise
        return None
    return study if study.value("final.model") else None


def enclosing_study() -> Study | None:
    """The study that holds the working directory.

    labelcurve's own repository does not count: people try commands there before they have a study.
    """
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "src/labelcurve").is_dir():
            continue
        study = study_at(folder)
        if study:
            return study
    return None


def study_of_model(model: Path) -> Study | None:
    """The study whose data/final this is. None for a copy, which stands alone."""
    for folder in (model.absolute(), model.resolve()):
        if folder.parts[-len(layout.FINAL.parts) :] == layout.FINAL.parts:
            return study_at(folder.parents[len(layout.FINAL.parts) - 1])
    return None


def needs_update(study: Study) -> bool:
    """Without DVC's record, nothing says what an existing model was made from."""
    if (study / layout.FINAL).is_dir() and not (study / "dvc.lock").exists():
        return False
    return model_is_stale(study)
