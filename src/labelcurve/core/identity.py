"""When two ids, or two texts, are the same. No other module decides this.

Either may have been through a spreadsheet, which turns the id 007 into 7 and rewraps a text.
"""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from labelcurve.core.corpus import Report

NO_MATCH, AMBIGUOUS = -1, -2
_WHOLE_NUMBER = re.compile(r"0*(\d+?)(?:[.,]0)?")
_ROUNDED = re.compile(r"\d[.,]?\d*e\+?\d{1,2}|\d{15,}0", re.IGNORECASE)  # as Excel leaves an id
_CONTROLS = bytes(range(32))
_ASCII_SPACES = bytes(code for code in range(128) if chr(code).isspace())
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())

Marks = NDArray[np.uint64]  # hashes that are equal for the same thing


def plain_id(name: str) -> str:
    """Equal for the same id, such as "007", "7" and "7.0", or "AB1" and "ab1"."""
    return bare_id(name).casefold()


def same_id(one: str, other: str) -> bool:
    return plain_id(one) == plain_id(other)


def could_be_saved_as(name: str, cell: str) -> bool:
    """Whether a spreadsheet may have made `cell` of an id. Good for a check, and not for a join."""
    name, cell = plain_id(name), plain_id(cell)
    if _ROUNDED.fullmatch(cell) and name.isdecimal():
        return math.isclose(float(cell.replace(",", ".")), float(name), rel_tol=0.01)
    return gist(cell) == gist(name)  # it may add or drop separators, as in 1,234


def match_ids(wanted: Sequence[str], known: Sequence[str]) -> list[int]:
    """For each wanted id, its first place among `known`, or NO_MATCH or AMBIGUOUS.

    A list that holds both 007 and 7 tells them apart, so there only the exact spelling matches.
    """
    exact: dict[str, int] = {}
    for place, name in enumerate(known):
        if name:
            exact.setdefault(name, place)
    respelled = set(wanted) - exact.keys()
    if not respelled:
        return [exact[name] for name in wanted]
    loose: dict[str, int] = {}
    for name, place in exact.items():
        plain = plain_id(name)
        loose[plain] = AMBIGUOUS if plain in loose else place
    spellings = Counter(map(plain_id, set(wanted)))
    for name in respelled:
        plain = plain_id(name)
        place = loose.get(plain, NO_MATCH)
        exact[name] = AMBIGUOUS if place != NO_MATCH and spellings[plain] > 1 else place
    return [exact[name] for name in wanted]


def plain_text(text: str) -> bytes:
    """Equal for the same text, whatever its letter case and spacing. Punctuation counts."""
    if text.isascii():  # several times faster
        squeezed = text.lower().encode().translate(None, _ASCII_SPACES)
    else:
        squeezed = "".join(text.casefold().split()).encode(errors="replace")
    return squeezed.lstrip(b"'").translate(None, _CONTROLS)


def text_mark(text: str) -> bytes:
    return _hashed(plain_text(text))


def id_mark(*names: str) -> bytes:
    return _hashed(ascii([plain_id(name) for name in names]).encode())


def report_mark(report: Report) -> bytes:
    """Equal for the same id with the same text. `Report.key` also depends on their spelling."""
    return _hashed(id_mark(report.id) + plain_text(report.raw))


def as_marks(digests: Iterable[bytes]) -> Marks:
    return np.frombuffer(b"".join(digests), dtype=np.uint64)


def _hashed(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=8).digest()


def names_patient(report: Report) -> bool:
    """Without a patient column, the readers put the report's id or a hash of its text there."""
    return report.patient != report.id and not report.patient.startswith("text-")


def patient_matcher(known: Iterable[str]) -> Callable[[Report], Report]:
    """Gives a report's patient the spelling that it has among `known`, so that they are one."""
    exact = dict.fromkeys(known)
    spelling = {plain_id(patient): patient for patient in exact}

    def matched(report: Report) -> Report:
        patient = spelling.get(plain_id(report.patient))
        if patient is None or report.patient in exact:
            return report
        return replace(report, patient=patient)

    return matched


# Stored splits and models hold the results of the functions below, so these can never change.


def bare_id(name: str) -> str:
    """A whole number without leading zeros or decimals. Any other id stays as it is."""
    name = name.strip().removeprefix("'")
    number = _WHOLE_NUMBER.fullmatch(name) if name[:1] == "0" or name[-1:] == "0" else None
    return number[1] if number else name


def gist(text: str) -> bytes:
    """A hash of a text's letters and digits, by which metrics/split.json names a report."""
    letters = text.casefold().encode(errors="ignore").translate(None, _ASCII_MARKS)
    if not letters.isascii():  # much slower, so only where it is needed
        letters = "".join(filter(str.isalnum, letters.decode())).encode()
    return _hashed(letters) if letters else b""


def words_mark(text: str) -> bytes:
    """Equal for texts that differ only in the white space between their words."""
    return _hashed(" ".join(text.split()).encode(errors="replace"))


def patient_of_text(raw: str) -> str:
    """For a report with neither patient nor id: the same name in any file and any row."""
    return "text-" + words_mark(raw).hex()
