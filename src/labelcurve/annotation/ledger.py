"""The record of labelling rounds.

A batch is two files. The one in ledger/ goes in git, so it holds opaque keys and labels alone.
The reports' text and ids stay in inputs/batches/.
"""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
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
        return layout.BATCH_TEXTS / f"batch-{self.number:03}-{digest}.jsonl"


@dataclass(frozen=True)
class Ledger:
    root: Path  # the study's folder

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold this from reading the ledger to writing it. A killed holder frees it."""
        (self.root / layout.LOCAL).mkdir(exist_ok=True)
        lock = FileLock(self.root / layout.LOCAL / "ledger.lock")
        try:
            held = lock.acquire(timeout=1)
        except Timeout:
            print("Waiting for another `labelcurve next` or `add` in this study.", file=sys.stderr)
            held = lock.acquire()
        with held:
            yield

    def batches(self) -> list[Batch]:
        batches = map(_read_batch, (self.root / layout.LEDGER).glob("batch-*.json"))
        return sorted(batches, key=lambda batch: batch.number)

    def save(self, batch: Batch) -> None:
        write_json(self.root / batch.path, batch.model_dump())

    def open_batch(
        self, reports: Sequence[Report], label_names: Sequence[str], purpose: Purpose
    ) -> Batch:
        """Record `reports` as the next batch, with no labels yet. Call it under the lock."""
        batch = Batch(
            number=1 + max((earlier.number for earlier in self.batches()), default=0),
            purpose=purpose,
            label_names=tuple(label_names),
            reports={report.key: Entry(chosen=report.chosen) for report in reports},
        )
        # The text first, so that no batch lacks it.
        Corpus.unlabelled(reports).save(self.root / batch.text_path)
        self.save(batch)
        return batch

    def reports_of(self, batch: Batch) -> list[Report]:
        try:
            texts = Corpus.load(layout.locate(self.root, batch.text_path))
            stored = {each.key: each for each in texts.reports}
            return [
                replace(stored[key], chosen=e.chosen, given_split=batch.purpose, batch=batch.number)
                for key, e in batch.reports.items()
            ]
        except (UserError, KeyError) as error:
            raise UserError(
                f"{batch.text_path} is missing or damaged. It holds the reports of {batch.path}, "
                "and git does not carry report text. Copy it from where `labelcurve next` was run."
            ) from error

    def labelled(
        self, label_names: Sequence[str], sections: SectionSettings
    ) -> tuple[Corpus, Corpus]:
        """The reports with a label back, of training batches and of test batches."""
        reports, cells = [], []
        for batch in self.batches():
            if not any(entry.labels for entry in batch.reports.values()):
                continue
            if unknown := [name for name in batch.label_names if name not in label_names]:
                print(
                    f"{batch.path}: the study has no label {', '.join(unknown)}, so those answers "
                    "are not used. If you renamed a label, rename it in that file too.",
                    file=sys.stderr,
                )
            for report, entry in zip(self.reports_of(batch), batch.reports.values(), strict=True):
                if any(name in entry.labels for name in label_names):
                    reports.append(replace(report, text=clean(report.raw, sections)))
                    cells.append([entry.labels.get(name, -1) for name in label_names])
        answers = np.array(cells, dtype=np.int8)
        both = Corpus(tuple(reports), tuple(label_names), answers == 1, answers >= 0)
        for_test = np.array([report.given_split == "test" for report in reports], dtype=bool)
        return both.take(np.flatnonzero(~for_test)), both.take(np.flatnonzero(for_test))


def _read_batch(path: Path) -> Batch:
    stored = read_json(path)
    check_format(stored, FORMAT_VERSION, path)
    try:
        batch = Batch.model_validate(stored)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise UserError(f"{path} is damaged at {place}. Restore it from git.") from error
    if path.name != batch.path.name:
        raise UserError(f"{path} holds batch {batch.number}, whose file is {batch.path}. Move it.")
    return batch
