"""One answer for each patient, from those of the patient's reports."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from labelcurve.annotation.study_result import Source
from labelcurve.core.archive_parts import names_something
from labelcurve.core.corpus import Flags, Rows
from labelcurve.core.dates import Times
from labelcurve.core.findings import Finding
from labelcurve.core.identity import Marks


@dataclass(frozen=True, eq=False)
class Patients:
    """Numbered by their first row. A report that names no patient is a patient of its own."""

    of_rows: Rows  # each row's patient
    starts: Rows  # where each patient's rows begin in the two orders below
    # By patient and then by time. In both, a patient's undated rows follow the dated ones.
    earliest_first: Rows
    latest_first: Rows

    @classmethod
    def of(cls, marks: Marks, times: Times) -> Self:
        """Of two rows with the same time, or none, the later in the file counts as the later."""
        rows = np.arange(len(marks))
        _, firsts, groups = np.unique(marks, return_index=True, return_inverse=True)
        first_row = np.where(names_something(marks), firsts[groups], rows)
        of_rows = np.unique(first_row, return_inverse=True)[1]
        undated = np.isnat(times)
        seconds = np.where(undated, 0, times.astype(np.int64))
        earliest_first = np.lexsort((rows, seconds, undated, of_rows))
        latest_first = np.lexsort((-rows, -seconds, undated, of_rows))
        starts = np.flatnonzero(np.diff(of_rows[earliest_first], prepend=-1))
        return cls(of_rows, starts, earliest_first, latest_first)

    def __len__(self) -> int:
        return len(self.starts)

    def count(self, flags: Flags) -> NDArray[np.intp]:
        return np.bincount(self.of_rows[flags], minlength=len(self))

    def first(self, flags: Flags, order: Rows | None = None) -> Rows:
        """Each patient's earliest flagged row, or the first in `order`; -1 if there is none."""
        order = self.earliest_first if order is None else order
        places = np.where(flags[order], np.arange(len(order)), len(order))
        return np.append(order, -1)[np.minimum.reduceat(places, self.starts)]


class RolledUp(NamedTuple):
    answers: NDArray[np.float64]  # NaN if no report states one
    sources: NDArray[np.int8]  # an expert, if no answer of the model could change it


def roll_up(
    patients: Patients, finding: Finding, answers: NDArray[np.float64], sources: NDArray[np.int8]
) -> RolledUp:
    """By the finding's rule, over the reports that state an answer."""
    rule, by_model = finding.patient_rule, sources == Source.MODEL
    stated = ~np.isnan(answers)
    if rule in ("first", "last"):
        order = patients.earliest_first if rule == "first" else patients.latest_first
        rolled = np.append(answers, np.nan)[patients.first(stated, order)]
        # A report in which the model found nothing may yet state the answer.
        settled = ~np.append(by_model, False)[patients.first(stated | by_model, order)]
    else:
        highest = rule in ("any", "max")
        extreme = np.fmax if highest else np.fmin
        rolled = extreme.reduceat(answers[patients.earliest_first], patients.starts)
        settled = patients.count(by_model) == 0
        if finding.kind != "number":
            limit = len(finding.values) - 1 if highest else 0
            settled |= patients.count((answers == limit) & (sources == Source.EXPERT)) > 0
    whose = np.where(settled, Source.EXPERT, Source.MODEL).astype(np.int8)
    whose[patients.count(sources != Source.NONE) == 0] = Source.NONE
    return RolledUp(rolled, whose)
