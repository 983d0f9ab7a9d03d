"""A report's likeliest answers to one question, each with its support and its place in the text."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from labelcurve.core.findings import NOT_STATED
from labelcurve.labelers.mentions.candidates import Candidates
from labelcurve.labelers.mentions.context import Mention
from labelcurve.labelers.mentions.question import Question
from labelcurve.labelers.mentions.ranker import Ranking

MOST_NUMBERS = 6

Span = tuple[int, int]


class Option(NamedTuple):
    value: float | None  # a number or the position of a choice; None for `not stated`
    named: float  # the chance that the ranker gives it through mentions
    derived: float  # and as a total, or by inference from other words
    span: Span | None = None


def options(question: Question, found: Candidates, ranking: Ranking) -> list[Option]:
    """Every choice in order, or the likeliest numbers, and last `not stated`."""
    named: defaultdict[float, float] = defaultdict(float)
    best: dict[float, tuple[float, Span]] = {}
    for mention, chance in zip(found.mentions, ranking.mentions.tolist(), strict=True):
        named[mention.value] += chance
        if mention.value not in best or chance > best[mention.value][0]:
            best[mention.value] = (chance, (mention.start, mention.end))
    derived = _inferred(question, found, ranking) if question.choices else _totals(found, ranking)

    listed = []
    for value in {*named, *derived}:
        chance, place = derived.get(value, (0.0, None))
        if value in best and (named[value] >= chance or place is None):
            place = best[value][1]
        listed.append(Option(float(value), named[value], chance, place))
    if not question.choices:
        listed = [each for each in listed if question.finding.in_range(each.value or 0)]
        listed.sort(key=lambda each: (-each.named - each.derived, each.value))
        return [*listed[:MOST_NUMBERS], Option(None, ranking.unstated, 0)]
    listed.sort(key=lambda each: each.value or 0)
    if not question.finding.choice(NOT_STATED):
        return [*listed, Option(None, ranking.unstated, 0)]
    at = question.choices.index(question.finding.read(NOT_STATED))
    listed[at] = listed[at]._replace(named=listed[at].named + ranking.unstated)
    return [*listed, Option(None, 0, 0)]


def _inferred(
    question: Question, found: Candidates, ranking: Ranking
) -> dict[float, tuple[float, Span | None]]:
    if not found.hints:
        return dict.fromkeys(range(len(question.choices)), (0.0, None))
    return {
        choice: (ranking.derived * chances.sum(), _around([found.hints[chances.argmax()]]))
        for choice, chances in enumerate(ranking.hints.T)
    }


def _totals(found: Candidates, ranking: Ranking) -> dict[float, tuple[float, Span | None]]:
    if not ranking.derived:
        return {}
    likeliest = np.argsort(-ranking.totals, kind="stable")[:MOST_NUMBERS].tolist()
    return {
        total: (ranking.derived * ranking.totals[total], _around(_parts(total, found, ranking)))
        for total in likeliest
        if ranking.totals[total]
    }


def _parts(total: int, found: Candidates, ranking: Ranking) -> list[Mention]:
    """The likeliest counts that add up to the total."""
    odds = np.log(ranking.addends + 1e-12) - np.log1p(-ranking.addends + 1e-12)
    best = np.full(total + 1, -math.inf)
    best[0] = 0
    taken = np.zeros((len(found.addends), total + 1), dtype=bool)
    for at, addend in enumerate(found.addends):
        count = int(addend.value)
        if count <= total:
            with_it = best[: total + 1 - count] + odds[at]
            taken[at, count:] = with_it > best[count:]
            best[count:] = np.maximum(best[count:], with_it)
    parts = []
    for at in reversed(range(len(found.addends))):
        if taken[at, total]:
            parts.append(found.addends[at])
            total -= int(found.addends[at].value)
    return parts


def _around(mentions: list[Mention]) -> Span | None:
    if not mentions:
        return None
    return min(each.start for each in mentions), max(each.end for each in mentions)
