"""The words of a study that began with no labels, and so has no learning curve."""

from labelcurve.corpus.audit import FEW_POSITIVES
from labelcurve.corpus.counts import counted, listed
from labelcurve.corpus.findings import Findings
from labelcurve.report.formatting import count, label_title
from labelcurve.report.readers import labelling_methods
from labelcurve.report.results import ModelResults
from labelcurve.report.table import TextTable
from labelcurve.report.verification import methods_text

MOST_NAMED = 4
# Past this, a finding that still has few positives is rare, and should not hold the others back.
LONGEST_SEARCH = 300
LABEL_MORE = "`labelcurve next -n 20 -o batch.xlsx` picks them."


def next_step(results: ModelResults) -> str:
    """A rule of thumb on counts, since no forecast is possible."""
    labelled, scarce = results.audit["added_reports"], _scarce(results)
    if _verifies_todays_model(results):
        return (
            "The labelled archive has been verified. If its accuracy is enough for your purpose, "
            "stop; if not, label more for training and verify again."
        )
    if not labelled:
        return f"Label 20 reports. The model has learnt from no label yet. {LABEL_MORE}"
    if scarce and labelled < LONGEST_SEARCH:
        return (
            f"Label 20 more reports. There are fewer than {FEW_POSITIVES} positive examples of "
            f"{scarce}. {LABEL_MORE}"
        )
    return (
        "Verify the model on the archive. `labelcurve verify --plan` says how many reports must be "
        "read, and `labelcurve next --for verify` draws them."
    )


def unknowns(results: ModelResults) -> list[str]:
    said = ["Picked reports give no learning curve, so the gain from more labels is not forecast."]
    if not _verifies_todays_model(results):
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


def _verifies_todays_model(results: ModelResults) -> bool:
    firsts = (sample.whole.iloc[0] for sample in results.verified)
    return any(row.labeler.endswith(" model") and not row.model_changed for row in firsts)


def _scarce(results: ModelResults) -> str:
    positives = results.audit["added_positives"]
    names = [label_title(name) for name, found in positives.items() if found < FEW_POSITIVES]
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} others"]
    return listed(names) if names else ""
