"""Stage `rules NAME`: a rule labeler's answers on the test reports."""

from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from labelcurve import layout
from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.split import Split
from labelcurve.errors import UserError
from labelcurve.labelers.from_file import answers_in_file, answers_of_rules
from labelcurve.labelers.rules.engine import load_engine
from labelcurve.readers.tables.files import existing
from labelcurve.settings import StrictSettings, parse_settings, read_params
from labelcurve.stages.runtime import run_stage


class BaselineSettings(StrictSettings):
    set: str | None = None
    parser: str | None = None
    file: Path | None = None
    id: str | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        mixed = (self.set or self.parser) and (self.file or self.id)
        if mixed or not (self.set or self.file):
            raise ValueError(
                "give either `set` (and perhaps `parser`) or `file` (and perhaps `id`)"
            )
        return self


def _settings(params: dict[str, Any]) -> dict[str, BaselineSettings]:
    blocks = parse_settings(dict[str, Any], params.get("rules"), "rules")
    return {
        name: parse_settings(BaselineSettings, block, f"rules.{name}")
        for name, block in blocks.items()
    }


def check_params(params: dict[str, Any]) -> None:
    """Read the rule sets that the grid uses, so that a broken one stops the study at once."""
    used = (params.get("grid") or {}).get("rules") or ()
    for name, settings in _settings(params).items():
        try:
            if name in used and settings.set:
                load_engine(settings.set, settings.parser)
            elif name in used and settings.file:
                existing(settings.file)
        except UserError as error:
            raise UserError(f"rules.{name}: {error}") from error


def main(name: str) -> None:
    settings = _settings(read_params(layout.PARAMS)).get(name)
    if settings is None:
        raise UserError(f"{layout.PARAMS} has no block rules.{name}. Add it, or mend grid.rules.")
    corpus, split = Corpus.load(layout.CORPUS), Split.load(layout.SPLIT)
    reports, labels = corpus.take(np.flatnonzero(split.tested)).reports, corpus.label_names
    try:
        if settings.file:
            answers = answers_in_file(settings.file, settings.id, reports, labels)
        else:
            labeler = load_engine(str(settings.set), settings.parser)
            answers = answers_of_rules(labeler, reports, labels)
    except UserError as error:
        raise UserError(f"rules.{name}: {error}") from error
    answers.save(Path("data/rules", f"{name}.npz"))


if __name__ == "__main__":
    run_stage(main)
