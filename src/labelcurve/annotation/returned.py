"""What a worksheet and a Label Studio export have in common."""

from dataclasses import dataclass

from labelcurve.corpus.corpus import Report
from labelcurve.readers.labels.cells import Cell

KEY, ID, TEXT = "report_key", "report_id", "report_text"


@dataclass(frozen=True)
class ReturnedRow:
    """One person's reading of one report."""

    place: str  # the file and row, for messages
    key: str
    text: str  # as it came back; empty if the file has none
    cells: dict[str, Cell]  # by label, without the blank ones
    others_absent: bool = False  # a no for every label that was asked and is not in `cells`


def shown_key(report: Report) -> str:
    """The letter stops a spreadsheet from taking a key such as 12e45 for a number."""
    return f"k{report.key}"


def ledger_key(shown: str) -> str:
    return shown.strip().lower().removeprefix("k")
