"""How many reads a goal needs, found by simulating the sample before anyone reads it."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from labelcurve.core.corpus import Flags
from labelcurve.core.errors import UserError
from labelcurve.evaluation.verification.measures import Interval, measures
from labelcurve.evaluation.verification.output import Output
from labelcurve.evaluation.verification.ratios import Design, share
from labelcurve.evaluation.verification.strata import Scored, Strata, stratify
from labelcurve.evaluation.verification.totals import Counts, Tally, Values

POWER = 0.8
DRAWS, ACCURACY_DRAWS = 1000, 101
FEWEST_READS = 20
USUAL_READS = 300


@dataclass(frozen=True)
class Goal:
    """For the sensitivity or the precision, a bound to beat. Otherwise a margin, which is half the
    width of the interval. The accuracy is that of a choice or a number.
    """

    measure: Literal["prevalence", "sensitivity", "precision", "accuracy"]
    value: float
    unread_share: float = 1  # of the archive. The rest is known, and adds nothing to a margin

    def __post_init__(self) -> None:
        if self.measure not in ("prevalence", "sensitivity", "precision", "accuracy"):
            raise UserError("A goal is for the prevalence, sensitivity, precision or accuracy.")
        if not 0 < self.value < 1:
            raise UserError(f"The goal for the {self.measure} must be between 0 and 1.")

    def margin(self, draws: Interval) -> float:
        return self.unread_share * float(np.median(draws.high - draws.low)) / 2

    def is_met(self, draws: Interval) -> bool:
        if self.measure == "prevalence":
            return bool(self.margin(draws) <= self.value)
        return bool(np.mean(draws.low > self.value) >= POWER)


@dataclass(frozen=True)
class Expected:
    """How well the labeler is thought to do on a finding, as from held-out labels."""

    sensitivity: float
    precision: float

    def __post_init__(self) -> None:
        if not (0 < self.sensitivity <= 1 and 0 < self.precision <= 1):
            raise UserError("An expected sensitivity or precision must be above 0 and at most 1.")


class Plan(NamedTuple):
    label: str
    expected: float  # the value of the goal's measure that the plan assumes
    reads: int | None  # None if the goal is out of reach
    reason: str  # why it is
    instead: str = ""  # what fewer reads can show, if the goal takes too many


def plan_reads(
    output: pd.DataFrame,
    goal: Goal,
    *,
    findings: Sequence[str] | None = None,
    expected: Mapping[str, Expected] | None = None,
    most_reads: int = 10_000,
    affordable: int | None = None,
) -> list[Plan]:
    """The size at which one sample for all `findings` meets the goal, for each of them.

    A finding without an entry in `expected` has its probabilities taken as calibrated.
    """
    archive = Output(output)
    names, expected = archive.findings(findings), expected or {}
    unknown = [name for name in expected if not archive.is_finding(name)]
    if unknown:
        raise UserError(f"The output has no finding {', '.join(unknown)}.")
    if most_reads < 1:
        raise UserError("The most reads to plan for must be 1 or more.")
    strata = stratify([archive.scored(name) for name in sorted(names)])
    plans = []
    for name in names:
        scored, calibrated = archive.scored(name), archive.has_probabilities(name)
        if name not in expected and not calibrated:
            raise UserError(
                f"The output has no probabilities for {name}, so a plan needs the sensitivity "
                "and precision that you expect."
            )
        chances = scored.scores.astype(float) if calibrated else np.full(len(archive), 0.5)
        if name in expected and scored.flags.any():
            chances = _adjusted(scored, chances, expected[name])
        elif not calibrated:
            plans.append(Plan(name, np.nan, None, "Nothing is flagged, so nothing is known."))
            continue
        table = true_counts(strata, scored.flags, chances)
        plan = plan_for(name, goal, strata, table, most_reads)
        half = len(archive) // 2
        if not np.isnan(plan.expected) and (plan.reads or np.inf) > min(affordable or half, half):
            reads = min(affordable or USUAL_READS, half)
            plan = plan._replace(instead=_what_reads_show(goal, strata, table, reads))
        plans.append(plan)
    return plans


def plan_accuracy(
    label: str,
    margin: float,
    strata: Strata,
    asked: Flags,
    accuracy: float,
    most_reads: int = 10_000,
) -> Plan:
    """For a choice or a number, whose errors are taken to fall evenly where it is `asked`."""
    if not asked.any():
        return Plan(label, np.nan, None, "Its condition is not expected to hold in any report.")
    shares = np.bincount(strata.of_report, asked) / strata.sizes

    def suffice(n: int) -> bool:
        rng, widths = np.random.default_rng(0), []
        design = Design(strata.sizes, np.repeat(np.arange(len(shares)), strata.allocate(n)))
        for _ in range(ACCURACY_DRAWS):
            found = share(design, rng.random(n) < shares[design.strata], rng.random(n) < accuracy)
            widths.append(found.high - found.low)
        return bool(np.median(widths) / 2 <= margin)

    most = min(most_reads, len(asked))
    sizes = range(min(FEWEST_READS, most), most + 1)
    at = bisect_left(sizes, True, key=suffice)
    if at == len(sizes):
        return Plan(label, accuracy, None, f"It would take more than {most:,} reads.")
    return Plan(label, accuracy, sizes[at], "")


def _what_reads_show(goal: Goal, strata: Strata, table: Counts, reads: int) -> str:
    if reads < FEWEST_READS:
        return ""
    draws = measures(simulate(strata, table, reads, DRAWS))[goal.measure]
    if goal.measure == "prevalence":
        return f"{reads:,} reads should give a margin of {goal.margin(draws):.3f}."
    bound = np.floor(100 * np.quantile(np.nan_to_num(draws.low), 1 - POWER)) / 100
    return f"{reads:,} reads should show a {goal.measure} above {bound:.2f}."


def _adjusted(scored: Scored, chances: Values, expected: Expected) -> Values:
    """Shift the log-odds on each side of the threshold until they give the expected counts."""
    found = expected.precision * scored.flags.sum()
    missed = found * (1 / expected.sensitivity - 1)
    adjusted = np.empty_like(chances)
    for side, total in ((scored.flags, found), (~scored.flags, missed)):
        adjusted[side] = _shifted(logit(chances[side].clip(1e-4, 1 - 1e-4)), total)
    return adjusted


def _shifted(logits: Values, total: float) -> Values:
    if not 0.01 < total < len(logits) - 0.01:
        return np.full(len(logits), float(total > 0.01))
    return expit(logits + brentq(lambda by: expit(logits + by).sum() - total, -50, 50, xtol=1e-4))


def true_counts(strata: Strata, flags: Flags, chances: Values | Flags) -> Counts:
    """The archive's expected reports by flag, stratum and true answer."""
    cells, count = strata.cells(flags), 2 * len(strata.sizes)
    # Rounding the running sum keeps many small expectations from all becoming zero.
    running = np.floor(np.cumsum(np.bincount(cells, chances, minlength=count)) + 0.5)
    sizes = np.bincount(cells, minlength=count)
    positive = np.minimum(np.diff(running, prepend=0).astype(np.int64), sizes)
    return np.stack([sizes - positive, positive], -1).reshape(2, -1, 2)


def simulate(strata: Strata, table: Counts, n: int, draws: int, seed: int = 0) -> Tally:
    """The tallies of many samples of `n` from an archive with these `true_counts`."""
    rng = np.random.default_rng(seed)
    each_stratum = [
        rng.multivariate_hypergeometric(table[:, stratum].ravel(), reads, draws).reshape(-1, 2, 2)
        for stratum, reads in enumerate(strata.allocate(n))
    ]
    counts = np.stack(each_stratum, 2)
    return Tally(table.sum(-1), counts.sum(-1), counts[..., 1])


def plan_for(label: str, goal: Goal, strata: Strata, table: Counts, most_reads: int) -> Plan:
    sizes = table.sum(-1)
    value = float(measures(Tally(sizes, sizes, table[..., 1]))[goal.measure].estimate)
    if np.isnan(value):
        return Plan(label, value, None, f"No report is expected to count towards a {goal.measure}.")
    if goal.measure != "prevalence" and value <= goal.value:
        reason = f"The {goal.measure} is expected to be {value:.3f}, not above {goal.value:g}."
        return Plan(label, value, None, reason)

    def suffice(n: int) -> bool:
        return goal.is_met(measures(simulate(strata, table, n, DRAWS))[goal.measure])

    most = min(most_reads, int(sizes.sum()))
    if not suffice(most):
        return Plan(label, value, None, f"It would take more than {most:,} reads.")

    def step_down(reads: int, step: float) -> int:
        while (fewer := int(reads * step)) >= FEWEST_READS and suffice(fewer):
            reads = fewer
        return reads

    # With few errors the chance of success rises and falls as reads are added, so the fine search
    # starts well above the rough answer, and stops before the first size that fails.
    return Plan(label, value, step_down(min(2 * step_down(most, 0.7), most), 0.95), "")
