"""The reports whose text `guided` reads before it sees a label."""

from collections.abc import Sequence
from itertools import accumulate, takewhile
from typing import NamedTuple, Self

import numpy as np

from labelcurve.core.corpus import Corpus, Report
from labelcurve.core.split import patient_positions

# A sample of so many words shows how an archive is worded, without the reports of the rounds.
ENOUGH_WORDS = 100_000


class Background(NamedTuple):
    """A round's reports keep their places in the sample, whether or not their labels are in use.

    So the folds and rounds of a study read the same text, and can share their work on it.
    """

    unlabelled: Corpus  # those in the sample
    reports: Sequence[Report]  # the sample and all that have a label: they give the vocabulary
    described: Sequence[str]  # the texts on which the descriptions are scored

    @classmethod
    def of(cls, labelled: Corpus, unlabelled: Corpus, most_words: int) -> Self:
        everything = labelled.reports + unlabelled.reports
        sample, reports, described = [], [], []
        words = 0
        for row in _hashed_order(everything):
            report, has_labels = everything[row], row < len(labelled)
            of_a_source = has_labels and not report.batch
            if not of_a_source and words <= most_words:
                words += _words_in(report)
            in_sample = not of_a_source and words <= most_words
            if in_sample and not has_labels:
                sample.append(report)
            if in_sample or of_a_source or report.batch:
                reports.append(report)
                if in_sample or of_a_source or most_words < ENOUGH_WORDS:
                    described.append(report.text)
        return cls(Corpus.unlabelled(sample), reports, described)

    @classmethod
    def for_picking(cls, labelled: Corpus, unlabelled: Corpus, most_words: int) -> Self:
        """Picking brings a sample of its own, which is the same in every round."""
        sample = at_most(most_words, unlabelled)
        reports = labelled.reports + sample.reports
        return cls(sample, [reports[row] for row in _hashed_order(reports)], sample.texts)


def at_most(words: int, corpus: Corpus) -> Corpus:
    """The first reports in a hashed order."""
    order = _hashed_order(corpus.reports)
    totals = accumulate(_words_in(corpus.reports[row]) for row in order)
    count = sum(1 for _ in takewhile(lambda total: total <= words, totals))
    return corpus.take(np.array(order[:count], dtype=np.intp))


def _hashed_order(reports: Sequence[Report]) -> list[int]:
    """By patient and text, as a file is often sorted by date."""
    positions = patient_positions([each.patient for each in reports], "unlabelled").tolist()
    return sorted(range(len(reports)), key=lambda row: (positions[row], reports[row].text))


def _words_in(report: Report) -> int:
    return len(report.text.split()) or 1
