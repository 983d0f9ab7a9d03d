"""The methods paragraphs: what a reader needs to run the study again."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labelcurve.corpus.counts import counted, listed
from labelcurve.corpus.findings import Findings
from labelcurve.corpus.sample import SampleSettings
from labelcurve.report.formatting import count
from labelcurve.report.readers import labelling_methods
from labelcurve.report.results import Results, where
from labelcurve.report.verification import methods_text
from labelcurve.scoring.bootstrap import EvaluateSettings

# A model's public name, such as `owner/model`, has at most one slash and is no data file.
PATH_LIKE = re.compile(r"^([./~]|[a-zA-Z]:|inputs/)|\\|/.*/|\.(ya?ml|csv|tsv|xlsx|jsonl?|txt)$")


@dataclass(frozen=True)
class Setup:
    """The settings of the study, and what is known of the machines that trained."""

    root: Path  # the study's folder
    split_seed: int
    sample: SampleSettings
    evaluate: EvaluateSettings
    models: Mapping[str, Mapping[str, Any]]
    run_records: Sequence[Mapping[str, Any]]
    installed: Mapping[str, str]
    findings: Findings = field(default_factory=Findings)


def methods(results: Results, setup: Setup) -> list[tuple[str, str]]:
    return [
        ("Data and split", _data(results, setup)),
        ("Labels and readers", labelling_methods(results, setup.findings)),
        ("Models", _models(results, setup)),
        ("Scores", _scores(results, setup)),
        ("Forecast", _forecast(results)),
        *([("Labelling rounds", _rounds(results))] if len(results.later_rounds) else []),
        *([("Verification", methods_text(results.verified))] if results.verified else []),
        ("Software", _software(results, setup)),
    ]


def _data(results: Results, setup: Setup) -> str:
    sources, folds = results.audit["sources"], results.audit["folds"]
    described = listed(
        f"{counted(source['reports'], 'report')} of {counted(source['patients'], 'patient')} "
        f"from {name} ({count(source['test'])} tested)"
        for name, source in sources.items()
    )
    findings = len(setup.findings.covering(results.labels))
    design = f"{folds} cross-validation folds" if folds > 1 else "training and a frozen test set"
    single = [name for name, source in sources.items() if source["patients"] == source["reports"]]
    alone = f" In {listed(single)}, each report counted as a patient of its own." if single else ""
    if folds > 1 and results.test_only:
        alone += f" Of the reports, {count(results.test_only)} only tested, and trained in no fold."
    return (
        f"The study used {described}, labelled for {counted(findings, 'finding')}. "
        f"Patients were assigned to {design} by a hash of their identifier (seed "
        f"{setup.split_seed}), except where a source brought its own split; no model was tested "
        f"on a patient it had trained on.{alone} Nested random samples of whole patients held "
        f"{listed(map(count, results.sizes.values()))} labelled reports (seed "
        f"{setup.sample.seed}), {setup.sample.validation_share:.0%} of the patients in each "
        "serving for validation."
    )


def _models(results: Results, setup: Setup) -> str:
    described = []
    for model in results.models:
        repeats = int(where(results.scores, model=model)["repeats"].max())
        settings = {key: value for key, value in setup.models[model].items() if key != "repeats"}
        details = [counted(repeats, "repeat"), *_settings(settings, setup.root)]
        described.append(f"{model} ({', '.join(details)})")
    return (
        f"These were trained on every sample: {'; '.join(described)}. Each repeat drew its own "
        "sample and initialisation, seeded by its fold and number. Settings not named here were "
        "the defaults of this release."
    )


def _settings(settings: Mapping[str, Any], root: Path) -> list[str]:
    return [f"{key.replace('_', ' ')} {_value(value, root)}" for key, value in settings.items()]


def _value(value: Any, root: Path) -> str:
    """The page is sent around, and a path can name a person or a share."""
    if isinstance(value, Mapping):
        return f"[{', '.join(_settings(value, root))}]"
    if isinstance(value, list | tuple):
        return "/".join(_value(each, root) for each in value)
    if isinstance(value, str):
        local = PATH_LIKE.search(value) or ("/" in value and (root / value).exists())
        return "from a local file" if local else value
    return str(value).lower()


def _scores(results: Results, setup: Setup) -> str:
    text = (
        "The score is the area under the precision-recall curve (AUC-PR, as average precision), "
        "averaged over repeats. The micro average pools all findings; the macro average is the "
        "mean over one fixed set of them. Intervals are 95% intervals from "
        f"{count(setup.evaluate.resamples)} bootstrap resamples of the test patients (seed "
        f"{setup.evaluate.seed}), widened where positives are few"
        f"{' and for the overlap of folds' if results.audit['folds'] > 1 else ''}. One set of "
        "resamples served all models and sizes, so differences are paired; they are not adjusted "
        "for multiple comparisons. The intervals cover the choice of test patients, and neither "
        "new training samples nor wrong labels."
    )
    if results.labelers:
        reading = "present" if setup.evaluate.uncertain_is_present else "absent"
        text += (
            f" Rule labelers ({listed(results.labelers)}) were scored on the same reports, with "
            f"uncertain counted as {reading}."
        )
    return text


def _forecast(results: Results) -> str:
    forecast = results.forecast
    costs = (
        f" Costs assume {forecast.cost.minutes_per_report:g} minutes a report at "
        f"{forecast.cost.hourly_rate:,g} an hour."
    )
    return (
        "Several families of bounded curves were fitted to each learning curve, with more weight "
        f"on larger samples, and combined. The {forecast.interval:.0%} intervals carry the "
        "uncertainty from repeats, from the test sample and from the choice of family. Each "
        "forecast was checked, where there were enough sizes, by hiding the largest samples and "
        "predicting them. A finding is "
        "saturated only if the upper bound of its gain from doubling is under "
        f"{forecast.min_gain:g}. Forecasts assume that further reports are drawn at random."
        f"{'' if results.machine_curve else costs}"
    )


def _rounds(results: Results) -> str:
    rounds = results.later_rounds
    text = (
        f"Beyond those reports, {count(results.audit['added_reports'])} were labelled for training "
        f"in {counted(int(rounds['round'].max()), 'round')}. Their labels are in no test set, "
        f"learning curve or forecast. After each round, {rounds['model'].iloc[0]} was trained on "
        "the whole training pool and the reports added so far, and scored on the same test reports."
    )
    if rounds["n_picked"].any():
        text += " They were picked by model uncertainty and for variety, not at random."
    return text


def _software(results: Results, setup: Setup) -> str:
    records = setup.run_records
    sentences = [f"The analysis ran on {_versions([setup.installed])}."]
    if records:
        devices = listed(sorted({record["device"] for record in records}))
        versions = _versions([record["versions"] for record in records])
        sentences.append(f"Training ran on {devices} with {versions}.")
    if missing := len(results.models) * len(results.sizes) - len(records):
        sentences.append(
            f"This copy of the study has no record of where {counted(missing, 'training run')} "
            "took place; the versions there may have differed from those installed here."
        )
    return " ".join(sentences)


def _versions(records: Sequence[Mapping[str, str]]) -> str:
    names = dict.fromkeys(name for record in records for name in record)
    return listed(
        f"{name} {' or '.join(sorted({record[name] for record in records if name in record}))}"
        for name in names
    )
