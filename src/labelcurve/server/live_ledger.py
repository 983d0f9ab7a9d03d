"""The ledger held in memory, so that a request reads only the files that are new."""

import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from labelcurve import layout
from labelcurve.annotation import records
from labelcurve.annotation.ledger import Ledger, now
from labelcurve.annotation.records import Batch
from labelcurve.corpus.answers import Answer, standing
from labelcurve.corpus.corpus import Report
from labelcurve.server.folder import private_folder
from labelcurve.storage import atomic_file

Item = tuple[str, str]  # a batch's name and a report's key


class LiveLedger:
    def __init__(self, root: Path) -> None:
        self._ledger = Ledger(root)
        self._forget()
        self.refresh()

    def _forget(self) -> None:
        self.files: frozenset[str] = frozenset()
        self.batches: dict[str, Batch] = {}
        self.answers: dict[Item, list[Answer]] = {}  # standing ones, from the earliest
        self.done: dict[str, set[str]] = defaultdict(set)  # keys, by batch
        self.readers: dict[str, set[str]] = defaultdict(set)  # in lower case, by key
        self._reports: dict[str, dict[str, Report]] = {}
        self._latest = datetime.min.replace(tzinfo=UTC)

    def refresh(self) -> None:
        """Take in what this server, `next`, `add` or git has changed."""
        folder = self._ledger.folder
        names = frozenset(os.listdir(folder) if folder.is_dir() else ())  # noqa: PTH208
        if self.files - names:
            self._forget()
        new, batches, answers = sorted(names - self.files), {}, []
        for name in filter(records.BATCH_FILE.fullmatch, new):
            batch, own = records.read_batch(folder / name)
            batches[batch.name] = batch
            answers += own
        for name in filter(records.ANSWERS_FILE.fullmatch, new):
            answers += records.read_answers(folder / name)
        self.files = names
        by_item = defaultdict(list)
        for answer in answers:
            by_item[answer.batch, answer.key].append(answer)
        for item, added in by_item.items():
            given = standing([*self.answers.get(item, ()), *added]).values()
            self.answers[item] = [answer for each in given for answer in each]
            self.readers[item[1]].update(answer.reader.casefold() for answer in added)
        times = {answer.time for answer in answers if answer.time}
        self._latest = max([self._latest, *map(datetime.fromisoformat, times)])
        if batches:
            self.batches = dict(sorted((self.batches | batches).items(), key=lambda b: b[1].number))
        for item in {*by_item, *((b.name, key) for b in batches.values() for key in b.reports)}:
            (self.done[item[0]].add if self._is_done(item) else self.done[item[0]].discard)(item[1])

    def _is_done(self, item: Item) -> bool:
        answered = {each.finding for each in self.answers.get(item, ()) if not is_undone(each)}
        if not answered or (batch := self.batches.get(item[0])) is None:
            return False
        return batch.purpose == "adjudication" or answered >= set(batch.findings)

    def own(self, item: Item, reader: str) -> list[Answer]:
        return [answer for answer in self.answers.get(item, ()) if answer.reader == reader]

    def report(self, item: Item) -> Report:
        name, key = item
        if name not in self._reports:
            self._reports[name] = {r.key: r for r in self._ledger.reports_of(self.batches[name])}
        return self._reports[name][key]

    def record(self, answers: Sequence[Answer]) -> None:
        """On disk when this returns.

        It takes no lock, since `next` can hold that for minutes, and a new file disturbs nobody.
        """
        root, folder = self._ledger.root, self._ledger.folder
        time = max(now(), self._latest)
        while True:
            time += timedelta(microseconds=1)
            with tempfile.TemporaryDirectory(dir=private_folder(root)) as draft:
                records.write_answers(answers, time.isoformat(timespec="microseconds"), Path(draft))
                [written] = Path(draft).iterdir()
                # A name has 32 bits of hash, and a day can bring thousands of files.
                if not (target := folder / written.name).exists():
                    shutil.move(written, target)
                    break
        _sync(folder)
        with suppress(OSError), atomic_file(root / layout.LEDGER_COPY / target.name) as partial:
            shutil.copyfile(target, partial)
        self.refresh()


def is_undone(answer: Answer) -> bool:
    """The ledger only grows, so an undo is a correction to unsure that took no time."""
    return answer.corrects and answer.value is None and answer.seconds is None


def _sync(folder: Path) -> None:
    """So that a new name survives a power cut. Windows cannot open a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
