"""Which of a pool's reports a new batch may hold, and the chance that each had of being drawn."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from labelcurve.annotation.picking import Batches, fingerprint, new_texts
from labelcurve.corpus.corpus import Report
from labelcurve.corpus.identity import bare_id, names_patient


class Eligible:
    """`known` are the study's labelled reports and those of every batch, answered or still out."""

    def __init__(self, known: Sequence[Report], test_patients: set[str]) -> None:
        self._known, self._test_patients = known, set(map(bare_id, test_patients))
        self._copies: Counter[bytes] = Counter()  # of each text that a training batch could draw
        self._for_test = 0

    def for_training(self, batches: Batches) -> Iterator[list[Report]]:
        # The pair, because ids that are row numbers recur from file to file.
        names = {(bare_id(each.id), bare_id(each.patient)) for each in self._known if each.id}
        allowed = (
            [
                report
                for report in batch
                if (patient := bare_id(report.patient)) not in self._test_patients
                and (bare_id(report.id), patient) not in names
            ]
            for batch in batches
        )
        return new_texts(allowed, (report.text for report in self._known), self._copies)

    def for_test(self, batches: Batches) -> Iterator[list[Report]]:
        """A test set keeps repeated texts, where they are sure to be other patients'."""
        patients = {bare_id(report.patient) for report in self._known}
        texts = {fingerprint(report.text) for report in self._known}
        unattributed = {fingerprint(r.text) for r in self._known if not names_patient(r)}
        for batch in batches:
            allowed = [
                report
                for report in batch
                if report.text
                and bare_id(report.patient) not in patients
                and fingerprint(report.text)
                not in (unattributed if names_patient(report) else texts)
            ]
            self._for_test += len(allowed)
            yield allowed

    def with_chances(self, chosen: Sequence[Report]) -> list[Report]:
        """A training batch draws distinct texts, so the copies of a text share its chance."""
        drawn = sum(report.chosen == "random" for report in chosen)
        share = drawn / max(1, self._for_test or len(self._copies))
        return [
            replace(report, chance=share / (self._copies[fingerprint(report.text)] or 1))
            if report.chosen == "random"
            else report
            for report in chosen
        ]
