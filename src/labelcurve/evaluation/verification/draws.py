"""Which reports a verification's batch hands out, and which answers then count for its draw."""

from collections.abc import Collection, Sequence

import numpy as np

from labelcurve.annotation.ledger import answers_for
from labelcurve.annotation.per_patient import Patients
from labelcurve.annotation.records import Batch
from labelcurve.core.answers import Answer
from labelcurve.core.archive import Archive
from labelcurve.core.archive_parts import names_something
from labelcurve.core.corpus import Flags, Rows
from labelcurve.core.dates import Times
from labelcurve.core.errors import UserError
from labelcurve.evaluation.verification.patients import with_their_patients
from labelcurve.evaluation.verification.sample import Sample


def patients_in(archive: Archive, rows: Rows, times: Times | None = None) -> Patients | None:
    """Of these rows of the archive. None if it names no patient."""
    marks = np.concatenate([t["patient_mark"].to_numpy() for t in archive.tables(["patient_mark"])])
    if not names_something(marks).any():
        return None
    if times is None:
        times = np.full(len(marks), "NaT", dtype="datetime64[s]")
    return Patients.of(marks[rows], times[rows])


def whole_patients(archive: Archive, keys: Sequence[str], sample: Sample, unread: Flags) -> Rows:
    """The rows to read so that each drawn patient is known. `keys` are those of the population."""
    rows = archive.rows_of(keys)
    present = np.flatnonzero(rows >= 0)
    patients = patients_in(archive, rows[present])
    if patients is None:
        raise UserError(
            "The pool names no patients. Name the column as `patient` under `pool` in params.yaml."
        )
    drawn = np.searchsorted(present, sample.rows[rows[sample.rows] >= 0])
    strata = sample.strata.of_report[present]
    return present[with_their_patients(patients, strata, drawn, unread[present])]


def reached(batch: Batch, answered: Collection[str]) -> list[str]:
    """The top of its draw, down to where the reader has come."""
    draw = batch.draw
    on_sheet = [at for at, key in enumerate(draw) if key in batch.reports]
    last = max((at for at in on_sheet if draw[at] in answered), default=-1)
    return draw[: last + 1] if on_sheet and last < on_sheet[-1] else draw


def answers_to_draw(
    draws: Sequence[Batch], batches: Sequence[Batch], recorded: Sequence[Answer]
) -> tuple[list[Answer], set[str]]:
    """A sample's answers on the reports that its readers have reached, and those reports.

    A top-up can draw a report that was answered since the first draw. It stays in the sample, which
    would otherwise lack the hard reports, and that answer counts for it.
    """
    given = answers_for(draws[0].sample, batches, recorded)
    answered = {answer.key for answer in given}
    keys = {key for batch in draws for key in reached(batch, answered)}
    elsewhere = keys - {key for batch in draws for key in batch.reports}
    for other in dict.fromkeys(batch.sample for batch in batches) if elsewhere else ():
        if other != draws[0].sample:
            given += [a for a in answers_for(other, batches, recorded) if a.key in elsewhere]
    return [answer for answer in given if answer.key in keys], keys
