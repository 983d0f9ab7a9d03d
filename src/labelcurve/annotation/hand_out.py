"""Record chosen reports as a batch, and write the file that a reader fills in."""

import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from labelcurve.annotation.editions import tag_for_sheet
from labelcurve.annotation.label_studio import labelling_config, tasks
from labelcurve.annotation.labels import Labels
from labelcurve.annotation.ledger import Ledger, answers_for
from labelcurve.annotation.records import Batch, Purpose
from labelcurve.annotation.rereading import answers_given
from labelcurve.annotation.sheets import TO_ANSWER, Handout
from labelcurve.annotation.worksheet import csv_worksheet, excel_worksheet
from labelcurve.core import layout
from labelcurve.core.answers import Answer, Question, standing
from labelcurve.core.corpus import Report
from labelcurve.core.counts import counted
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.core.storage import atomic_file

WRITERS = {".xlsx": excel_worksheet, ".csv": csv_worksheet, ".json": tasks}
NOTES = {
    "test": "Once its labels are added, the next run retrains every model.",
    "review": f"Each report needs only the findings named under {TO_ANSWER}. The likeliest "
    "mistakes come first, so the reader can stop at any row.",
    "verify": "Have it read from the top down, by someone who does not see the labeler's output. "
    "Any top part is a valid sample.",
    "second-read": "Give it to someone who has not read these reports. If their answers change a "
    "label, the next run retrains every model.",
}


def check_output(output: Path | None, ledger: Ledger) -> None:
    if output is None:
        return
    if output.suffix.lower() not in WRITERS:
        raise UserError(f"{output}: end the name with .xlsx or .csv, or .json for Label Studio.")
    if output.resolve().is_relative_to(ledger.folder):
        raise UserError(
            f"{output}: {layout.LEDGER}/ goes to git, and this file holds patient text."
        )
    if output.exists():
        raise UserError(f"{output} exists, and may hold someone's work. Choose another name.")


def hand_out(
    ledger: Ledger,
    labels: Labels,
    reports: Sequence[Report],
    purpose: Purpose,
    output: Path | None,
    sample: str | None = None,
    asked: Sequence[str] | None = None,
    asks: Mapping[str, tuple[str, ...]] | None = None,
    drawn: tuple[str, ...] | None = None,
) -> list[str]:
    """Open a batch, with a sheet unless it is read in the browser, and say what was done.

    The sheet is written last, since one that is not in the ledger could never be added.
    """
    check_output(output, ledger)  # again: picking may have taken minutes
    batch = ledger.open_batch(reports, asked or list(labels.findings), purpose, sample, asks, drawn)
    if output is None:
        return [f"Opened {_described(batch)}."]
    try:
        lines = write_batch(ledger, labels, batch, output)
    except BaseException:
        if not output.exists():  # a sheet that is there needs its batch
            ledger.withdraw(batch)
        raise
    return lines + _still_out(ledger, labels.batches)


def _described(batch: Batch) -> str:
    size = len(batch.reports)
    described = f"batch {batch.number} ({batch.purpose}), {counted(size, 'report')}"
    if batch.purpose in ("adjudication", "review") or batch.sample:
        return described
    drawn = sum(entry.chosen == "random" for entry in batch.reports.values())
    return f"{described}, {size - drawn} picked and {drawn} drawn at random"


def _answers(ledger: Ledger, labels: Labels, sample: str | None) -> Mapping[Question, list[Answer]]:
    return standing(answers_for(sample, *ledger.read())) if sample else labels.answers


def write_batch(ledger: Ledger, labels: Labels, batch: Batch, output: Path) -> list[str]:
    """Write an empty sheet for any batch, with today's findings, and say what to do with it."""
    reports, findings, given = ledger.reports_of(batch), labels.findings, []
    if batch.sample:
        findings = Findings({name: findings[name] for name in batch.findings if name in findings})
        if not findings:
            raise UserError(
                f"Batch {batch.number} verified findings that the study no longer asks. Draw a new "
                "sample with `labelcurve next --for verify`."
            )
    if batch.purpose == "adjudication":
        answers = _answers(ledger, labels, batch.sample)
        given = [answers_given(answers, findings, each) for each in reports]
    check_output(output, ledger)
    handout = Handout(batch, reports, findings, tag_for_sheet(ledger, batch, findings), given)
    ending = output.suffix.lower()
    lines = [f"Wrote {output}: {_described(batch)}. It holds patient text."]
    if ending == ".json":
        config = _write_config(output.with_suffix(".xml"), labelling_config(handout))
        lines.append(f"In Label Studio, paste {config} as the labelling setup and import {output}.")
    with atomic_file(output) as partial:
        partial.write_bytes(WRITERS[ending](handout))
    command = f"add {'EXPORT' if ending == '.json' else output}"
    if batch.rereads:
        command += " --reader NAME"
    lines += [NOTES.get(batch.purpose, ""), f"When labels are back, run `labelcurve {command}`."]
    return [*filter(None, lines), *_git_warning(output)]


def _write_config(path: Path, content: bytes) -> Path:
    """labelcurve's own may be there already, left by a `next` that was killed."""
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


def _still_out(ledger: Ledger, batches: Sequence[Batch]) -> list[str]:
    answers, lines = ledger.stored().answers, []
    labelling = {batch.name for batch in batches if not batch.tagged}
    for batch in batches:
        shared = {batch.name} if batch.tagged else labelling
        unanswered = batch.reports.keys() - {each.key for each in answers if each.batch in shared}
        if unanswered and batch.name not in ledger.stored().closed:
            lines.append(
                f"Batch {batch.number} still has {counted(len(unanswered), 'report')} without an "
                f"answer, which no other batch will hold. `labelcurve next --batch {batch.number}` "
                "rewrites its sheet."
            )
    return lines


def _git_warning(output: Path) -> list[str]:
    command = ["git", "-C", str(output.parent), "check-ignore", "--quiet", "--", output.name]
    if not shutil.which("git") or subprocess.run(command, capture_output=True).returncode != 1:
        return []
    return [
        f"Warning: git does not ignore {output}. Move it to {layout.INPUTS}/ before you commit."
    ]
