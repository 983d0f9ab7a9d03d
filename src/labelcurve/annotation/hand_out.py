"""`labelcurve next`: from a study and a pool to a batch in the ledger and a file to hand over."""

import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console

from labelcurve import layout
from labelcurve.annotation.eligible import Known, names_patient
from labelcurve.annotation.label_studio import labelling_config, write_tasks
from labelcurve.annotation.ledger import (
    Batch,
    Purpose,
    labelled_batches,
    ledger_lock,
    open_batch,
    read_ledger,
)
from labelcurve.annotation.picking import RANDOM_SHARE, draw_at_random, pick
from labelcurve.annotation.worksheet import write_worksheet
from labelcurve.corpus.corpus import Corpus, Report
from labelcurve.corpus.counts import counted
from labelcurve.corpus.sample import SampleSettings
from labelcurve.corpus.sections import SectionSettings, clean
from labelcurve.corpus.split import Split
from labelcurve.errors import UserError
from labelcurve.experiments.cross_fitting import Recipe, outside_every_test
from labelcurve.models.classifier import Classifier, model_settings
from labelcurve.readers.source_settings import ReportFile
from labelcurve.readers.tables.files import existing
from labelcurve.readers.unlabelled import read_reports
from labelcurve.settings import parse_settings, read_params
from labelcurve.stages.final import FinalSettings
from labelcurve.storage import atomic_file, write_text


def pool_file(path: Path | None) -> ReportFile:
    """The study's pool with its columns, unless `path` names another file."""
    block = read_params(layout.PARAMS).get("pool")
    own = parse_settings(ReportFile, block, "pool") if block else None
    if path is not None and (own is None or own.path.resolve() != path.resolve()):
        return ReportFile(path=path)
    if own is None:
        raise UserError("This study has no `pool`. Name a file of unlabelled reports.")
    return own


def next_batch(
    pool: ReportFile,
    count: int,
    output: Path,
    purpose: Purpose = "train",
    random_share: float = RANDOM_SHARE,
) -> list[str]:
    """Choose `count` reports, record them in the ledger, write `output`, and say what was done."""
    params = read_params(layout.PARAMS)
    sections = parse_settings(SectionSettings, params.get("sections"), "sections")
    existing(pool.path)
    with ledger_lock():  # throughout, or two at once would choose the same reports
        corpus, split = Corpus.load(layout.CORPUS), Split.load(layout.SPLIT)
        _check_output(output, corpus.label_names)
        ledger = read_ledger()
        known = _known(corpus, split, ledger, sections)
        batches = _cleaned(pool, sections)
        salt = f"batch {len(ledger)}"
        if purpose == "test":
            reports = draw_at_random(known.for_test(batches), count, salt)
        elif random_share == 1:
            reports = draw_at_random(known.for_training(batches), count, salt)
        else:
            model, labelled = _fit(params, corpus, split, sections)
            unread = known.for_training(batches)
            reports = pick(unread, model.predict, labelled, count, salt, random_share)
        if not reports:
            raise UserError(
                f"{pool.path} has no report left for a batch: each is empty, labelled, out in a "
                f"batch, or of a patient {'already seen' if purpose == 'test' else 'who tests'}. "
                "Name a file of other reports."
            )
        batch = _hand_over(reports, corpus.label_names, purpose, output)
    warnings = _patient_warning(corpus, reports, pool) + _git_warning(output)
    warnings += [_still_out(each) for each in ledger if _unanswered(each)]
    return _summary(batch, count, output) + warnings


def _config_path(output: Path) -> Path | None:
    return output.with_suffix(".xml") if output.suffix.lower() == ".json" else None


def _check_output(output: Path, label_names: Sequence[str]) -> None:
    """Our own config may be there already, left by a `next` that was killed."""
    if output.suffix.lower() not in (".xlsx", ".json"):
        raise UserError(f"{output}: end the name with .xlsx for Excel or .json for Label Studio.")
    config = _config_path(output)
    if (
        config
        and config.is_file()
        and config.read_bytes() == labelling_config(label_names).encode()
    ):
        config = None
    for path in filter(None, (output, config)):
        if path.exists():
            raise UserError(f"{path} exists, and may hold someone's work. Choose another name.")


def _known(
    corpus: Corpus, split: Split, ledger: Sequence[Batch], sections: SectionSettings
) -> Known:
    sent = [
        replace(r, text=clean(r.raw, sections)) for batch in ledger for r in batch.read_reports()
    ]
    testing = {corpus.reports[row].patient for row in np.flatnonzero(split.tested)}
    testing |= {report.patient for report in sent if report.given_split == "test"}
    return Known([*corpus.reports, *sent], testing)


def _cleaned(pool: ReportFile, sections: SectionSettings) -> Iterator[list[Report]]:
    read = 0
    with Console(stderr=True).status("Reading the pool") as status:
        for batch in read_reports(pool):
            yield [replace(report, text=clean(report.raw, sections)) for report in batch]
            read += len(batch)
            status.update(f"Read {read:,} reports")


def _fit(
    params: dict[str, Any], corpus: Corpus, split: Split, sections: SectionSettings
) -> tuple[Classifier, Corpus]:
    """The final model and its labels, which come from the ledger so that the newest count."""
    name = parse_settings(FinalSettings, params.get("final"), "final").model
    settings = model_settings(name, params["models"].get(name))
    sample = parse_settings(SampleSettings, params.get("sample"), "sample")
    rounds = labelled_batches(corpus.label_names, sections)
    added = rounds.take(np.flatnonzero([r.given_split == "train" for r in rounds.reports]))
    pool = Corpus.load(layout.POOL) if settings.reads_unlabelled else Corpus.unlabelled([])
    labelled, unlabelled = outside_every_test(corpus, split, added, pool)
    recipe = Recipe(name, settings, sample, params.get("device", "auto"))
    return recipe.fit(labelled, unlabelled), labelled


def _hand_over(
    reports: Sequence[Report], label_names: Sequence[str], purpose: Purpose, output: Path
) -> Batch:
    """The file appears last: one that the ledger does not know could be filled but never added."""
    with ExitStack() as undo:
        with atomic_file(output) as partial:
            if config := _config_path(output):
                write_tasks(partial, reports)
            else:
                write_worksheet(partial, reports, label_names)
            _check_output(output, label_names)  # again: picking may have taken minutes
            batch = open_batch(reports, label_names, purpose)
            undo.callback(batch.path.unlink)
            if config:
                write_text(config, labelling_config(label_names))
        undo.pop_all()
    return batch


def _summary(batch: Batch, asked: int, output: Path) -> list[str]:
    count = len(batch.reports)
    drawn = sum(entry.chosen == "random" for entry in batch.reports.values())
    lines = [
        f"Wrote {output}: batch {batch.number} ({batch.purpose}), {counted(count, 'report')}, "
        f"{count - drawn} picked and {drawn} drawn at random. It holds patient text."
    ]
    if count < asked:
        lines.append(f"That is fewer than {asked}: the pool has no more that a batch may hold.")
    if config := _config_path(output):
        lines.append(f"In Label Studio, paste {config} as the labelling setup and import {output}.")
    returned = "EXPORT" if config else output
    return [*lines, f"When labels are back, run `labelcurve add {returned}`."]


def _unanswered(batch: Batch) -> int:
    return sum(not entry.labels for entry in batch.reports.values())


def _still_out(batch: Batch) -> str:
    return (
        f"Batch {batch.number} still has {counted(_unanswered(batch), 'report')} without an "
        "answer, which no other batch will hold."
    )


def _patient_warning(corpus: Corpus, reports: Sequence[Report], pool: ReportFile) -> list[str]:
    if any(map(names_patient, corpus.reports)) == any(map(names_patient, reports)):
        return []
    return [
        f"Warning: of the study and {pool.path}, only one names its patients, so training and test "
        "may come to share some. If they can, delete this batch's files here and in ledger/, and "
        "name the patient column in both (--patient)."
    ]


def _git_warning(output: Path) -> list[str]:
    command = ["git", "check-ignore", "--quiet", "--", str(output)]
    if not shutil.which("git") or subprocess.run(command, capture_output=True).returncode != 1:
        return []
    return [
        f"Warning: git does not ignore {output}. Move it to {layout.INPUTS}/ before you commit."
    ]
