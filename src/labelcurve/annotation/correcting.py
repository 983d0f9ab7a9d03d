"""An expert's answer on one report of their own choosing, which overrules any earlier one."""

from collections.abc import Mapping
from dataclasses import replace

from labelcurve.annotation.expert_answers import rows_in
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.preparation import read_study
from labelcurve.annotation.records import Batch, Purpose
from labelcurve.annotation.result import pool_archive
from labelcurve.core.answers import Answer
from labelcurve.core.corpus import Report
from labelcurve.core.errors import UserError
from labelcurve.core.findings import UNSURE, YES, Findings
from labelcurve.core.ignored import refresh_gitignore
from labelcurve.core.study import Study


def correct(study: Study, key: str, typed: Mapping[str, str], reader: str) -> None:
    """Record it as a closed batch of one report.

    That is an adjudication if someone has read the report, and otherwise a review. A report of a
    verification sample stays in its sample, so it still trains nothing.
    """
    ledger = Ledger(study.root)
    refresh_gitignore(study)
    with ledger.locked():
        labels = read_study(study).labels
        values = _read(labels.findings, typed)
        answered_in = {answer.batch for answer in ledger.read()[1] if answer.key == key}
        earlier = [batch for batch in labels.batches if batch.name in answered_in]
        if earlier:
            batch = earlier[-1]
            report = next(each for each in ledger.reports_of(batch) if each.key == key)
            _record(ledger, report, values, reader, "adjudication", batch.sample)
            return
        _refuse_if_drawn(ledger, key)
        with pool_archive(study) as archive:
            rows = archive.rows_of([key])
            if rows[0] < 0:
                raise UserError("The archive no longer has that report.")
            labelled = [each for each in labels.sources.reports if not each.by_machine]
            copies = [
                each
                for each, row in zip(labelled, rows_in(archive, labelled), strict=True)
                if row == rows[0]
            ]
            report = copies[0] if copies else archive.reports(rows)[0]
        _record(ledger, report, values, reader, "adjudication" if copies else "review")


def _read(findings: Findings, typed: Mapping[str, str]) -> dict[str, str]:
    """An answer to a child says that its parents are yes."""
    values = {}
    for name, cell in typed.items():
        if name not in findings:
            raise UserError(f"The study no longer has the finding {name}.")
        try:
            values[name] = findings[name].read(cell)
        except ValueError as error:
            raise UserError(f"Not saved, because of {name}: {error}.") from error
    if not values:
        raise UserError("No answer was changed.")
    for parent in [each for name in values for each in findings.parents(name)]:
        if values.setdefault(parent, YES) != YES:
            raise UserError(f"Not saved: some of these are asked only when {parent} is yes.")
    return values


def _refuse_if_drawn(ledger: Ledger, key: str) -> None:
    contents = ledger.stored()
    still_open = {each.name for each in contents.batches_to_read(ledger.declared())}
    still_open -= contents.closed

    def keeps_it(batch: Batch) -> bool:
        return batch.purpose == "test" or (batch.blind and batch.name in still_open)

    for batch in contents.batches:
        if key in batch.reports and keeps_it(batch):
            raise UserError(f"That report was drawn for batch {batch.number}, to be read blind.")


def _record(
    ledger: Ledger,
    report: Report,
    values: Mapping[str, str],
    reader: str,
    purpose: Purpose,
    sample: str | None = None,
) -> None:
    picked = replace(report, chosen="picked", chance=None)
    batch = ledger.open_batch([picked], list(values), purpose, sample)
    ledger.close_batch(batch)
    ledger.record(
        [
            Answer(report.key, name, None if value == UNSURE else value, reader, batch.name)
            for name, value in values.items()
        ]
    )
