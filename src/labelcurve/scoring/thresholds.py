"""Where to cut a probability into yes and no, and how well a cut does."""

import math
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from labelcurve.corpus.corpus import Flags
from labelcurve.corpus.counts import counted
from labelcurve.scoring.calibration import calibration_error
from labelcurve.scoring.precision import Numbers, precision_recall_f1
from labelcurve.settings import StrictSettings

FEWEST_POSITIVES = 10
EVEN_ODDS = 0.5


class Goal(StrictSettings):
    """A recall or a precision to reach; with neither, the best F1."""

    recall: float | None = Field(None, gt=0, lt=1)
    precision: float | None = Field(None, gt=0, lt=1)

    @model_validator(mode="after")
    def _at_most_one(self) -> Self:
        if self.recall and self.precision:
            raise ValueError("give recall or precision, not both")
        return self

    @property
    def stated(self) -> float | None:
        return self.recall or self.precision

    @property
    def positives_needed(self) -> int:
        """With fewer, even a flawless result would not show the stated rate at 95% confidence."""
        return max(FEWEST_POSITIVES, math.ceil(math.log(0.05, self.stated)) if self.stated else 0)


class Threshold(NamedTuple):
    value: float
    warning: str = ""  # why the held-out labels do not support it


def effective_count(weights: Numbers) -> int:
    """Kish's: how many reports of equal weight would be as informative."""
    return round(weights.sum() ** 2 / (weights**2).sum()) if len(weights) else 0


def choose_threshold(
    labels: Flags, probabilities: Numbers, goal: Goal, weights: Numbers | None = None
) -> Threshold:
    weights = np.ones(len(labels)) if weights is None else weights
    positives = effective_count(weights[labels])
    stated, needed = goal.stated, goal.positives_needed
    too_few = f"it has only {counted(positives, 'held-out positive')}, and needs {needed}"
    warning = too_few if positives < needed else ""
    if not positives or (warning and not stated):
        return Threshold(EVEN_ODDS, warning)
    cuts = np.unique(probabilities[labels])[::-1]
    order = np.argsort(-probabilities, kind="stable")
    last = np.searchsorted(-probabilities[order], -cuts, side="right") - 1
    found = np.cumsum((weights * labels)[order])[last]
    recall, precision = found / found[-1], found / np.cumsum(weights[order])[last]
    point = int(np.argmax(recall * precision / (recall + precision)))
    if goal.recall:
        point = int(np.argmax(recall >= goal.recall))
    elif goal.precision and not (precision >= goal.precision).any():
        warning = f"no threshold reaches a precision of {goal.precision}, so it has the best F1"
    elif goal.precision:
        point = int(np.flatnonzero(precision >= goal.precision)[-1])
        flagged = effective_count(weights[probabilities >= cuts[point]])
        if flagged < needed and not warning:
            warning = f"it flags only {counted(flagged, 'held-out report')}, and needs {needed}"
    lowest_flagged = cuts[point]
    next_below = probabilities[probabilities < lowest_flagged].max(initial=0)
    return Threshold(float(lowest_flagged + next_below) / 2, warning)


def decision_scores(labels: Flags, decisions: Flags, probabilities: Numbers) -> tuple[float, ...]:
    """Precision, recall, F1, Brier score and calibration error; NaN where undefined."""
    if not len(labels):
        return (np.nan,) * 5
    brier = float(np.mean((probabilities - labels) ** 2))
    return *precision_recall_f1(labels, decisions), brier, calibration_error(labels, probabilities)
