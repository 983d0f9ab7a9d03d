"""Weigh the ranker against a model of the whole report, and calibrate the result.

It is a softmax over a report's options, fitted on predictions for reports that neither had seen.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from labelcurve.core.findings import Finding, Probabilities
from labelcurve.core.predictions import Prediction
from labelcurve.labelers.mentions.context import Features
from labelcurve.labelers.mentions.number_mentions import size_feature
from labelcurve.labelers.mentions.options import Option
from labelcurve.labelers.mentions.totals import Floats
from labelcurve.labelers.mentions.weights import Block, Weights

CHOICE_SPREAD, NUMBER_SPREAD = 0.15, 0.4  # of each weight around its prior
_PRIOR: Features = {"ranker": 1.0, "classifier": 0.3, "classifier where unnamed": 0.7}
_NUMBER_PRIOR: Features = {"ranker": 1.0, "named and added up": 0.5, "only added up": 0.6}
_LEAST = 1e-4
_NEVER = -50.0  # the score of `not stated`, for a choice that no reader has answered so
_SURE_ENOUGH = 1e-3


@dataclass(frozen=True)
class Blend:
    weights: Weights

    @classmethod
    def start(cls, finding: Finding, answers: Sequence[float | None] = ()) -> Self:
        prior = _prior(finding, answers)
        return cls(Weights.named(prior, np.array(list(prior.values()))))

    @classmethod
    def fit(
        cls,
        finding: Finding,
        listed: Sequence[Sequence[Option]],
        others: Probabilities | None,
        answers: Sequence[float | None],
    ) -> Self:
        """`others` has the other model's chance of each choice, and last that of `not stated`."""
        prior = _prior(finding, answers)
        rows = _rows(finding, listed, others)
        names = sorted({*prior, *(name for own in rows for row in own for name in row)})
        block = Block(rows, names, prior, CHOICE_SPREAD if finding.choices else NUMBER_SPREAD)
        firsts = np.searchsorted(block.reports, np.arange(len(rows)))
        right = firsts + np.array(list(map(_place, listed, answers)), dtype=np.intp)

        def loss(moves: Floats) -> tuple[float, Floats]:
            scores = block.scores(moves[:, None])[:, 0]
            logs = scores - np.logaddexp.reduceat(scores, firsts)[block.reports]
            errors = np.exp(logs)
            errors[right] -= 1
            return moves @ moves / 2 - logs[right].sum(), moves + block.gradient(errors[:, None])

        moves = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
        return cls(block.weights(moves[:, None]))

    def predict(
        self,
        finding: Finding,
        listed: Sequence[Sequence[Option]],
        others: Probabilities | None = None,
    ) -> Prediction:
        """The chances of the choices fall short of 1 by that of `not stated`."""
        answers = np.full(len(listed), np.nan)
        probabilities = np.zeros((len(listed), len(finding.choices) or 1))
        for row, features in enumerate(_rows(finding, listed, others)):
            chances = softmax(self.weights.scores(features))[: len(listed[row])]
            best = int(chances.argmax())
            if listed[row][best].value is not None:
                answers[row] = listed[row][best].value
            probabilities[row] = chances[:-1] if finding.choices else chances[best]
        return Prediction(answers, probabilities)


def _prior(finding: Finding, answers: Sequence[float | None]) -> Features:
    if not finding.choices:
        return _NUMBER_PRIOR
    if answers and None not in answers:
        return _PRIOR | {"not stated": _NEVER}
    return _PRIOR


def _place(listed: Sequence[Option], answer: float | None) -> int:
    """After the last option if it is none of them."""
    for at, option in enumerate(listed):
        if option.value is None or answer is None:
            if option.value is answer:
                return at
        elif math.isclose(option.value, answer):
            return at
    return len(listed)


def _rows(
    finding: Finding, listed: Sequence[Sequence[Option]], others: Probabilities | None
) -> list[list[Features]]:
    if not finding.choices:
        return list(map(_number_rows, listed))
    if others is None:
        others = np.ones((len(listed), len(finding.choices) + 1))
    return list(map(_choice_rows, listed, others))


def _choice_rows(listed: Sequence[Option], other: Floats) -> list[Features]:
    elsewhere = 1 - sum(each.named + each.derived for each in listed)
    unnamed = 1 - sum(each.named for each in listed[:-1])
    rows = []
    for option, chance in zip(listed, np.log(other + _SURE_ENOUGH).tolist(), strict=True):
        own = option.named + option.derived + max(elsewhere, 0) / len(listed)
        ranker = math.log(own + _LEAST)
        row = {"ranker": ranker, "ranker where unnamed": ranker * unnamed}
        row |= {"classifier": chance, "classifier where unnamed": chance * unnamed}
        row["not stated" if option.value is None else f"choice {option.value:g}"] = 1
        rows.append(row)
    if not listed[-1].named:  # `not stated` is one of the choices
        rows[-1] = {"ranker": _NEVER}
    return rows


def _number_rows(listed: Sequence[Option]) -> list[Features]:
    """And one for any other number."""
    rows = []
    for option in listed:
        row = {"ranker": math.log(option.named + option.derived + _LEAST)}
        if option.value is None:
            row["not stated"] = 3
        else:
            row["named and added up"] = 3 * (option.named * option.derived) ** 0.25
            row["only added up"] = option.derived / (option.named + option.derived + _LEAST)
            row[size_feature(option.value)] = 1
            row["is zero"] = 3 * float(option.value == 0)
        rows.append(row)
    rest = 1 - sum(each.named + each.derived for each in listed)
    return [*rows, {"ranker": math.log(max(rest, 0) + 0.01), "another number": 2}]
