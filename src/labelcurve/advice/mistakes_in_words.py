"""The model's mistakes in a sentence: today, and after more training labels."""

from collections.abc import Mapping, Sequence

import numpy as np

from labelcurve.advice.mistakes import Mistakes
from labelcurve.advice.standing import Standing
from labelcurve.advice.step import GainCurve
from labelcurve.curves.forecast.in_words import names_of


def should_or_may(curves: Sequence[GainCurve]) -> str:
    """A purchase's gain is promised only where no interval includes a loss."""
    return "may" if any(each.low[-1] < 0 for each in curves) else "should"


def mistakes_today(standing: Standing) -> str:
    said = [_wrong_flags(standing), _wrong_answers(standing.situation.accuracies)]
    if any(said):
        return " ".join(filter(None, said))
    if not standing.mistakes:
        return "The model stays as it is."
    return "The model made no mistake on the reports that were checked, but may on others."


def _wrong_answers(accuracies: Mapping[str, float]) -> str:
    """For the choice or number that is least often right."""
    name = min(accuracies, key=accuracies.__getitem__, default=None)
    if name is None or accuracies[name] == 1:
        return ""
    wrong = _count(100 * (1 - accuracies[name]), 0)
    return f"On {names_of([name])}, about {wrong} of each 100 of the model's answers are wrong."


def _wrong_flags(standing: Standing) -> str:
    """Those of the priority findings never stand alone, or they would pass for the model's."""
    if not np.any(list(standing.mistakes.values())):
        return ""
    missed, wrong = _total(list(standing.mistakes.values()))
    said = f"In each 1,000 reports, the model misses {missed} findings and wrongly flags {wrong}"
    named = [label for label in standing.named if label in standing.mistakes]
    if not named:
        return f"{said}."
    missed, wrong = _total([standing.mistakes[label] for label in named])
    if len(named) == len(standing.mistakes):
        return f"{said}, for {names_of(named)}."
    return f"{said}; for {names_of(named)}, {missed} and {wrong}."


def mistakes_after(standing: Standing, reports: int) -> str:
    if not standing.priority:
        return "That may raise the share of right choices and numbers."
    after = standing.after(reports)
    labels = standing.named or ["micro"]
    rows = [after[label] for label in labels if label in after and after[label].missed]
    if rows:
        what = f"cases of {names_of([row.label for row in rows])}" if standing.named else "findings"
        missed, wrong = np.sum([(row.missed, row.wrongly_flagged) for row in rows], axis=0)
        return (
            f"In each 1,000 reports, missed {what} {should_or_may(rows)} {_change(*missed)} "
            f"and wrong flags {_change(*wrong)}."
        )
    rows = [after[each.label] for each in standing.deciding if each.label in after]
    if not rows:
        return "The gain cannot be forecast yet."
    if should_or_may(rows) == "may":
        return "That may improve the model, but a loss is possible."
    return "That should improve the model."


def _total(mistakes: Sequence[Mistakes]) -> list[str]:
    return [_count(each, 1 if each < 10 else 0) for each in np.sum(mistakes, axis=0)]


def _count(mistakes: float, digits: int) -> str:
    """Only a count of none reads as 0."""
    if mistakes and not round(mistakes, digits):
        return f"{mistakes:.1g}" if mistakes >= 0.01 else "under 0.01"
    return f"{mistakes:,.{digits}f}"


def _change(before: float, after: float) -> str:
    digits = 0 if before - after >= 1 else 1
    start, end = _count(before, digits), _count(after, digits)
    return f"stay at {start}" if start == end else f"fall from {start} to {end}"
