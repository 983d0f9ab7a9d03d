"""A deployed `guided` model that also gives the sentence behind each answer."""

from collections.abc import Sequence
from dataclasses import replace

from labelcurve.corpus.corpus import Report
from labelcurve.corpus.sections import clean
from labelcurve.deploy.model_folder import DeployedModel
from labelcurve.errors import UserError
from labelcurve.labelers.labeler import LabelerOutput
from labelcurve.models import guided


class ExplainedModel:
    def __init__(self, model: DeployedModel) -> None:
        if not isinstance(model.classifier, guided.Model):
            raise UserError(
                f"--explain is for rule labelers, descriptions and guided, not for {model.name}."
            )
        self._model, self._guided, self.label_names = model, model.classifier, model.label_names
        self.detail_names = [*model.detail_names, *(f"{name}_sentence" for name in model.findings)]

    def apply(self, reports: Sequence[Report]) -> LabelerOutput:
        output, findings = self._model.apply(reports), self._model.findings
        quoted = self._guided.explain([clean(each.raw, self._model.sections) for each in reports])
        details = []
        for cells, decisions, sentences in zip(
            output.details, output.decisions, quoted, strict=True
        ):
            by_column, shown = dict(zip(findings.columns, sentences, strict=True)), list(cells)
            for (name, finding), decision in zip(findings.items(), decisions, strict=True):
                # The lowest of ordered choices has no column of its own.
                at = max(0, int(decision) - finding.ordered) if finding.choices else 0
                shown.append(by_column[finding.columns(name)[at]])
            details.append(shown)
        return replace(output, details=details)

    def caveats(self, reports: Sequence[Report]) -> Sequence[str]:
        return self._model.caveats(reports)
