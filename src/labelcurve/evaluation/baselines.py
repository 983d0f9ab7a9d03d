"""The scores of rules, files and language models, and the trained models set against them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product, takewhile
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labelcurve.core.corpus import Flags, Numbers
from labelcurve.core.errors import UserError
from labelcurve.core.predictions import NEGATED, PRESENT, UNCERTAIN
from labelcurve.core.storage import reading_stage_output
from labelcurve.evaluation.bootstrap import EvaluateSettings, bootstrap, in_averages
from labelcurve.evaluation.estimate import Estimate
from labelcurve.evaluation.precision import precision_at, precision_recall_f1, rows_by_test_set
from labelcurve.evaluation.rates import rates_with_intervals
from labelcurve.evaluation.scored_runs import ScoredRuns, Truth
from labelcurve.evaluation.tables import Evaluations, Key, Row, in_order, sizes_by_model, table
from labelcurve.labelers.columns import has_probabilities

THRESHOLD = 0.5  # fixed, so that the test set chooses nothing
TIE = 1e-12


@dataclass(frozen=True, eq=False)
class Baseline:
    """A labeler's answers, with the rows and columns of the truth."""

    covered: Flags  # the labels that it knows
    answers: NDArray[np.int8]
    present: Flags
    scores: Numbers  # NaN where it gave no answer
    record: Mapping[str, Any]  # what it is, for the methods text

    @classmethod
    def load(cls, path: Path, truth: Truth, uncertain_is_present: bool) -> Self:
        with reading_stage_output(path), np.load(path) as stored:
            covered, answers = stored["covered"], stored["answers"]
            keys, label_names = stored["keys"], stored["label_names"]
            scores = stored.get("scores", np.zeros(answers.shape))
            record = json.loads(str(stored.get("record", '{"kind": "rules"}')))
        if not all(map(np.array_equal, (keys, label_names), (truth.keys, truth.label_names))):
            raise UserError(f"{path} is of other reports than the models'. Run `labelcurve run`.")
        present = (answers == PRESENT) | (uncertain_is_present & (answers == UNCERTAIN))
        return cls(covered, answers, present, scores, record)

    def within(self, truth: Truth) -> Truth:
        """An unanswered cell is not a no: neither it nor a model is scored there."""
        return replace(truth, mask=truth.mask & self.covered & ~np.isnan(self.scores))

    def estimates(self, truth: Truth, settings: EvaluateSettings) -> dict[str, Estimate]:
        """AUC-PR by test set, if it gives probabilities."""
        if not has_probabilities(self.scores).any():
            return {}
        return bootstrap(self.within(truth), np.nan_to_num(self.scores)[None], settings)


def _cells(truth: Truth, covered: Flags, in_set: Flags) -> Iterator[tuple[str, Flags]]:
    """For each covered label, and then for micro."""
    for label in truth.label_names[covered].tolist():
        yield label, truth.mask & in_set[:, None] & (truth.label_names == label)
    yield "micro", truth.mask & in_set[:, None] & covered & in_averages(truth.label_names)


def rules_table(
    truth: Truth, baselines: Mapping[str, Baseline], settings: EvaluateSettings
) -> pd.DataFrame:
    rows: list[Row] = []
    patients = np.broadcast_to(truth.patients[:, None], truth.mask.shape)
    estimates = {name: each.estimates(truth, settings) for name, each in baselines.items()}
    for test_set, in_set in rows_by_test_set(truth.test_sets).items():
        for name, baseline in baselines.items():
            own: list[Row] = []
            for label, asked in _cells(truth, baseline.covered, in_set):
                cells = asked & ~np.isnan(baseline.scores)
                pair = truth.labels[cells], baseline.present[cells]
                limits = rates_with_intervals(*pair, patients[cells])[:4]
                own.append((label, *precision_recall_f1(*pair), *limits, (asked & ~cells).sum()))
            rates = table((row[1:4] for row in own[:-1]), "precision recall f1")
            rates = rates[in_averages(truth.label_names)[baseline.covered]]
            own.append(("macro", *rates.dropna(subset="recall").mean(), *[np.nan] * 4, own[-1][-1]))
            areas: dict[str, Row] = {}
            estimate = estimates[name].get(test_set)
            if estimate:
                limited = zip(estimate.auc_pr, *estimate.interval(), strict=True)
                areas = dict(zip(estimate.names, limited, strict=True))
            for row in own:
                area = areas.get(row[0], [np.nan] * 3)
                rows.append((test_set, name, *row, *area, baseline.record["kind"]))
    intervals = "precision_low precision_high recall_low recall_high"
    header = f"test_set model label precision recall f1 {intervals} unanswered auc_pr low high"
    return table(rows, f"{header} kind")


def baselines_table(
    evaluations: Evaluations,
    predictions: Mapping[Key, ScoredRuns],
    baselines: Mapping[str, Baseline],
    settings: EvaluateSettings,
) -> pd.DataFrame:
    """The size from which on a model has the higher AUC-PR or, where a baseline gives no
    probabilities, the higher precision at its recall."""
    rows: list[Row] = []
    truth = next(iter(predictions.values())).truth
    estimates = {name: each.estimates(truth, settings) for name, each in baselines.items()}
    for model, sizes in sizes_by_model(evaluations).items():
        repeats = {size: predictions[model, size].scores() for size in sizes}
        counts = {size: evaluations[model, size].n_labelled for size in sizes}
        paired = {}  # the model's own estimates, on each baseline's cells
        for name, size in product(filter(estimates.get, baselines), sizes):
            within, whole = baselines[name].within(truth), evaluations[model, size].estimates
            same = np.array_equal(within.mask, truth.mask)
            paired[name, size] = whole if same else bootstrap(within, repeats[size], settings)
        for (test_set, in_set), (name, baseline) in product(
            rows_by_test_set(truth.test_sets).items(), baselines.items()
        ):
            own = estimates[name].get(test_set)
            gains = [paired[name, size][test_set].minus(own) for size in sizes] if own else []
            for label, cells in _cells(baseline.within(truth), baseline.covered, in_set):
                rates = precision_recall_f1(truth.labels[cells], baseline.present[cells])[:2]
                at = own.names.index(label) if own else 0
                area = own.auc_pr[at] if own else np.nan
                if not np.isnan(area):
                    ahead, clearly = ([gain[end][at] > TIE for gain in gains] for end in (0, 1))
                    passes = (*_since(counts, ahead), area, _since(counts, clearly)[1])
                elif not np.isnan(sum(rates)):
                    at_recall = partial(precision_at, rates[1], truth.labels, mask=cells)
                    ahead = [at_recall(repeats[size]) > rates[0] + TIE for size in sizes]
                    passes = (*_since(counts, ahead), np.nan, np.nan)
                else:
                    continue
                rows.append((test_set, model, name, label, *rates, *passes))
    header = "test_set model baseline label baseline_precision baseline_recall passes_from_size"
    return table(rows, f"{header} passes_from_n baseline_auc_pr clearly_from_n")


def _since(counts: Mapping[str, int], ahead: Sequence[object]) -> Row:
    """The size from which on the model is ahead at every size, and its number of labels."""
    run = len(list(takewhile(bool, reversed(ahead))))
    return list(counts.items())[-run] if run else (None, np.nan)


def hedging_table(
    evaluations: Evaluations, predictions: Mapping[Key, ScoredRuns], judge: Baseline | None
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
