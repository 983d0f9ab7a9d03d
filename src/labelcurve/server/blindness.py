"""What an owner who also reads must not see, and when a verification is under way."""

from labelcurve.annotation.records import Batch
from labelcurve.core.errors import UserError
from labelcurve.server.desk import Desk


def batches_to_read_blind(desk: Desk, reader: str) -> list[Batch]:
    """Those that could still give this reader a report, other than one that they skipped."""
    skipped = desk.assignments.skipped_by(reader).keys()
    blind = (batch for batch in desk.tally.batches.values() if batch.blind)
    return [batch for batch in blind if set(desk.unanswered(reader, batch.name)) - skipped]


def begun_blind(desk: Desk, reader: str) -> Batch | None:
    """Figures that move with each answer would tell them what the model or another reader said."""
    begun = (b for b in batches_to_read_blind(desk, reader) if desk.tally.counts(b, reader).own)
    return next(begun, None)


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
            f"Batch {batches[0].number} is to be read blind, and the table would give its answers "
            "away. You can download once that batch is finished or closed."
        )


def refuse_retraining(desk: Desk) -> None:
    batches = open_verifications(desk)
    if batches:
        raise UserError(
            f"The model stays as it is while batch {batches[0].number} verifies it. Finish that "
            "batch first, or close it."
        )
