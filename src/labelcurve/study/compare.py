"""What changed between a revision and the workspace, and which changes are more than noise."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from labelcurve.scoring.bootstrap import EvaluateSettings, bootstrap
from labelcurve.scoring.estimate import AVERAGES, Estimate
from labelcurve.scoring.precision import Numbers
from labelcurve.scoring.predictions import Predictions, Truth
from labelcurve.scoring.tables import DECIMALS
from labelcurve.settings import parse_settings
from labelcurve.study.revision import Revision

UNSET = object()
NO_PREDICTIONS = "the predictions are in neither the DVC cache nor a remote that answers"
OTHER_REPORTS = "the test reports or their labels differ"
STALE_SCORES = "the predictions do not give the scores in metrics/, so run the study again"


@dataclass(frozen=True)
class Change:
    """Of one average, for one model at one size on one test set. NaN where there is no score."""

    test_set: str
    model: str
    size: str
    average: str
    before: float
    after: float
    low_before: float
    interval: tuple[float, float] | None = None  # paired, for after - before
    why_unpaired: str = ""

    @property
    def changed(self) -> bool:
        return not np.array_equal(self.before, self.after, equal_nan=True)

    @property
    def beyond_noise(self) -> bool:
        return self.interval is not None and (self.interval[0] > 0 or self.interval[1] < 0)

    @property
    def regression(self) -> bool:
        """Without a paired interval, a score must fall out of its own former interval."""
        return self.interval[1] < 0 if self.interval else self.after < self.low_before


@dataclass(frozen=True, eq=False)
class Comparison:
    rev: str
    params: dict[str, tuple[Any, Any]]  # by dotted key, before and after; either may be UNSET
    changes: list[Change]
    before: pd.DataFrame
    after: pd.DataFrame

    @property
    def regressions(self) -> list[Change]:
        return [change for change in self.changes if change.regression]


def compare_revisions(old: Revision, new: Revision) -> Comparison:
    params, before, after = new.params(), old.scores(), new.scores()
    settings = parse_settings(EvaluateSettings, params.get("evaluate"), "evaluate")
    changes = []
    for (model, size), run in _plain_changes(before, after).items():
        predictions = None
        for own in run.values():
            if any(abs(change.after - change.before) > 0 for change in own):
                predictions = predictions or [r.predictions(model, size) for r in (old, new)]
                own = _paired(own, predictions[0], predictions[1], settings)
            changes += own
    return Comparison(old.name, changed_params(old.params(), params), changes, before, after)


def _plain_changes(
    before: pd.DataFrame, after: pd.DataFrame
) -> dict[tuple[str, str], dict[str, list[Change]]]:
    """By model and size, then by test set."""
    rows = after.index.append(before.index).unique()
    before, after = before.reindex(rows), after.reindex(rows)
    changes: dict[tuple[str, str], dict[str, list[Change]]] = {}
    for names, *scores in zip(rows, before["auc_pr"], after["auc_pr"], before["low"], strict=True):
        test_set, model, size, _ = names
        changes.setdefault((model, size), {}).setdefault(test_set, []).append(
            Change(*names, *scores)
        )
    return changes


def _paired(
    changes: list[Change],
    old: Predictions | None,
    new: Predictions | None,
    settings: EvaluateSettings,
) -> list[Change]:
    """One test set's changes with their intervals, or with the reason why they have none."""
    if old is None or new is None:
        return [replace(change, why_unpaired=NO_PREDICTIONS) for change in changes]
    estimates = _on_same_resamples(old, new, changes[0].test_set, settings)
    if estimates is None:
        return [replace(change, why_unpaired=OTHER_REPORTS) for change in changes]
    before, after = estimates
    _, low, high = after.minus(before)
    paired = []
    for change in changes:
        column = AVERAGES.index(change.average) - len(AVERAGES)
        scores = (before.auc_pr[column], after.auc_pr[column])
        if np.allclose(scores, (change.before, change.after), rtol=0, atol=10**-DECIMALS):
            paired.append(replace(change, interval=(float(low[column]), float(high[column]))))
        else:
            paired.append(replace(change, why_unpaired=STALE_SCORES))
    return paired


def _on_same_resamples(
    old: Predictions, new: Predictions, test_set: str, settings: EvaluateSettings
) -> tuple[Estimate, Estimate] | None:
    """None unless both hold the same reports with the same labels, in whatever order."""
    (before, old_scores), (after, new_scores) = _by_key(old, test_set), _by_key(new, test_set)
    fields = ("keys", "label_names", "labels", "mask")
    if not len(after.keys) or not all(
        np.array_equal(getattr(before, field), getattr(after, field)) for field in fields
    ):
        return None
    return (
        bootstrap(after, old_scores, settings)[test_set],
        bootstrap(after, new_scores, settings)[test_set],
    )


def _by_key(predictions: Predictions, test_set: str) -> tuple[Truth, Numbers]:
    """One test set's truth and scores, with the rows sorted by key and the labels by name."""
    truth = predictions.truth
    rows = np.flatnonzero(truth.test_sets == test_set)
    rows = rows[np.argsort(truth.keys[rows], kind="stable")]
    columns = np.argsort(truth.label_names)
    ordered = Truth(
        truth.label_names[columns],
        truth.keys[rows],
        truth.patients[rows],
        truth.test_sets[rows],
        truth.folds[rows],
        truth.labels[np.ix_(rows, columns)],
        truth.mask[np.ix_(rows, columns)],
    )
    return ordered, predictions.scores()[:, rows][..., columns]


def changed_params(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    before, after = dict(_leaves(old)), dict(_leaves(new))
    pairs = {key: (before.get(key, UNSET), after.get(key, UNSET)) for key in after | before}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


def _leaves(params: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in params.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
