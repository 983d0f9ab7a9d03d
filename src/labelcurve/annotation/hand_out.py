"""Record chosen reports as a batch, and write the file that a reader fills in."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from labelcurve import layout
from labelcurve.annotation.label_studio import labelling_config, tasks
from labelcurve.annotation.labels import Labels
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.records import Batch, Purpose
from labelcurve.annotation.rereading import answers_given
from labelcurve.annotation.sheets import Handout
from labelcurve.annotation.worksheet import csv_worksheet, excel_worksheet
from labelcurve.corpus.corpus import Report
from labelcurve.corpus.counts import counted
from labelcurve.errors import UserError
from labelcurve.storage import atomic_file

WRITERS = {".xlsx": excel_worksheet, ".csv": csv_worksheet, ".json": tasks}
NOTES = {
    "test": "Once its labels are added, the next run trains the whole grid again.",
    "second-read": "Give it to someone who has not read these reports. If their answers change a "
    "label, the next run trains the whole grid again.",
}


def check_output(output: Path, ledger: Ledger) -> None:
    if output.suffix.lower() not in WRITERS:
        raise UserError(f"{output}: end the name with .xlsx or .csv, or .json for Label Studio.")
    if output.resolve().is_relative_to(ledger.folder):
        raise UserError(
            f"{output}: {layout.LEDGER}/ goes to git, and this file holds patient text."
        )
    if output.exists():
        raise UserError(f"{output} exists, and may hold someone's work. Choose another name.")


def hand_out(
    ledger: Ledger, labels: Labels, reports: Sequence[Report], purpose: Purpose, output: Path
) -> list[str]:
    """The file appears last: one that the ledger does not know could be filled but never added."""
    folders = (ledger.folder, ledger.root / layout.BATCH_TEXTS)
    before = {file for folder in folders for file in folder.glob("batch-*")}
    try:
        batch = ledger.open_batch(reports, list(labels.findings), purpose)
        lines = write_batch(ledger, labels, batch, output)
    except BaseException:
        ours = (file for folder in folders for file in folder.glob("batch-*") if file not in before)
        for file in [] if output.exists() else list(ours):  # a sheet that is there needs its batch
            file.unlink()
        raise
    return lines + list(filter(None, (_still_out(labels, each) for each in labels.batches)))


def write_batch(ledger: Ledger, labels: Labels, batch: Batch, output: Path) -> list[str]:
    """Write an empty sheet for any batch, with today's findings, and say what to do with it."""
    reports = ledger.reports_of(batch)
    given = [answers_given(labels, each) for each in reports if batch.purpose == "adjudication"]
    handout, ending = Handout(batch, reports, labels.findings, given), output.suffix.lower()
    check_output(output, ledger)  # again: picking may have taken minutes
    drawn = sum(report.chosen == "random" for report in reports)
    lines = [
        f"Wrote {output}: batch {batch.number} ({batch.purpose}), {counted(len(reports), 'report')}"
        + f", {len(reports) - drawn} picked and {drawn} drawn at random" * (not given)
        + ". It holds patient text."
    ]
    if ending == ".json":
        config = _write_config(output.with_suffix(".xml"), labelling_config(handout))
        lines.append(f"In Label Studio, paste {config} as the labelling setup and import {output}.")
    with atomic_file(output) as partial:
        partial.write_bytes(WRITERS[ending](handout))
    command = f"add {'EXPORT' if ending == '.json' else output}" + " --reader NAME" * batch.rereads
    lines += [NOTES.get(batch.purpose, ""), f"When labels are back, run `labelcurve {command}`."]
    return [*filter(None, lines), *_git_warning(output)]


def _write_config(path: Path, content: bytes) -> Path:
    """Our own may be there already, left by a `next` that was killed."""
    if path.exists() and path.read_bytes() != content:
        raise UserError(f"{path} exists, and may hold someone's work. Choose another name.")
    with atomic_file(path) as partial:
        partial.write_bytes(content)
    return path


def batch_called(batches: Sequence[Batch], name: str) -> Batch:
    """By its number or, where two clones gave out that number, by its file's name."""
    found = [b for b in batches if name.removesuffix(".json") in (b.name, str(b.number), b.tag)]
    if len(found) != 1:
        choices = ", ".join(batch.name for batch in found or batches) or "none yet"
        raise UserError(f"--batch {name} names {len(found) or 'no'} batches. There are: {choices}.")
    return found[0]


def _still_out(labels: Labels, batch: Batch) -> str:
    def answered(key: str) -> bool:
        given = (a for name in labels.findings for a in labels.answers.get((key, name), ()))
        return any(answer.batch == batch.name or not batch.rereads for answer in given)

    unanswered = sum(not answered(key) for key in batch.reports)
    return bool(unanswered) * (
        f"Batch {batch.number} still has {counted(unanswered, 'report')} without an answer, which "
        f"no other batch will hold. `labelcurve next --batch {batch.number}` rewrites its sheet."
    )


def _git_warning(output: Path) -> list[str]:
    command = ["git", "-C", str(output.parent), "check-ignore", "--quiet", "--", output.name]
    if not shutil.which("git") or subprocess.run(command, capture_output=True).returncode != 1:
        return []
    return [
        f"Warning: git does not ignore {output}. Move it to {layout.INPUTS}/ before you commit."
    ]
