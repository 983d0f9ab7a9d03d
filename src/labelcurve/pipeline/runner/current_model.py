"""Keep a command from using a study's model that lacks the latest answers."""

from pathlib import Path

from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.study import Study
from labelcurve.labelers.loading import Loaded, is_rule_set, load_labeler
from labelcurve.labelers.model_choice import enclosing_study, needs_update, study_of_model


def current_labeler(model: str | None, parser: str | None = None) -> Loaded:
    """The one named, or else the model of the study that we are in, or else the built-in rules."""
    if model is None:
        study = enclosing_study()
        if study and parser:
            raise UserError("--parser is for rule labelers. Name one, as in --model rules.")
        model = str(study / layout.FINAL) if study else "rules"
    if not is_rule_set(model):
        update_folder(Path(model))
    return load_labeler(model, parser)


def update_verified(study: Study, model: str | None) -> None:
    """Before a verification, or a plan for one, of the labeler that `--model` names."""
    if model is None:
        _update(study)
    elif not is_rule_set(model):
        update_folder(Path(model))


def update_folder(model: Path) -> None:
    """Any folder but a study's own data/final stays as it is."""
    study = study_of_model(model)
    if study:
        _update(study)


def _update(study: Study) -> None:
    if not needs_update(study):
        return
    from labelcurve.pipeline.runner.updating import update_model  # slow to import

    try:
        update_model(study)
    except UserError as error:
        raise UserError(
            f"The model in {study / layout.FINAL} is out of date, and could not be updated. "
            f"{error.plain}",
            error.terminal,
        ) from error
