"""What a ledger's files add up to, with the definition that each answer was given under."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain
from operator import attrgetter
from pathlib import Path

from labelcurve.annotation.definitions import Definitions, Status
from labelcurve.annotation.ledger_files import LedgerFile
from labelcurve.annotation.records import Batch, DefinitionRecord, Purpose
from labelcurve.core.answers import Answer
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Finding, Findings
from labelcurve.core.migrations.ledger import EarlierFindings
from labelcurve.core.typed_number import number_text
from labelcurve.core.units import convert


@dataclass(frozen=True, eq=False)
class Contents:
    """All that a ledger holds, under any definition."""

    batches: list[Batch]  # by number
    answers: list[Answer]  # from the earliest
    definitions: Definitions
    inferred: DefinitionRecord  # the part of `definitions` that no file records yet
    closed: frozenset[str]  # the batches that were ended early, by name

    def released(self) -> set[str]:
        """The unread reports of closed batches, which a later batch may hold.

        A test batch keeps its reports, because its patients may never train the model.
        """
        unread = {key for each in self.batches if each.name in self.closed for key in each.reports}
        if unread:
            unread -= {answer.key for answer in self.answers}
            for batch in self.batches:
                if batch.name not in self.closed or batch.purpose == "test":
                    unread -= batch.reports.keys()
        return unread

    def batches_for(self, today: Findings) -> list[Batch]:
        """A verification stops asking a finding that became a new question: its labeler is old.

        Its children go with it, since nothing would say on which reports they are asked.
        """
        batches = []
        for batch in self.batches:
            retired = set(self._retired_in(batch, today)) if batch.sample else set()
            children = {name for name in today if retired and retired & set(today.parents(name))}
            batches.append(batch.without(retired | children))
        return batches

    def batches_to_read(self, today: Findings) -> list[Batch]:
        """Without the findings that the study has removed, or the batches that then ask nothing."""
        batches = []
        for batch in self.batches_for(today):
            asked = self.definitions.asked[batch.name]
            # A label that only a source names has no definition, and is still asked.
            removed = [n for n, each in asked.items() if n not in today and each != Finding()]
            batches.append(batch.without(removed))
        return [batch for batch in batches if batch.findings and batch.reports]

    def _retired_in(self, batch: Batch, today: Findings) -> list[str]:
        return [
            name
            for name, each in self.definitions.asked[batch.name].items()
            if self.definitions.status(name, each.definition, today) == Status.SET_ASIDE
        ]

    def answers_to(self, findings: Findings) -> list[Answer]:
        """Those that answer the findings as defined there, in the spelling and unit used there."""

        @cache
        def is_used(name: str, definition: str) -> bool:
            return self.definitions.status(name, definition, findings) == Status.USED

        @cache
        def spelled(name: str, definition: str, value: str | None) -> str | None:
            finding, asked = (
                findings.get(name, Finding()),
                self.definitions.wording(name, definition),
            )
            if value and asked and asked.unit and finding.unit and asked.is_stated(value):
                converted = convert(float(value), asked.unit, finding.unit)
                # With its own unit, a number that cannot be converted is no answer.
                return f"{value} {asked.unit}" if converted is None else number_text(converted)
            return value and (finding.choice(value) or value)

        used = []
        for answer in self.answers:
            if is_used(answer.finding, answer.definition):
                value = spelled(answer.finding, answer.definition, answer.value)
                used.append(answer if value == answer.value else answer._replace(value=value))
        return used

    def to_read_again(self, today: Findings) -> set[str]:
        """The reports whose answers `redefine --relabel` set aside, until a batch asks anew."""
        answered = {(answer.key, answer.finding) for answer in self.answers_to(today)}
        outdated: set[str] = set()
        current: set[str] = set()
        for batch in (each for each in self.batches if not each.tagged):
            retired = self._retired_in(batch, today)
            for key in batch.reports:
                if all((key, name) in answered for name in retired):
                    current.add(key)
                else:
                    outdated.add(key)
        return outdated - current

    def undecided(self, today: Findings) -> dict[str, list[str]]:
        """The findings that were edited after they were answered, with those definitions."""
        found: dict[str, list[str]] = {}
        for name, definition in dict.fromkeys((a.finding, a.definition) for a in self.answers):
            if self.definitions.status(name, definition, today) == Status.UNDECIDED:
                found.setdefault(name, []).append(definition)
        return found

    def require_decided(self, today: Findings) -> None:
        wordings = {
            name: [self.definitions.wording(name, each) for each in definitions]
            for name, definitions in self.undecided(today).items()
        }
        if wordings:
            raise self.definitions.edited(wordings, today)


def is_undone(answer: Answer) -> bool:
    """The ledger only grows, so an undo is a correction to unsure that took no time."""
    return answer.corrects and answer.value is None and answer.seconds is None


class Assembler:
    """It remembers each file's completed answers, because a server asks after every new one."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._completed: dict[LedgerFile, list[Answer]] = {}
        self._completed_with: object = None

    def contents(self, files: Sequence[LedgerFile], today: Findings) -> Contents:
        batches = sorted((f.batch for f in files if f.batch), key=lambda batch: batch.number)
        records = [file.definitions for file in files if file.definitions]
        undefined = {each for file in files for each in file.undefined}
        inferred = _inferred(batches, undefined, Definitions(batches, records), today, self._root)
        definitions = Definitions(batches, [*records, inferred])
        purposes = {batch.name: batch.purpose for batch in batches}
        known = self._completed if self._completed_with == (purposes, definitions.asked) else {}
        self._completed = {
            file: known[file] if file in known else _completed(file, purposes, definitions)
            for file in files
        }
        self._completed_with = (purposes, definitions.asked)
        answers = list(chain.from_iterable(self._completed.values()))
        answers.sort(key=attrgetter("time"))
        closed = frozenset(file.closes for file in files if file.closes)
        return Contents(batches, answers, definitions, inferred, closed)


def _completed(
    file: LedgerFile, purposes: Mapping[str, Purpose], definitions: Definitions
) -> list[Answer]:
    """Its answers with what their batches say of them. Without its batch, one is withdrawn."""
    answers = []
    for answer in file.answers:
        if answer.batch not in purposes:
            continue
        asked = definitions.asked[answer.batch]
        if not answer.definition and answer.finding in asked:
            answer = answer._replace(definition=asked[answer.finding].definition)
        if purposes[answer.batch] == "adjudication":
            answer = answer._replace(adjudicates=True)
        answers.append(answer)
    return answers


def _inferred(
    batches: Sequence[Batch],
    answered: set[tuple[str, str]],
    known: Definitions,
    today: Findings,
    root: Path,
) -> DefinitionRecord:
    """The definitions that batches lack: before format 3, or for a label that was not listed.

    Where the study's traces disagree, one that differs from today's is taken, so the user is asked.
    """
    traces, asked = EarlierFindings(root), {}
    for batch in batches:
        names = [
            name
            for name in today
            if name in batch.findings or (batch.name, name) in answered
            if name not in known.asked[batch.name]
        ]
        if not names:
            continue
        own = {name: today[name].wording for name in names}
        for declared in reversed(traces.of_batch(batch.name, batch.number, batch.sample)):
            with suppress(UserError):
                for name, each in Findings.parse(declared, "").items():
                    # Before format 2 no finding had a description, so a first one is no edit.
                    described = name in own and each.wording != Finding()
                    if described and each.definition != today[name].definition:
                        own[name] = each.wording
        asked[batch.name] = own
    return DefinitionRecord(asked=asked)
