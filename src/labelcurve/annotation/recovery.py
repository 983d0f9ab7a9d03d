"""Get back what git has taken out of the ledger, by a clean, a checkout or an experiment.

Git does not touch .labelcurve/, which keeps a copy of each file, nor inputs/, which has each batch.
"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from labelcurve import layout
from labelcurve.annotation import records
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.records import Batch, Entry
from labelcurve.corpus.answers import Answer
from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.counts import counted
from labelcurve.errors import UserError
from labelcurve.storage import atomic_file


def _files(folder: Path) -> dict[str, list[Answer]]:
    """The ledger's readable files, each with its answers."""
    files = {}
    for path in sorted(folder.glob("*")):
        with suppress(UserError):  # whatever needs that file will say so
            if records.BATCH_FILE.fullmatch(path.name):
                files[path.name] = records.read_batch(path)[1]
            elif records.ANSWERS_FILE.fullmatch(path.name):
                files[path.name] = records.read_answers(path)
    return files


def _copy(source: Path, target: Path) -> None:
    with atomic_file(target) as partial:
        shutil.copyfile(source, partial)


def _ahead(ours: dict[str, list[Answer]], theirs: dict[str, list[Answer]]) -> list[str]:
    """Only a file of format 1 can be there in an earlier state, with fewer answers."""
    return [name for name in ours if name not in theirs or len(ours[name]) > len(theirs[name])]


def keep_copy(ledger: Ledger) -> None:
    copies = ledger.root / layout.LEDGER_COPY
    with suppress(OSError):  # a study may be read-only
        for name in _ahead(_files(ledger.folder), _files(copies)):
            _copy(ledger.folder / name, copies / name)


def _missing(ledger: Ledger) -> tuple[list[str], int]:
    """The files whose loss costs answers, and how many. A batch without any may be withdrawn."""
    kept, present = _files(ledger.root / layout.LEDGER_COPY), _files(ledger.folder)
    in_force = {a for file in present.values() for a in file if f"{a.batch}.json" in present}
    lost = {answer for file in kept.values() for answer in file} - in_force
    batches = {f"{answer.batch}.json" for answer in lost}
    names = [name for name in _ahead(kept, present) if name in batches or kept[name]]
    return names, len(lost)


def missing_answers(ledger: Ledger) -> str:
    """A warning, or nothing."""
    names, count = _missing(ledger)
    return bool(names) * (
        f"Warning: {layout.LEDGER}/ is missing {counted(count, 'answer')} that it held before, as "
        f"after `dvc exp apply` or a git checkout. To get them back, run `labelcurve add "
        f"{layout.LEDGER_COPY.as_posix()}`. To discard them, delete that folder."
    )


def restore_answers(ledger: Ledger) -> list[str]:
    with ledger.locked():
        names, count = _missing(ledger)
        for name in names:
            _copy(ledger.root / layout.LEDGER_COPY / name, ledger.folder / name)
    if not names:
        return ["No answer is missing. Nothing changed."]
    return [f"Restored {counted(count, 'answer')}. Run `labelcurve run`, and commit ledger/."]


def lost_batches(
    ledger: Ledger, known: Sequence[Batch], findings: Sequence[str]
) -> Iterator[Batch]:
    """Those whose reports are in inputs/ though the ledger has no file for them."""
    copies = sorted((ledger.root / layout.LEDGER_COPY).glob("batch-???.json"))
    of_format_1 = {batch.text_path.name: batch for batch, _ in map(records.read_batch, copies)}
    in_ledger = {batch.text_path.name for batch in known}
    for text in sorted((ledger.root / layout.BATCH_TEXTS).glob("batch-*.jsonl")):
        if text.name in in_ledger or not records.BATCH_FILE.fullmatch(text.name[:-1]):
            continue
        if text.with_suffix(".json").exists():
            yield records.read_batch(text.with_suffix(".json"))[0]
            continue
        # Format 1 kept the purpose in the ledger alone. A training batch cannot bias a score.
        purpose = of_format_1[text.name].purpose if text.name in of_format_1 else "train"
        entries = {r.key: Entry(chosen=r.chosen, chance=None) for r in Corpus.load(text).reports}
        number, asked = int(text.stem.split("-")[1]), tuple(findings)
        yield Batch(name=text.stem, number=number, purpose=purpose, findings=asked, reports=entries)
