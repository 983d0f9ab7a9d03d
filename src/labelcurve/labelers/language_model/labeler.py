"""A language model as a Labeler."""

from collections.abc import Sequence

import numpy as np

from labelcurve.corpus.corpus import Report
from labelcurve.corpus.sections import SectionSettings, clean
from labelcurve.errors import UserError
from labelcurve.labelers.labeler import UNMENTIONED, LabelerOutput
from labelcurve.labelers.language_model.asking import LanguageModel
from labelcurve.labelers.language_model.questions import Question, Unanswered
from labelcurve.labelers.probabilities import as_cells

UNCHECKED = (
    "These are a language model's answers, and no label has checked or calibrated them. "
    "Verify them before you rely on them."
)


class LanguageModelLabeler:
    """It asks about each report's kept sections.

    An unanswered question has the score NaN and the decision UNMENTIONED, and its cells are empty.
    """

    def __init__(self, model: LanguageModel, sections: SectionSettings | None = None) -> None:
        if not model.findings:
            raise UserError("No finding is declared. List `NAME: description` under `findings:`.")
        self.model, self._sections = model, sections or SectionSettings()
        self.label_names, self.detail_names = list(model.findings), model.findings.probability_names

    def questions(self, reports: Sequence[Report]) -> list[Question]:
        texts = (clean(report.raw, self._sections) for report in reports)
        return [Question(name, text) for text in texts for name in self.label_names]

    def apply(self, reports: Sequence[Report]) -> LabelerOutput:
        findings = list(self.model.findings.values())
        replies = self.model.ask(self.questions(reports))
        scores = np.full((len(reports), len(findings)), np.nan)
        decisions = np.full(scores.shape, UNMENTIONED, dtype=np.int8)
        details: list[list[str]] = [[] for _ in reports]
        for at, reply in enumerate(replies):
            row, column = divmod(at, len(findings))
            choices = findings[column].choices
            if isinstance(reply, Unanswered):
                details[row] += [""] * (len(choices) or 1)
                continue
            shares = np.array([reply if choices else reply[:1]])
            scores[row, column] = shares.max()
            decisions[row, column] = shares.argmax() if choices else reply[0] >= 0.5
            details[row] += as_cells([shares])[0]
        return LabelerOutput(scores, decisions, details, [each.choices for each in findings])

    def caveats(self, reports: Sequence[Report]) -> Sequence[str]:
        return [UNCHECKED]
