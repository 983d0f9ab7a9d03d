"""Who has which report and questions on screen, and what each skipped. All outlast a restart."""

import time
from collections.abc import Collection
from pathlib import Path

from labelcurve.annotation.ledger import now
from labelcurve.core.findings import Finding, Findings
from labelcurve.core.storage import read_json, write_json
from labelcurve.server.folder import private_folder
from labelcurve.server.tally import Item

HOLD_SECONDS = 300  # after the last sign of its reader, whose page may have had no time to say so
RENEW_SECONDS = 60
WORDINGS = 200  # how many of the latest sets of questions are remembered


class Assignments:
    def __init__(self, root: Path) -> None:
        self._path = private_folder(root) / "assignments.json"
        stored = read_json(self._path) if self._path.exists() else {"held": [], "skipped": []}
        self._held: dict[Item, tuple[str, float]] = {
            (batch, key): (reader, since) for batch, key, reader, since in stored["held"]
        }
        # When, by reader and report. An earlier release stored no time.
        self._skipped: dict[tuple[str, Item], str] = {
            (reader, (batch, key)): "".join(when) for reader, batch, key, *when in stored["skipped"]
        }
        self._wordings = {
            wording: Findings({name: Finding(**each) for name, each in findings.items()})
            for wording, findings in stored.get("wordings", {}).items()
        }

    def holder(self, item: Item) -> str | None:
        reader, since = self._held.get(item, (None, 0))
        return reader if time.time() - since < HOLD_SECONDS else None

    def holds(self) -> dict[Item, str]:
        """The reader of each report that is reserved."""
        return {item: reader for item in self._held if (reader := self.holder(item))}

    def is_free_for(self, reader: str, item: Item) -> bool:
        return self.holder(item) in (None, reader) and not self.has_skipped(reader, item)

    def hold(self, reader: str, item: Item) -> None:
        holder, since = self._held.get(item, (None, 0))
        if holder != reader or time.time() - since > RENEW_SECONDS:
            self._held[item] = (reader, time.time())
            self._save()

    def release(self, reader: str, item: Item) -> None:
        """Not saved by itself: a hold on a report that has its answer does no harm."""
        if self.holder(item) == reader:
            del self._held[item]

    def release_all(self, reader: str) -> None:
        self._held = {item: hold for item, hold in self._held.items() if hold[0] != reader}
        self._save()

    def release_batch(self, batch: str) -> None:
        self._held = {item: hold for item, hold in self._held.items() if item[0] != batch}
        self._save()

    def skipped(self) -> set[Item]:
        """By anyone."""
        return {item for _, item in self._skipped}

    def has_skipped(self, reader: str, item: Item) -> bool:
        return (reader, item) in self._skipped

    def skipped_by(self, reader: str) -> dict[Item, str]:
        """With the time of each skip."""
        return {item: when for (name, item), when in self._skipped.items() if name == reader}

    def skip(self, reader: str, item: Item) -> None:
        self._skipped[reader, item] = now().isoformat(timespec="microseconds")
        self.release(reader, item)
        self._save()

    def unskip(self, reader: str, items: Collection[Item]) -> None:
        skipped = [item for item in items if self.has_skipped(reader, item)]
        for item in skipped:
            del self._skipped[reader, item]
        if skipped:
            self._save()

    def worded(self, wording: str) -> Findings | None:
        """The findings as a screen showed them."""
        return self._wordings.get(wording)

    def remember(self, wording: str, findings: Findings) -> None:
        if wording not in self._wordings:
            self._wordings = dict([*self._wordings.items(), (wording, findings)][-WORDINGS:])
            self._save()

    def _save(self) -> None:
        self._held = {item: hold for item, hold in self._held.items() if self.holder(item)}
        wordings = {
            wording: {name: each.model_dump(exclude_defaults=True) for name, each in own.items()}
            for wording, own in self._wordings.items()
        }
        content = {
            "held": [(*item, *hold) for item, hold in self._held.items()],
            "skipped": [(reader, *item, when) for (reader, item), when in self._skipped.items()],
            "wordings": wordings,
        }
        write_json(self._path, content)
