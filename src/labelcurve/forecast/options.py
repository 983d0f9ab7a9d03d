"""The uses of an expert's time: the size of each, what it should buy, and its command."""

import math
from collections.abc import Sequence

import numpy as np

from labelcurve.corpus.counts import counted
from labelcurve.forecast.in_words import name_of
from labelcurve.forecast.sampling import MIN_POSITIVES
from labelcurve.forecast.standing import Standing
from labelcurve.forecast.step import GainCurve, Kind, Option

LARGEST_BATCH = 5000  # that `next` hands out
SMALLEST_BATCH = 20
FIRST_READS, SECOND_READS = 300, 100
SCORE = "AUC-PR, a score where 1 is perfect"


def options(standing: Standing) -> dict[Kind, Option]:
    """Each within the budget and the reports at hand. Their reasons are still to be given."""
    left = _left_in_pool(standing)
    labelled = standing.situation.reports("training") + standing.situation.added
    reread = max((each.reports for each in standing.situation.second_reads.values()), default=0)
    training = _within(standing, training_wanted(standing), left)
    testing = _within(standing, _testing_wanted(standing), left)
    verified, pool = standing.situation.verified_reads, standing.situation.audit.get("pool_reports")
    verifying = _within(standing, max(verified, FIRST_READS), (pool or 0) - verified)
    second = _within(standing, SECOND_READS, labelled - reread)
    offers: dict[Kind, tuple[int, str]] = {
        "train": (training, _training_buys(standing, training)),
        "test": (testing, _testing_buys(standing, testing)),
        "verify": (verifying, _verifying_buys(verified, verifying)),
        "second-read": (second, "That should show which of the model's mistakes are the labels'."),
        "nothing": (0, _today(standing)),
    }
    return {kind: _option(standing, kind, *offer) for kind, offer in offers.items()}


def _option(standing: Standing, kind: Kind, reports: int, buys: str) -> Option:
    hours, money = standing.settings.hours(reports), standing.settings.money(reports)
    if not reports:
        return Option(kind, 0, 0, 0, buys if kind == "nothing" else "", "", "")
    needs_file = kind != "second-read" and not standing.situation.has_pool
    words = ["labelcurve next", *["UNLABELLED.csv"] * needs_file]
    words += [*[f"--for {kind}"] * (kind != "train"), f"-n {reports}"]
    return Option(kind, reports, hours, money, buys, " ".join(words), "")


def _left_in_pool(standing: Standing) -> int | None:
    """None without a pool: the user then names a file, of any size."""
    situation = standing.situation
    if not situation.has_pool:
        return None
    taken = situation.added + situation.audit.get("test_batch_reports", 0)
    return situation.audit.get("pool_reports", 0) - taken


def _within(standing: Standing, wanted: int, at_hand: int | None) -> int:
    limits = (wanted, at_hand, standing.settings.affordable, LARGEST_BATCH)
    return max(0, min(limit for limit in limits if limit is not None))


def needed_for_goal(standing: Standing) -> dict[str, int]:
    """The further reports for each priority finding that can reach the goal and has not."""
    goals = ((each.label, standing.goals.get(each.label)) for each in standing.deciding)
    return {
        label: goal.more_reports
        for label, goal in goals
        if goal and goal.status == "within reach" and goal.more_reports
        if not standing.limited_by_labels(label)
    }


def training_wanted(standing: Standing) -> int:
    """What the goal needs, or else as many again: a curve says little of smaller steps."""
    return max(SMALLEST_BATCH, max(needed_for_goal(standing).values(), default=standing.today))


def _training_buys(standing: Standing, reports: int) -> str:
    after = standing.after(reports)
    counted_in = [after[label] for label in standing.counted_in_mistakes() if label in after]
    if not (rows := [each for each in counted_in if each.missed]):
        if not (rows := [after[each.label] for each in standing.deciding if each.label in after]):
            return "The gain cannot be forecast yet."
        if should_or_may(rows) == "may":
            return "That may improve the model, but a loss is possible."
        return "That should improve the model."
    missed, wrong = np.sum([(each.missed, each.wrongly_flagged) for each in rows], axis=0)
    return (
        f"In each 1,000 reports, missed findings {should_or_may(rows)} {_change(*missed)} "
        f"and wrong flags {_change(*wrong)}."
    )


def should_or_may(curves: Sequence[GainCurve]) -> str:
    """A purchase's gain is promised only where no interval includes a loss."""
    return "may" if any(round(each.low[-1], 3) < 0 for each in curves) else "should"


def _change(before: float, after: float) -> str:
    digits = 0 if before - after >= 1 else 1
    start, end = f"{before:,.{digits}f}", f"{after:,.{digits}f}"
    return f"stay at {start}" if start == end else f"fall from {start} to {end}"


def _today(standing: Standing) -> str:
    labels, mistakes = standing.counted_in_mistakes(), standing.mistakes.items()
    if not (own := [each for label, each in mistakes if labels == ["micro"] or label in labels]):
        return "The model stays as it is."
    missed, wrong = (f"{x:,.{int(x < 10)}f}" for x in np.sum(own, axis=0))
    return f"In each 1,000 reports, the model misses {missed} findings and wrongly flags {wrong}."


def _tested(standing: Standing) -> int:
    """People's test reports; a machine's labels are no evidence."""
    situation = standing.situation
    return min(situation.reports("test", standing.test_set), situation.reports("test"))


def _testing_wanted(standing: Standing) -> int:
    """Enough for the rarest finding's forecast, and at most as many again."""
    tested = _tested(standing)
    fewest = min((each.test_positives for each in standing.findings), default=0)
    if tested and 0 < fewest < MIN_POSITIVES:
        # With half as many positives again, since their number is left to chance.
        tested = min(tested, math.ceil(tested * (1.5 * MIN_POSITIVES / fewest - 1)))
    return max(tested, FIRST_READS)


def _testing_buys(standing: Standing, reports: int) -> str:
    if not (tested := _tested(standing)) or not standing.findings:
        return "That should show how often the model is right."
    rarest = min(standing.findings, key=lambda each: each.test_positives)
    found = rarest.test_positives
    if found < MIN_POSITIVES < (expected := round(found * (1 + reports / tested))):
        return (
            f"That should raise the test examples of {name_of(rarest.label)} to about {expected}."
        )
    return _narrows(tested, reports)


def _verifying_buys(verified: int, reports: int) -> str:
    if verified:
        return _narrows(verified, reports)
    return "That should show how common each finding is, and how often the model is right."


def _narrows(before: int, more: int) -> str:
    share = 1 - math.sqrt(before / (before + more))
    return f"That should narrow the margins of error by about {share:.0%}."


def opening(option: Option, first_labels: bool) -> str:
    """The step as an order, without its cost."""
    reports = counted(option.reports, "report")
    more = reports if first_labels else reports.replace(" ", " more ")
    return {
        "train": f"Label {more} for training",
        "test": f"Label {reports} for testing",
        "verify": f"Check the model on {reports} from the archive",
        "second-read": f"Have a second reader label {reports}",
        "nothing": "Buy no more labels for now",
    }[option.kind]
