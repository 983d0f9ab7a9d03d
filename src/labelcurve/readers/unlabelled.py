"""Reports from any file, streamed without their labels."""

from collections.abc import Iterator
from dataclasses import replace

from labelcurve.corpus.corpus import Report
from labelcurve.corpus.sections import SectionSettings, clean
from labelcurve.readers.faults import Faults
from labelcurve.readers.formats import open_reports
from labelcurve.readers.source_settings import ReportFile
from labelcurve.readers.tables.files import MAX_REPORT_CHARACTERS

BATCH_REPORTS = 1000
BATCH_CHARACTERS = 2_000_000
POOL = "pool"  # the source of a report read without labels


def read_reports(file: ReportFile) -> Iterator[list[Report]]:
    """Batches with a Report for each row, in order, also for empty text. Nothing is cleaned.

    Without an id column, ids count from 1. Faulty rows are raised together after the last batch.
    """
    _, layout = open_reports(file)
    faults = Faults()
    batch: list[Report] = []
    characters = 0
    for _row, report in layout.reports(POOL, MAX_REPORT_CHARACTERS, faults):
        batch.append(report)
        characters += len(report.raw)
        if len(batch) == BATCH_REPORTS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
    faults.raise_any()


def read_cleaned(file: ReportFile, sections: SectionSettings) -> Iterator[list[Report]]:
    """The same with the text that models read."""
    for batch in read_reports(file):
        yield [replace(report, text=clean(report.raw, sections)) for report in batch]
