"""Any labeler's output under a study's yes/no columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from labelcurve.corpus.corpus import Flags, Report
from labelcurve.corpus.findings import Findings
from labelcurve.labelers.labeler import STRENGTH, UNMENTIONED, Labeler
from labelcurve.labelers.matching import matching_columns

PROBABILITY = "_probability"  # ends the name of a label's column of probabilities
_WEAKEST_FIRST = np.array(sorted(STRENGTH, key=STRENGTH.__getitem__), dtype=np.int8)


class Column(NamedTuple):
    """Each has a row a report."""

    decisions: NDArray[np.int8]
    scores: NDArray[np.float64]  # NaN where the labeler gave no answer

    @classmethod
    def strongest(cls, parts: Sequence["Column"]) -> "Column":
        """Of several labels that make up one. A no needs an answer for every part."""
        decisions, scores = map(np.column_stack, zip(*parts, strict=True))
        strength = (decisions[..., None] == _WEAKEST_FIRST).argmax(-1).max(1)
        highest = np.fmax.reduce(scores, axis=1)
        return cls(_WEAKEST_FIRST[strength], np.where(highest >= 0.5, highest, scores.max(axis=1)))


def has_probabilities(scores: NDArray[np.floating]) -> Flags:
    """By column: whether it says more than no, uncertain and yes."""
    return np.asarray((~np.isin(scores, (0, 0.5, 1)) & ~np.isnan(scores)).any(axis=0))


def of_choices(
    findings: Findings, name: str, chosen: NDArray[np.int8], shares: NDArray[np.float64]
) -> dict[str, Column]:
    """From each report's position in the choices, negative for none, and any probabilities."""
    finding, answered = findings[name], (chosen >= 0)[:, None]
    cells = np.array(list(map(finding.cells, finding.choices)))
    decided = cells[chosen.clip(0)]
    scores = np.where(np.isnan(sums := shares @ cells), decided, sums.clip(0, 1))
    decisions = np.where(answered, decided, UNMENTIONED).astype(np.int8)
    columns = map(Column, decisions.T, np.where(answered, scores, np.nan).T)
    return dict(zip(finding.columns(name), columns, strict=True))


def columns_of(
    labeler: Labeler, reports: Sequence[Report], findings: Findings, owner: str = "The labeler"
) -> dict[str, Column]:
    """Those of the findings' columns that the labeler covers."""
    output, own = labeler.apply(reports), dict[str, Column]()
    for at, name in enumerate(labeler.label_names):
        if output.choices and output.choices[at]:
            places = list(map(labeler.detail_names.index, findings[name].probability_names(name)))
            shares = np.array([[float(row[n] or "nan") for n in places] for row in output.details])
            own |= of_choices(findings, name, output.decisions[:, at], shares)
        else:
            own[name] = Column(output.decisions[:, at], output.scores[:, at])
    given = list(own.values())
    return {
        label: Column.strongest([given[at] for at in parts])
        for label, parts in matching_columns(list(own), findings.columns, owner).items()
    }
