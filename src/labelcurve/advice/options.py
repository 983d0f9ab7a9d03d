"""The uses of an expert's time: the size of each, what it should buy, and its command."""

import math

from labelcurve.advice.mistakes_in_words import mistakes_after, mistakes_today
from labelcurve.advice.reviewing import review_buys, review_wanted
from labelcurve.advice.standing import Standing
from labelcurve.advice.step import Kind, NextStep
from labelcurve.core.counts import counted
from labelcurve.curves.forecast.in_words import cost, name_of
from labelcurve.curves.forecast.sampling import MIN_POSITIVES

LARGEST_BATCH = 5000  # that `next` hands out
SMALLEST_BATCH = 20
FIRST_READS, SECOND_READS = 300, 100
SCORE = "AUC-PR, a score where 1 is perfect"


def options(standing: Standing) -> dict[Kind, NextStep]:
    """Each within the budget and the reports at hand. Their reasons are still to be given."""
    left = _left_in_pool(standing)
    labelled = standing.situation.reports("training") + standing.situation.added
    reread = max((each.reports for each in standing.situation.second_reads.values()), default=0)
    training = _within(standing, training_wanted(standing), left)
    testing = _within(standing, _testing_wanted(standing), left)
    verified = standing.situation.verified_reads
    # A sample leaves out the reports that were answered for training or testing.
    verifying = _within(standing, max(verified, FIRST_READS), (left or 0) - verified)
    second = _within(standing, SECOND_READS, labelled - reread)
    reviewing = _within(standing, review_wanted(standing), None)
    offers: dict[Kind, tuple[int, str]] = {
        "train": (training, mistakes_after(standing, training)),
        "review": (reviewing, review_buys(standing, reviewing)),
        "test": (testing, _testing_buys(standing, testing)),
        "verify": (verifying, _verifying_buys(verified, verifying)),
        "second-read": (second, "That should show which of the model's mistakes are the labels'."),
        "nothing": (0, mistakes_today(standing)),
    }
    return {kind: _option(standing, kind, *offer) for kind, offer in offers.items()}


def _option(standing: Standing, kind: Kind, reports: int, buys: str) -> NextStep:
    title, settings = _title(standing, kind, reports), standing.settings
    if not reports:
        return NextStep(kind, title, buys=buys if kind == "nothing" else "")
    command = "labelcurve next"
    if kind != "second-read" and not standing.situation.has_pool:
        command += " UNLABELLED.csv"
    if kind != "train":
        command += f" --for {kind}"
    hours, money = settings.hours(reports), settings.money(reports)
    return NextStep(kind, title, reports, hours, money, buys, command=f"{command} -n {reports}")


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
    tested = _tested(standing)
    if not tested or not standing.findings:
        return "That should show how often the model is right."
    rarest = min(standing.findings, key=lambda each: each.test_positives)
    found = rarest.test_positives
    expected = round(found * (1 + reports / tested))
    if found < MIN_POSITIVES < expected:
        return (
            f"That should raise the test examples of {name_of(rarest.label)} to about {expected}."
        )
    return _narrows(tested, reports)


def _verifying_buys(verified: int, reports: int) -> str:
    if verified:
        return _narrows(verified, reports)
    return "That should show how common each finding is, and how often the answers are right."


def _narrows(before: int, more: int) -> str:
    share = 1 - math.sqrt(before / (before + more))
    return f"That should narrow the margins of error by about {share:.0%}."


def _title(standing: Standing, kind: Kind, count: int) -> str:
    reports = counted(count, "report")
    more = counted(count, "more report") if standing.today else reports
    order = {
        "train": f"Label {more} for training",
        "review": f"Review the model's answers on {reports}",
        "test": f"Label {reports} for testing",
        "verify": f"Check the model on {reports} from the archive",
        "second-read": f"Have a second reader label {reports}",
        "nothing": "Buy no more labels for now",
    }[kind]
    if count and not standing.unpriced:
        order += f" ({cost(count, standing.settings)})"
    return f"{order}."
