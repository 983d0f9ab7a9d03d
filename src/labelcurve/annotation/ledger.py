"""The record of labelling rounds.

A batch is two files. The one in ledger/ goes in git, so it holds opaque keys and labels alone.
The reports' text and ids stay in inputs/batches/.
"""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from filelock import FileLock, Timeout
from pydantic import Field, ValidationError

from labelcurve import layout
from labelcurve.corpus.corpus import Choice, Corpus, Report
from labelcurve.corpus.sections import SectionSettings, clean
from labelcurve.errors import UserError
from labelcurve.settings import StrictSettings
from labelcurve.storage import check_format, read_json, write_json

FORMAT_VERSION = 1

Purpose = Literal["train", "test"]


class Entry(StrictSettings):
    chosen: Choice
    labels: dict[str, Literal[0, 1]] = Field(default_factory=dict)  # the answered ones alone


class Batch(StrictSettings):
    format_version: int = FORMAT_VERSION
    number: int = Field(ge=1)
    purpose: Purpose
    label_names: tuple[str, ...]  # what the experts were asked; a study may gain labels later
    reports: dict[str, Entry]  # by report key

    @property
    def path(self) -> Path:
        return layout.LEDGER / f"batch-{self.number:03}.json"

    @property
    def text_path(self) -> Path:
        """Named by its content too: two git branches may each have a batch of this number."""
        digest = hashlib.blake2b("".join(sorted(self.reports)).encode(), digest_size=4).hexdigest()
        return layout.INPUTS / "batches" / f"batch-{self.number:03}-{digest}.jsonl"

    def save(self) -> None:
        write_json(self.path, self.model_dump())

    def read_reports(self) -> list[Report]:
        try:
            stored = {
                each.key: each
                for each in Corpus.load(layout.locate(Path(), self.text_path)).reports
            }
            reports = {key: stored[key] for key in self.reports}
        except (UserError, KeyError) as error:
            raise UserError(
                f"{self.text_path} is missing or damaged. It holds the reports of {self.path}, and "
                "git does not carry report text. Copy it from where `labelcurve next` was run."
            ) from error
        return [
            replace(
                report, chosen=self.reports[key].chosen, given_split=self.purpose, batch=self.number
            )
            for key, report in reports.items()
        ]


@contextmanager
def ledger_lock() -> Iterator[None]:
    """Hold this from reading the ledger to writing it. A killed holder frees it."""
    layout.LOCAL.mkdir(exist_ok=True)
    lock = FileLock(layout.LOCAL / "ledger.lock")
    try:
        held = lock.acquire(timeout=1)
    except Timeout:
        print("Waiting for another `labelcurve next` or `add` in this study.", file=sys.stderr)
        held = lock.acquire()
    with held:
        yield


def read_ledger() -> list[Batch]:
    batches = [_read_batch(path) for path in layout.LEDGER.glob("batch-*.json")]
    return sorted(batches, key=lambda batch: batch.number)


def _read_batch(path: Path) -> Batch:
    stored = read_json(path)
    check_format(stored, FORMAT_VERSION, path)
    try:
        batch = Batch.model_validate(stored)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise UserError(f"{path} is damaged at {place}. Restore it from git.") from error
    if path != batch.path:
        raise UserError(f"{path} holds batch {batch.number}, whose file is {batch.path}. Move it.")
    return batch


def open_batch(reports: Sequence[Report], label_names: Sequence[str], purpose: Purpose) -> Batch:
    """Record `reports` as the next batch, with no labels yet. Call it under the lock."""
    batch = Batch(
        number=1 + max((earlier.number for earlier in read_ledger()), default=0),
        purpose=purpose,
        label_names=tuple(label_names),
        reports={report.key: Entry(chosen=report.chosen) for report in reports},
    )
    Corpus.unlabelled(reports).save(batch.text_path)  # first, so that no batch lacks its text
    batch.save()
    return batch


def labelled_batches(label_names: Sequence[str], sections: SectionSettings) -> Corpus:
    """Every report with a label back. `given_split` is its batch's purpose; blanks are masked."""
    reports, cells = [], []
    for batch in read_ledger():
        if not any(entry.labels for entry in batch.reports.values()):
            continue
        if unknown := [name for name in batch.label_names if name not in label_names]:
            print(
                f"{batch.path}: the study has no label {', '.join(unknown)}, so those answers are "
                "not used. If you renamed a label, rename it in that file too.",
                file=sys.stderr,
            )
        for report, entry in zip(batch.read_reports(), batch.reports.values(), strict=True):
            if any(name in entry.labels for name in label_names):
                reports.append(replace(report, text=clean(report.raw, sections)))
                cells.append([entry.labels.get(name, -1) for name in label_names])
    answers = np.array(cells, dtype=np.int8)
    return Corpus(tuple(reports), tuple(label_names), answers == 1, answers >= 0)
