"""What an owner who also reads must not see, and when a verification is under way."""

from labelcurve.annotation.records import Batch
from labelcurve.core.errors import UserError
from labelcurve.server.desk import Desk


def batches_to_read_blind(desk: Desk, reader: str) -> list[Batch]:
    """Those that could still give this reader a report, even if only one that they skipped."""
    blind = (batch for batch in desk.tally.batches.values() if batch.blind)
    return [batch for batch in blind if desk.unanswered(reader, batch.name)]


def begun_blind(desk: Desk, reader: str) -> Batch | None:
    """Figures that move with each answer would tell them what the model or another reader said."""
    skipped = desk.assignments.skipped_by(reader).keys()
    for batch in batches_to_read_blind(desk, reader):
        has_more = set(desk.unanswered(reader, batch.name)) - skipped
        if has_more and desk.tally.counts(batch, reader).own:
            return batch
    return None


def open_verifications(desk: Desk) -> list[Batch]:
    """A report that somebody skipped does not keep one open."""
    skipped = desk.assignments.skipped()
    return [
        batch
        for batch in desk.tally.batches.values()
        if batch.purpose == "verify" and set(desk.unanswered("", batch.name)) - skipped
    ]


def refuse_while_reading(desk: Desk, reader: str) -> None:
    batch = begun_blind(desk, reader)
    if batch:
        raise UserError(
            f"You are reading batch {batch.number} blind, and this would give answers away. "
            "Finish that batch, or close it."
        )


def refuse_download(desk: Desk, reader: str) -> None:
    """A table holds the model's answers on every drawn report, so one not yet begun counts too."""
    batches = batches_to_read_blind(desk, reader)
    if batches:
        raise UserError(
            f"Batch {batches[0].number} still has reports to read blind, and the table would give "
            "their answers away. Answer them, including any that were skipped, or close that "
            "batch on the overview."
        )


def refuse_retraining(desk: Desk) -> None:
    batches = open_verifications(desk)
    if batches:
        raise UserError(
            f"The model stays as it is while batch {batches[0].number} verifies it. Finish that "
            "batch first, or close it."
        )
