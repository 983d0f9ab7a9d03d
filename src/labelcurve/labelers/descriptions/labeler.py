"""Findings' descriptions as a Labeler."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.special import expit, softmax

from labelcurve.corpus.corpus import Report
from labelcurve.corpus.findings import Findings
from labelcurve.corpus.text_audit import looks_english
from labelcurve.errors import UserError
from labelcurve.labelers.descriptions.encoder import Encoder
from labelcurve.labelers.descriptions.scorer import UNSTATED, Scorer
from labelcurve.labelers.labeler import LabelerOutput
from labelcurve.labelers.probabilities import as_cells

UNCHECKED = (
    "These probabilities are unchecked: they come from the descriptions alone, and no label has "
    "calibrated them. Read some flagged and unflagged reports before you rely on them."
)
NOT_ENGLISH = (
    "The reports do not look like English, and only English negation is known here, so what a "
    "report rules out counts as present. In a study, `guided` takes cues from its rule file."
)


class DescriptionLabeler:
    def __init__(self, findings: Findings, encoder: Encoder | None, explain: bool = False) -> None:
        if not findings:
            raise UserError("No finding is declared. List `NAME: description` under `findings:`.")
        self._findings, self._scorer, self._explain = findings, Scorer(findings, encoder), explain
        self.label_names = list(findings)
        sentences = [f"{name}_sentence" for name in findings if explain]
        self.detail_names = [*findings.probability_names, *sentences]

    def apply(self, reports: Sequence[Report]) -> LabelerOutput:
        read = [self._scorer.reader.read(report.raw) for report in reports]
        odds = self._scorer.log_odds(list(chain.from_iterable(read)))
        best = np.full((len(reports), odds.shape[1]), UNSTATED)
        quoted = np.full(best.shape, "", dtype=object)
        start = 0
        for row, statements in enumerate(read):
            if len(own := odds[start : (start := start + len(statements))]):
                best[row] = own.max(axis=0)
                quoted[row] = [statements[at].sentence for at in own.argmax(axis=0)]
        quoted[best <= UNSTATED] = ""
        shares, decisions, sentences = [], [], []
        for name, finding in self._findings.items():
            place = self._scorer.places[name]
            chosen = best[:, place].argmax(axis=1)
            shares.append(softmax(best[:, place], 1) if finding.choices else expit(best[:, place]))
            decisions.append(chosen if finding.choices else shares[-1][:, 0] >= 0.5)
            sentences.append(quoted[np.arange(len(reports)), place.start + chosen])
        details = as_cells(shares)
        if self._explain:
            details = [[*cells, *more] for cells, *more in zip(details, *sentences, strict=True)]
        return LabelerOutput(
            np.column_stack([each.max(axis=1) for each in shares]),
            np.column_stack(decisions).astype(np.int8),
            details,
            [finding.choices for finding in self._findings.values()],
        )

    def caveats(self, reports: Sequence[Report]) -> Sequence[str]:
        english = looks_english([report.raw for report in reports])
        return [UNCHECKED] if english else [UNCHECKED, NOT_ENGLISH]
