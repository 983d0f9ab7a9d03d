"""`labelcurve init`: make a study, as a git and DVC repository of its own."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from labelcurve.core import layout
from labelcurve.core.audit import audit
from labelcurve.core.corpus import Corpus
from labelcurve.core.design import default_split, doubling_sizes
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings, finding_of
from labelcurve.core.identity import names_patient
from labelcurve.core.sections import SectionSettings
from labelcurve.core.split import SplitSettings
from labelcurve.core.storage import write_text
from labelcurve.core.text_audit import text_notes
from labelcurve.ingest.confirmed_names import STARTER
from labelcurve.ingest.formats import open_reports
from labelcurve.ingest.frozen_split import save_split, split_record
from labelcurve.ingest.labelled import read_labelled
from labelcurve.ingest.openi_archive import LICENCE
from labelcurve.ingest.source_settings import ReportFile, Source
from labelcurve.ingest.unlabelled import read_reports
from labelcurve.labelers.rules.starter import starter_rules
from labelcurve.pipeline.dvc_yaml import ARCHIVE
from labelcurve.pipeline.new_folder import input_copier, new_study
from labelcurve.pipeline.template import render

OWN = "reports"  # the name of a source that is no public collection
PAPER_SIZES = ["p001", "p002", "p005", "p010", "p020", "p050", "p100"]
NO_PATIENTS = (
    "No patient column was found. If a patient can have several reports, name it as `patient` in "
    "params.yaml, or they will be on both sides of the split and inflate the scores."
)


def init_example(folder: Path, example: str, workflow: bool = False) -> list[str]:
    if example.lower() != "openi":
        raise UserError(f"There is no example {example!r}. The one example is openi.")
    with new_study(folder, workflow) as study:
        _write_params(
            study,
            example=True,
            name="openi",
            source={"path": ARCHIVE, "format": "openi", "test": 0.5, "random_sample": True},
            models=["linear", "guided", "cnn"],
            sizes=PAPER_SIZES,
            rules={"rules": "rules", "chexpert": "chexpert"},
            guide="rules",
        )
    return [LICENCE]


def init_study(
    folder: Path,
    source: Source,
    pool: ReportFile | None = None,
    test: str | None = None,
    workflow: bool = False,
    findings_file: Path | None = None,
) -> list[str]:
    """Returns sentences on how the reports were read and how they will be tested."""
    declared = Findings.read(findings_file) if findings_file else Findings()
    with new_study(folder, workflow) as study:
        reading = read_labelled(OWN, source, declared, confirmed=()).require_labels()
        corpus, source = reading.cleaned(SectionSettings()), reading.source
        policy, split = default_split(corpus, test or ("given" if source.test == "given" else None))
        warnings = reading.warnings + audit(corpus, split)
        if not any(map(names_patient, corpus.reports)):
            warnings.append(NO_PATIENTS)
        if pool is not None:
            warnings += _pool_warnings(pool, corpus)
        answered = dict.fromkeys(map(finding_of, corpus.label_names))
        unanswered = [name for name in declared if name not in answered]
        if unanswered:
            warnings.append(
                f"No column gives {', '.join(unanswered)}, so no report has that label."
            )
        every = declared.covering(corpus.label_names)
        undeclared = Findings({name: each for name, each in every.items() if name not in declared})
        write_text(study / STARTER, starter_rules(f"../{layout.FINDINGS}", undeclared))
        if findings_file:
            shutil.copyfile(findings_file, study / layout.FINDINGS)
        copy = input_copier(study)
        name = OWN if source.format in ("table", "text", "label_studio") else source.format
        record = split_record(corpus, split, {OWN: policy}, SplitSettings(folds=split.folds))
        save_split(study, {name: record[OWN]})
        _write_params(
            study,
            name=name,
            source={**_block(source, copy), "test": policy, "random_sample": source.random_sample},
            pool=pool and _block(_with_patient(pool), copy),
            folds=split.folds,
            sizes=doubling_sizes(split),
            repeats=5 if split.folds == 1 else 3,
        )
    testing = (
        f"That is too few for a test set, so {split.folds} folds cross-validate by patient."
        if split.folds > 1
        else f"{split.tested.sum():,} of them are frozen as the test set, split by patient."
    )
    phrases = STARTER if undeclared else layout.FINDINGS
    chosen = (
        "The reports are taken to be a random sample of your archive. If they were chosen by "
        "keyword or by hand, set random_sample to false in params.yaml."
        if source.random_sample
        else "The reports are not a random sample, so precision may not carry over to your archive."
    )
    return [
        *reading.notes,
        *text_notes(corpus, SectionSettings()),
        *(f"Warning: {warning}" for warning in warnings),
        f"{len(corpus):,} reports are labelled for {', '.join(answered)}. {testing}",
        chosen,
        f"Add the phrases that your reports use for each finding to {folder / phrases}.",
        *reading.how_to_declare,
    ]


def init_from_pool(
    folder: Path, pool: ReportFile, findings_file: Path, workflow: bool = False
) -> list[str]:
    """A study with no labels yet."""
    findings = Findings.read(findings_file)
    if not findings:
        raise UserError(f"{findings_file} declares no finding. Add at least one.")
    with new_study(folder, workflow) as study:
        first = next(read_reports(pool), [])
        if not any(report.has_text for report in first):
            raise UserError(f"{pool.path} starts with no report text. Name its column with --text.")
        write_text(study / STARTER, starter_rules(f"../{layout.FINDINGS}"))
        shutil.copyfile(findings_file, study / layout.FINDINGS)
        block = _block(_with_patient(pool), input_copier(study))
        _write_params(study, source=None, pool=block, models=["guided"], sizes=["p100"], repeats=1)
    lines = [] if any(map(names_patient, first)) else [f"Warning: {NO_PATIENTS}"]
    lines.append(f"No report is labelled yet for {', '.join(findings)}.")
    if any(finding.kind == "yes/no" for finding in findings.values()):  # only they take phrases
        path = folder / layout.FINDINGS
        lines.append(f"Add the phrases that your reports use for each finding to {path}.")
    return lines


def _pool_warnings(pool: ReportFile, corpus: Corpus) -> list[str]:
    """A wrong file is better found now than in the run, or after a batch has gone out."""
    first = next(read_reports(pool), [])
    if not first or any(map(names_patient, first)) == any(map(names_patient, corpus.reports)):
        return []
    return [
        f"Of the labelled reports and {pool.path}, only one names its patients, so a test "
        "patient's other reports may be used in training. Name both as `patient` in params.yaml."
    ]


def _with_patient(pool: ReportFile) -> ReportFile:
    """A column that only its content tells is named in params.yaml, so no later row changes it."""
    _, table = open_reports(pool)
    if not table.patient_by_content:
        return pool
    return pool.model_copy(update={"patient": table.column_names()["patient"]})


def _write_params(study: Path, **values: Any) -> None:
    defaults: dict[str, Any] = {
        "example": False,
        "pool": None,
        "folds": 1,
        "repeats": 5,
        "models": ["linear", "guided"],
        "rules": {"starter": STARTER},
        "guide": STARTER,
        "sections": SectionSettings().model_dump(),
    }
    write_text(study / layout.PARAMS, render("params.yaml.j2", **defaults | values))


def _block(file: ReportFile, copy: Callable[[Path], Path]) -> dict[str, Any]:
    copies = {key: copy(path).as_posix() for key, path in file.files().items()}
    return file.model_dump(mode="json", exclude_defaults=True) | copies
