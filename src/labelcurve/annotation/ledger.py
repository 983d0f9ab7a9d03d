"""The batches that were handed out and the answers that came back. Both are only ever added."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout

from labelcurve import layout
from labelcurve.annotation import records
from labelcurve.annotation.records import Batch, Entry, Purpose
from labelcurve.corpus.answers import Answer
from labelcurve.corpus.corpus import Corpus, Report
from labelcurve.errors import UserError


def now() -> datetime:
    return datetime.now(UTC)


def answers_for(
    sample: str | None, batches: Sequence[Batch], answers: Sequence[Answer]
) -> list[Answer]:
    """Those for one verification sample or, with None, those that become labels."""
    own = {batch.name for batch in batches if batch.sample == sample}
    return [answer for answer in answers if answer.batch in own]


@dataclass(frozen=True)
class Ledger:
    root: Path  # the study's folder

    @property
    def folder(self) -> Path:
        return self.root / layout.LEDGER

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

    def read(self) -> tuple[list[Batch], list[Answer]]:
        """The batches in order, and every answer to them. Other files in the folder are ignored."""
        batches, answers = {}, []
        for path in sorted(self.folder.glob("*")):
            if records.BATCH_FILE.fullmatch(path.name):
                batches[path.stem], own = records.read_batch(path)
                answers += own
            elif records.ANSWERS_FILE.fullmatch(path.name):
                answers += records.read_answers(path)
        return sorted(batches.values(), key=lambda batch: batch.number), [
            answer._replace(adjudicates=batches[answer.batch].purpose == "adjudication")
            for answer in answers
            if answer.batch in batches  # or it was withdrawn
        ]

    def open_batch(
        self,
        reports: Sequence[Report],
        findings: Sequence[str],
        purpose: Purpose,
        sample: str | None = None,
    ) -> Batch:
        """Record `reports` as the next batch. Call it under the lock."""
        number = 1 + max((earlier.number for earlier in self.read()[0]), default=0)
        entries = {each.key: Entry(chosen=each.chosen, chance=each.chance) for each in reports}
        batch = Batch(
            name="",
            number=number,
            purpose=purpose,
            findings=tuple(findings),
            reports=entries,
            sample=sample,
        )
        name = f"batch-{number:03}-{records.digest(batch.model_dump_json())}"
        batch = batch.model_copy(update={"name": name})
        # First in inputs/, so that no batch lacks its text and git cannot lose one.
        Corpus.unlabelled(reports).save(self.root / batch.text_path)
        batch.save(self.root / layout.BATCH_TEXTS)
        batch.save(self.folder)
        return batch

    def record(self, answers: Sequence[Answer]) -> None:
        """Add these as one file, timed after all earlier ones even if the clock is behind."""
        earlier = (datetime.fromisoformat(each.time) for each in self.read()[1] if each.time)
        time = max([now(), *(each + timedelta(microseconds=1) for each in earlier)])
        records.write_answers(answers, time.isoformat(timespec="microseconds"), self.folder)

    def reports_of(self, batch: Batch) -> list[Report]:
        try:
            texts = Corpus.load(layout.locate(self.root, batch.text_path))
            stored = {each.key: each for each in texts.reports}
            reports = [replace(stored[key], **dict(entry)) for key, entry in batch.reports.items()]
        except (UserError, KeyError) as error:
            raise UserError(
                f"{batch.text_path} is missing or damaged. It holds the reports of {batch.name}, "
                "and git does not carry report text. Copy it from where `labelcurve next` was run."
            ) from error
        if batch.purpose in ("train", "test"):
            return [replace(r, given_split=batch.purpose, batch=batch.number) for r in reports]
        return reports
