"""Which of an archive's reports a review may hold."""

import numpy as np

from labelcurve.annotation.expert_answers import rows_in
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.preparation import Current
from labelcurve.core.archive import Archive
from labelcurve.core.corpus import Flags


def reviewable(ledger: Ledger, current: Current, archive: Archive) -> Flags:
    """Not one that is still out in a batch, nor one of a test set or of a labelled source.

    Answers that the model's doubts chose would bias those. A test patient's other reports can be
    reviewed, and then train nothing.
    """
    contents = ledger.stored()
    answered = {(answer.batch, answer.key) for answer in contents.answers}
    barred = []
    for batch in contents.batches:
        is_open = batch.name not in contents.closed
        for key in batch.reports:
            if batch.purpose == "test" or (is_open and (batch.name, key) not in answered):
                barred.append(key)
    labelled = [each for each in current.labels.sources.reports if not each.by_machine]
    rows = rows_in(archive, [*labelled, *current.dataset.tested.reports])
    return ~np.isin(np.arange(len(archive)), np.append(rows, archive.rows_of(barred)))
