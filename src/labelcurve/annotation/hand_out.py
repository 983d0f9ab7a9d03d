"""`labelcurve next`: from a pool to a batch in the ledger and a file to hand over."""

import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from rich.console import Console

from labelcurve import layout
from labelcurve.annotation.eligible import Known, names_patient
from labelcurve.annotation.label_studio import labelling_config, write_tasks
from labelcurve.annotation.ledger import Batch, Ledger, Purpose
from labelcurve.annotation.picking import RANDOM_SHARE, draw_at_random, pick
from labelcurve.annotation.worksheet import write_worksheet
from labelcurve.corpus.corpus import Corpus, Report
from labelcurve.corpus.counts import counted
from labelcurve.corpus.sections import SectionSettings, clean
from labelcurve.errors import UserError
from labelcurve.experiments.cross_fitting import fit_on_all
from labelcurve.experiments.dataset import Dataset
from labelcurve.experiments.recipe import Recipe
from labelcurve.readers.source_settings import ReportFile
from labelcurve.readers.tables.files import existing
from labelcurve.readers.unlabelled import read_cleaned
from labelcurve.storage import atomic_file, write_text


@dataclass(frozen=True)
class Request:
    pool: ReportFile
    count: int
    output: Path
    purpose: Purpose = "train"
    random_share: float = RANDOM_SHARE


def hand_out(
    request: Request, ledger: Ledger, dataset: Dataset, recipe: Recipe, sections: SectionSettings
) -> list[str]:
    """Choose the reports, record them in the ledger, write their file, and say what was done."""
    pool, output, label_names = request.pool, request.output, dataset.corpus.label_names
    existing(pool.path)
    with ledger.locked():  # throughout, or two at once would choose the same reports
        _check_output(output, label_names)
        earlier = ledger.batches()
        reports = _choose(request, ledger, dataset, recipe, sections)
        if not reports:
            patient = "already seen" if request.purpose == "test" else "who tests"
            raise UserError(
                f"{pool.path} has no report left for a batch: each is empty, labelled, out in a "
                f"batch, or of a patient {patient}. Name a file of other reports."
            )
        batch = _hand_over(ledger, reports, label_names, request.purpose, output)
    warnings = _patient_warning(dataset.corpus, reports, pool) + _git_warning(output)
    warnings += [_still_out(each) for each in earlier if _unanswered(each)]
    return _summary(batch, request.count, output) + warnings


def _choose(
    request: Request, ledger: Ledger, dataset: Dataset, recipe: Recipe, sections: SectionSettings
) -> list[Report]:
    earlier = ledger.batches()
    sent = [report for batch in earlier for report in ledger.reports_of(batch)]
    testing = {*dataset.tested.patients, *(r.patient for r in sent if r.given_split == "test")}
    cleaned = (replace(report, text=clean(report.raw, sections)) for report in sent)
    known = Known([*dataset.corpus.reports, *cleaned], testing)
    batches, salt = _with_progress(read_cleaned(request.pool, sections)), f"batch {len(earlier)}"
    if request.purpose == "test":
        return draw_at_random(known.for_test(batches), request.count, salt)
    unread = known.for_training(batches)
    if request.random_share == 1:
        return draw_at_random(unread, request.count, salt)
    # From the ledger, so that labels added since the last run count.
    added, _ = ledger.labelled(dataset.corpus.label_names, sections)
    labelled, unlabelled = dataset.outside_every_test(added)
    model = fit_on_all(recipe, labelled, unlabelled)
    return pick(unread, model.predict, labelled, request.count, salt, request.random_share)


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


def _with_progress(batches: Iterator[list[Report]]) -> Iterator[list[Report]]:
    read = 0
    with Console(stderr=True).status("Reading the pool") as status:
        for batch in batches:
            yield batch
            read += len(batch)
            status.update(f"Read {read:,} reports")


def _hand_over(
    ledger: Ledger,
    reports: Sequence[Report],
    label_names: Sequence[str],
    purpose: Purpose,
    output: Path,
) -> Batch:
    """The file appears last: one that the ledger does not know could be filled but never added."""
    with ExitStack() as undo:
        with atomic_file(output) as partial:
            if config := _config_path(output):
                write_tasks(partial, reports)
            else:
                write_worksheet(partial, reports, label_names)
            _check_output(output, label_names)  # again: picking may have taken minutes
            batch = ledger.open_batch(reports, label_names, purpose)
            undo.callback((ledger.root / batch.path).unlink)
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
    command = ["git", "-C", str(output.parent), "check-ignore", "--quiet", "--", output.name]
    if not shutil.which("git") or subprocess.run(command, capture_output=True).returncode != 1:
        return []
    return [
        f"Warning: git does not ignore {output}. Move it to {layout.INPUTS}/ before you commit."
    ]
