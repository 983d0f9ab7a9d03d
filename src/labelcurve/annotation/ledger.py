"""The batches that were handed out and the answers that came back. Both are only ever added."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from labelcurve.annotation import ledger_files
from labelcurve.annotation.contents import Assembler, Contents
from labelcurve.annotation.definitions import Status
from labelcurve.annotation.ledger_files import LedgerFile, LedgerFolder, Sitting
from labelcurve.annotation.positives_only import without_positives_only
from labelcurve.annotation.records import (
    Batch,
    DefinitionRecord,
    Entry,
    Purpose,
    Redefinition,
    digest,
)
from labelcurve.core import layout
from labelcurve.core.answers import Answer
from labelcurve.core.corpus import Corpus, Report
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Finding, Findings
from labelcurve.core.migrations.ledger import batch_from_text_alone

logger = logging.getLogger(__name__)


def now() -> datetime:
    return datetime.now(UTC)


def answers_for(
    sample: str | None, batches: Sequence[Batch], answers: Sequence[Answer]
) -> list[Answer]:
    """Those that count for one verification sample or, with None, those that become labels."""
    own = [batch for batch in batches if batch.sample == sample]
    names = {batch.name for batch in own}
    return without_positives_only(own, [answer for answer in answers if answer.batch in names])


class Ledger:
    """The only reader and writer of a study's ledger/. It sees what others change there."""

    def __init__(self, root: Path) -> None:
        self.root, self.folder = root, root / layout.LEDGER
        self._files = LedgerFolder(self.folder)
        self._copies = LedgerFolder(root / layout.LEDGER_COPY)
        self._assembler = Assembler(root)
        self._sittings: dict[str, Sitting] = {}
        self._declared: tuple[bytes | None, Findings] = (None, Findings())
        self._contents: tuple[object, Contents] | None = None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold this from reading the ledger to writing it. A killed holder frees it."""
        (self.root / layout.LOCAL).mkdir(exist_ok=True)
        lock = FileLock(self.root / layout.LOCAL / "ledger.lock")
        try:
            held = lock.acquire(timeout=1)
        except Timeout:
            logger.info("Waiting for another `labelcurve next` or `add` in this study.")
            held = lock.acquire()
        with held:
            yield

    def read(self) -> tuple[list[Batch], list[Answer]]:
        """The batches in order, and the answers to the findings as they are defined today.

        Raises UserError if a finding was edited after it was answered, until `redefine` is run.
        """
        contents, today = self.stored(), self.declared()
        contents.require_decided(today)
        return contents.batches_for(today), contents.answers_to(today)

    def stored(self) -> Contents:
        """The same object until the ledger or findings.yaml changes."""
        with suppress(UserError):  # a half-typed findings.yaml must not keep an answer out
            self.declared()
        files = list(self._files.files().values())
        state = (files, self._declared[0])
        if self._contents is None or self._contents[0] != state:
            self._contents = (state, self._assembler.contents(files, self._declared[1]))
        return self._contents[1]

    def declared(self) -> Findings:
        """findings.yaml as it is now."""
        path = self.root / layout.FINDINGS
        content = path.read_bytes() if path.exists() else None
        if content != self._declared[0]:
            self._declared = (content, Findings() if content is None else Findings.read(path))
        return self._declared[1]

    def open_batch(
        self,
        reports: Sequence[Report],
        findings: Sequence[str],
        purpose: Purpose,
        sample: str | None = None,
        asks: Mapping[str, tuple[str, ...]] | None = None,
        drawn: tuple[str, ...] | None = None,
    ) -> Batch:
        """Record `reports` as the next batch, with today's definitions. Call it under the lock."""
        earlier, today = self.stored().batches, self.declared()
        entries = {each.key: Entry(chosen=each.chosen, chance=each.chance) for each in reports}
        batch = Batch(
            name="",
            number=1 + max((each.number for each in earlier), default=0),
            purpose=purpose,
            findings=tuple(findings),
            definitions={name: today[name].wording for name in findings if name in today},
            repeats=any(entries.keys() & each.reports for each in earlier if not each.tagged),
            reports=entries,
            sample=sample,
            asks=dict(asks or {}),
            drawn=drawn,
        )
        name = f"batch-{batch.number:03}-{digest(batch.model_dump_json())}"
        batch = batch.model_copy(update={"name": name})
        try:
            # First in inputs/, so that no batch lacks its text and git cannot lose one.
            Corpus.unlabelled(reports).save(self.root / batch.text_path)
            ledger_files.write_batch(batch, self.root / layout.BATCH_TEXTS)
            ledger_files.write_batch(batch, self.folder)
        except BaseException:
            self.withdraw(batch)
            raise
        return batch

    def withdraw(self, batch: Batch) -> None:
        """Take back a batch that reached no reader."""
        for folder in (self.folder, self.root / layout.BATCH_TEXTS):
            (folder / f"{batch.name}.json").unlink(missing_ok=True)
        (self.root / batch.text_path).unlink(missing_ok=True)

    def close_batch(self, batch: Batch) -> None:
        """End it early. Its answers stand, and any that still come back are taken."""
        ledger_files.write_closing(batch, self.folder)
        self.keep_copy()

    def reports_of(self, batch: Batch) -> list[Report]:
        try:
            texts = Corpus.load(layout.locate(self.root, batch.text_path))
            stored = {each.key: each for each in texts.reports}
            reports = [replace(stored[key], **dict(entry)) for key, entry in batch.reports.items()]
        except (UserError, KeyError) as error:
            raise UserError(
                f"{batch.text_path} is missing or damaged. It holds the reports of {batch.name}, "
                "and git does not carry report text. It is made again once the pool or the sources "
                "have all of those reports with their ids and text unchanged.",
                "Restore those files, or copy this one from where `labelcurve next` was run.",
            ) from error
        if batch.tagged:
            return reports
        side: Literal["train", "test"] = "train" if batch.trains else "test"
        return [replace(each, given_split=side, batch=batch.number) for each in reports]

    def record(self, answers: Sequence[Answer]) -> None:
        """Add these as one file."""
        time = _time_after(self.stored())
        ledger_files.write_answers(self._defined(answers), time, self.folder)
        self.keep_copy()

    def record_in_sitting(self, answers: Sequence[Answer]) -> None:
        """Add one reader's answers on one report to the file of that reader's sitting.

        It needs no lock, which `next` can hold for minutes, since nobody else writes that file.
        """
        sitting = self._sittings.setdefault(answers[0].reader, Sitting(self.folder))
        time = _time_after(self.stored())
        name = sitting.append(self._defined(answers), time)
        with suppress(OSError):  # the answer is saved, and the next command tries again
            for each in (name, f"{answers[0].batch}.json"):
                if each == name or not (self._copies.path / each).exists():
                    self._copies.put(each, self._files.file(each))

    def _defined(self, answers: Sequence[Answer]) -> list[Answer]:
        """A label that findings.yaml does not list has no definition until it is listed."""
        declared, unworded = self._declared[1], Finding().definition
        return [
            answer._replace(definition="")
            if answer.finding not in declared and answer.definition == unworded
            else answer
            for answer in answers
        ]

    def record_asked(self, asked: Mapping[str, Mapping[str, Finding]]) -> None:
        """Add how findings were defined for a batch, a later sheet of one, or a source."""
        wordings = {
            owner: {name: each.wording for name, each in findings.items()}
            for owner, findings in asked.items()
        }
        self._record_definitions(DefinitionRecord(asked=wordings))

    def record_redefinition(self, name: str, old: Iterable[str], keeps_answers: bool) -> None:
        """Add whether the answers under the `old` definitions hold for today's."""
        redefinition = Redefinition(
            finding=name,
            old=tuple(old),
            new=self.declared().get(name, Finding()).definition,
            keeps_answers=keeps_answers,
            time=_time_after(self.stored()),
        )
        self._record_definitions(DefinitionRecord(redefinitions=(redefinition,)))

    def record_inferred(self) -> bool:
        """Write down what a later edit of findings.yaml would hide. True if there was any.

        That is how an earlier release's batches were defined, and a return to an old wording.
        """
        contents = self.stored()
        if contents.inferred.asked:
            self._record_definitions(contents.inferred)
        today, returned = self.declared(), False
        for name in today:
            last = contents.definitions.last_redefinition(name)
            if last and contents.definitions.status(name, last.new, today) == Status.SET_ASIDE:
                self.record_redefinition(name, [last.new], keeps_answers=False)
                returned = True
        return returned or bool(contents.inferred.asked)

    def _record_definitions(self, record: DefinitionRecord) -> None:
        ledger_files.write_definitions(record, self.folder)
        self.keep_copy()

    # Git can take files out of the ledger, by a clean, a checkout or an experiment. It does not
    # touch .labelcurve/, which keeps a copy of each file, nor inputs/, which has each batch.

    def keep_copy(self) -> None:
        with suppress(OSError):  # a study may be read-only
            for name, file in _ahead(self._files, self._copies).items():
                self._copies.put(name, file)

    def missing_answers(self) -> int:
        """How many the copy has and the ledger lacks. A batch without any may be withdrawn."""
        return len(self._lost_answers())

    def restore_answers(self) -> int:
        """Get those back, and return their number."""
        with self.locked():
            lost = self._lost_answers()
            batches = {answer.batch for answer in lost}
            for name, file in _ahead(self._copies, self._files).items():
                if lost and (file.batch is None or file.batch.name in batches):
                    self._files.put(name, file)
        return len(lost)

    def _lost_answers(self) -> set[Answer]:
        present = self._files.files(skip_damaged=True)
        kept = self._copies.files(skip_damaged=True)
        in_force = {a for f in present.values() for a in f.answers if f"{a.batch}.json" in present}
        return {answer for file in kept.values() for answer in file.answers} - in_force

    def lost_batches(self, findings: Sequence[str]) -> list[Batch]:
        """Those whose reports are in inputs/ though the ledger has no file for them."""
        beside_texts = LedgerFolder(self.root / layout.BATCH_TEXTS)
        files = self._copies.files(skip_damaged=True) | beside_texts.files(skip_damaged=True)
        kept = {file.batch.text_path.name: file.batch for file in files.values() if file.batch}
        in_ledger = {batch.text_path.name for batch in self.stored().batches}
        lost = []
        for text in sorted(beside_texts.path.glob("batch-*.jsonl")):
            if text.name in in_ledger or not ledger_files.BATCH_FILE.fullmatch(text.name[:-1]):
                continue
            lost.append(kept.get(text.name) or Batch(**batch_from_text_alone(text, findings)))
        return lost

    def restore_batch(self, batch: Batch) -> None:
        ledger_files.write_batch(batch, self.folder)


def _time_after(contents: Contents) -> str:
    """Now, but after all that is recorded even if the clock is behind."""
    latest = [each.time for each in contents.answers[-1:]]
    latest += [each.time for each in contents.definitions.redefinitions[-1:]]
    earlier = map(datetime.fromisoformat, filter(None, latest))
    time = max([now(), *(each + timedelta(microseconds=1) for each in earlier)])
    return time.isoformat(timespec="microseconds")


def _ahead(ours: LedgerFolder, theirs: LedgerFolder) -> dict[str, LedgerFile]:
    """Our files that they lack, or have in an earlier state with fewer answers."""
    other = theirs.files(skip_damaged=True)
    return {
        name: file
        for name, file in ours.files(skip_damaged=True).items()
        if name not in other or len(file.answers) > len(other[name].answers)
    }
