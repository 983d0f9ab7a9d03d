"""Tell that two ids, patients or texts are the same after a spreadsheet has saved one of them."""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from labelcurve.corpus.corpus import Report

_WHOLE_NUMBER = re.compile(r"0*(\d+?)(?:[.,]0)?")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())


def bare_id(name: str) -> str:
    """A whole number without leading zeros or decimals. Any other id stays as it is."""
    name = name.strip().removeprefix("'")
    number = _WHOLE_NUMBER.fullmatch(name) if name[:1] == "0" or name[-1:] == "0" else None
    return number[1] if number else name


def gist(text: str) -> bytes:
    """Equal for texts with the same letters and digits."""
    letters = text.casefold().encode(errors="ignore").translate(None, _ASCII_MARKS)
    if not letters.isascii():  # much slower, so only where it is needed
        letters = "".join(filter(str.isalnum, letters.decode())).encode()
    return hashlib.blake2b(letters, digest_size=8).digest() if letters else b""


def names_patient(report: Report) -> bool:
    """Without a patient column, the readers put the report's id or a hash of its text there."""
    return report.patient != report.id and not report.patient.startswith("text-")


def patient_matcher(known: Iterable[str]) -> Callable[[Report], Report]:
    """Gives a report's patient the spelling that it has among `known`, so that they are one."""
    exact = dict.fromkeys(known)
    spelling = {bare_id(patient): patient for patient in exact}

    def matched(report: Report) -> Report:
        patient = spelling.get(bare_id(report.patient))
        if patient is None or report.patient in exact:
            return report
        return replace(report, patient=patient)

    return matched
