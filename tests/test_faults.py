"""Kills, Ctrl-C, full disks, two commands at once and bad files, for each command that writes.

Commands run in forked children, which start in no time. A fault strikes just after a chosen write,
so each case can be repeated.
"""

import builtins
import contextlib
import csv
import gzip
import importlib
import io
import itertools
import os
import random
import shutil
import signal
import sys
import traceback
from datetime import UTC, datetime
from pathlib import Path

import openpyxl
import psutil
import pytest
from exported import POOL, make_trained_study
from invented import invented_rows

from labelcurve.annotation import ledger
from labelcurve.cli.main import main
from labelcurve.core.study import Study
from labelcurve.labelers.rules.engine import load_engine
from labelcurve.stages import prepare
from studies import PLANTED, Terminal, write_reports

resource = pytest.importorskip("resource")

TRIALS = int(os.environ.get("FAULT_TRIALS", 1))  # for each command and fault
FAULTS = {
    "kill": lambda: os.killpg(0, signal.SIGKILL),
    "ctrl-c": lambda: os.killpg(0, signal.SIGINT),
    "full disk": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
}
COMMANDS = {
    "init": "init new --reports inputs/reports.csv",
    "run": "run --jobs 1",
    "next": "next pool.csv -n 5 -o second.json --random-share 1",
    "add": "add answers.csv",
    "label": "label pool.csv -o labels.csv",
    "chexpert": "chexpert --reports_path texts.csv --output_path labels.csv",
    "profile": "profile paper",
}
# Instant stages, so that every fault falls in the keeping of DVC's record.
PIPELINE = """stages:
  first: {cmd: cp one.txt 1.txt, deps: [one.txt], outs: [1.txt]}
  second: {cmd: mkdir 2 && cp two.txt 2, deps: [two.txt], outs: [2/]}
  third: {cmd: cat 1.txt 2/two.txt > 3.txt, deps: [1.txt, 2/], outs: [3.txt]}
"""


def start(folder, command, after_write=lambda: None):
    """Start `labelcurve COMMAND`; calling the result gives its exit status and all it printed."""
    reading, writing = os.pipe()
    if child := os.fork():
        os.close(writing)

        def finish():
            with os.fdopen(reading, errors="replace") as pipe:
                printed = pipe.read()
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            assert "Traceback" not in printed and PLANTED not in printed, printed
            return status, printed

        return finish
    status = 1
    try:
        os.setsid()
        os.chdir(folder)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(300)
        memory = psutil.Process().memory_info().vms + 2**30
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        sys.stdout = sys.stderr = os.fdopen(writing, "w", buffering=1)
        sys.unraisablehook = sys.__unraisablehook__
        sys.argv = ["labelcurve", *command.split()]
        ledger.now = lambda: datetime(2026, 1, 1, tzinfo=UTC)  # so that two adds write the same
        watch_writes(after_write)
        main()
    except SystemExit as end:
        if isinstance(end.code, str):
            print(end.code)
        else:
            status = end.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def watch_writes(after_write):
    def watched(function, writes=lambda *_, **__: True):
        def call(*arguments, **named):
            result = function(*arguments, **named)
            if writes(*arguments, **named):
                after_write()
            return result

        return call

    builtins.open = io.open = watched(open, lambda _, mode="r", *a, **k: mode not in ("r", "rb"))
    os.replace, os.rename = watched(os.replace), watched(os.rename)


def succeed(folder, command, after_write=lambda: None):
    status, printed = start(folder, command, after_write)()
    assert status == 0, printed
    return printed


def contents(folder):
    """All that a user would take for a result."""
    files = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    shown = (f for f in files if not any(p.startswith((".", "fingerprints")) for p in f.parts))
    return {file: (folder / file).read_bytes() for file in shown}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """A study with a batch out for labelling and two stale stages."""
    for module in ("scaffold", "batches", "runner.run", "runner.dvc_adapter"):
        importlib.import_module(f"labelcurve.pipeline.{module}")
    for rule_set in ("rules", "chexpert"):
        load_engine(rule_set).label("No effusion.")  # compiled once, for all children
    parent = tmp_path_factory.mktemp("faults")
    write_reports(parent / "reports.csv", 80)
    succeed(parent, "init study --reports reports.csv")
    study = Terminal(parent / "study")
    prepare.main(Study.open(study.folder))
    rows = invented_rows(30, seed=1)
    write_csv(study / "texts.csv", ([row["text"]] for row in rows))
    pool = ([f"new-{row['id']}", f"new-{row['patient']}", row["text"]] for row in rows)
    write_csv(study / "pool.csv", [["id", "patient", "text"], *pool])
    succeed(study.folder, "next pool.csv -n 5 -o first.xlsx --random-share 1")
    sheet = openpyxl.load_workbook(study / "first.xlsx")["reports"]
    header, *sent = sheet.values
    write_csv(study / "answers.csv", [header, *([*row[:-1], "yes"] for row in sent)])
    for name, text in {"dvc.yaml": PIPELINE, "one.txt": "1", "two.txt": "2"}.items():
        (study / name).write_text(text)
    (study / "src/labelcurve").mkdir(parents=True)  # spares each run the hashing of the package
    succeed(study.folder, "run")
    (study / "two.txt").write_text("two")
    shutil.rmtree(study / ".dvc/cache/runs")  # as in a clone: only dvc.lock knows of `first`
    return study


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_fault_loses_nothing_and_the_same_command_then_succeeds(base, tmp_path, name):
    command, before = COMMANDS[name], contents(base.folder)
    clean, tally = base.copy(tmp_path / "clean").folder, tmp_path / "tally"
    counter = os.open(tally, os.O_WRONLY | os.O_CREAT)
    succeed(clean, command, lambda: os.write(counter, b"."))
    os.close(counter)
    after, writes = contents(clean), tally.stat().st_size
    assert after != before

    chance = random.Random(name)
    for fault, strike in FAULTS.items():
        for moment in chance.sample(range(writes), min(TRIALS, writes)):
            folder = base.copy(tmp_path / f"{fault} at {moment}").folder
            count = itertools.count(-moment)
            start(folder, command, lambda: next(count) or strike())()  # noqa: B023
            left = contents(folder)
            if name != "run":  # whose outputs count only once dvc.lock names them
                assert before.keys() <= left.keys()
                assert all(left[file] in (before.get(file), after.get(file)) for file in left)
            if name == "next" and left != before:  # the ledger may hold a batch without its file
                succeed(folder, command.replace("second", "third"))
                continue
            if left != after or name == "run":
                printed = succeed(folder, command)
                assert "first" not in printed
            assert contents(folder) == after, folder.name


def written_in(folder):
    return [file for file in psutil.Process().open_files() if folder == Path(file.path).parent]


def test_a_full_disk_while_the_lock_is_written_leaves_it_whole(base, tmp_path):
    study = base.copy(tmp_path / "study")
    lock = (study / "dvc.lock").read_bytes()

    def fill_disk():
        if any(file.path.endswith(".lock") for file in written_in(study.folder)):
            FAULTS["full disk"]()

    assert start(study.folder, "run", fill_disk)()[0] == 1
    assert (study / "dvc.lock").read_bytes() == lock


def test_a_run_goes_on_after_dvcs_list_of_busy_files_was_cut_off(base, tmp_path):
    study = base.copy(tmp_path / "study")
    (study / ".dvc/tmp/rwlock").write_text("")
    assert "third" in succeed(study.folder, "run")


def test_the_next_init_removes_the_reports_that_a_killed_one_had_copied(tmp_path):
    def copies():
        return list(tmp_path.glob(".partial-*/**/reports.csv"))

    write_reports(tmp_path / "reports.csv", 80)
    command = "init study --reports reports.csv"
    start(tmp_path, command, lambda: copies() and FAULTS["kill"]())()
    assert copies()
    succeed(tmp_path, command)
    assert not copies()


def test_an_input_that_changes_under_its_stage_is_not_recorded_as_read(base, tmp_path):
    study = base.copy(tmp_path / "study")
    (study / "dvc.yaml").write_text(PIPELINE.replace("two.txt 2", "two.txt 2 && echo 3 > two.txt"))
    status, printed = start(study.folder, "run")()
    assert status == 1 and "two.txt changed during the run" in printed
    succeed(study.folder, "run")
    assert (study / "3.txt").read_text() == "13\n"


def test_an_answer_saved_during_a_run_waits_for_the_next_run(base, tmp_path):
    study = base.copy(tmp_path / "study")
    (study / "ledger").mkdir(exist_ok=True)
    (study / "ledger/early").write_text("")
    pipeline = """stages:
  count:
    cmd: ls ledger > 1.txt && touch ledger/late
    deps: [ledger]
    outs: [1.txt]
"""
    (study / "dvc.yaml").write_text(pipeline)
    succeed(study.folder, "run")
    assert "late" not in (study / "1.txt").read_text()
    succeed(study.folder, "run")
    assert "late" in (study / "1.txt").read_text()
    assert "Everything is up to date" in succeed(study.folder, "run")


@pytest.mark.parametrize("name", COMMANDS)
def test_two_at_once_do_what_one_does(base, tmp_path, name):
    once, twice = (base.copy(tmp_path / each).folder for each in ("once", "twice"))
    succeed(once, COMMANDS[name])
    ends = [finish() for finish in [start(twice, COMMANDS[name]) for _ in range(2)]]
    assert min(ends)[0] == 0 and all(not status or "Error: " in said for status, said in ends)
    assert contents(twice) == contents(once)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_bad_file_gets_one_message_and_changes_nothing(base, tmp_path, name):
    study = base.copy(tmp_path / "study")
    named = (word for word in COMMANDS[name].split() if word.endswith(".csv"))
    target = study / next(named, "params.yaml")
    whole = target.read_bytes()
    target.unlink()
    before = contents(study.folder)
    for kind, content in {
        "empty": b"",
        "huge": b"",
        "cut-off workbook": (study / "first.xlsx").read_bytes()[:3000],
        "cut-off gzip": gzip.compress(whole)[:-30],
        "picture": b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(5000),
    }.items():
        if (name, kind) == ("chexpert", "empty"):
            continue  # a file with no header may have no rows
        target.write_bytes(content)
        if kind == "huge":
            os.truncate(target, 2**25)
        status, printed = start(study.folder, COMMANDS[name])()
        target.unlink()
        assert status == 1 and printed.count("Error: ") == 1, (kind, printed)
        assert target.name in printed, (kind, printed)
        assert contents(study.folder) == before, kind


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    """A study with a model, an earlier export, and a month of new and corrected reports."""
    folder = tmp_path_factory.mktemp("deployed")
    with contextlib.chdir(folder):
        make_trained_study()
    month = [*invented_rows(30, seed=2), POOL[0] | {"text": "There is a left pneumothorax."}]
    names = ["id", "patient", "text"]
    write_csv(folder / "month.csv", [names, *([row[name] for name in names] for row in month)])
    (folder / "answers.csv").write_text("An expert's own table")
    return folder


@pytest.mark.parametrize("command", ["update month.csv", "export -o answers.csv --per patient"])
def test_a_fault_in_the_monthly_routine_is_put_right_by_running_it_again(
    deployed, tmp_path, command
):
    def results(folder):
        """A copy may be made twice."""
        return set(contents(folder).values())

    clean = shutil.copytree(deployed, tmp_path / "clean")
    counter = os.open(tmp_path / "tally", os.O_WRONLY | os.O_CREAT)
    succeed(clean, command, lambda: os.write(counter, b"."))
    os.close(counter)
    writes, chance = (tmp_path / "tally").stat().st_size, random.Random(command)
    for fault, strike in FAULTS.items():
        for moment in chance.sample(range(writes), min(TRIALS, writes)):
            folder = shutil.copytree(deployed, tmp_path / f"{fault} at {moment}")
            count = itertools.count(-moment)
            start(folder, command, lambda: next(count) or strike())()  # noqa: B023
            assert results(deployed) <= results(folder), folder.name
            succeed(folder, command)
            assert results(folder) == results(clean), folder.name
