"""A study's recommendation: one sentence that decides, and one that qualifies."""

from collections.abc import Mapping, Sequence
from typing import Any

from labelcurve.corpus.counts import listed
from labelcurve.corpus.findings import column_title
from labelcurve.forecast.checked import REACH
from labelcurve.forecast.in_words import chance, cost, interval, size_range
from labelcurve.forecast.origins import counts_machine_labels, machine_sources
from labelcurve.forecast.results import LabelOutlook, Status
from labelcurve.forecast.sampling import MIN_POSITIVES
from labelcurve.forecast.settings import Question
from labelcurve.scoring.estimate import AVERAGES

Outlooks = Sequence[LabelOutlook]
Advice = tuple[str, str]  # the action (label, test, stop or cannot tell) and the two sentences


def recommend(priority: Outlooks, question: Question, averages: Outlooks) -> Advice:
    """`priority` holds one model's priority findings.

    `averages` may show a rise that each finding alone is too noisy to show. They never say stop.
    """
    if question.target is not None and (advice := _for_target(priority, question)):
        return advice
    open_ones = [c for c in priority if _status(c) not in ("reached", "out of reach")]
    if rising := [c for c in open_ones if c.verdict == "still rising"]:
        return _keep_labelling(rising, priority, question)
    if question.target is None:
        open_ones = [c for c in priority if c.verdict != "saturated"]
        if open_ones and (rising := [c for c in averages if c.verdict == "still rising"]):
            return _keep_labelling(rising[-1:], priority, question)
    if open_ones:
        return _undecided(open_ones, priority, question)
    best = max(priority, key=lambda curve: curve.doubling.high if curve.doubling else 0)
    return "stop", (
        f"Stop labelling for the {best.model} model: another {best.n_labelled:,} reports "
        f"({cost(best.n_labelled, question)}) would gain less than {question.min_gain:g} on "
        f"every priority finding. The most to hope for is on {_name(best)}, with "
        f"{interval(best.doubling)}."
    )


def _status(curve: LabelOutlook) -> Status:
    return curve.target.status if curve.target else "cannot tell"


def _name(curve: LabelOutlook) -> str:
    label = curve.label
    return f"the {label} average" if label in AVERAGES else column_title(label)


def _names(curves: Outlooks) -> str:
    return _some(list(map(_name, curves)))


def _some(names: Sequence[str]) -> str:
    return listed(names if len(names) <= 3 else [*names[:2], f"{len(names) - 2} others"])


def _sentence(clauses: Sequence[str]) -> str:
    text = "; ".join(clauses)
    return f"{text[0].upper()}{text[1:]}."


def _target_gaps(priority: Outlooks, question: Question) -> list[str]:
    wording = {
        "out of reach": f"a score of {question.target} is out of reach for {{}}, "
        f"even with {REACH} times the labels",
        "cannot tell": f"the data cannot tell whether {{}} can reach {question.target}",
    }
    groups = {status: [c for c in priority if _status(c) == status] for status in wording}
    return [wording[status].format(_names(group)) for status, group in groups.items() if group]


def _for_target(priority: Outlooks, question: Question) -> Advice | None:
    """None where the target decides nothing, because the data cannot tell."""
    model, gaps = priority[0].model, _target_gaps(priority, question)
    if ahead := [c for c in priority if _status(c) == "within reach"]:
        ahead.sort(key=lambda curve: -(curve.target.reports or 0) if curve.target else 0)
        slowest, target = ahead[0], ahead[0].target
        assert target and target.more_reports and target.low  # as it is within reach
        more = target.more_reports
        over = question.affordable is not None and more > question.affordable
        needs = f"in all, {_name(slowest)} needs {size_range(target, slowest.n_labelled)}"
        if target.chance is not None:
            needs += f", and its chance within the budget is {chance(target.chance)}"
        if target.low <= slowest.n_labelled:
            gaps.insert(0, "it may be there already, which a larger test set would show")
        return "label", (
            f"{'Raise the budget to label' if over else 'Label'} about {more:,} more reports "
            f"({cost(more, question)}) for an even chance or better that the {model} model "
            f"reaches {question.target} on {_names(ahead)}. {_sentence([needs, *gaps])}"
        )
    if any(_status(curve) == "cannot tell" for curve in priority):
        return None
    if gaps:
        met = [c for c in priority if _status(c) == "reached"]
        return "stop", (
            f"Buy no more labels for this target: {gaps[0]}. Lower the target, or try another "
            f"model than {model}{f', which already meets it on {_names(met)}' if met else ''}."
        )
    lowest = min(priority, key=lambda curve: curve.grid.low[0])
    low, high = lowest.grid.low[0], lowest.grid.high[0]
    closest = f"{_name(lowest)}, at {lowest.score:.3f} (90% interval {low:.3f} to {high:.3f})"
    if question.target is not None and low < question.target:
        return "test", (
            f"The {model} model has probably reached {question.target} on every priority finding, "
            f"so any further labels should go to the test set. The least certain is {closest}."
        )
    return "stop", (
        f"Stop labelling: the {model} model has reached {question.target} on every priority "
        f"finding. The closest is {closest}."
    )


def _keep_labelling(rising: Outlooks, priority: Outlooks, question: Question) -> Advice:
    rising = sorted(rising, key=lambda curve: -curve.doubling.gain if curve.doubling else 0)
    best = rising[0]
    more = best.n_labelled
    decision = f"Label about {more:,} more reports ({cost(more, question)})"
    if question.affordable is not None and question.affordable < more:
        more = question.affordable
        decision = f"Label the {more:,} reports that the budget buys ({cost(more, question)})"
    if not more:
        decision = "Find a budget for more labels"
    most = " most," if len(rising) > 1 else ""
    clauses = [f"doubling the labels should lift {_name(best)}{most} by {interval(best.doubling)}"]
    if best.test_first:
        clauses[0] += ", which is less than the test set's own uncertainty, so enlarge that too"
    if question.target is not None:
        clauses += _target_gaps(priority, question)
    elif unknown := [c for c in priority if c.verdict == "cannot tell"]:
        clauses.append(f"for {_names(unknown)} the data cannot tell")
    return "label", (
        f"{decision}: the {best.model} model is still rising on {_names(rising)}. "
        f"{_sentence(clauses)}"
    )


def _undecided(open_ones: Outlooks, priority: Outlooks, question: Question) -> Advice:
    model = priority[0].model
    matter = "still improve" if question.target is None else f"reach {question.target}"
    doubt = f"the data cannot tell whether the {model} model would {matter} on {_names(open_ones)}"
    # More test reports fix a small test set, but not a short or erratic curve.
    too_coarse = [c for c in open_ones if c.test_first]
    blurred = [c for c in too_coarse if c.reliable or c.test_positives < MIN_POSITIVES]
    first = min(blurred or open_ones, key=lambda curve: curve.test_positives)
    if not first.reliable:
        why = f"for {_name(first)}, {first.reason[0].lower()}{first.reason[1:-1]}"
    else:
        why = f"doubling the labels should lift {_name(first)} by {interval(first.doubling)}"
        if blurred:
            why += f", and its test interval is {first.test_width:.3f} wide"
    clauses = [why]
    if done := [c for c in priority if c.verdict == "saturated" and c not in open_ones]:
        clauses.append(f"more labels would add little on {_names(done)}")
    if not blurred:
        return "cannot tell", f"Commit to no large purchase yet: {doubt}. {_sentence(clauses)}"
    return "test", f"Put the next labels in the test set: {doubt}. {_sentence(clauses)}"


def without_expert_labels(priority: Outlooks, tested_by_people: bool) -> Advice:
    """For a curve over a machine's labels, which have no price and do not stand for an expert's."""
    why = "the curve counts labels from rules, so it cannot tell what an expert's would buy"
    wording = {
        "still rising": "more labels from the same rules should still lift {}",
        "saturated": "more labels from the same rules would add little on {}",
        "cannot tell": "for {} the data cannot tell what more labels from the rules would add",
    }
    groups = {verdict: [c for c in priority if c.verdict == verdict] for verdict in wording}
    trend = _sentence(
        [wording[key].format(_names(group)) for key, group in groups.items() if group]
    )
    if tested_by_people:
        return "cannot tell", f"Commit to no large purchase yet: {why}. {trend}"
    return "test", f"Have an expert label a test set first: {why}. {trend}"


def caveats(audit: Mapping[str, Any], test_set: str | None = None) -> list[str]:
    """What metrics/audit.json shows that limits every forecast of the study."""
    sources = audit.get("sources", {})
    notes = []
    if chosen := [name for name, source in sources.items() if not source.get("random_sample")]:
        notes.append(
            f"The labelled reports of {_some(chosen)} are not recorded as a random sample, so "
            "scores, prevalence and the reports needed may not carry over to the archive."
        )
    ruled = machine_sources(audit)
    if counts_machine_labels(audit):
        notes.append(
            f"The labels of {_some(ruled)} come from rules, so the curve shows how fast a model "
            "learns those rules, not what expert labels would buy."
        )
    elif trained := [name for name in ruled if sources[name].get("training")]:
        notes.append(
            f"The labels of {_some(trained)} come from rules. They train at every size, and no "
            "size or cost counts them."
        )
    if test_set in ruled:
        notes.append(
            f"Rules labelled the test set of {test_set}, so its scores show agreement with those "
            "rules. `labelcurve next --for test` draws a test set for an expert."
        )
    if added := audit.get("added_reports"):
        notes.append(
            f"The curve leaves out the {added:,} reports of later labelling rounds: count them "
            "towards any purchase."
        )
    return notes
