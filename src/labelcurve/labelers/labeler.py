"""What rules, another program's file and a trained model have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from labelcurve.corpus.corpus import Report
from labelcurve.corpus.csv_cells import as_text

PRESENT, UNCERTAIN, NEGATED, UNMENTIONED = 1, -1, 0, -2
# Where two decisions meet, as for two mentions in a report, the stronger one holds.
STRENGTH = {UNMENTIONED: 0, NEGATED: 1, UNCERTAIN: 2, PRESENT: 3}


@dataclass(frozen=True, eq=False)
class LabelerOutput:
    """Each has a row a report."""

    scores: NDArray[np.float64]  # by label, from 0 to 1; NaN where it gave no answer
    decisions: NDArray[np.int8]  # by label: a key of STRENGTH
    details: Sequence[Sequence[str]]  # by the labeler's `detail_names`
    # By label. Where it has choices, its decision is a position in them, and its score that one's.
    choices: Sequence[Sequence[str]] = ()

    @classmethod
    def of(cls, decisions: Sequence[Sequence[int]], details: Sequence[Sequence[str]]) -> Self:
        """For a labeler that only decides: present scores 1, uncertain 0.5, and the rest 0."""
        cells = np.array(decisions, dtype=np.int8)
        return cls((cells == PRESENT) + (cells == UNCERTAIN) / 2, cells, details)

    def written(self) -> list[list[str]]:
        """The decisions, as the cells of a table."""
        cells = np.where(self.decisions == UNMENTIONED, "", self.decisions.astype(str)).tolist()
        for label, choices in enumerate(self.choices):
            for row in cells if choices else ():
                row[label] = row[label] and as_text(choices[int(row[label])])
        return cells


class Labeler(Protocol):
    @property
    def label_names(self) -> Sequence[str]: ...

    @property
    def detail_names(self) -> Sequence[str]:
        """Its further output columns, such as probabilities or the phrases that it found."""

    def apply(self, reports: Sequence[Report]) -> LabelerOutput:
        """It reads each report's raw text, or its id."""

    def caveats(self, reports: Sequence[Report]) -> Sequence[str]:
        """What a user should know before relying on its output for reports like these."""
