"""A study's recommendation: one sentence that decides, and one that qualifies."""

from collections.abc import Mapping, Sequence
from typing import Any

from labelcurve.forecast.checked import REACH
from labelcurve.forecast.printing import chance, cost, gain, listed, size_range
from labelcurve.forecast.sampling import MIN_POSITIVES
from labelcurve.forecast.settings import Question
from labelcurve.forecast.verdicts import (
    OUT_OF_REACH,
    REACHED,
    RISING,
    SATURATED,
    UNKNOWN,
    WITHIN_REACH,
    Answer,
)
from labelcurve.scoring.estimate import AVERAGES

Advice = tuple[str, str]  # the action (label, test, stop or cannot tell) and the two sentences


def recommend(priority: Sequence[Answer], question: Question, averages: Sequence[Answer]) -> Advice:
    """`priority` holds the answers for one model's priority findings.

    `averages` may show a rise that each finding alone is too noisy to show. They never say stop.
    """
    if question.target is not None and (advice := _for_target(priority, question)):
        return advice
    open_ones = [a for a in priority if _status(a) not in (REACHED, OUT_OF_REACH)]
    rising = [a for a in open_ones if a["verdict"] == RISING]
    if rising:
        return _keep_labelling(rising, priority, question)
    if question.target is None:
        open_ones = [a for a in priority if a["verdict"] != SATURATED]
        if open_ones and (rising := [a for a in averages if a["verdict"] == RISING]):
            return _keep_labelling(rising[-1:], priority, question)
    if open_ones:
        return _undecided(open_ones, priority, question)
    best = max(priority, key=lambda answer: answer["doubling"]["high"])
    return "stop", (
        f"Stop labelling for the {best['model']} model: another {best['n_labelled']:,} reports "
        f"({cost(best['n_labelled'], question)}) would gain less than {question.min_gain:g} on "
        f"every priority finding. The most to hope for is on {_name(best)}, with {gain(best)}."
    )


def _status(answer: Answer) -> str:
    return answer["target"]["status"] if answer["target"] else UNKNOWN


def _name(answer: Answer) -> str:
    label = answer["label"]
    return f"the {label} average" if label in AVERAGES else label.replace("_", " ")


def _names(answers: Sequence[Answer]) -> str:
    return listed(list(map(_name, answers)))


def _sentence(clauses: Sequence[str]) -> str:
    text = "; ".join(clauses)
    return f"{text[0].upper()}{text[1:]}."


def _target_gaps(priority: Sequence[Answer], question: Question) -> list[str]:
    wording = {
        OUT_OF_REACH: f"a score of {question.target} is out of reach for {{}}, "
        f"even with {REACH} times the labels",
        UNKNOWN: f"the data cannot tell whether {{}} can reach {question.target}",
    }
    groups = {status: [a for a in priority if _status(a) == status] for status in wording}
    return [wording[status].format(_names(group)) for status, group in groups.items() if group]


def _for_target(priority: Sequence[Answer], question: Question) -> Advice | None:
    """None where the target decides nothing, because the data cannot tell."""
    model, gaps = priority[0]["model"], _target_gaps(priority, question)
    if ahead := [a for a in priority if _status(a) == WITHIN_REACH]:
        ahead.sort(key=lambda answer: -answer["target"]["reports"])
        slowest, target = _name(ahead[0]), ahead[0]["target"]
        more = target["more_reports"]
        over = question.affordable is not None and more > question.affordable
        needs = f"in all, {slowest} needs {size_range(target, ahead[0]['n_labelled'])}"
        if target["chance"] is not None:
            needs += f", and its chance within the budget is {chance(target['chance'])}"
        if target["low"] <= ahead[0]["n_labelled"]:
            gaps.insert(0, "it may be there already, which a larger test set would show")
        return "label", (
            f"{'Raise the budget to label' if over else 'Label'} about {more:,} more reports "
            f"({cost(more, question)}) for an even chance or better that the {model} model "
            f"reaches {question.target} on {_names(ahead)}. {_sentence([needs, *gaps])}"
        )
    if any(_status(answer) == UNKNOWN for answer in priority):
        return None
    if gaps:
        met = [a for a in priority if _status(a) == REACHED]
        return "stop", (
            f"Buy no more labels for this target: {gaps[0]}. Lower the target, or try another "
            f"model than {model}{f', which already meets it on {_names(met)}' if met else ''}."
        )
    lowest = min(priority, key=lambda answer: answer["grid"]["low"][0])
    low, high = lowest["grid"]["low"][0], lowest["grid"]["high"][0]
    closest = f"{_name(lowest)}, at {lowest['score']:.3f} (90% interval {low:.3f} to {high:.3f})"
    if question.target is not None and low < question.target:
        return "test", (
            f"The {model} model has probably reached {question.target} on every priority finding, "
            f"so any further labels should go to the test set. The least certain is {closest}."
        )
    return "stop", (
        f"Stop labelling: the {model} model has reached {question.target} on every priority "
        f"finding. The closest is {closest}."
    )


def _keep_labelling(rising: list[Answer], priority: Sequence[Answer], question: Question) -> Advice:
    rising = sorted(rising, key=lambda answer: -answer["doubling"]["gain"])
    best = rising[0]
    more = best["n_labelled"]
    decision = f"Label about {more:,} more reports ({cost(more, question)})"
    if question.affordable is not None and question.affordable < more:
        more = question.affordable
        decision = f"Label the {more:,} reports that the budget buys ({cost(more, question)})"
    if not more:
        decision = "Find a budget for more labels"
    most = " most," if len(rising) > 1 else ""
    clauses = [f"doubling the labels should lift {_name(best)}{most} by {gain(best)}"]
    if best["test_first"]:
        clauses[0] += ", which is less than the test set's own uncertainty, so enlarge that too"
    if question.target is not None:
        clauses += _target_gaps(priority, question)
    elif unknown := [a for a in priority if a["verdict"] == UNKNOWN]:
        clauses.append(f"for {_names(unknown)} the data cannot tell")
    return "label", (
        f"{decision}: the {best['model']} model is still rising on {_names(rising)}. "
        f"{_sentence(clauses)}"
    )


def _undecided(open_ones: list[Answer], priority: Sequence[Answer], question: Question) -> Advice:
    model = priority[0]["model"]
    matter = "still improve" if question.target is None else f"reach {question.target}"
    doubt = f"the data cannot tell whether the {model} model would {matter} on {_names(open_ones)}"
    # More test reports mend a small test set, but not a short or erratic curve.
    blurred = [a for a in open_ones if a["test_first"] and (a["reliable"] or _is_scarce(a))]
    first = min(blurred or open_ones, key=lambda answer: answer["test_positives"])
    if not first["reliable"]:
        why = f"for {_name(first)}, {first['reason'][0].lower()}{first['reason'][1:-1]}"
    else:
        why = f"doubling the labels should lift {_name(first)} by {gain(first)}"
        if blurred:
            why += f", and its test interval is {first['test_width']:.3f} wide"
    clauses = [why]
    if done := [a for a in priority if a["verdict"] == SATURATED and a not in open_ones]:
        clauses.append(f"more labels would add little on {_names(done)}")
    if not blurred:
        return UNKNOWN, f"Commit to no large purchase yet: {doubt}. {_sentence(clauses)}"
    return "test", f"Put the next labels in the test set: {doubt}. {_sentence(clauses)}"


def _is_scarce(answer: Answer) -> bool:
    return answer["test_positives"] < MIN_POSITIVES


def caveats(audit: Mapping[str, Any]) -> list[str]:
    """What metrics/audit.json shows that limits every forecast of the study."""
    sources = audit.get("sources", {})
    notes = []
    if chosen := [name for name, source in sources.items() if not source.get("random_sample")]:
        notes.append(
            f"The labelled reports of {listed(chosen)} are not recorded as a random sample, so "
            "scores, prevalence and the reports needed may not carry over to the archive."
        )
    if ruled := [name for name, source in sources.items() if source.get("label_origin") == "rules"]:
        notes.append(
            f"The labels of {listed(ruled)} come from rules, so the curve shows how fast a model "
            "learns those rules, not what expert labels would buy."
        )
    if added := audit.get("added_reports"):
        notes.append(
            f"The curve leaves out the {added:,} reports of later labelling rounds: count them "
            "towards any purchase."
        )
    return notes
