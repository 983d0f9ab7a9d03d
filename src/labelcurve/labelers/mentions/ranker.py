"""A softmax over a report's candidates, fitted so that those that give the expert's answer win.

Nobody marks which words gave an answer, so the likelihood adds up all that could have.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from labelcurve.labelers.mentions.candidates import Candidates
from labelcurve.labelers.mentions.context import Features
from labelcurve.labelers.mentions.priors import addend_weights, mention_weights
from labelcurve.labelers.mentions.question import Question
from labelcurve.labelers.mentions.totals import Floats, TotalLikelihood, total_distribution
from labelcurve.labelers.mentions.weights import Block, Weights, shared_features

# The standard deviation of each weight around its prior.
RIVAL_SPREAD, ADDEND_SPREAD, CLUE_SPREAD = 1.1, 0.5, 0.35
MIN_PATIENTS = 3
_STRAY_NUMBER = 0.03  # the chance of any one number, if the answer is not in the text
_ITERATIONS = 40


class Example(NamedTuple):
    candidates: Candidates
    answer: float  # a number or the position of a choice; NaN for `not stated`
    patient: str


class Ranking(NamedTuple):
    """For one report. The chances from `mentions` to `derived` sum to 1."""

    mentions: Floats
    unstated: float
    elsewhere: float
    derived: float  # that the answer is a total, or an inferred choice
    hints: Floats  # if it is inferred, the chance of each hint and choice
    addends: Floats  # the chance that each is part of the total
    totals: Floats  # the distribution of the total


@dataclass(frozen=True)
class Ranker:
    rivals: Weights
    addends: Weights
    clues: Weights  # a column a choice

    @classmethod
    def fit(
        cls, question: Question, examples: Sequence[Example], min_patients: int = MIN_PATIENTS
    ) -> Self:
        found = [each.candidates for each in examples]
        patients = [each.patient for each in examples]

        def block(rows: list[list[Features]], prior: Features, spread: float) -> Block:
            names = sorted({*prior, *shared_features(rows, patients, min_patients)})
            return Block(rows, names, prior, spread)

        rivals = block([each.rivals for each in found], mention_weights(question), RIVAL_SPREAD)
        counts = [[addend.features for addend in each.addends] for each in found]
        addends = block(counts, addend_weights(question), ADDEND_SPREAD)
        clues = block([each.clues for each in found], {}, CLUE_SPREAD)
        loss = _Loss(question, examples, rivals, addends, clues)
        moves = np.zeros(loss.size)
        if examples:
            options = {"maxiter": _ITERATIONS, "ftol": 1e-4}
            moves = minimize(loss, moves, jac=True, method="L-BFGS-B", options=options).x
        blocks = zip((rivals, addends, clues), loss.split(moves), strict=True)
        return cls(*(each.weights(own) for each, own in blocks))

    def rank(self, question: Question, found: Candidates) -> Ranking:
        scores = self.rivals.scores(found.rivals)
        if not (question.may_be_total or found.hints):
            scores[-1] = -np.inf
        mentions, hints = np.split(scores[:-3], [len(found.mentions)])
        chances = softmax(np.concatenate([mentions, scores[-3:]]))
        inferred = self.clues.scores(found.clues)
        if found.hints:
            inferred = softmax(hints)[:, None] * softmax(inferred[:-1] + inferred[-1], axis=1)
        included = expit(self.addends.scores([each.features for each in found.addends]))
        counts = np.array([each.value for each in found.addends], dtype=np.intp)
        unstated, elsewhere, derived = chances[-3:].tolist()
        totals = total_distribution(counts, included)
        return Ranking(chances[:-3], unstated, elsewhere, derived, inferred, included, totals)


class _Loss:
    """The negative log posterior of the moves, and its gradient."""

    def __init__(
        self,
        question: Question,
        examples: Sequence[Example],
        rivals: Block,
        addends: Block,
        clues: Block,
    ) -> None:
        self._blocks, self._question = (rivals, addends, clues), question
        self._widths = (1, 1, max(1, len(question.choices)))
        self._sizes = [len(b.names) * n for b, n in zip(self._blocks, self._widths, strict=True)]
        self.size = sum(self._sizes)
        answers = np.array([each.answer for each in examples])
        self._gives = np.array([chance for each in examples for chance in self._fixed(each)])
        self._is_hint = np.isnan(self._gives)
        self._firsts = np.searchsorted(rivals.reports, np.arange(len(examples)))
        self._totals = np.searchsorted(rivals.reports, np.arange(len(examples)), "right") - 1
        self._is_last_clue = np.diff(clues.reports, append=-1) != 0
        hinting = clues.reports[~self._is_last_clue]
        self._hinted = answers[hinting, None] == np.arange(self._widths[2])
        self._hinting, self._first_hints, self._of_hint = np.unique(
            hinting, return_index=True, return_inverse=True
        )
        counts = [addend.value for each in examples for addend in each.candidates.addends]
        self._total = TotalLikelihood(np.array(counts, dtype=np.intp), addends.reports, answers)

    def _fixed(self, example: Example) -> list[float]:
        """The chance that each rival gives the answer. That of the last is fitted."""
        found, answer, _ = example
        choices = self._question.choices
        return [
            *(float(np.isclose(each.value, answer)) for each in found.mentions),
            *(np.nan for _ in found.hints),
            float(np.isnan(answer)),
            1 / (len(choices) + 1) if choices else _STRAY_NUMBER,
            0.0,
        ]

    def split(self, moves: Floats) -> list[Floats]:
        parts = np.split(moves, np.cumsum(self._sizes)[:-1])
        return [part.reshape(-1, width) for part, width in zip(parts, self._widths, strict=True)]

    def __call__(self, moves: Floats) -> tuple[float, Floats]:
        rivals, addends, clues = self._blocks
        scores, included, inferred = map(Block.scores, self._blocks, self.split(moves))
        scores, included, is_last = scores[:, 0], expit(included[:, 0]), self._is_last_clue
        inferred = softmax(inferred[~is_last] + inferred[is_last][self._of_hint], axis=1)

        gives = self._gives.copy()
        hints = self._is_hint
        by_hints, of_hints, shares = self._inference(scores[hints], inferred)
        scores[hints], gives[hints] = -np.inf, 0
        slopes = np.zeros(len(included))
        if self._question.may_be_total:
            gives[self._totals], slopes = self._total(included)
        else:
            scores[np.delete(self._totals, self._hinting)] = -np.inf
            gives[self._totals[self._hinting]] = by_hints
        chances = np.exp(scores - np.maximum.reduceat(scores, self._firsts)[rivals.reports])
        chances /= np.add.reduceat(chances, self._firsts)[rivals.reports]
        likelihoods = np.add.reduceat(chances * gives, self._firsts) + 1e-9

        credit = chances / likelihoods[rivals.reports]
        by_rival = chances - credit * gives
        by_addend = -credit[self._totals][addends.reports] * slopes * included * (1 - included)
        loss = moves @ moves / 2 - np.log(likelihoods).sum()

        by_clue = np.zeros((len(is_last), self._widths[2]))
        if len(is_last):
            # A report that names its choice also teaches how to infer it where none is named.
            loss -= np.log(by_hints).sum()
            weights = 1 + (credit * gives)[self._totals[self._hinting]][self._of_hint]
            weights *= self._hinted.any(axis=1)  # `not stated` teaches no choice
            by_rival[hints] = weights * (of_hints - shares)
            by_clue[~is_last] = (weights * shares)[:, None] * (inferred - self._hinted)
            by_clue[is_last] = np.add.reduceat(by_clue[~is_last], self._first_hints)
        gradients = [
            rivals.gradient(by_rival[:, None]),
            addends.gradient(by_addend[:, None]),
            clues.gradient(by_clue),
        ]
        return loss, moves + np.concatenate(gradients)

    def _inference(self, scores: Floats, inferred: Floats) -> tuple[Floats, Floats, Floats]:
        """By report, the chance of inferring its answer. By hint, its chance and its credit."""
        if not len(scores):
            return scores, scores, scores
        chances = np.exp(scores - np.logaddexp.reduceat(scores, self._first_hints)[self._of_hint])
        right = chances * ((inferred * self._hinted).sum(axis=1) + 1e-9)
        likelihoods = np.add.reduceat(right, self._first_hints)
        return likelihoods, chances, right / likelihoods[self._of_hint]
