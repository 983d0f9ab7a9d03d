"""The sample of the archive that models learn from without labels.

Its keys are recorded in git, so a clone has the same sample, and new reports retrain nothing.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from labelcurve.core import layout
from labelcurve.core.archive import Archive
from labelcurve.core.asides import main_text
from labelcurve.core.corpus import POOL, Corpus, Report
from labelcurve.core.fingerprint import code_digest
from labelcurve.core.identity import as_marks, patient_matcher, text_mark
from labelcurve.core.sections import SectionSettings, clean
from labelcurve.core.split import patient_positions
from labelcurve.core.storage import check_format, read_json, write_json, write_text
from labelcurve.core.study import Study
from labelcurve.ingest.study_archive import archive_of

FORMAT_VERSION = 1
WORDS_SETTING, DEFAULT_WORDS = "models.guided.max_unlabelled_words", 300_000
SPARE = 2  # times what a fit reads, because each fit leaves out its test patients
FEWEST_WORDS = 10  # that a report counts for, which bounds the number of reports too
LEAST_GROWTH = 1000  # reports
_DRAWN_AT_ONCE = 5000


@dataclass(frozen=True)
class Unlabelled:
    sample: Corpus
    n_reports: int  # in the whole archive, less those whose text a source has labelled


def unlabelled_in(study: Study, archive: Archive | None, corpus: Corpus) -> Unlabelled:
    """Once drawn, the sample costs the same for an archive of any size."""
    if archive is None:
        return Unlabelled(Corpus.unlabelled([]), 0)
    sections = study.settings("sections", SectionSettings)
    keys = _recorded_keys(study, archive, sections)
    labelled = [text_mark(report.raw) for report in corpus.reports if not report.batch]
    reports, n_labelled = _looked_up(archive, keys, labelled, sections)
    usable, matched = usable_with(corpus), patient_matcher(corpus.patients)
    sample = Corpus.unlabelled([matched(report) for report in reports if usable(report)])
    return Unlabelled(sample, len(archive) - n_labelled)


def whole_pool(study: Study, corpus: Corpus) -> Iterator[list[Report]]:
    """Every report that the sample could have held, a batch at a time."""
    archive, usable = archive_of(study), usable_with(corpus)
    sections = study.settings("sections", SectionSettings)
    for batch in () if archive is None else archive.batches():
        yield list(filter(usable, (replace(r, text=clean(r.raw, sections)) for r in batch)))


def usable_with(corpus: Corpus) -> Callable[[Report], bool]:
    """Whether a report can be unlabelled text. Its text finds a labelled one under any id.

    Reports labelled in later rounds stay, so that a round does not retrain the curve.
    """
    labelled = {text_mark(main_text(each.text)) for each in corpus.reports if not each.batch}
    return lambda report: bool(report.text) and text_mark(main_text(report.text)) not in labelled


def _recorded_keys(study: Study, archive: Archive, sections: SectionSettings) -> list[str]:
    path = study / layout.UNLABELLED_RECORD
    words = _words_wanted(study)
    if path.exists():
        record = read_json(path)
        check_format(record, FORMAT_VERSION, path)
        if _still_serves(record, archive, words):
            return record["keys"]
    keys = _drawn(archive, words, sections)
    record = {"words": words, "archive_reports": archive.n_in_pool, "keys": keys}
    write_json(path, {"format_version": FORMAT_VERSION, **record})
    return keys


def _words_wanted(study: Study) -> int:
    if study.value(WORDS_SETTING) is None:
        return SPARE * DEFAULT_WORDS
    return SPARE * max(DEFAULT_WORDS, study.settings(WORDS_SETTING, int))


def _still_serves(record: dict[str, Any], archive: Archive, words: int) -> bool:
    """Not if most of it is gone, or if a pilot's few reports have given way to the real archive.

    An update counts for neither, because it must retrain nothing.
    """
    keys, size_then = record["keys"], record["archive_reports"]
    is_there = (archive.rows_of(keys) >= 0) | (archive.replaced().rows_of(keys) >= 0)
    if 2 * np.count_nonzero(is_there) <= len(keys):
        return False
    if len(keys) < size_then:
        return bool(record["words"] == words)
    return bool(archive.n_in_pool - size_then < max(size_then, LEAST_GROWTH))


def _drawn(archive: Archive, words: int, sections: SectionSettings) -> list[str]:
    """The first reports in the hashed order of patients in which a fit reads them."""
    positions = [
        patient_positions(table["patient"].to_pylist(), "unlabelled")
        for table in archive.tables(["patient"])
    ]
    order = np.argsort(np.concatenate([np.zeros(0), *positions]), kind="stable")
    keys: dict[int, str] = {}
    while words > 0 and len(keys) < len(order):
        rows = order[len(keys) : len(keys) + _DRAWN_AT_ONCE]
        for row, report in zip(rows.tolist(), archive.reports(rows), strict=True):
            keys[row] = report.key
            words -= max(FEWEST_WORDS, len(main_text(clean(report.raw, sections)).split()))
            if words <= 0:
                break
    return [keys[row] for row in sorted(keys)]


def _looked_up(
    archive: Archive, keys: Sequence[str], labelled: Sequence[bytes], sections: SectionSettings
) -> tuple[list[Report], int]:
    """The sample's reports, and how many of the archive's have a `labelled` text.

    Either takes a pass over the whole archive, so they are kept beside it.
    """
    made_by = "".join([*keys, sections.model_dump_json(), code_digest(clean.__module__)])
    name = hashlib.sha256(b"".join([made_by.encode(), *labelled])).hexdigest()[:16]
    path = archive.folder / f"unlabelled-{name}.json"
    with suppress(OSError, ValueError):
        cells, n_labelled = json.loads(path.read_bytes())
        return [Report(i, patient, POOL, raw, text) for i, patient, raw, text in cells], n_labelled

    # A corrected report stays as it was drawn, and in its place, so that the model stays too.
    found = archive.find(keys) | archive.replaced().find(keys)
    reports = [replace(found[k], text=clean(found[k].raw, sections)) for k in keys if k in found]
    marks = [table["text_mark"].to_numpy() for table in archive.tables(["text_mark"])]
    n_labelled = int(np.isin(np.concatenate([as_marks([]), *marks]), as_marks(labelled)).sum())
    for stale in archive.folder.glob("unlabelled-*.json"):
        stale.unlink()
    cells = [[report.id, report.patient, report.raw, report.text] for report in reports]
    write_text(path, json.dumps([cells, n_labelled]))
    return reports, n_labelled
