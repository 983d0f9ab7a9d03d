"""What the pool's index holds of one batch of reports. It imports little, as workers load it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from labelcurve.core.corpus import POOL, Report
from labelcurve.core.identity import id_mark, names_patient, text_mark
from labelcurve.core.sections import SectionSettings, clean

WORD = re.compile(r"[^\W\d_]{2,24}")
DENIED = "!"  # before a word that follows a negation

Cells = tuple[str, str, str]  # a report's id, patient and text


class IndexedBatch(NamedTuple):
    """Of the reports in which a model has something to read."""

    rows: list[int]  # in the batch
    marks: bytes  # of each one's text, patient, name and key
    has_patient: list[bool]
    vocabulary: list[str]
    words: NDArray[np.int32]  # places in the vocabulary, report after report
    word_counts: list[int]


def name_mark(report: Report) -> bytes:
    """Of the id with its patient, because ids that are row numbers recur from file to file."""
    return id_mark(report.id, report.patient)


def words_of(text: str, negations: tuple[str, ...]) -> list[str]:
    """Each once. Those between a negation and the sentence's end are marked."""
    parts = _denial(negations).split(text.casefold())
    stated = map(_stated_words, " ".join(parts[::2]).split())
    denied = map(_denied_words, " ".join(parts[1::2]).split())
    return list(dict.fromkeys(chain.from_iterable(chain(stated, denied))))


@lru_cache(maxsize=8)
def _denial(negations: tuple[str, ...]) -> re.Pattern[str]:
    # A pattern that starts with letters is searched faster than one that starts with \b.
    whole_words = (rf"{word}(?<!\w{word})" for word in map(re.escape, negations))
    return re.compile(rf"(?:{'|'.join(whole_words) or '(?!)'})\b([^.;]*)")


@lru_cache(maxsize=2**16)
def _stated_words(token: str) -> list[str]:
    return WORD.findall(token)


@lru_cache(maxsize=2**16)
def _denied_words(token: str) -> list[str]:
    return [DENIED + word for word in WORD.findall(token)]


def index_batch(
    batch: Sequence[Cells], sections: SectionSettings, negations: tuple[str, ...]
) -> IndexedBatch:
    rows, marks, has_patient, by_report = [], bytearray(), [], []
    for row, (name, patient, raw) in enumerate(batch):
        report = Report(name, patient, POOL, raw, clean(raw, sections))
        if report.text:
            rows.append(row)
            marks += text_mark(report.text) + id_mark(patient) + name_mark(report)
            marks += bytes.fromhex(report.key)
            has_patient.append(names_patient(report))
            by_report.append(words_of(report.text, negations))
    places: dict[str, int] = defaultdict(count().__next__)  # a new word takes the next place
    numbers = np.fromiter(map(places.__getitem__, chain.from_iterable(by_report)), np.int32)
    counts = list(map(len, by_report))
    return IndexedBatch(rows, bytes(marks), has_patient, list(places), numbers, counts)
