"""A record of the test set, so that a change to a source cannot silently move a report."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from labelcurve import layout
from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.counts import counted
from labelcurve.corpus.identity import bare_id, gist
from labelcurve.corpus.split import NO_FOLD, Split, SplitSettings, TestPolicy
from labelcurve.errors import UserError
from labelcurve.storage import check_format, read_json, write_json, write_text

FORMAT_VERSION = 1
_WAS_RECORDED = layout.LOCAL / "split-was-recorded"
Record = dict[str, dict[str, Any]]  # by source: its `settings`, and each report's fold in `folds`


def split_record(
    corpus: Corpus, split: Split, policies: Mapping[str, TestPolicy], settings: SplitSettings
) -> Record:
    """A report goes by a hash of its text and, where texts repeat, of its id."""
    record: Record = {
        name: {"settings": {"test": policy, **settings.model_dump()}, "folds": {}}
        for name, policy in policies.items()
    }
    texts = [(report.source, gist(report.raw)) for report in corpus.reports]
    copies = Counter(texts)
    for row, report in enumerate(corpus.reports):
        names = (bare_id(report.id), bare_id(report.patient)) if copies[texts[row]] > 1 else ()
        mark = hashlib.blake2b(repr((texts[row][1], names)).encode(), digest_size=8).hexdigest()
        if not report.batch:
            fold = int(split.fold[row]) if split.tested[row] else NO_FOLD
            record[report.source]["folds"].setdefault(mark, fold)
    return record


def _stored(root: Path) -> Record:
    if not (path := root / layout.SPLIT_RECORD).exists():
        return {}
    stored = read_json(path)
    check_format(stored, FORMAT_VERSION, path)
    return stored["sources"]


def check_split(root: Path, now: Record) -> None:
    """A source whose split settings were changed is meant to be split anew."""
    for name, before in _stored(root).items():
        if name not in now or now[name]["settings"] != before["settings"]:
            continue
        folds = now[name]["folds"]
        if moved := sum(folds.get(mark, fold) != fold for mark, fold in before["folds"].items()):
            given = before["settings"]["test"] == "given"
            cause = "their patient ids have changed, as when a spreadsheet drops leading zeros"
            raise UserError(
                f"sources.{name}: {counted(moved, 'report')} would move into or out of the frozen "
                f"test set, because {'their split column has changed' if given else cause}. "
                f"Restore the file, or delete {layout.SPLIT_RECORD.as_posix()} to accept the new "
                "test set."
            )


def save_split(root: Path, now: Record) -> None:
    sources = {
        name: {**each, "folds": dict(sorted(each["folds"].items()))} for name, each in now.items()
    }
    write_json(root / layout.SPLIT_RECORD, {"format_version": FORMAT_VERSION, "sources": sources})
    with suppress(OSError):
        write_text(root / _WAS_RECORDED, "")


def was_recorded(root: Path) -> bool:
    """Also if the user has since deleted the record, to accept a new test set."""
    return (root / layout.SPLIT_RECORD).exists() or (root / _WAS_RECORDED).exists()
