"""Which of a pool's reports a new batch may hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from labelcurve.annotation.picking import Batches, fingerprint, new_texts
from labelcurve.corpus.corpus import Report


def names_patient(report: Report) -> bool:
    """Without a patient column, the readers put the report's id or a hash of its text there."""
    return report.patient != report.id and not report.patient.startswith("text-")


@dataclass(frozen=True)
class Known:
    """The study's labelled reports and those of every batch, answered or still out."""

    reports: Sequence[Report]
    test_patients: set[str]

    def for_training(self, batches: Batches) -> Iterator[list[Report]]:
        # The pair, because ids that are row numbers recur from file to file.
        names = {(report.id, report.patient) for report in self.reports if report.id}
        allowed = (
            [
                report
                for report in batch
                if report.patient not in self.test_patients
                and (report.id, report.patient) not in names
            ]
            for batch in batches
        )
        return new_texts(allowed, (report.text for report in self.reports))

    def for_test(self, batches: Batches) -> Iterator[list[Report]]:
        """A test set keeps repeated texts, where they are sure to be other patients'."""
        patients = {report.patient for report in self.reports}
        texts = {fingerprint(report.text) for report in self.reports}
        unattributed = {fingerprint(r.text) for r in self.reports if not names_patient(r)}
        for batch in batches:
            yield [
                report
                for report in batch
                if report.text
                and report.patient not in patients
                and fingerprint(report.text)
                not in (unattributed if names_patient(report) else texts)
            ]
