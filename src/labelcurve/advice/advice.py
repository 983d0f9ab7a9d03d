"""Which use of an expert's time comes first, and why. The first rule that applies decides."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from labelcurve.advice import reviewing
from labelcurve.advice.mistakes_in_words import should_or_may
from labelcurve.advice.options import SCORE, needed_for_goal, options
from labelcurve.advice.standing import Standing
from labelcurve.advice.step import Kind, NextStep
from labelcurve.core.counts import counted
from labelcurve.curves.forecast.in_words import keeping_sign, name_of, names_of
from labelcurve.curves.forecast.results import LabelOutlook
from labelcurve.curves.forecast.sampling import MIN_POSITIVES
from labelcurve.labelers.training.stopping import FEWEST_TO_STOP, should_stop

MOST_UNMEASURED = 800  # labels, after which the model is measured even if it still improves
LONGEST_SEARCH = 300  # a finding that still has few positives should not hold the others back
LEAST_NAMED_GAIN = 0.001
CLEAN_LABELS = 0.9  # a plateau under this score may be the readers' and not the model's
NO_CLEAR_GAIN = "The last doubling of the labels did not clearly raise the accuracy."
REPEATS_DISAGREEMENTS = "More labels would repeat the readers' disagreements."

EXPORT = "labelcurve export -o answers.xlsx"

Options = Mapping[Kind, NextStep]


class Proposal(NamedTuple):
    kind: Kind
    action: str  # as metrics/forecast.json has it: label, test, stop or cannot tell
    reason: str
    finding: str | None = None  # whose gain the reason names


class Decision(NamedTuple):
    action: str
    finding: str | None
    step: NextStep
    alternatives: list[NextStep]


def advise(standing: Standing) -> Decision:
    offers = options(standing)
    choices = [*_choices(standing, offers)]
    choice = next(each for each in choices if each.kind == "nothing" or offers[each.kind].reports)
    if standing.settings.affordable == 0:
        choice = Proposal("nothing", "stop", "The budget buys no reports.")
    elif choice != choices[0] and choice.kind == "nothing" and choices[0].kind == "train":
        choice = Proposal("nothing", "stop", "The pool has no unlabelled reports left.")
    step = replace(offers[choice.kind], reason=choice.reason)
    if step.kind == "nothing" and _is_deliverable(standing):
        step = replace(step, kind="export", title="Export the answers.", command=EXPORT)
    deployed = standing.situation.deployed
    if deployed not in (None, standing.model):
        other = f"The study deploys {deployed}, but this advice is for {standing.model}"
        step = replace(step, title=f"{other}: {step.title[0].lower()}{step.title[1:]}")
    others = [
        replace(offer, reason=_why_not(standing, offer, choices))
        for kind, offer in offers.items()
        if kind != choice.kind
    ]
    return Decision(choice.action, choice.finding, step, others)


def _is_deliverable(standing: Standing) -> bool:
    return standing.situation.has_pool and not standing.situation.needs_verifying


def _choices(standing: Standing, offers: Options) -> Iterator[Proposal]:
    """Every step that has a reason, the most useful first. The last is to buy nothing."""
    situation = standing.situation
    if standing.unpriced:
        why = "The curve counts labels from rules, so it cannot tell what an expert's would buy."
        if not situation.reports("test"):
            yield Proposal("test", "test", why)
        yield Proposal("nothing", "cannot tell", why)
        return
    yield from _first_labels(standing)
    yield from _training_and_review(standing, offers)
    yield from _second_reads(standing)
    yield from _measuring(standing)
    settled = bool(standing.deciding) or (bool(situation.doublings) and not standing.priority)
    if situation.needs_verifying and (settled or situation.from_zero):
        why = "The model has not been checked on the archive."
        if settled and not _rising(standing, standing.deciding) and not needed_for_goal(standing):
            why = "More training would add little, and the archive's labels are unchecked."
        yield Proposal("verify", "stop" if settled else "test", why)
    yield from _unchecked_labels(standing)
    yield _nothing(standing)


def _first_labels(standing: Standing) -> Iterator[Proposal]:
    if not standing.situation.from_zero or standing.deciding:
        return
    positives = standing.situation.audit.get("added_positives", {})
    scarce = [name for name in standing.priority if positives.get(name, 0) < MIN_POSITIVES]
    if standing.today < FEWEST_TO_STOP:
        why = f"It takes about {FEWEST_TO_STOP} in all before the model is worth measuring."
        yield Proposal("train", "label", why)
    elif scarce and standing.today < LONGEST_SEARCH:
        why = f"There are fewer than {MIN_POSITIVES} examples of {names_of(scarce)}."
        yield Proposal("train", "label", why)


def _training_and_review(standing: Standing, offers: Options) -> Iterator[Proposal]:
    """Whichever removes more wrong answers in an hour comes first, unless a goal needs training."""
    review, train = offers["review"], offers["train"]
    proposals = [*_training(standing, train), *_rising_answers(standing)]
    if reviewing.is_worth_reviewing(standing, review):
        own = Proposal("review", "label", reviewing.comparison(standing, review, train))
        by_training = reviewing.hourly_by_training(standing, train) or 0
        if needed_for_goal(standing) or by_training > reviewing.hourly_by_review(standing, review):
            proposals.append(own)
        else:
            proposals.insert(0, own)
    yield from proposals


def _rising(standing: Standing, curves: list[LabelOutlook]) -> list[str]:
    """Those that a doubling should lift by `min_gain`."""
    return [
        each.label
        for each in curves
        if each.reliable and each.doubling and each.doubling.gain >= standing.settings.min_gain
    ]


def _worth_training(standing: Standing) -> list[str]:
    """The rising findings, unless the goal settles them."""

    def rising(curves: list[LabelOutlook]) -> list[str]:
        settled = ("reached", "out of reach")
        return [name for name in _rising(standing, curves) if standing.status(name) not in settled]

    # The average may show a rise in findings that are each too rare for a forecast.
    hidden = not standing.settings.priority and not all(c.reliable for c in standing.findings)
    return rising(standing.deciding) or rising([standing.outlooks["micro"]] if hidden else [])


def _rising_answers(standing: Standing) -> Iterator[Proposal]:
    """For the choices and numbers."""
    rising = {
        name: each
        for name, each in standing.situation.doublings.items()
        if each.is_rising(standing.settings.min_gain) and not standing.limited_by_labels(name)
    }
    if rising:
        name = max(rising, key=lambda name: rising[name].gain)
        accuracy, gain, low, high = rising[name]
        why = (
            f"The last doubling of the labels raised the accuracy on {name_of(name)} by {gain:.2f} "
            f"({keeping_sign(low, 2)} to {high:.2f}), to {accuracy:.2f}."
        )
        yield Proposal("train", "label", why)


def _training(standing: Standing, offer: NextStep) -> Iterator[Proposal]:
    if not standing.priority:
        return
    needed = needed_for_goal(standing)
    if needed:
        label, goal = max(needed, key=needed.__getitem__), standing.settings.goal_in_words
        why = f"That gives {name_of(label)} an even chance of {goal}."
        if needed[label] > offer.reports:
            why = f"For {goal}, {name_of(label)} needs about {needed[label]:,} more in all."
        yield Proposal("train", "label", why, label)
        return
    gain = standing.situation.last_gain
    if standing.situation.from_zero and gain is not None:
        # Picked labels follow no curve that a forecast was validated on.
        if not should_stop(standing.today, gain) and standing.today < MOST_UNMEASURED:
            why = f"The later half of the labels still added about {gain:.2f} to the F1."
            yield Proposal("train", "label", why)
        return
    rising = [name for name in _worth_training(standing) if not standing.limited_by_labels(name)]
    if not rising:
        return
    after = standing.after(offer.reports)
    if not after:
        yield Proposal("train", "label", f"The model is still improving on {names_of(rising)}.")
        return
    best = max((after[name] for name in rising), key=lambda each: each.gain[-1])
    if best.gain[-1] < LEAST_NAMED_GAIN:
        more = counted(offer.reports, "more report")
        why = f"{more} would change little, but more would help {names_of(rising)}."
        yield Proposal("nothing", "stop", why)
        return
    name, most = name_of(best.label), " most:" if len(rising) > 1 else ""
    likely = f"{best.gain[-1]:.3f} (likely {keeping_sign(best.low[-1])} to {best.high[-1]:.3f})"
    why = f"{name[0].upper()}{name[1:]} {should_or_may([best])} gain{most} {likely} in {SCORE}."
    yield Proposal("train", "label", why, best.label)


def _unmet(standing: Standing) -> list[LabelOutlook]:
    return [each for each in standing.deciding if standing.status(each.label) != "reached"]


def _second_reads(standing: Standing) -> Iterator[Proposal]:
    limited = [c.label for c in _unmet(standing) if standing.limited_by_labels(c.label)]
    if limited:
        why = f"On {names_of(limited)}, the model is already as consistent as the readers."
        yield Proposal("second-read", "test", why)


def _measuring(standing: Standing) -> Iterator[Proposal]:
    kind: Kind = "test" if standing.situation.evidence == "test" else "verify"
    scarce = [each.label for each in standing.findings if each.test_positives < MIN_POSITIVES]
    # One sample is enough for the table. Its intervals show what is unsure of a rare finding.
    if scarce and not (kind == "verify" and standing.situation.verified_reads):
        yield Proposal(
            kind, "test", f"Too few examples have been read to judge {names_of(scarce)}."
        )
    unsure = [
        each.label
        for each in standing.deciding
        if (goal := standing.goals.get(each.label)) and goal.status != "out of reach"
        if goal.low is not None and goal.low <= standing.today
        if goal.high is None or goal.high > standing.today
    ]
    if unsure:
        aim = standing.settings.goal_in_words
        yield Proposal(
            kind,
            "test",
            f"It is not yet certain whether the model has {aim} on {names_of(unsure)}.",
        )


def _unchecked_labels(standing: Standing) -> Iterator[Proposal]:
    if any(each.reports for each in standing.situation.second_reads.values()):
        return
    flat = [each for each in _unmet(standing) if each.verdict == "saturated"]
    low = [each.label for each in flat if (each.score or 0) < CLEAN_LABELS]
    if low:
        why = f"The model has stopped improving on {names_of(low)}, and the labels may be why."
        yield Proposal("second-read", "test", why)


def _nothing(standing: Standing) -> Proposal:
    if standing.situation.doublings and not standing.priority:
        return Proposal("nothing", "stop", NO_CLEAR_GAIN)
    if not standing.deciding:
        why = "Nothing has been measured yet."
        if standing.findings:
            first = standing.findings[0]
            why = f"On {name_of(first.label)}, {first.reason[0].lower()}{first.reason[1:]}"
        return Proposal("nothing", "cannot tell", why)
    goal, unmet = standing.settings.goal_in_words, _unmet(standing)
    if goal and not unmet:
        where = _on(standing, standing.deciding)
        return Proposal("nothing", "stop", f"The model has reached {goal}{where}.")
    far = [each.label for each in unmet if standing.status(each.label) == "out of reach"]
    if far:
        why = f"More labels are unlikely to bring {names_of(far)} to {goal}."
        return Proposal("nothing", "stop", why)
    why = REPEATS_DISAGREEMENTS if _worth_training(standing) else _adds_little(standing)
    return Proposal("nothing", "stop", why)


def _on(standing: Standing, curves: list[LabelOutlook]) -> str:
    """Names the findings of a claim that may not cover every finding."""
    labels = [each.label for each in curves]
    every = labels == list(standing.priority) and not standing.named
    return "" if every else f" on {names_of(labels)}"


def _adds_little(standing: Standing) -> str:
    return (
        f"Another {counted(standing.today, 'report')} should gain under "
        f"{standing.settings.min_gain:g}{_on(standing, _unmet(standing))} in {SCORE}."
    )


def _why_not(standing: Standing, offer: NextStep, choices: list[Proposal]) -> str:
    if offer.kind == "nothing":
        return "Another step should justify its cost."
    if not offer.reports:
        if standing.settings.affordable == 0:
            return "The budget buys no reports."
        if offer.kind == "verify" and not standing.situation.has_pool:
            return "The study has no archive of unlabelled reports to verify."
        if offer.kind == "review" and standing.situation.review.reports:
            return "Few reports are likely to have a wrong answer."
        return "There are no reports for it."
    later = [each.reason for each in choices if each.kind == offer.kind]
    if later:
        return f"{later[0]} It comes later."
    if offer.kind == "train":
        if standing.situation.doublings and not standing.priority:
            return NO_CLEAR_GAIN
        if not standing.deciding or standing.unpriced:
            return "There is no forecast to justify it."
        rising = _worth_training(standing)
        if rising:
            limited = all(map(standing.limited_by_labels, rising))
            return REPEATS_DISAGREEMENTS if limited else "So few reports would change little."
        settled = any(standing.status(each.label) != "cannot tell" for each in standing.deciding)
        return "It would bring no finding to the goal." if settled else _adds_little(standing)
    if offer.kind == "review":
        return "It would correct too few of the archive's wrong answers."
    if offer.kind == "second-read":
        return "Nothing shows that the labels limit the model."
    if offer.kind == "verify" and not standing.situation.verified_reads:
        return (
            "Verify last: a sample drawn after training and review gives the narrowest intervals."
        )
    if not standing.curves:
        return "One verification sample will measure both the model and the archive."
    if any(each.test_first for each in standing.findings):
        return "It would make the forecast more certain, but would not improve the model."
    return "A more exact measurement is unlikely to change the step."
