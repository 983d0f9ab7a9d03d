"""Which of a pool's reports a new batch may hold, and the chance that each had of being drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from labelcurve.annotation.index_batch import name_mark
from labelcurve.annotation.pool_index import PoolIndex
from labelcurve.core.corpus import Report, Rows
from labelcurve.core.identity import as_marks, id_mark, names_patient, text_mark
from labelcurve.core.split import patient_positions


@dataclass(frozen=True, eq=False)
class Eligible:
    """`known` are the study's labelled reports and those of every batch, answered or still out."""

    pool: PoolIndex
    rows: Rows
    copies: Rows  # the reports that each row stands for

    @classmethod
    def for_training(
        cls, pool: PoolIndex, known: Sequence[Report], test_patients: set[str]
    ) -> Self:
        """The first report of each text."""
        barred = np.isin(pool.patients, as_marks(map(id_mark, test_patients)))
        barred |= np.isin(pool.names, as_marks(name_mark(each) for each in known if each.id))
        barred |= np.isin(pool.texts, as_marks(map(text_mark, ["", *(r.text for r in known)])))
        allowed = np.flatnonzero(~barred)
        _, firsts, copies = np.unique(pool.texts[allowed], return_index=True, return_counts=True)
        order = np.argsort(firsts)
        return cls(pool, allowed[firsts[order]], copies[order])

    @classmethod
    def for_test(cls, pool: PoolIndex, known: Sequence[Report]) -> Self:
        """A test set keeps repeated texts, where they are sure to be other patients'."""
        texts = as_marks(text_mark(report.text) for report in known)
        unattributed = as_marks(text_mark(r.text) for r in known if not names_patient(r))
        barred = np.isin(pool.patients, as_marks(id_mark(each.patient) for each in known))
        barred |= np.isin(pool.texts, unattributed) | np.isin(pool.texts, texts) & ~pool.has_patient
        rows = np.flatnonzero(~barred)
        return cls(pool, rows, np.ones_like(rows))

    def shuffled(self, salt: str) -> Rows:
        """In the order of `picking.shuffled`, and without a row that repeats another's key."""
        positions = patient_positions(self.pool.keys(self.rows), salt)
        return self.rows[np.unique(positions, return_index=True)[1]]

    def drawn(self, count: int, salt: str) -> list[Report]:
        return self.with_chances(list(self.pool.reports(self.shuffled(salt)[:count])))

    def with_chances(self, chosen: Sequence[Report]) -> list[Report]:
        """A training batch draws distinct texts, so the copies of a text share its chance."""
        drawn = [report for report in chosen if report.chosen == "random"]
        share, texts = len(drawn) / max(1, len(self.rows)), self.pool.texts[self.rows]
        marks = as_marks(text_mark(report.text) for report in drawn)
        found = np.isin(texts, marks)
        copies = dict(zip(texts[found].tolist(), self.copies[found].tolist(), strict=True))
        chances = {r: share / copies[m] for r, m in zip(drawn, marks.tolist(), strict=True)}
        return [replace(each, chance=chances.get(each)) for each in chosen]
