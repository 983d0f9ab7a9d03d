"""The cells that a rule labeler or a model folder gives for each report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from labelcurve.corpus.text_audit import looks_english
from labelcurve.deploy.csv_cells import as_text
from labelcurve.errors import UserError
from labelcurve.labelers.rules.engine import load_engine
from labelcurve.labelers.rules.ruleset import read_rule_set, rule_files

BUILT_IN = ("rules", "chexpert")


class RowMaker(Protocol):
    columns: Sequence[str]
    identity: str  # changes whenever the answers might
    files: Sequence[Path]  # what it is read from
    one_core: bool  # so that further processes help

    def rows(self, texts: Sequence[str]) -> list[list[object]]: ...

    def warnings(self, first_texts: Sequence[str]) -> Sequence[str]: ...


class RuleRows:
    one_core = True

    def __init__(self, rule_set: str, explain: bool, parser: str | None) -> None:
        self._labeler, self._explain = load_engine(rule_set, parser), explain
        names = self._labeler.label_names
        reasons = [f"{name}_{part}" for name in names for part in ("phrase", "cue") if explain]
        self.columns: Sequence[str] = [*names, *reasons]
        self.identity = repr((self._labeler.rules, explain, parser))
        self.files: Sequence[Path] = rule_files(rule_set)

    def rows(self, texts: Sequence[str]) -> list[list[object]]:
        return [self._row(text) for text in texts]

    def warnings(self, first_texts: Sequence[str]) -> Sequence[str]:
        english = (read_rule_set(name).negation for name in BUILT_IN)
        if looks_english(first_texts) or self._labeler.rules.negation not in english:
            return []
        return [
            "The reports do not look like English, and these rules know only English negation, so "
            "what a report rules out counts as present. Add cues under `negation:` in a rule file."
        ]

    def _row(self, text: str) -> list[object]:
        mentions = self._labeler.explain(text)
        cells: list[object] = [mention and mention.status for mention in mentions]
        for mention in mentions if self._explain else ():
            cells += map(as_text, (mention.phrase, mention.cue) if mention else ("", ""))
        return cells


class ModelRows:
    def __init__(self, folder: Path) -> None:
        from labelcurve.deploy.model_folder import MANIFEST, DeployedModel  # slow for rules

        self._model = DeployedModel.load(folder)
        self.columns: Sequence[str] = self._model.columns
        self.identity = (folder / MANIFEST).read_text(encoding="utf-8")
        self.files: Sequence[Path] = [folder]
        self.one_core = not hasattr(self._model.classifier, "network")

    def rows(self, texts: Sequence[str]) -> list[list[object]]:
        probabilities = self._model.probabilities(texts)
        pairs = zip(
            self._model.decisions(probabilities).tolist(), probabilities.tolist(), strict=True
        )
        return [[*decisions, *(f"{each:.4f}" for each in chances)] for decisions, chances in pairs]

    def warnings(self, first_texts: Sequence[str]) -> Sequence[str]:
        return self._model.warnings


def row_maker(model: str, explain: bool, parser: str | None) -> RowMaker:
    # A study has a folder named rules, which must not hide the built-in set.
    if model in BUILT_IN or Path(model).suffix.lower() in (".yaml", ".yml"):
        return RuleRows(model, explain, parser)
    if not Path(model).is_dir():
        raise UserError(
            f"There is no model {model}. Give rules, chexpert, a YAML rule file, "
            "or a model folder such as a study's data/final."
        )
    if explain or parser:
        raise UserError("--explain and --parser are for rule labelers, not for a model folder.")
    return ModelRows(Path(model))
