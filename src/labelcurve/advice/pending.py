"""The next step right now: the last run's advice, unless the study has moved on since."""

from collections.abc import Sequence
from typing import NamedTuple

from labelcurve.advice.step import Advice, LedgerSize, NextStep
from labelcurve.core.counts import counted

RUN = "labelcurve run"


class OpenBatch(NamedTuple):
    name: str
    number: int
    trains: bool
    left: int  # reports with no answer


def current_step(
    advice: Advice | None,
    ledger: LedgerSize,
    batches: Sequence[OpenBatch],
    edited: Sequence[str] = (),
) -> NextStep:
    """`batches` are the ledger's, from the oldest. `edited` names settings that changed since.

    Only those opened since the last run count, so an abandoned batch holds nothing up for long.
    """
    seen = advice.ledger if advice else LedgerSize()
    new_answers = ledger.answers != seen.answers
    for batch in batches[seen.batches :]:
        # Any number of training labels is of use. A sample's size was fixed beforehand.
        if batch.left and not (batch.trains and new_answers):
            return NextStep(
                kind="finish",
                title=f"Label the {counted(batch.left, 'report')} left in batch {batch.number}.",
                reports=batch.left,
                reason="It was handed out, and is not complete.",
                command="labelcurve serve",
                batch=batch.name,
            )
    if advice is None:
        reason = "The results are missing or out of date."
    elif new_answers:
        reason = "The results do not include the latest answers."
    elif edited:
        reason = f"These settings have changed since the last run: {', '.join(edited)}."
    else:
        return advice.step
    return NextStep("run", "Train and score the model.", reason=reason, command=RUN)
