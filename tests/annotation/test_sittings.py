"""A sitting's file survives kills, full disks, commits and merges."""

import errno
import os
import shutil
from pathlib import Path

import pytest

from labelcurve.annotation.ledger import Ledger
from labelcurve.core.answers import Answer
from labelcurve.core.corpus import Report
from labelcurve.core.errors import UserError
from studies import Terminal

REPORTS = [Report(str(n), str(n), "pool", f"Report {n}.", "") for n in range(8)]


@pytest.fixture
def ledger(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/.gitignore").write_text(".labelcurve\n")
    ledger = Ledger(tmp_path / "study")
    ledger.open_batch(REPORTS, ["fracture"], "train")
    return ledger


def answer(ledger, *rows, reader="AB"):
    [batch] = ledger.stored().batches
    for row in rows:
        ledger.record_in_sitting([Answer(REPORTS[row].key, "fracture", "no", reader, batch.name)])


def answered(ledger):
    """As both this ledger and a new one read them."""
    assert ledger.read() == Ledger(ledger.root).read()
    rows = {report.key: row for row, report in enumerate(REPORTS)}
    return [rows[each.key] for each in ledger.read()[1]]


def files(ledger):
    return sorted(ledger.folder.glob("answers-*"))


def test_each_reader_has_one_file(ledger):
    for row in range(8):
        answer(ledger, row, reader=["AB", "CD"][row % 2])
    assert answered(ledger) == list(range(8)) and len(files(ledger)) == 2


def test_a_kill_at_any_byte_loses_only_the_answer_being_written(ledger):
    answer(ledger, 0, 1)
    [file] = files(ledger)
    start = file.stat().st_size
    answer(ledger, 2)
    whole = file.read_bytes()
    for end in range(start, len(whole) - 1):
        file.write_bytes(whole[:end])
        assert answered(ledger) == [0, 1]
    answer(ledger, 2, 3)
    assert answered(ledger) == [0, 1, 2, 3]


def test_any_other_damage_is_refused(ledger):
    answer(ledger, 0, 1)
    [file] = files(ledger)
    file.write_bytes(file.read_bytes().replace(b'"reader"', b'"read', 1))
    with pytest.raises(UserError, match="damaged"):
        ledger.read()
    file.unlink()
    ledger.record([Answer(REPORTS[0].key, "fracture", "no", "", ledger.read()[0][0].name)])
    [file] = files(ledger)
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(UserError, match="damaged"):
        ledger.read()


def test_answers_go_on_after_a_full_disk(ledger, monkeypatch):
    def full(descriptor):
        os.ftruncate(descriptor, os.fstat(descriptor).st_size - 20)
        raise OSError(errno.ENOSPC, "No space left on device")

    answer(ledger, 0)
    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", full)
        for _ in range(2):
            with pytest.raises(OSError, match=r"\.jsonl"):  # it names the file
                answer(ledger, 1)
    answer(ledger, 1, 2)
    assert answered(ledger) == [0, 1, 2]


def test_a_commit_in_a_sitting_merges_with_another_clones(ledger, tmp_path):
    ours = Terminal(ledger.root)
    ours("git", "init")
    answer(ledger, 0, 1)
    ours.commit()
    clone = Ledger(Path(shutil.copytree(ledger.root, tmp_path / "clone")))
    answer(ledger, 2, 3)
    answer(clone, 4, 5)
    assert not ours("git", "diff", "--name-only")
    for each in (ledger, clone):
        Terminal(each.root).commit()
    ours("git", "pull", "--no-rebase", "--no-edit", clone.root)
    answer(ledger, 6)
    assert answered(ledger) == list(range(7))


def test_a_file_that_was_rolled_back_in_a_sitting_is_restored(ledger):
    answer(ledger, 0)
    [file] = files(ledger)
    earlier = file.read_bytes()
    answer(ledger, 1)
    file.write_bytes(earlier)
    answer(ledger, 2)
    assert ledger.missing_answers() == ledger.restore_answers() == 1
    assert answered(ledger) == [0, 1, 2]
