"""Compare an update's reports with the earlier ones: new positive patients, and drift."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from labelcurve.annotation.study_result import ResultRows
from labelcurve.core.archive import Archive
from labelcurve.core.corpus import Flags
from labelcurve.core.findings import Findings
from labelcurve.core.predictions import PRESENT, Predictions
from labelcurve.evaluation.drift import (
    FEWEST_COMPARED,
    ChangedWord,
    changed_rates,
    changed_words,
    one_per_patient,
)
from labelcurve.ingest.update_record import Drift, Rate

ResultOf = Callable[[Archive], ResultRows]  # with the fields id and patient
ModelOf = Callable[[Archive], Predictions]


class NewlyPositive(NamedTuple):
    finding: str
    patient: str
    id: str  # of their first such report in the file


def newly_positive(
    findings: Findings, earlier: Archive, new: Archive, result_of: ResultOf
) -> dict[str, list[NewlyPositive]]:
    """By yes/no finding, the patients with a yes among the `new` reports and none before."""
    after = result_of(new)
    named = {at: name for at, (name, each) in enumerate(findings.items()) if each.kind == "yes/no"}
    patients, is_yes = new.patients, after.answers == PRESENT
    flagged = patients[is_yes[:, list(named)].any(axis=1) & (patients != 0)]
    theirs = earlier.only(np.flatnonzero(np.isin(earlier.patients, flagged)))
    was_yes = result_of(theirs).answers == PRESENT if len(theirs) else is_yes[:0]
    found = {}
    for at, name in named.items():
        is_new = ~np.isin(patients, theirs.patients[was_yes[:, at]])
        rows = np.flatnonzero(is_yes[:, at] & is_new & (patients != 0))
        firsts = np.sort(rows[np.unique(patients[rows], return_index=True)[1]])
        found[name] = _named(name, after.table.take(firsts))
    return found


def _named(finding: str, table: pa.Table) -> list[NewlyPositive]:
    cells = zip(table["patient"].to_pylist(), table["id"].to_pylist(), strict=True)
    return [NewlyPositive(finding, patient, name) for patient, name in cells]


def drift_from(
    references: Sequence[Archive], new: Archive, model_of: ModelOf | None
) -> tuple[Drift | None, list[ChangedWord]]:
    """From the first of the `references`, unless the new reports are like one of the others."""
    new = _sample(new)
    if len(new) < FEWEST_COMPARED:
        return None, []
    samples = [sample for sample in map(_sample, references) if len(sample) >= FEWEST_COMPARED]
    if not samples:
        return None, []
    drifts = [_drift(sample, new, model_of) for sample in samples]
    return next((each for each in drifts if not each[0].found), drifts[0])


def _sample(archive: Archive) -> Archive:
    return archive.only(one_per_patient(archive.keys, archive.patients))


def _drift(
    earlier: Archive, new: Archive, model_of: ModelOf | None
) -> tuple[Drift, list[ChangedWord]]:
    rates = []
    if model_of:
        before, after = (_answers_given(model_of(side)) for side in (earlier, new))
        changed = changed_rates(*(np.column_stack([*side.values()]) for side in (before, after)))
        for label, has_changed in zip(before, changed.tolist(), strict=True):
            shares = (round(float(side[label].mean()), 4) for side in (before, after))
            rates.append(Rate(label, next(shares), next(shares), has_changed))
    words = changed_words(_texts(earlier), _texts(new))
    return Drift(len(earlier), len(new), len(words), rates), words


def _answers_given(predictions: Predictions) -> dict[str, Flags]:
    """Which reports get a yes, each choice, or a number at all."""
    given = {}
    for name, finding in predictions.findings.items():
        answers = predictions[name].answers
        if finding.kind == "yes/no":
            given[name] = answers == PRESENT
        elif finding.kind == "number":
            given[name] = ~np.isnan(answers)
        for at, choice in enumerate(finding.choices):
            given[f"{name}={choice}"] = answers == at
    return given


def _texts(archive: Archive) -> list[str]:
    return [text for table in archive.tables(["text"]) for text in table["text"].to_pylist()]
