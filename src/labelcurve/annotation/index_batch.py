"""What the pool's index holds of one batch of reports. It imports little, as workers load it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from labelcurve.core.corpus import POOL, Report
from labelcurve.core.identity import id_mark, names_patient, text_mark
from labelcurve.core.sections import SectionSettings, cleaner

WORD = re.compile(r"[^\W\d_]{2,24}")
DENIED = "!"  # before a word that follows a negation

Cells = tuple[str, str, str]  # a report's id, patient and text


class IndexedBatch(NamedTuple):
    """Of the reports in which a model has something to read."""

    rows: list[int]  # in the batch
    marks: bytes  # of each one's text, patient, name and key
    has_patient: list[bool]
    vocabulary: list[str]
    words: csr_array  # by report and word of the vocabulary


def name_mark(report: Report) -> bytes:
    """Of the id with its patient, because ids that are row numbers recur from file to file."""
    return id_mark(report.id, report.patient)


def words_in(texts: Sequence[str], negations: tuple[str, ...]) -> tuple[list[str], csr_array]:
    """The words, and which text has which. Those after a negation in their sentence are marked."""
    parts = [_denial(negations).split(text.casefold()) for text in texts]
    stated, has_stated = _words([" ".join(each[::2]) for each in parts])
    denied, has_denied = _words([" ".join(each[1::2]) for each in parts])
    return stated + [DENIED + word for word in denied], hstack([has_stated, has_denied], "csr")


def _words(texts: Sequence[str]) -> tuple[list[str], csr_array]:
    """Splitting at spaces is quick, so only each distinct token is searched for words."""
    tokens, has_token = _incidence([text.split() for text in texts])
    words, has_word = _incidence([WORD.findall(token) for token in tokens])
    return words, has_token @ has_word


def _incidence(lists: Sequence[list[str]]) -> tuple[list[str], csr_array]:
    """The distinct items, and a matrix by list and item."""
    places: dict[str, int] = defaultdict(count().__next__)  # a new item takes the next place
    columns = np.fromiter(map(places.__getitem__, chain.from_iterable(lists)), np.int32)
    starts = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    matrix = csr_array((np.ones(len(columns), bool), columns, starts), (len(lists), len(places)))
    return list(places), matrix


@lru_cache(maxsize=8)
def _denial(negations: tuple[str, ...]) -> re.Pattern[str]:
    # A pattern that starts with letters is searched faster than one that starts with \b.
    whole_words = (rf"{word}(?<!\w{word})" for word in map(re.escape, negations))
    return re.compile(rf"(?:{'|'.join(whole_words) or '(?!)'})\b([^.;]*)")


def index_batch(
    batch: Sequence[Cells], sections: SectionSettings, negations: tuple[str, ...]
) -> IndexedBatch:
    rows, marks, has_patient, texts = [], bytearray(), [], []
    clean = cleaner(sections)
    for row, (name, patient, raw) in enumerate(batch):
        report = Report(name, patient, POOL, raw, clean(raw))
        if report.text:
            rows.append(row)
            marks += text_mark(report.text) + id_mark(patient) + name_mark(report)
            marks += bytes.fromhex(report.key)
            has_patient.append(names_patient(report))
            texts.append(report.text)
    return IndexedBatch(rows, bytes(marks), has_patient, *words_in(texts, negations))
