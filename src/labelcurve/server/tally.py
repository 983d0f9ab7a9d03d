"""Each report's standing answers, kept up to date so that a request handles only the new ones."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from labelcurve.annotation.contents import is_undone
from labelcurve.annotation.records import Batch
from labelcurve.core.answers import Answer, standing
from labelcurve.core.findings import UNSURE, YES, Findings

Item = tuple[str, str]  # a batch's name and a report's key


@dataclass
class Counts:
    """Of one batch, for one reader."""

    own: list[tuple[str, float]] = field(default_factory=list)  # each report's time and seconds
    own_positives: Counter[str] = field(default_factory=Counter)
    positives: Counter[str] = field(default_factory=Counter)  # by any reader


class Tally:
    def __init__(self) -> None:
        self._start(Findings())

    def _start(self, findings: Findings) -> None:
        self.batches: dict[str, Batch] = {}
        self.answers: dict[Item, list[Answer]] = {}  # standing ones, from the earliest
        self.done: dict[str, set[str]] = defaultdict(set)  # keys, by batch
        self.readers: dict[str, set[str]] = defaultdict(set)  # in lower case, by key
        self.names: dict[str, None] = {}  # of all who have answered, from the first
        self._findings = findings
        self._counts: dict[str, dict[str, Counts]] = {}  # by batch and reader
        self._counted: Sequence[Answer] = []
        self._holding: dict[str, list[Batch]] = defaultdict(list)  # by key

    def update(
        self, batches: Sequence[Batch], answers: Sequence[Answer], findings: Findings
    ) -> None:
        grown = (
            answers[: len(self._counted)] == self._counted
            and batches[: len(self.batches)] == list(self.batches.values())
            and findings == self._findings
        )
        if not grown:
            self._start(findings)
        changed: set[str] = set()
        for batch in batches[len(self.batches) :]:
            self.batches[batch.name] = batch
            changed.update(batch.reports)
            for key in batch.reports:
                self._holding[key].append(batch)
        new = defaultdict(list)
        for answer in answers[len(self._counted) :]:
            new[answer.batch, answer.key].append(answer)
        self._counted = answers
        for item, added in new.items():
            given = standing([*self.answers.get(item, ()), *added]).values()
            self.answers[item] = [answer for each in given for answer in each]
            self.readers[item[1]].update(answer.reader.casefold() for answer in added)
            self.names.update(dict.fromkeys(answer.reader for answer in added))
            changed.add(item[1])
            self._counts.pop(item[0], None)
        for key in changed:
            for batch in self._holding[key]:
                if self._is_done(batch, key):
                    self.done[batch.name].add(key)
                else:
                    self.done[batch.name].discard(key)

    def _is_done(self, batch: Batch, key: str) -> bool:
        """A report that is in two batches for training or testing needs one reading."""
        shared = [batch] if batch.tagged else [b for b in self._holding[key] if not b.tagged]
        given = (answer for each in shared for answer in self.answers.get((each.name, key), ()))
        values = {answer.finding: answer.value for answer in given if not is_undone(answer)}
        if batch.purpose == "adjudication" or not values:
            return bool(values)
        names = batch.asked_of(key)
        missing = [name for name in names if name not in values]
        return not any(self._is_asked(name, names, values) for name in missing)

    def _is_asked(self, name: str, names: Sequence[str], values: Mapping[str, str | None]) -> bool:
        parents = self._findings.parents(name) if name in self._findings else []
        return all(values.get(parent) == YES for parent in parents if parent in names)

    def counts(self, batch: Batch, reader: str) -> Counts:
        known = self._counts.setdefault(batch.name, {})
        if reader not in known:
            known[reader] = counts = Counts()
            for key in batch.reports:
                given = [a for a in self.answers.get((batch.name, key), ()) if not is_undone(a)]
                own = [answer for answer in given if answer.reader == reader]
                if own:
                    counts.own.append((own[-1].time, own[-1].seconds or 0))
                counts.own_positives.update({a.finding for a in own if a.value == YES})
                counts.positives.update({a.finding for a in given if a.value == YES})
        return known[reader]

    def on_report(self, key: str) -> list[Answer]:
        """In all of its batches, from the earliest."""
        batches = self._holding.get(key, ())
        given = (a for batch in batches for a in self.answers.get((batch.name, key), ()))
        return sorted((a for a in given if not is_undone(a)), key=lambda answer: answer.time)

    def own(self, item: Item, reader: str) -> list[Answer]:
        return [answer for answer in self.answers.get(item, ()) if answer.reader == reader]

    def own_values(self, item: Item, reader: str) -> dict[str, str]:
        given = (answer for answer in self.own(item, reader) if not is_undone(answer))
        return {answer.finding: answer.value or UNSURE for answer in given}

    def revision(self, item: Item, reader: str) -> str:
        """When the reader last changed their answer. A page names the one that it showed."""
        return max((answer.time for answer in self.own(item, reader)), default="")
