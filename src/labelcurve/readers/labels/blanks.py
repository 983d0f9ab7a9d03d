"""What a blank cell means. It can be "not there" or "nobody looked", so the reading is reported."""

import numpy as np

from labelcurve.corpus.corpus import Flags
from labelcurve.corpus.counts import counted
from labelcurve.readers.labels.cells import Cell
from labelcurve.readers.labels.columns import Marks
from labelcurve.readers.labels.maps import chexpert_columns
from labelcurve.readers.source_settings import Blank

_IN_WORDS = {
    "negative": "as negative",
    "unlabelled": "as unlabelled",
    "by_row": "as negative in rows that have a mark, and as unlabelled in rows that have none",
    "until_last": "as negative down to the last mark, and as unlabelled below it",
    "auto": "as unlabelled, but as negative in the columns that never say no",
}


def blanks_as_negative(marks: Marks, asked: Blank, all_opened: bool) -> tuple[Blank, Flags, str]:
    """The reading taken, the blank cells that it makes negative, and a sentence that says so.

    `all_opened`: something else in the file shows that every row was labelled.
    """
    blank = marks.cells == Cell.BLANK
    if not blank.any():
        return asked, blank, ""
    marked = ~blank.all(axis=1)
    says_no = (marks.cells == Cell.NEGATIVE).any(axis=0) & ~marks.listed
    reading = _likeliest(marks, marked, says_no, all_opened) if asked == "auto" else asked
    where = {
        "negative": True,
        "unlabelled": False,
        "by_row": marked[:, None],
        "until_last": (np.arange(len(marked)) < len(marked) - _trailing(marked))[:, None],
        "auto": marked[:, None] & ~says_no & ~blank.all(axis=0),
    }[reading]
    sentence = f"Read {counted(int(blank.sum()), 'blank label cell')} {_IN_WORDS[reading]}."
    if asked == "auto":
        sentence += " If that is wrong, set --blank to negative, unlabelled, by_row or until_last."
    return reading, blank & where, sentence


def _likeliest(marks: Marks, marked: Flags, says_no: Flags, all_opened: bool) -> Blank:
    blank = marks.cells[marked] == Cell.BLANK
    chexpert_like = (marks.cells == Cell.UNCERTAIN).any() or chexpert_columns(marks.names)
    # In CheXpert's convention most cells are blank, and mean "not mentioned".
    unmentioned = chexpert_like and blank.size and blank.mean() >= 0.1
    if says_no.any() and not unmentioned:
        only_ticks = ~says_no & ~blank.all(axis=0)
        return "auto" if blank[:, only_ticks].any() else "unlabelled"
    if all_opened:
        return "negative"
    if marks.says_none or not marked.any():
        return "by_row"
    tail = _trailing(marked)
    above = marked[: len(marked) - tail]
    chance_of_tail = (((~above).sum() + 1) / (len(above) + 2)) ** tail
    return "until_last" if tail >= 5 and chance_of_tail < 1e-4 else "negative"


def _trailing(marked: Flags) -> int:
    """How many rows lie below the last mark."""
    return int(np.argmax(marked[::-1])) if marked.any() else len(marked)
