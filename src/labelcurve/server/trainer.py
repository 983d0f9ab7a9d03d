"""Retrain, and add batches to the training queue. This runs in a process that keeps the pool."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from labelcurve.annotation.eligible import Eligible
from labelcurve.annotation.labels import Labels
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.picking import pick, shuffled
from labelcurve.corpus.corpus import Corpus, Report
from labelcurve.corpus.identity import patient_matcher
from labelcurve.corpus.sections import SectionSettings, parse
from labelcurve.experiments.cross_fitting import fit_on_all
from labelcurve.experiments.dataset import Dataset
from labelcurve.models.classifier import Predict
from labelcurve.readers.unlabelled import read_cleaned
from labelcurve.server.display import Span
from labelcurve.server.folder import marks_path
from labelcurve.server.stability import Stability
from labelcurve.storage import write_json
from labelcurve.study.labelling import fetch_example, pool_file
from labelcurve.study.preparation import Current, read_study, record_prepared_split
from labelcurve.study.study import Study

CANDIDATES = 5000  # scored in a round, and drawn afresh for each, so its time has a bound
WATCHED = 1000  # the reports on which successive models are compared
FOUND = 10  # the most reports that one search adds
MARK_ABOVE = 0.2  # how far a sentence alone must raise a probability over that of no text


class Trainer:
    def __init__(self, root: Path) -> None:
        self._study, self._ledger = Study.open(root), Ledger(root)
        self._sections = self._study.settings("sections", SectionSettings)
        fetch_example(self._study)
        with self._ledger.locked():
            record_prepared_split(self._study)
        batches = read_cleaned(pool_file(self._study, None), self._sections)
        self._pool = [report for report in chain.from_iterable(batches) if report.text]
        self._background = _some(self._pool, CANDIDATES, "background")
        self._stability = Stability()
        self._predict: Predict | None = None

    def next_round(self, count: int) -> tuple[int, bool]:
        """How many reports joined the queue, and whether the model has stopped changing."""
        while True:
            current = read_study(self._study)
            labels, salt = current.labels, f"batch {len(current.labels.batches)}"
            eligible = self._eligible(current)
            # A uniform sample of the distinct texts, so each drawn report's chance stays right.
            candidates = _some([*chain(*eligible.for_training([self._pool]))], CANDIDATES, salt)
            if not candidates:
                return 0, self._stability.settled
            labelled, predict = self._fit(current)
            chosen = eligible.with_chances(pick([candidates], predict, labelled, count, salt))
            if self._open(chosen, labels):
                watched = [report.text for report in self._background[:WATCHED]]
                self._stability.observe(labelled, predict(watched))
                return len(chosen), self._stability.settled

    def search(self, phrase: str) -> tuple[int, str | None]:
        """How many eligible reports hold the phrase, and the batch that some of them went to."""
        wanted = _folded(phrase)
        matches = [report for report in self._pool if wanted in _folded(report.text)]
        while True:
            current = read_study(self._study)
            found = [*chain(*self._eligible(current).for_training([matches]))]
            if not found:
                return 0, None
            chosen = [replace(r, chosen="picked") for r in shuffled(found, "search")[:FOUND]]
            if name := self._open(chosen, current.labels, wanted):
                return len(found), name

    def _eligible(self, current: Current) -> Eligible:
        labels = current.labels
        sampled = [r for b in labels.batches if b.sample for r in self._ledger.reports_of(b)]
        tests = [
            *current.dataset.tested.reports,
            *(r for r in labels.sent if r.given_split == "test"),
        ]
        read = [report for report in labels.sources.reports if not report.by_machine]
        return Eligible([*read, *labels.sent, *sampled], {report.patient for report in tests})

    def _fit(self, current: Current) -> tuple[Corpus, Predict]:
        corpus, split = current.dataset.corpus, current.dataset.split
        pool = Corpus.unlabelled([*map(patient_matcher(corpus.patients), self._background)])
        added = current.labels.of_batches("train")
        labelled, unlabelled = Dataset(corpus, split, pool).outside_every_test(added)
        self._predict = fit_on_all(self._study.recipe(), labelled, unlabelled).predict
        return labelled, self._predict

    def _open(self, reports: Sequence[Report], labels: Labels, phrase: str = "") -> str | None:
        """None if another batch came meanwhile, which may hold these reports or their patients."""
        marks = {report.key: self._marks(report.raw, phrase) for report in reports}
        with self._ledger.locked():
            if self._ledger.read()[0] != list(labels.batches):
                return None
            batch = self._ledger.open_batch(reports, list(labels.findings), "train")
            write_json(marks_path(self._study.root, batch.name), marks)
        return batch.name

    def _marks(self, raw: str, phrase: str) -> list[Span]:
        spans = parse(raw, self._sections).sentence_spans()
        sentences = [raw[start:end] for start, end in spans]
        marked: NDArray[np.bool_] = np.array(
            [bool(phrase) and phrase in _folded(each) for each in sentences], dtype=bool
        )
        if self._predict:
            scores = self._predict(["", *sentences])
            marked |= (scores[1:] - scores[0] > MARK_ABOVE).any(axis=1)
        return [span for span, is_marked in zip(spans, marked, strict=True) if is_marked]


def _some(reports: Sequence[Report], count: int, salt: str) -> list[Report]:
    return random.Random(salt).sample(reports, min(count, len(reports)))


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


trainer_of = cache(Trainer)
