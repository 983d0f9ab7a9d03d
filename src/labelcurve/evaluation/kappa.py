"""Kappa and positive agreement, with intervals. docs/statistics.md gives the method."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from labelcurve.core.corpus import Numbers
from labelcurve.core.findings import YES, Finding
from labelcurve.evaluation.estimate import middle_95

BLOCKS, DRAWS_IN_BLOCK = 8, 500
COMMONEST = 5  # of the numbers given, those that the one further report may have

# What two sides answered on one report. If both are one panel, the second is empty.
Sides = tuple[tuple[str, ...], tuple[str, ...]]


class Interval(NamedTuple):
    """NaN where undefined."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan

    def minus(self, other: "Interval") -> "Interval":
        """Newcombe's method, which is too wide rather than too narrow for estimates that covary."""
        gap = self.value - other.value
        below = np.hypot(self.value - self.low, other.high - other.value)
        above = np.hypot(self.high - self.value, other.value - other.low)
        return Interval(gap, gap - below, gap + above)


class Scale(NamedTuple):
    values: tuple[str, ...]
    distances: Numbers  # between each two
    is_yes_or_no: bool

    @classmethod
    def of(cls, finding: Finding, given: Counter[str]) -> "Scale":
        """Between ordered choices, the number of cuts on which they differ: linear weights.

        Each number that was given is a category. `not stated` is as far from a choice as any is.
        """
        others = [value for value, _ in given.most_common() if value not in finding.values]
        if len(finding.values) + len(others) < 2:
            others.append("")  # so that there is something to disagree on
        values = (*finding.values, *others)
        ranks, listed = np.arange(len(values)), len(finding.values)
        steps = np.abs(ranks[:, None] - ranks).astype(float)
        distances = np.sign(steps)
        if finding.ordered:
            distances *= listed - 1
            distances[:listed, :listed] = steps[:listed, :listed]
        return cls(values, distances, finding.kind == "yes/no")


def agreement_of(finding: Finding, reports: Iterable[Sides]) -> tuple[Interval, Interval]:
    """Kappa and positive agreement: Cohen's between two sides, Fleiss' within a panel.

    The intervals are a Bayesian bootstrap of the reports. Resamples hold only what was seen, so the
    lower end allows for one more disagreement, and the upper end for one more agreement.
    """
    seen = Counter((tuple(sorted(first)), tuple(sorted(second))) for first, second in reports)
    if not seen:
        return Interval(), Interval()
    kinds = sorted(seen)
    scale = Scale.of(finding, Counter(value for kind in kinds for side in kind for value in side))
    observed = _terms(scale, kinds)
    counts = np.array([seen[kind] for kind in kinds], dtype=float)
    pairs = list(product(finding.values or scale.values[:COMMONEST], repeat=2))
    random, ends = np.random.default_rng(0), []
    for end, agreeing in enumerate((False, True)):
        unseen: list[Sides] = [
            ((a,), (b,)) if kinds[0][1] else ((a, b), ()) for a, b in pairs if (a == b) == agreeing
        ]
        terms = np.vstack([observed, _terms(scale, unseen)])
        shapes = np.append(counts, np.full(len(unseen), 1 / len(unseen)))
        weights = (random.gamma(shapes, size=(DRAWS_IN_BLOCK, len(shapes))) for _ in range(BLOCKS))
        ends.append(middle_95(np.vstack([_measures(scale, w, terms) for w in weights]))[end])
    values = _measures(scale, counts[None], observed)[0]
    # These pass NaN on, so an undefined value has no interval.
    table = np.transpose([values, np.minimum(ends[0], values), np.maximum(ends[1], values)])
    return Interval(*table[0].tolist()), Interval(*table[1].tolist())


def _terms(scale: Scale, reports: Sequence[Sides]) -> Numbers:
    """A row a report: the mean distance between its pairs of answers, then each side's shares."""
    distances, rows = scale.distances, []
    for first, second in reports:
        one, other = (
            np.array([side.count(value) for value in scale.values]) / len(side)
            for side in (first, second or first)
        )
        # Within a panel, nobody is paired with themselves.
        pairs = 1 if second else len(first) / (len(first) - 1)
        rows.append(np.hstack([pairs * one @ distances @ other, one, other]))
    return np.array(rows)


def _measures(scale: Scale, weights: Numbers, terms: Numbers) -> Numbers:
    """Kappa and positive agreement, for each row of weights."""
    means = weights @ terms / weights.sum(axis=1, keepdims=True)
    distance, (one, other) = means[:, 0], np.hsplit(means[:, 1:], 2)
    by_chance = (one @ scale.distances * other).sum(axis=1)
    said_yes = (one + other)[:, scale.values.index(YES)] if scale.is_yes_or_no else np.nan
    with np.errstate(invalid="ignore"):
        return np.column_stack([1 - distance / by_chance, 1 - distance / said_yes])
