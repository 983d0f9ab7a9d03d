"""The words of a study that began with no labels, and so has no learning curve."""

from labelcurve.corpus.audit import FEW_POSITIVES
from labelcurve.corpus.counts import listed
from labelcurve.report.formatting import label_title, with_interval
from labelcurve.report.results import ModelResults, rows_of, where
from labelcurve.report.verification import Verified

MOST_NAMED = 4
FEWEST_LABELS = 100
# Past this, a finding that still has few positives is rare, and should not hold the others back.
LONGEST_SEARCH = 300
LEAST_GAIN = 0.01  # in micro AUC-PR
LABEL_MORE = "`labelcurve serve` or `labelcurve next -n 20 -o batch.xlsx` picks them."


def next_step(results: ModelResults) -> str:
    """A rule of thumb, since no forecast is possible."""
    if verified := _of_todays_model(results):
        return (
            f"Decide whether the verified accuracy is enough. {_weakest(verified[-1])}If it is, "
            "stop; if not, label more for training and verify again."
        )
    if reason := _reason_to_label(results):
        return f"Label 20 reports. {reason} {LABEL_MORE}"
    return (
        "Verify the model on the archive. `labelcurve verify --plan` says how many reports must be "
        "read, and `labelcurve next --for verify` draws them."
    )


def _reason_to_label(results: ModelResults) -> str:
    labelled, scarce = results.audit["added_reports"], _scarce(results)
    scores = where(results.rounds, label="micro")["auc_pr"].tolist()
    if labelled < FEWEST_LABELS:
        return f"The model has learnt from {labelled}; aim for at least {FEWEST_LABELS}."
    if scarce and labelled < LONGEST_SEARCH:
        return f"There are fewer than {FEW_POSITIVES} positive examples of {scarce}."
    if len(scores) > 1 and scores[-1] - scores[-2] >= LEAST_GAIN:
        return f"The last batch raised the test score from {scores[-2]:.2f} to {scores[-1]:.2f}."
    return ""


def _weakest(sample: Verified) -> str:
    rows = where(sample.whole, measure="sensitivity").dropna(subset="estimate")
    return "".join(
        f"The lowest sensitivity is {with_interval(row.estimate, row.low, row.high, '.2f')}, for "
        f"{label_title(row.label)}. "
        for row in rows_of(rows.nsmallest(1, "estimate"))
    )


def unknowns(results: ModelResults) -> list[str]:
    said = ["Picked reports give no learning curve, so the gain from more labels is not forecast."]
    if not len(results.final):
        said[0] += " A test batch (`next --for test`) would show what each batch added."
    if not _of_todays_model(results):
        said.append(
            "The prevalence in the archive has not been measured for this model."
            if len(results.final)
            else "The model's accuracy has not been measured, and its probabilities are unchecked."
        )
    if results.audit["added_reports"] and (scarce := _scarce(results)):
        said.append(f"With so few positive examples, the model may miss wordings of {scarce}.")
    return said


def _of_todays_model(results: ModelResults) -> list[Verified]:
    return [sample for sample in results.verified if sample.of_todays_model]


def _scarce(results: ModelResults) -> str:
    positives = results.audit["added_positives"]
    names = [label_title(name) for name, found in positives.items() if found < FEW_POSITIVES]
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} others"]
    return listed(names) if names else ""
