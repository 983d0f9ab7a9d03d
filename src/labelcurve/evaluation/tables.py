"""The trained models' tables. docs/tables.md describes their columns."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labelcurve.core.corpus import Flags
from labelcurve.core.storage import reading_stage_output, write_text
from labelcurve.evaluation.bootstrap import auc_pr_by_name, in_averages, with_totals
from labelcurve.evaluation.estimate import AVERAGES
from labelcurve.evaluation.evaluation import Evaluation
from labelcurve.evaluation.precision import precision_at, rows_by_test_set
from labelcurve.evaluation.scored_runs import ScoredRuns

DECIMALS = 4
RECALLS = np.arange(101) / 100

Key = tuple[str, str]  # model and size
Evaluations = Mapping[Key, Evaluation]
Row = tuple[Any, ...]
NAME_COLUMNS = (
    *("test_set", "model", "other_model", "size", "other_size", "label"),
    *("baseline", "passes_from_size", "mentions", "strategy", "supported", "method", "limit"),
    "kind",
)


def table(rows: Iterable[Row], header: str) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=header.split())


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write rounded numbers, whole ones without a point, and an empty cell for NaN."""
    write_text(path, frame.to_csv(index=False, lineterminator="\n", float_format=_rounded))


def _rounded(number: Any) -> str:
    return f"{round(number, DECIMALS) + 0.0:.12g}"  # adding 0.0 turns -0 into 0


def sizes_by_model(evaluations: Evaluations) -> dict[str, list[str]]:
    """Models in their given order, each with its sizes from the smallest up."""
    sizes: dict[str, list[str]] = {model: [] for model, _ in evaluations}
    for model, size in sorted(evaluations, key=lambda key: (evaluations[key].percent, key)):
        sizes[model].append(size)
    return sizes


def in_order(evaluations: Evaluations) -> Iterator[tuple[str, str, Evaluation]]:
    for model, sizes in sizes_by_model(evaluations).items():
        for size in sizes:
            yield model, size, evaluations[model, size]


def scores_table(evaluations: Evaluations) -> pd.DataFrame:
    rows: list[Row] = []
    for model, size, evaluation in in_order(evaluations):
        for test_set, estimate in evaluation.estimates.items():
            run = (test_set, model, size, evaluation.percent, evaluation.n_labelled)
            repeats = [len(estimate.by_repeat)] * len(estimate.names)
            counts = (evaluation.n_positive.round(1), estimate.positives, repeats)
            scores = (estimate.auc_pr, *estimate.interval(), estimate.repeat_sd)
            rows += [(*run, *cells) for cells in zip(estimate.names, *counts, *scores, strict=True)]
    header = "test_set model size percent n_labelled label n_positive test_positives repeats"
    return table(rows, f"{header} auc_pr low high repeat_sd")


def curve_table(evaluations: Evaluations, predictions: Mapping[Key, ScoredRuns]) -> pd.DataFrame:
    """A score for each training run, on the reports that its own fold tests."""
    rows: list[Row] = []
    for model, size, evaluation in in_order(evaluations):
        truth = predictions[model, size].truth
        averaged = in_averages(truth.label_names)
        for test_set, in_set in rows_by_test_set(truth.test_sets).items():
            names = evaluation.estimates[test_set].names
            for run in predictions[model, size].runs:
                in_fold = truth.folds == run.fold
                cells = truth.mask[in_fold] & in_set[in_fold, None]
                scores = auc_pr_by_name(truth.labels[in_fold], run.test_scores, cells, averaged)
                where = (test_set, model, evaluation.percent, run.fold, run.repeat, run.n_labelled)
                for score in zip(names, with_totals(run.positives, averaged), scores, strict=True):
                    rows.append((*where, *score))
    return table(rows, "test_set model percent fold repeat n_labelled label n_positive auc_pr")


def differences_table(evaluations: Evaluations) -> pd.DataFrame:
    """Each size minus the next smaller, the largest minus each size, and model minus model."""
    sizes = sizes_by_model(evaluations)
    pairs: list[tuple[Key, Key]] = []
    for model, own in sizes.items():
        steps = [*pairwise(own), *((size, own[-1]) for size in own[:-2])]
        pairs += [((model, larger), (model, smaller)) for smaller, larger in steps]
    for first, second in combinations(sizes, 2):
        pairs += [((second, size), (first, size)) for size in sizes[first] if size in sizes[second]]
    rows: list[Row] = []
    for key, other in pairs:
        for test_set, estimate in evaluations[key].estimates.items():
            paired = np.transpose(estimate.minus(evaluations[other].estimates[test_set]))
            for label, numbers in zip(AVERAGES, paired[-2:], strict=True):
                rows.append((test_set, label, *key, *other, *numbers))
    return table(rows, "test_set label model size other_model other_size difference low high")


def pr_table(evaluations: Evaluations, predictions: Mapping[Key, ScoredRuns]) -> pd.DataFrame:
    """Precision at each hundredth of recall, for micro and each label that has a positive."""
    rows: list[Row] = []
    for model, size, evaluation in in_order(evaluations):
        truth, repeats = predictions[model, size].truth, predictions[model, size].scores()
        columns: list[tuple[int | Flags, str]] = list(enumerate(truth.label_names.tolist()))
        columns.append((in_averages(truth.label_names), "micro"))
        for test_set, in_set in rows_by_test_set(truth.test_sets).items():
            run = (test_set, model, size, evaluation.percent, evaluation.n_labelled)
            scores = repeats[:, in_set]
            for column, name in columns:
                labels, mask = truth.labels[in_set][:, column], truth.mask[in_set][:, column]
                if labels.any():
                    curve = precision_at(RECALLS, labels, scores[..., column], mask)
                    rows += [(*run, name, *point) for point in zip(RECALLS, curve, strict=True)]
    return table(rows, "test_set model size percent n_labelled label recall precision")


def summary(evaluations: Evaluations) -> dict[str, Any]:
    """For `dvc metrics`, which would show NaN as changed for ever: undefined is None."""
    scores: dict[str, Any] = {}
    for model, size, evaluation in in_order(evaluations):
        for test_set, estimate in evaluation.estimates.items():
            scores.setdefault(test_set, {}).setdefault(model, {})[size] = {
                f"{name}_auc_pr": None if np.isnan(score) else round(float(score), DECIMALS)
                for name, score in zip(AVERAGES, estimate.auc_pr[-2:], strict=True)
            }
    return scores


def read_results_table(path: Path, first: str = "test_set") -> pd.DataFrame:
    """Names stay text, also `na` or `007`; every other column is a number, or NaN where empty."""
    with reading_stage_output(path):
        names = dict.fromkeys(NAME_COLUMNS, str)
        table = pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])
        if first not in table:
            raise ValueError(f"the table has no {first} column")
        return table.astype({column: float for column in table if column not in names})
