"""A bootstrap over patients. Resamples follow from the truth and the seed, so scores are paired."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.sparse import csr_array

from labelcurve.core.corpus import Flags, Numbers, Rows
from labelcurve.core.findings import STATED
from labelcurve.core.settings import StrictSettings
from labelcurve.evaluation.estimate import AVERAGES, Estimate
from labelcurve.evaluation.precision import average_precision, rows_by_test_set
from labelcurve.evaluation.scored_runs import Truth

BLOCK = 2_000_000  # numbers in any array of one block of resamples; this bounds the memory


class EvaluateSettings(StrictSettings):
    resamples: int = Field(default=1000, ge=20, le=20_000)
    seed: int = Field(default=0, ge=0)
    uncertain_is_present: bool = True


def bootstrap(
    truth: Truth, repeats: Numbers, settings: EvaluateSettings, weights: Numbers | None = None
) -> dict[str, Estimate]:
    """An estimate for each test set. `repeats` holds scores by repeat, report and label.

    `weights` is for reports that were drawn with unequal chances, and has an entry a report.
    """
    names = (*truth.label_names.tolist(), *AVERAGES)
    averaged, estimates = in_averages(truth.label_names), {}
    for test_set, rows in rows_by_test_set(truth.test_sets).items():
        labels, mask, scores = truth.labels[rows], truth.mask[rows], repeats[:, rows]
        patients = np.unique(truth.patients[rows], return_inverse=True)[1]
        own = np.ones(len(labels)) if weights is None else weights[rows]
        rankings = _rankings(labels, scores, mask, averaged, patients, own)
        if weights is None:
            by_repeat = np.array([auc_pr_by_name(labels, each, mask, averaged) for each in scores])
        else:
            once = np.ones((patients.max() + 1, 1))
            each = np.reshape([r.average_precision(once) for r in rankings], (len(scores), -1))
            macro = _macro(each[:, :-1], averaged & ~np.isnan(each[0, :-1]))
            by_repeat = np.column_stack([each, macro])
        replicates = _replicates(rankings, labels, patients, settings)
        # A label that a resample misses keeps its own score, so macro keeps its label set.
        filled = np.where(np.isnan(replicates), by_repeat[:, None, :-1], replicates)
        macro = _macro(filled[..., :-1], averaged & ~np.isnan(by_repeat[0, :-2]))
        replicates = np.concatenate([replicates, macro[..., None]], axis=-1, dtype=np.float32)
        found = (labels & mask) * own[:, None]  # Kish's effective count, if they are unequal
        effective = found.sum(axis=0) ** 2 / np.maximum((found**2).sum(axis=0), 1e-12)
        positives = with_totals(np.rint(effective).astype(np.int64), averaged)
        cross_validated = len(np.unique(truth.folds[rows])) > 1
        estimates[test_set] = Estimate(names, positives, by_repeat, replicates, cross_validated)
    return estimates


def in_averages(label_names: Iterable[str]) -> Flags:
    """That a number is stated says little, so it counts only where there is nothing else."""
    stated = np.array([name.endswith(f"={STATED}") for name in label_names], dtype=bool)
    return stated if stated.all() else ~stated


def auc_pr_by_name(
    labels: Flags, scores: Numbers, mask: Flags, averaged: Flags | bool = True
) -> Numbers:
    """Each label's score, then micro, then macro over the labels that have a positive."""
    each = np.array(list(map(average_precision, labels.T, scores.T, mask.T)))
    micro = average_precision(labels, scores, mask & averaged)
    return np.append(each, [micro, _macro(each, ~np.isnan(each) & averaged)])


def with_totals(counts: NDArray[np.int64], averaged: Flags) -> NDArray[np.int64]:
    """Counts by label, then their sum for each of the averages."""
    return np.append(counts, [counts[averaged].sum()] * len(AVERAGES))


def _macro(scores: Numbers, scored: Flags) -> Numbers:
    return scores[..., scored].mean(axis=-1) if scored.any() else np.full(scores.shape[:-1], np.nan)


class _Ranking:
    """Each patient's cells, counted between the positives' scores.

    A resample only reweights patients, so nothing is sorted again: many resamples are two sparse
    products and two running sums.
    """

    def __init__(
        self, labels: Flags, scores: Numbers, patients: Rows, count: int, weights: Numbers
    ):
        thresholds = np.unique(-scores[labels])
        steps = np.searchsorted(thresholds, -scores)

        def tally(cells: Flags) -> csr_array:
            sizes = weights[cells].astype(np.float32)
            return csr_array((sizes, (steps[cells], patients[cells])), (len(thresholds), count))

        self._found, self._flagged = tally(labels), tally(steps < len(thresholds))

    def average_precision(self, weights: Numbers) -> Numbers:
        """`weights` has a row a patient and a column a resample."""
        found, flagged = self._found @ weights, self._flagged @ weights
        precision = np.cumsum(found, axis=0)
        precision /= np.maximum(np.cumsum(flagged, axis=0, out=flagged), 1, out=flagged)
        precision *= found
        with np.errstate(invalid="ignore"):
            return precision.sum(axis=0, dtype=np.float64) / found.sum(axis=0, dtype=np.float64)


def _rankings(
    labels: Flags, repeats: Numbers, mask: Flags, averaged: Flags, patients: Rows, weights: Numbers
) -> list[_Ranking]:
    """For each repeat: each label's, and then micro's."""
    count = int(patients.max()) + 1
    owners = np.broadcast_to(patients[:, None], labels.shape)
    # No report weighs under 1, since a running sum under 1 is taken for empty.
    sizes = np.broadcast_to(weights[:, None] / weights.min(), labels.shape)
    selections: list[Any] = [(rows, column) for column, rows in enumerate(mask.T)]
    selections.append(mask & averaged)
    return [
        _Ranking(labels[cells], scores[cells], owners[cells], count, sizes[cells])
        for scores in repeats
        for cells in selections
    ]


def _replicates(
    rankings: list[_Ranking], labels: Flags, patients: Rows, settings: EvaluateSettings
) -> Numbers:
    """By repeat, resample and label, with micro as the last label."""
    count = int(patients.max()) + 1
    block = max(1, BLOCK // max(count, int(labels.sum())))
    blocks = [
        [ranking.average_precision(weights) for ranking in rankings]
        for weights in resample_patients(count, settings, block)
    ]
    return np.hstack(blocks).reshape(-1, labels.shape[1] + 1, settings.resamples).transpose(0, 2, 1)


def resample_patients(count: int, settings: EvaluateSettings, block: int) -> Iterator[Numbers]:
    """How often each patient (row) is drawn in each resample (column), `block` at a time."""
    chance = np.random.default_rng(settings.seed)
    for start in range(0, settings.resamples, block):
        draws = [
            np.bincount(chance.integers(count, size=count), minlength=count)
            for _ in range(min(block, settings.resamples - start))
        ]
        yield np.array(draws, dtype=np.float32).T.copy()
