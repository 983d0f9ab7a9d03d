"""Rule labelers' scores, and the trained models set against them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labelcurve.corpus.corpus import Flags
from labelcurve.errors import UserError
from labelcurve.labelers.labeler import NEGATED, PRESENT, UNCERTAIN
from labelcurve.scoring.precision import precision_at, precision_recall_f1, rows_by_test_set
from labelcurve.scoring.predictions import Predictions, Truth
from labelcurve.scoring.tables import Evaluations, Key, Row, in_order, sizes_by_model, table
from labelcurve.storage import reading_stage_output

THRESHOLD = 0.5  # fixed, so that the test set chooses nothing


@dataclass(frozen=True, eq=False)
class Baseline:
    """A rule labeler's answers, with the rows and columns of the truth."""

    covered: Flags  # the labels that it knows
    answers: NDArray[np.int8]
    present: Flags

    @classmethod
    def load(cls, path: Path, truth: Truth, uncertain_is_present: bool) -> Self:
        with reading_stage_output(path), np.load(path) as stored:
            covered, answers = stored["covered"], stored["answers"]
            keys, label_names = stored["keys"], stored["label_names"]
        if not all(map(np.array_equal, (keys, label_names), (truth.keys, truth.label_names))):
            raise UserError(f"{path} is of other reports than the models'. Run `labelcurve run`.")
        present = (answers == PRESENT) | (uncertain_is_present & (answers == UNCERTAIN))
        return cls(covered, answers, present)


def _judged(
    truth: Truth, baselines: Mapping[str, Baseline]
) -> Iterator[tuple[str, str, str, Flags, tuple[float, float, float]]]:
    """By test set, baseline and covered label, with micro last: the cells and their scores."""
    for test_set, in_set in rows_by_test_set(truth.test_sets).items():
        for name, baseline in baselines.items():
            labels = truth.label_names[baseline.covered].tolist()
            columns = [(label, truth.label_names == label) for label in labels]
            for label, column in [*columns, ("micro", baseline.covered)]:
                cells = truth.mask & in_set[:, None] & column
                scores = precision_recall_f1(truth.labels[cells], baseline.present[cells])
                yield test_set, name, label, cells, scores


def rules_table(truth: Truth, baselines: Mapping[str, Baseline]) -> pd.DataFrame:
    rows: list[Row] = []
    for key, judged in groupby(_judged(truth, baselines), key=lambda each: each[:2]):
        own = [(*key, label, *scores) for *_, label, _, scores in judged]
        labels = table((row[-3:] for row in own[:-1]), "precision recall f1")
        rows += [*own, (*key, "macro", *labels.dropna(subset="recall").mean())]
    return table(rows, "test_set model label precision recall f1")


def baselines_table(
    evaluations: Evaluations,
    predictions: Mapping[Key, Predictions],
    baselines: Mapping[str, Baseline],
) -> pd.DataFrame:
    """The size from which on a model has the higher precision at a baseline's recall."""
    rows: list[Row] = []
    for model, sizes in sizes_by_model(evaluations).items():
        truth = predictions[model, sizes[0]].truth
        repeats = {size: predictions[model, size].scores() for size in sizes}
        for test_set, name, label, cells, (precision, recall, _) in _judged(truth, baselines):
            if np.isnan(precision + recall):
                continue
            since: Row = (None, np.nan)
            for size in reversed(sizes):
                if precision_at(recall, truth.labels, repeats[size], cells) <= precision + 1e-12:
                    break
                since = (size, evaluations[model, size].n_labelled)
            rows.append((test_set, model, name, label, precision, recall, *since))
    header = "test_set model baseline label baseline_precision baseline_recall"
    return table(rows, f"{header} passes_from_size passes_from_n")


def hedging_table(
    evaluations: Evaluations, predictions: Mapping[Key, Predictions], judge: Baseline | None
) -> pd.DataFrame:
    """Errors where `judge` finds a hedged mention, and where it finds a plain yes or no."""
    kinds = {"hedged": [UNCERTAIN], "plain": [PRESENT, NEGATED]}
    mentions = {key: judge.covered & np.isin(judge.answers, kinds[key]) for key in kinds if judge}
    rows: list[Row] = []
    for model, size, _ in in_order(evaluations):
        truth = predictions[model, size].truth
        wrong = ((predictions[model, size].scores() >= THRESHOLD) != truth.labels).mean(axis=0)
        for test_set, in_set in rows_by_test_set(truth.test_sets).items():
            for kind, mentioned in mentions.items():
                errors = wrong[mentioned & truth.mask & in_set[:, None]]
                rate = errors.mean() if errors.size else np.nan
                rows.append((test_set, model, size, kind, errors.size, errors.sum(), rate))
    return table(rows, "test_set model size mentions cells errors error_rate")
