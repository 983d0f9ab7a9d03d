"""Intervals and counts for a classifier's precision, recall and specificity on a test set."""

import numpy as np
from scipy.special import betaincinv

from labelcurve.corpus.corpus import Flags, Rows

TAIL = 0.025


def rates_with_intervals(labels: Flags, flags: Flags, patients: Rows) -> tuple[float, ...]:
    """Limits of precision and recall; specificity and its limits; the counts TP, FP, FN and TN."""
    right = labels == flags
    precision, recall, specificity = (
        rate(right[among], patients[among]) for among in (flags, labels, ~labels)
    )
    cells = (flags & labels, flags & ~labels, ~flags & labels, ~flags & ~labels)
    return *precision[1:], *recall[1:], *specificity, *(int(each.sum()) for each in cells)


def rate(hits: Flags, patients: Rows) -> tuple[float, float, float]:
    """The share of hits and its 95% Clopper-Pearson interval.

    One patient's reports are alike, so they count as an effective number (Korn and Graubard, 1998).
    """
    if not len(hits):
        return np.nan, np.nan, np.nan
    share, sizes = float(hits.mean()), np.bincount(patients)
    if share in (0, 1):  # nothing shows how alike they are, so each patient counts once
        effective = len(hits) ** 2 / (sizes**2).sum()
    else:
        variance = (np.bincount(patients, hits - share) ** 2).sum() / len(hits) ** 2
        effective = share * (1 - share) / max(variance, share * (1 - share) / len(hits))
    found, missed = share * effective, (1 - share) * effective
    low = betaincinv(found, missed + 1, TAIL) if found else 0
    high = betaincinv(found + 1, missed, 1 - TAIL) if missed else 1
    return share, float(low), float(high)
