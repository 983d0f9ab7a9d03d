"""What a blank cell means. It can be "not there" or "nobody looked", so the reading is reported."""

from dataclasses import replace

import numpy as np

from labelcurve.core.corpus import Flags, Rows
from labelcurve.core.counts import counted
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.labels.cells import Cell
from labelcurve.ingest.labels.maps import chexpert_columns
from labelcurve.ingest.labels.marks import Marks
from labelcurve.ingest.source_settings import Blank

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


def blanks_of_annotators(
    marks: Marks, asked: Blank, reports: Rows, faults: Faults
) -> tuple[Flags, str] | None:
    """None unless a report has several rows of label names, of which some are empty.

    Such a row may be one that its annotator never opened, so it does not vote against another's.
    """
    empty = (marks.cells == Cell.BLANK).all(axis=1)
    reports = np.where(reports < 0, -1 - np.arange(len(reports)), reports)
    _, first, report_of, counts = np.unique(reports, True, True, True)
    if not marks.listed.all() or not marks.names or not (empty & (counts[report_of] > 1)).any():
        return None
    marked = np.isin(reports, reports[~empty])
    outvoted = int((empty & marked).sum())
    if asked == "negative":
        faults.warn(
            outvoted,
            "empty row",
            "Since `blank` is negative, {} voted against the labels in another row of the same "
            "report. If such a row may be unread, leave `blank` out.",
        )
        return None
    kept = np.flatnonzero(~empty | (~marked & (first[report_of] == np.arange(len(reports)))))
    kept = kept[np.argsort(first[report_of[kept]], kind="stable")]
    negative = np.zeros(marks.cells.shape, dtype=bool)
    _, negative[kept], sentence = blanks_as_negative(
        replace(marks, cells=marks.cells[kept]), asked, False
    )
    if asked == "auto":
        faults.warnings.append(
            f"An empty row may be unread. Ignored {counted(outvoted, 'empty row')} of reports that "
            f"another row labels, and read {counted(int(negative.any(axis=1).sum()), 'report')} "
            "with only empty rows as negative. If those may be unread, pass --blank unlabelled. "
            "If every annotator read every report, pass --blank negative."
        )
    return negative, sentence


def _likeliest(marks: Marks, marked: Flags, says_no: Flags, all_opened: bool) -> Blank:
    blank = marks.cells[marked] == Cell.BLANK
    chexpert_like = (marks.cells == Cell.UNCERTAIN).any() or chexpert_columns(marks.names)
    # In CheXpert's convention most cells are blank, and mean "not mentioned".
    unmentioned = chexpert_like and blank.size and blank.mean() >= 0.1
    if says_no.any() and (not unmentioned or _written_out(blank[:, says_no])):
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


def _written_out(blank: Flags) -> bool:
    """Whether most of these columns are filled in from their first mark to their last.

    Readers who write out every "no" leave such columns, also when they stop partway. Marks that
    stand only for what a report mentions are scattered.
    """
    filled_in = 0
    for column in blank.T:
        rows = np.flatnonzero(~column)
        if len(rows) >= 10 and len(rows) >= 0.75 * (rows[-1] - rows[0] + 1):
            filled_in += 1
    return filled_in > blank.shape[1] / 2


def _trailing(marked: Flags) -> int:
    """How many rows lie below the last mark."""
    return int(np.argmax(marked[::-1])) if marked.any() else len(marked)
