"""The reports that are read blind, about which nothing from the model may be shown."""

from labelcurve.annotation.contents import is_undone
from labelcurve.annotation.ledger import Ledger
from labelcurve.core.identity import Marks, as_marks, text_mark


def blind_keys(ledger: Ledger) -> set[str]:
    """Read or not. Whoever saw the model's view of one could correct its answer to match."""
    return {key for batch in ledger.stored().batches if batch.blind for key in batch.reports}


def texts_to_read_blind(ledger: Ledger) -> Marks:
    """Of those that wait for their reader. Another report with the same text would do as well."""
    contents = ledger.stored()
    latest = {(each.batch, each.key, each.finding): each for each in contents.answers}
    answered = {(each.batch, each.key) for each in latest.values() if not is_undone(each)}
    waiting = []
    for batch in contents.batches_to_read(ledger.declared()):
        unread = {key for key in batch.reports if (batch.name, key) not in answered}
        if batch.blind and unread and batch.name not in contents.closed:
            waiting += [each for each in ledger.reports_of(batch) if each.key in unread]
    return as_marks(text_mark(report.raw) for report in waiting)
