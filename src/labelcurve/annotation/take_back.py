"""Take the experts' answers into the ledger: all of a file, or nothing of it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from labelcurve import layout
from labelcurve.annotation.label_studio import CHOICES, is_export, read_export
from labelcurve.annotation.ledger import Batch, Ledger
from labelcurve.annotation.returned import KEY, TEXT, ReturnedRow
from labelcurve.annotation.worksheet import OTHERS, answer_sheets, read_worksheet
from labelcurve.corpus.counts import counted
from labelcurve.errors import UserError
from labelcurve.readers.faults import Faults
from labelcurve.readers.labels.cells import Cell
from labelcurve.readers.tables.files import existing
from labelcurve.readers.tables.table import Table, read_table

WORDS = {Cell.POSITIVE: "yes", Cell.NEGATIVE: "no", Cell.UNCERTAIN: "unsure"}


@dataclass(frozen=True)
class _Mark:
    batch: Batch
    key: str
    label: str
    cell: Cell
    place: str


def add_labels(ledger: Ledger, path: Path, replace: bool = False) -> list[str]:
    """Record the answers in a worksheet or a Label Studio export, and say what changed."""
    if not ledger.batches():
        raise UserError(
            f"There is no batch in {layout.LEDGER}/. Go to the study in which `labelcurve next` "
            f"wrote {path}. Labels from elsewhere belong under `sources` in params.yaml."
        )
    with ledger.locked():
        batches = ledger.batches()
        label_names = list(dict.fromkeys(name for each in batches for name in each.label_names))
        tables = _tables(path, label_names)
        faults = Faults()
        readings = _match(_answers(tables, label_names, faults), ledger, batches, faults)
        changes = _changes(readings, replace, faults)
        try:
            faults.raise_any()
        except UserError as error:
            raise UserError(f"{error}\nNothing was added.") from error
        if not readings:
            raise UserError(
                f"{path} holds no answer yet. Check that it is the copy that was filled."
            )
        for change in changes:
            labels = change.batch.reports[change.key].labels
            if change.cell == Cell.UNCERTAIN:
                del labels[change.label]
            else:
                labels[change.label] = 1 if change.cell == Cell.POSITIVE else 0
        for batch in _batches_of(changes):
            ledger.save(batch)
    lines = [_progress(batch, readings, changes) for batch in _batches_of(readings)]
    asked = dict.fromkeys(name for batch in _batches_of(readings) for name in batch.label_names)
    for where, table in tables.items():
        if not is_export(table) and (lost := [n for n in asked if table.find(n) is None]):
            lines.append(
                f"{where} has no column for {', '.join(lost)}; nothing was taken for that. "
                "If it was renamed, restore its name and add the file again."
            )
    if testing := [batch for batch in _batches_of(changes) if batch.purpose == "test"]:
        lines.append("The test set has changed, so the next run trains the whole grid again.")
        if any(not entry.labels for batch in testing for entry in batch.reports.values()):
            lines.append("Have a test batch labelled whole: without its hard reports it flatters.")
    closing = f"Run `labelcurve run`, and commit {layout.LEDGER}/."
    return [*lines, closing if changes else "Nothing changed."]


def _tables(path: Path, label_names: Sequence[str]) -> dict[str, Table]:
    """The tables that hold answers, by what a message calls them."""
    expected = [KEY, TEXT, OTHERS, CHOICES, *label_names]
    tables = answer_sheets(existing(path), label_names) or [read_table(path, expected)]
    return {f"{path}, {each.kind}" if len(tables) > 1 else str(path): each for each in tables}


def _answers(
    tables: dict[str, Table], label_names: Sequence[str], faults: Faults
) -> Iterator[ReturnedRow]:
    for where, table in tables.items():
        if is_export(table):
            yield from read_export(table, label_names, faults)
        else:
            yield from read_worksheet(table, where, label_names, faults)


def _batches_of(readings: Iterable[_Mark]) -> list[Batch]:
    return [batch for _, batch in sorted({r.batch.number: r.batch for r in readings}.items())]


def _gist(text: str) -> str:
    """What is left of a text whatever a spreadsheet or an encoding has done to it."""
    return re.sub("[^a-z0-9]", "", text.lower())


def _match(
    answers: Iterable[ReturnedRow], ledger: Ledger, batches: Sequence[Batch], faults: Faults
) -> list[_Mark]:
    """One reading for each answered cell of a known report."""
    batch_of = {key: batch for batch in batches for key in batch.reports}
    gists: dict[int, dict[str, str]] = {}
    readings: dict[tuple[str, str], _Mark] = {}
    for answer in answers:
        if not (answer.cells or answer.others_absent):
            continue
        if (batch := batch_of.get(answer.key)) is None:
            faults.add(
                f"{answer.place}: its {KEY} is in no batch of this study. Restore the key, or go "
                "to the study that the file came from."
            )
            continue
        if batch.number not in gists:
            gists[batch.number] = {r.key: _gist(r.raw) for r in ledger.reports_of(batch)}
        own, returned = gists[batch.number], _gist(answer.text)
        if returned and returned != own[answer.key] and returned in own.values():
            faults.add(
                f"{answer.place}: the text belongs to another {KEY}, as when only some columns "
                "were sorted. Undo that sort, or put each key back beside its text."
            )
            continue
        absent = dict.fromkeys(batch.label_names if answer.others_absent else (), Cell.NEGATIVE)
        for label, cell in (absent | answer.cells).items():
            reading = _Mark(batch, answer.key, label, cell, answer.place)
            first = readings.setdefault((answer.key, label), reading)
            if first.cell != cell:
                faults.add(
                    f"{answer.place}, column {label!r}: {WORDS[cell]}, but {WORDS[first.cell]} for "
                    f"the same report in {first.place}. Make the two agree, or delete one."
                )
    return list(readings.values())


def _changes(readings: Iterable[_Mark], replace: bool, faults: Faults) -> list[_Mark]:
    changes = []
    for reading in readings:
        recorded = reading.batch.reports[reading.key].labels.get(reading.label)
        if reading.cell == (Cell.UNCERTAIN if recorded is None else recorded):
            continue
        if recorded is not None and not replace:
            faults.add(
                f"{reading.place}, column {reading.label!r}: {WORDS[reading.cell]}, but the ledger "
                f"has {WORDS[Cell(recorded)]}. Mend the file, or pass --replace if it is right."
            )
        changes.append(reading)
    return changes


def _progress(batch: Batch, readings: Sequence[_Mark], changes: Sequence[_Mark]) -> str:
    entries = batch.reports.values()
    whole = sum(set(entry.labels).issuperset(batch.label_names) for entry in entries)
    untouched = sum(not entry.labels for entry in entries)
    taken = sum(change.batch is batch for change in changes)
    unsure = sum(r.batch is batch and r.cell == Cell.UNCERTAIN for r in readings)
    line = (
        f"Batch {batch.number} ({batch.purpose}): {counted(taken, 'answer')} recorded. Of its "
        f"{counted(len(entries), 'report')}, {whole} fully labelled, "
        f"{len(entries) - whole - untouched} partly, {untouched} not at all."
    )
    if unsure:
        line += f" Left unlabelled: {counted(unsure, 'unsure cell')}."
    if untouched + whole < len(entries):
        line += f" Empty cells stay unlabelled, unless their row has yes under {OTHERS}."
    return line
