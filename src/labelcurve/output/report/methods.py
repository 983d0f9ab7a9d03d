"""The methods text, as paragraphs that a paper can take over."""

from collections.abc import Mapping, Sequence

from labelcurve.core.counts import counted, listed
from labelcurve.output.report import data_methods, model_methods
from labelcurve.output.report.formatting import count
from labelcurve.output.report.outlook import currency_marks
from labelcurve.output.report.readers import labelling_methods
from labelcurve.output.report.results import ModelResults, Results, where
from labelcurve.output.report.study_setup import Setup
from labelcurve.output.report.verification import methods_text

SOFTWARE_NAMES = {
    **{"python": "Python", "numpy": "NumPy", "scipy": "SciPy", "dvc": "DVC", "torch": "PyTorch"},
    **{"cpu": "a CPU", "cuda": "a CUDA GPU", "mps": "an Apple GPU"},
}


def methods(results: ModelResults, setup: Setup) -> list[tuple[str, str]]:
    """Each paragraph after its heading. One that does not apply to the study is left out."""
    curve = results if isinstance(results, Results) else None
    paragraphs = {
        "Data": data_methods.data(results, setup),
        "Reference standard": labelling_methods(results, setup.findings),
        "Partitions and sample size": data_methods.partitions(results, setup),
        "Labelling rounds": data_methods.rounds(results),
        "Models": model_methods.models(results, setup),
        "Comparators": model_methods.comparators(curve, setup) if curve else "",
        "Final model": model_methods.final_model(results, setup),
        "Statistical analysis": _statistics(results, setup),
        "Forecast": _forecast(results),
        "Verification": methods_text(results.verified) if results.verified else "",
        "Software": _software(curve, setup),
    }
    return [(heading, text) for heading, text in paragraphs.items() if text]


def _statistics(results: ModelResults, setup: Setup) -> str:
    if not results.scored_on:
        return ""
    folds = " and for the overlap between folds" if results.audit["folds"] > 1 else ""
    sentences = [
        "Ranking was measured by the area under the precision-recall curve (AUC-PR), computed as "
        "average precision. The micro average pools all findings, and the macro average is the "
        "mean over the findings with a positive test report. The 95% confidence intervals came "
        f"from {count(setup.evaluate.resamples)} bootstrap resamples of the test patients (seed "
        f"{setup.evaluate.seed}), and were widened where positives were few{folds}. All models "
        "and sample sizes were scored on the same resamples, so differences are paired; they were "
        "not adjusted for multiple comparisons."
    ]
    if results.scored_on[0] not in results.test_sets:
        sentences.append(
            "The verification reads served as test reports, weighted by their chances of being "
            "drawn and without the patients that trained."
        )
    if len(results.final):
        sentences.append(
            "Recall (sensitivity), precision and specificity have Clopper-Pearson intervals, on an "
            "effective sample size that allows for several reports of one patient (Korn and "
            "Graubard, 1998)."
        )
        unsure = int(where(results.final, label="micro")["n_unsure"].sum())
        if unsure:
            sentences.append(
                f"The estimates leave out {counted(unsure, 'unsure, tied or skipped answer')}, "
                "and those three intervals hold whatever the true answers are."
            )
    sentences.append(
        "The intervals reflect the sampling of test patients, and neither the sampling of training "
        "reports nor errors in the labels."
    )
    return " ".join(sentences)


def _forecast(results: ModelResults) -> str:
    forecast = results.forecast
    if not forecast.curves:
        return ""
    text = (
        "The gain from further labels was forecast by a Bayesian model of each learning curve's "
        "slope, in log-odds of AUC-PR against the number of positive examples. The model was "
        "fitted to all findings together, which shrinks each finding's gain towards the others'. "
        f"Its {forecast.interval:.0%} intervals allow for the test sample and for the chance of "
        "which reports are labelled. Where there were enough sizes, the largest samples were "
        "hidden and predicted from each curve alone, and no forecast was given if that failed."
    )
    if not isinstance(results, Results):
        reads = "test reports" if forecast.test_set in results.test_sets else "verification reads"
        text = (
            "The learning curve came from training on the first eighth, quarter and half of the "
            f"labels and on all of them, and scoring on the {reads}. {text}"
        )
    if not results.machine_curve:
        price = results.advice.price
        before, after = currency_marks(price.currency)
        timed = ""
        if price.timed_reports:
            timed = f", as measured on {counted(price.timed_reports, 'report')},"
        text += (
            f" Costs assume {price.minutes_per_report:g} minutes a report{timed} at "
            f"{before}{price.hourly_rate:,g}{after} an hour."
        )
    return text


def _software(curve: Results | None, setup: Setup) -> str:
    records = setup.run_records
    sentences = [f"The analysis used {_versions([setup.installed])}."]
    if records:
        kinds = sorted({record["device"].partition(":")[0] for record in records})
        devices = listed(SOFTWARE_NAMES.get(kind, kind) for kind in kinds)
        versions = _versions([record["versions"] for record in records])
        sentences.append(f"Training ran on {devices}, with {versions}.")
    missing = len(curve.models) * len(curve.sizes) - len(records) if curve else 0
    if missing:
        sentences.append(
            f"This copy of the study has no record of where {counted(missing, 'training run')} "
            "took place, so the versions used for training may have differed."
        )
    return " ".join(sentences)


def _versions(records: Sequence[Mapping[str, str]]) -> str:
    # Sorted, because a record lists what its process had imported, which varies between runs.
    recorded = {name for record in records for name in record}
    names = sorted(recorded, key=lambda name: (name != "python", name))
    return listed(
        f"{SOFTWARE_NAMES.get(name, name)} "
        f"{' or '.join(sorted({record[name] for record in records if name in record}))}"
        for name in names
    )
