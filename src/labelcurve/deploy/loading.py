"""The labeler that a user names: a built-in rule set, a rule file, a model or findings."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from labelcurve.errors import UserError
from labelcurve.labelers.labeler import Labeler
from labelcurve.labelers.rule_labeler import BUILT_IN, RuleLabeler
from labelcurve.labelers.rules.engine import load_engine
from labelcurve.labelers.rules.ruleset import rule_files
from labelcurve.models.classifier import model_needs


class Loaded(NamedTuple):
    labeler: Labeler
    files: Sequence[Path]  # what it was read from
    identity: str  # changes whenever its output might
    one_core: bool  # so that further processes help
    batch_reports: int | None = None  # fewer than are read at once, for a slow labeler


class Described(NamedTuple):
    findings: Path
    encoder: str | None = None


def _load_descriptions(described: Described, explain: bool) -> Loaded:
    from labelcurve.corpus.findings import Findings  # these are slow for rules
    from labelcurve.labelers.descriptions.encoder import default_encoder, open_encoder
    from labelcurve.labelers.descriptions.labeler import DescriptionLabeler

    findings = Findings.read(described.findings)
    encoder = open_encoder(described.encoder or default_encoder())
    identity = repr((dict(findings), encoder and encoder.identity, explain))
    files = [described.findings, *([encoder.folder] if encoder else [])]
    return Loaded(DescriptionLabeler(findings, encoder, explain), files, identity, not encoder)


def load_labeler(model: str | Described | Loaded, explain: bool, parser: str | None) -> Loaded:
    if isinstance(model, Loaded):
        return model
    if isinstance(model, Described):
        return _load_descriptions(model, explain)
    # A study has a folder named rules, which must not hide the built-in set.
    if model in BUILT_IN or Path(model).suffix.lower() in (".yaml", ".yml"):
        engine = load_engine(model, parser)
        identity = repr((engine.rules, explain, parser))
        return Loaded(RuleLabeler(engine, explain), rule_files(model), identity, one_core=True)
    if not (folder := Path(model)).is_dir():
        raise UserError(
            f"There is no model {model}. Give rules, chexpert, a YAML rule file, "
            "or a model folder such as a study's data/final."
        )
    if parser:
        raise UserError("--parser is for rule labelers, not for a model folder.")
    from labelcurve.deploy.model_folder import MANIFEST, DeployedModel  # slow for rules

    trained = DeployedModel.load(folder)
    identity = (folder / MANIFEST).read_text(encoding="utf-8")
    one_core = not model_needs(trained.name).gpu
    if explain:
        from labelcurve.deploy.explained import ExplainedModel

        return Loaded(ExplainedModel(trained), [folder], identity, one_core)
    return Loaded(trained, [folder], identity, one_core)
