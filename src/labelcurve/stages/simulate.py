"""simulate: replay labelling on the study's own labels, picked against random, with `linear`."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from labelcurve import layout
from labelcurve.annotation.picking import Predict, new_texts, pick
from labelcurve.corpus.corpus import Corpus, Rows
from labelcurve.corpus.split import Split, patient_positions
from labelcurve.models import linear
from labelcurve.models.classifier import Context, Probabilities, TrainingData
from labelcurve.models.terms.vocabulary import Vocabulary, report_terms
from labelcurve.scoring.bootstrap import auc_pr_by_name
from labelcurve.scoring.precision import rows_by_test_set
from labelcurve.scoring.predictions import Truth
from labelcurve.scoring.tables import Row, table, write_table
from labelcurve.settings import StrictSettings, parse_settings, read_params
from labelcurve.stages.runtime import run_stage

HEADER = "test_set strategy repeat n_labelled micro_auc_pr macro_auc_pr"


class SimulateSettings(StrictSettings):
    enabled: bool = False
    repeats: int = Field(5, ge=1, le=100)
    percents: tuple[Annotated[float, Field(gt=0, le=100)], ...] = Field(
        (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 30, 50), min_length=2
    )


def check_params(params: dict[str, Any]) -> None:
    parse_settings(SimulateSettings, params.get("simulate"), "simulate")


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


def _at_random(learner: _Learner, order: Rows, counts: Sequence[int]) -> Iterator[Predict]:
    return (learner.fit(order[:count]) for count in counts)


def _picked(learner: _Learner, order: Rows, counts: Sequence[int]) -> Iterator[Predict]:
    """From the same first reports, a batch of `labelcurve next` a step, until no text is left."""
    corpus, rows = learner.corpus, order[: counts[0]]
    row_of = {corpus.reports[row].key: row for row in order}
    yield (predict := learner.fit(rows))
    for count in counts[1:]:
        labelled = corpus.take(rows)
        unread = new_texts([corpus.take(order).reports], labelled.texts)
        batch = pick(unread, predict, labelled, count - len(rows), f"{order[:9].tolist()} {count}")
        rows = np.append(rows, np.array([row_of[report.key] for report in batch], dtype=np.intp))
        if len(rows) < count:
            return
        yield (predict := learner.fit(rows))


def simulation_rows(
    corpus: Corpus, split: Split, model: linear.Settings, settings: SimulateSettings
) -> Iterator[Row]:
    """Under cross-validation each fold is replayed, and their test scores are pooled."""
    learner, truth = _Learner(corpus, model), Truth.of(corpus, split)
    pools = [split.pool_rows(fold) for fold in range(split.folds)]
    tests = [corpus.take(split.test_rows(fold)).texts for fold in range(split.folds)]
    smallest = min(map(len, pools))
    counts = sorted({max(2, round(smallest * percent / 100)) for percent in settings.percents})
    strategies = {"picked": _picked, "random": _at_random}
    for strategy, repeat in product(strategies, range(settings.repeats)):
        positions = patient_positions(corpus.patients, f"simulate {repeat}")
        orders = [pool[np.argsort(positions[pool], kind="stable")] for pool in pools]
        replays = [strategies[strategy](learner, order, counts) for order in orders]
        for count, *by_fold in zip(counts, *replays, strict=False):
            scores: Probabilities = np.empty(truth.labels.shape, dtype=np.float32)
            for fold, predict in enumerate(by_fold):
                scores[truth.folds == fold] = predict(tests[fold])
            for test_set, rows in rows_by_test_set(truth.test_sets).items():
                *_, micro, macro = auc_pr_by_name(
                    truth.labels[rows], scores[rows], truth.mask[rows]
                )
                yield test_set, strategy, repeat, count, micro, macro


def main() -> None:
    params = read_params(layout.PARAMS)
    settings = parse_settings(SimulateSettings, params.get("simulate"), "simulate")
    model = parse_settings(linear.Settings, params["models"].get("linear"), "models.linear")
    rows = simulation_rows(Corpus.load(layout.CORPUS), Split.load(layout.SPLIT), model, settings)
    write_table(table(rows, HEADER), layout.METRICS / "picking.csv")


if __name__ == "__main__":
    run_stage(main)
