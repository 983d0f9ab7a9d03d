"""What a reader must know before acting on the advice, the most important first."""

from collections.abc import Iterator, Mapping
from typing import Any

from labelcurve.advice.origins import counts_machine_labels, machine_sources
from labelcurve.advice.standing import Standing
from labelcurve.curves.forecast.checked import REACH
from labelcurve.curves.forecast.in_words import names_of, some
from labelcurve.curves.forecast.sampling import MIN_POSITIVES
from labelcurve.evaluation.estimate import AVERAGES


def caveats(standing: Standing) -> list[str]:
    return [
        *of_the_labels(standing.situation.audit, standing.test_set),
        *_of_the_goal(standing),
        *_of_the_curve(standing),
    ]


def _of_the_goal(standing: Standing) -> Iterator[str]:
    goal = standing.settings.goal_in_words
    if not goal or not standing.curves:
        return
    status = {label: standing.status(label) for label in standing.priority}
    far = [label for label in status if status[label] == "out of reach"]
    if far:
        yield f"Even {REACH} times the labels would not bring {names_of(far)} to {goal}."
    unknown = [label for label in status if status[label] == "cannot tell"]
    if unknown:
        yield f"It is not known whether {names_of(unknown)} can reach {goal}."
    stated = standing.settings.stated_goal
    if stated and "reached" in status.values():
        yield (
            "The goal is judged at the threshold that suits it best, which may not be the deployed "
            f"one. `final.recall: {stated.sensitivity:g}` sets the thresholds for that sensitivity."
        )


def _of_the_curve(standing: Standing) -> Iterator[str]:
    situation, measured = standing.situation, bool(standing.curves)
    if not measured and standing.priority:
        yield (
            "The model's accuracy has not been measured, so there is no forecast of what more "
            "labels would add. A verification sample or a test batch gives both."
        )
    scarce = [each.label for each in standing.findings if each.test_positives < MIN_POSITIVES]
    if scarce and situation.evidence == "verification":  # the audit warns of a small test set
        yield (
            f"There is no forecast for {names_of(scarce)}. A forecast needs {MIN_POSITIVES} "
            "positive reports in the verification sample, from patients that the model did not "
            "train on."
        )
    if situation.from_zero and situation.added:
        positives = situation.audit["added_positives"]
        named = [name for name in standing.priority if name not in AVERAGES]
        if standing.priority and not named:
            named = [name for name in positives if not situation.by_accuracy(name)]
        few = [name for name in named if positives.get(name, 0) < MIN_POSITIVES]
        if few:
            yield f"With so few positive examples, the model may miss wordings of {names_of(few)}."
    if situation.from_zero and measured and not situation.verified_reads:
        yield "The prevalence in the archive has not been measured."
    if situation.added and standing.model != situation.deployed:
        yield (
            f"The curve leaves out the {situation.added:,} reports of later labelling rounds, "
            "which train only the deployed model: count them towards any purchase."
        )


def of_the_labels(audit: Mapping[str, Any], test_set: str | None = None) -> list[str]:
    """What metrics/audit.json shows that limits every forecast of the study."""
    sources = audit.get("sources", {})
    notes = []
    chosen = [name for name, source in sources.items() if not source.get("random_sample")]
    if chosen:
        notes.append(
            f"The labelled reports of {some(chosen)} are not recorded as a random sample, so "
            "scores, prevalence and the reports needed may not carry over to the archive."
        )
    ruled = machine_sources(audit)
    if counts_machine_labels(audit):
        notes.append(
            f"The labels of {some(ruled)} come from rules, so the curve shows how fast a model "
            "learns those rules, not what expert labels would buy."
        )
    elif trained := [name for name in ruled if sources[name].get("training")]:
        notes.append(
            f"The labels of {some(trained)} come from rules. They train at every size, and no "
            "size or cost counts them."
        )
    if test_set in ruled:
        notes.append(
            f"Rules labelled the test set of {test_set}, so its scores show agreement with those "
            "rules. `labelcurve next --for test` draws a test set for an expert."
        )
    return notes
