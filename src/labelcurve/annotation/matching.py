"""Find the batch, report and reader of each returned row, and refuse a row that does not fit."""

import math
import re
from collections.abc import Sequence
from functools import cache

from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.records import Batch
from labelcurve.annotation.sheets import ID, KEY, OTHERS, ReturnedRow
from labelcurve.corpus.answers import Answer
from labelcurve.corpus.corpus import Report
from labelcurve.corpus.findings import NO, UNSURE, Findings
from labelcurve.corpus.identity import bare_id, gist
from labelcurve.errors import UserError
from labelcurve.readers.faults import Faults

MAX_NAME = 80
_ROUNDED = re.compile(r"\d[.,]?\d*e\+?\d{1,2}|\d{15,}0", re.IGNORECASE)  # as Excel leaves an id


def match_rows(
    rows: Sequence[ReturnedRow],
    ledger: Ledger,
    batches: Sequence[Batch],
    recorded: Sequence[Answer],
    findings: Findings,
    reader: str,
    faults: Faults,
) -> dict[Answer, str]:
    """Each answer in the rows, once, with its place in the file."""
    batch_of = {(key, b.tag * b.tagged): b for b in reversed(batches) for key in b.reports}
    rows = [row for row in rows if row.values or row.absent]

    @cache
    def reports(name: str) -> tuple[dict[str, Report], set[bytes]]:
        own = ledger.reports_of(next(batch for batch in batches if batch.name == name))
        return {report.key: report for report in own}, {gist(report.raw) for report in own}

    first: dict[tuple[str, ...], tuple[Answer, str]] = {}
    unread: set[str] = set()
    for row, name in zip(rows, _readers(rows, reader, recorded), strict=True):
        key, _ = row.key_and_tag
        if (batch := batch_of.get(row.key_and_tag)) is None:
            faults.add(
                f"{row.place}: its {KEY} is in no batch of this study. Restore the key, or go to "
                "the study that the file came from."
            )
            continue
        if batch.purpose == "second-read" and not name:
            raise UserError("This is a second read, so name its reader with --reader NAME.")
        by_key, texts = reports(batch.name)
        if misfit := _misfit(row, by_key[key], texts):
            faults.add(
                f"{row.place}: the {misfit} belongs to another {KEY}, as when only some columns "
                f"were sorted. Undo that sort, or put each key back beside its {misfit}."
            )
            continue
        unmarked = [n for n in row.absent if n not in row.values and not findings[n].choices]
        absent = {name: NO for name in unmarked if name in batch.findings}
        unread.update(name for name in unmarked if name not in absent)
        for finding, value in {**absent, **row.values}.items():
            answer = Answer(key, finding, value, name, batch.name, seconds=row.seconds)
            same, place = first.setdefault((key, finding, name, batch.name), (answer, row.place))
            if same.value != value:
                faults.add(
                    f"{row.place}, column {finding!r}: {value or UNSURE}, but "
                    f"{same.value or UNSURE} for the same report in {place}. If two people read "
                    "it, name them in a column `reader`; otherwise make the two agree."
                )
    if unread:
        faults.notes.append(
            f"{OTHERS} does not cover {', '.join(sorted(unread))}, which the batch did not ask at "
            "first, so empty cells there stay unread."
        )
    return dict(first.values())


def _misfit(row: ReturnedRow, report: Report, texts: set[bytes]) -> str:
    if (text := gist(row.text)) and text != gist(report.raw) and text in texts:
        return "text"
    returned, own = bare_id(row.id).casefold(), bare_id(report.id).casefold()
    if _ROUNDED.fullmatch(returned) and own.isdecimal():
        fits = math.isclose(float(returned.replace(",", ".")), float(own), rel_tol=0.01)
        return "" if fits else ID
    return "" if not returned or gist(returned) == gist(own) else ID


def _readers(rows: Sequence[ReturnedRow], asked: str, recorded: Sequence[Answer]) -> list[str]:
    """A name keeps its first spelling, so that "Ann" and "ann" are one reader."""
    if asked and len({row.reader.casefold() for row in rows} - {""}) > 1:
        raise UserError("The file names several readers itself, so leave out --reader.")
    spelling = {answer.reader.casefold(): answer.reader for answer in recorded}
    # Format 1 kept no reader, so a tool's first annotation of such a report is that same reading.
    nameless = {(answer.key, "") for answer in recorded if not answer.time}
    names = []
    for row in rows:
        name = " ".join((asked or row.reader).split())
        if len(name) > MAX_NAME:
            raise UserError(f"{row.place}: a reader's name has at most {MAX_NAME} characters.")
        if not asked and row.key_and_tag in nameless:
            nameless.remove(row.key_and_tag)
            name = ""
        names.append(spelling.setdefault(name.casefold(), name))
    return names
