"""The words of a study that began with no labels, and so has no learning curve."""

from labelcurve.corpus.audit import FEW_POSITIVES
from labelcurve.corpus.counts import counted, listed
from labelcurve.corpus.findings import Findings
from labelcurve.report.formatting import count, label_title, with_interval
from labelcurve.report.readers import labelling_methods
from labelcurve.report.results import ModelResults, rows_of, where
from labelcurve.report.table import TextTable
from labelcurve.report.verification import Verified, methods_text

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


def labels_table(results: ModelResults) -> TextTable:
    audit = results.audit
    return TextTable(
        f"Positive examples among the {counted(audit['added_reports'], 'report')} that train",
        f"They come from a pool of {count(audit['pool_reports'])}. Most were picked, so these "
        "counts say nothing of prevalence.",
        ["Finding", "Positive"],
        [[label_title(label), count(found)] for label, found in audit["added_positives"].items()],
    )


def methods(results: ModelResults, model: str, findings: Findings) -> list[tuple[str, str]]:
    tested = sum(source["test"] for source in results.audit["sources"].values())
    data = (
        f"The study began with {counted(results.audit['pool_reports'], 'unlabelled report')}. The "
        f"{model} model was trained on {counted(results.audit['added_reports'], 'report')}, "
        "labelled in batches that were drawn at random or picked by model uncertainty and for "
        "variety. Only randomly drawn reports set its calibration and thresholds."
    )
    if tested:
        data += f" It was tested on {counted(tested, 'report')} of other patients, drawn at random."
    return [
        ("Data and model", data),
        ("Labels and readers", labelling_methods(results, findings)),
        *([("Verification", methods_text(results.verified))] if results.verified else []),
    ]


def _of_todays_model(results: ModelResults) -> list[Verified]:
    return [
        sample
        for sample in results.verified
        if (row := sample.whole.iloc[0]).labeler.endswith(" model") and not row.model_changed
    ]


def _scarce(results: ModelResults) -> str:
    positives = results.audit["added_positives"]
    names = [label_title(name) for name, found in positives.items() if found < FEW_POSITIVES]
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} others"]
    return listed(names) if names else ""
