"""Replay labelling on a study's own labels, picked against random, with `linear`."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Annotated

import numpy as np
from pydantic import Field

from labelcurve.core.corpus import Corpus, Report, Rows
from labelcurve.core.dataset import Dataset, TrainingData
from labelcurve.core.sample import on_curve
from labelcurve.core.settings import StrictSettings
from labelcurve.core.split import patient_positions
from labelcurve.evaluation.bootstrap import auc_pr_by_name, in_averages
from labelcurve.evaluation.precision import rows_by_test_set
from labelcurve.evaluation.scored_runs import Truth
from labelcurve.evaluation.tables import Row
from labelcurve.labelers.models import linear
from labelcurve.labelers.models.classifier import Context, Predict, Probabilities
from labelcurve.labelers.models.terms.vocabulary import Vocabulary, report_terms

HEADER = "test_set strategy repeat n_labelled micro_auc_pr macro_auc_pr"

# From candidates, a model, its labels, a count and a salt to the reports to label next.
Picker = Callable[[Sequence[Report], Predict, Corpus, int, str], Sequence[Report]]


class SimulateSettings(StrictSettings):
    enabled: bool = False
    repeats: int = Field(5, ge=1, le=100)
    percents: tuple[Annotated[float, Field(gt=0, le=100)], ...] = Field(
        (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 30, 50), min_length=2
    )


class _Learner:
    """Fits `linear` on any rows. It reads each text once, since every step scores them all."""

    def __init__(self, corpus: Corpus, settings: linear.Settings) -> None:
        self.corpus, self._settings = corpus, settings
        terms = list(report_terms(corpus.texts, settings))
        vocabulary = Vocabulary.shared_by(settings.min_patients, terms, corpus.patients)
        self._features = vocabulary.matrix(terms)
        self._column = {term: column for column, term in enumerate(vocabulary.terms)}
        self._row = {text: row for row, text in enumerate(corpus.texts)}

    def fit(self, rows: Rows) -> Predict:
        model = linear.Model(self._settings)
        model.fit(TrainingData(self.corpus.take(rows), self.corpus.take(rows[:0])), Context())
        columns = np.array([self._column[term] for term in model.vocabulary.terms], dtype=np.intp)
        scores = model.weights.probabilities(self._features[:, columns])
        return lambda texts: scores[[self._row[text] for text in texts]]


def _picked(
    pick: Picker, learner: _Learner, order: Rows, always: Rows, counts: Sequence[int]
) -> Iterator[Predict]:
    """From the same first reports, a batch of `labelcurve next` a step, until no text is left."""
    corpus, rows = learner.corpus, order[: counts[0]]
    row_of = {corpus.reports[row].key: row for row in order}
    predict = learner.fit(np.append(rows, always))
    yield predict
    for count in counts[1:]:
        candidates, salt = corpus.take(order).reports, f"{order[:9].tolist()} {count}"
        batch = pick(candidates, predict, corpus.take(rows), count - len(rows), salt)
        rows = np.append(rows, np.array([row_of[report.key] for report in batch], dtype=np.intp))
        if len(rows) < count:
            return
        predict = learner.fit(np.append(rows, always))
        yield predict


def simulation_rows(
    dataset: Dataset, model: linear.Settings, pick: Picker, settings: SimulateSettings
) -> Iterator[Row]:
    """Under cross-validation each fold is replayed, and their test scores are pooled."""
    corpus, split = dataset.corpus, dataset.split
    learner, truth = _Learner(corpus, model), Truth.of(corpus, split)
    by_people, trainable = on_curve(corpus, split), list(map(split.pool_rows, range(split.folds)))
    pools = [rows[by_people[rows]] for rows in trainable]
    by_machine = [rows[~by_people[rows]] for rows in trainable]  # trained on at every step
    tests = [corpus.take(split.test_rows(fold)).texts for fold in range(split.folds)]
    smallest = min(map(len, pools))
    counts = sorted({max(2, round(smallest * percent / 100)) for percent in settings.percents})
    for strategy, repeat in product(("picked", "random"), range(settings.repeats)):
        positions = patient_positions(corpus.patients, f"simulate {repeat}")
        orders = [pool[np.argsort(positions[pool], kind="stable")] for pool in pools]
        replays = [
            _picked(pick, learner, order, always, counts)
            if strategy == "picked"
            else map(learner.fit, [np.append(order[:count], always) for count in counts])
            for order, always in zip(orders, by_machine, strict=True)
        ]
        for count, *by_fold in zip(counts, *replays, strict=False):
            scores: Probabilities = np.empty(truth.labels.shape, dtype=np.float32)
            for fold, predict in enumerate(by_fold):
                scores[truth.folds == fold] = predict(tests[fold])
            for test_set, rows in rows_by_test_set(truth.test_sets).items():
                cells = truth.labels[rows], scores[rows], truth.mask[rows]
                by_name = auc_pr_by_name(*cells, in_averages(truth.label_names))
                yield test_set, strategy, repeat, count, *by_name[-2:]
