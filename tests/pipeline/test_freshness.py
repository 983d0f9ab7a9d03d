"""A stale study is never called up to date, and a failed run keeps the last good results."""

import shutil
from contextlib import contextmanager

import pytest

from labelcurve.advice.forecasting import current_forecast
from labelcurve.advice.next_step import next_step
from labelcurve.core.storage import read_json
from labelcurve.core.study import Study
from labelcurve.labelers.freshness import model_is_stale
from labelcurve.pipeline.runner.last_run import (
    NOTE,
    UP_TO_DATE,
    remember,
    state_of,
    unchanged_answer,
)
from labelcurve.pipeline.runner.updating import update_model

RUN = ("labelcurve", "run")
# Each file, and whether the deployed model is made from it.
EDITS = {
    "inputs/reports.csv": True,
    "inputs/batches/new.jsonl": True,
    "ledger/new.jsonl": True,
    "findings.yaml": True,
    "rules/starter.yaml": True,
    "data/prepared/corpus.jsonl": True,
    "data/final/new.json": True,
    "data/predictions/cnn/p100.npz": False,
    "metrics/scores.csv": False,
    "report/index.html": False,
    "src/labelcurve/output/new.py": False,
    "params.yaml": False,
    "dvc.yaml": False,
    "dvc.lock": False,
    "metrics/dvc.yaml": False,
}


@contextmanager
def edited(path):
    before = path.read_bytes() if path.exists() else None
    new_folder = not path.parent.exists()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes((before or b"") + b"\n")
    yield
    if before is None:
        path.unlink()
    else:
        path.write_bytes(before)
    if new_folder:
        path.parent.rmdir()


def is_stale(study):
    return model_is_stale(Study.open(study.folder))


def test_a_run_answers_from_its_note_only_while_no_file_has_changed(study):
    printed = study(*RUN)
    assert UP_TO_DATE in printed and unchanged_answer(study.folder) and study(*RUN) == printed
    paths = read_json(study / NOTE)["paths"]
    for name in EDITS:
        # A large file that was put back has new times, so the note is made again as `run` makes it.
        remember(study.folder, paths, state_of(study.folder, paths), ["the answer"])
        with edited(study / name):
            assert unchanged_answer(study.folder) is None, name
    assert unchanged_answer(study.folder) == ["the answer"]


def test_a_deleted_output_is_made_again(study):
    (study / "metrics/final.csv").unlink()
    assert UP_TO_DATE not in study(*RUN)
    assert unchanged_answer(study.folder)
    assert study("git", "status", "--porcelain") == ""


def test_the_model_is_stale_after_a_change_to_what_it_is_made_from(study):
    assert not is_stale(study)
    for name, matters in EDITS.items():
        with edited(study / name):
            assert is_stale(study) == matters, name
    study.set({"models.cnn.epochs": 5, "forecast.hourly_rate": 1})
    assert not is_stale(study)
    study.set({"models.linear.c": 0.5})
    assert is_stale(study)


def test_the_next_step_is_to_run_after_an_edit_to_the_params_or_findings(study):
    def must_run():
        return next_step(Study.open(study.folder)).kind == "run"

    study.set({"device": "cpu"})
    assert not must_run()
    (study / "findings.yaml").write_text("findings:\n  fracture: {}\n")
    assert must_run()
    (study / "findings.yaml").unlink()
    assert not must_run()
    study.set({"forecast.hourly_rate": 1})
    assert must_run()
    assert current_forecast(Study.open(study.folder), {}, refit=False)[-1].kind != "run"


def test_updating_the_model_trains_nothing_else(study, capsys):
    study.set({"models.linear.c": 0.01})
    update_model(Study.open(study.folder))
    assert not is_stale(study)
    changed = study("git", "status", "--porcelain", "metrics")
    assert "final.csv" in changed and "curve.csv" not in changed
    printed = capsys.readouterr()
    assert not printed.out and "train@" not in printed.err
    assert "train@linear" in study("dvc", "status")


@pytest.mark.parametrize("failing", ["prepare", "final"])
def test_a_failed_run_keeps_the_tracked_results_and_the_model(study, failing):
    model = {file: file.read_bytes() for file in (study / "data/final").rglob("*.*")}
    if failing == "prepare":
        shutil.rmtree(study / "data/prepared")
        (study / "inputs/reports.csv").unlink()
        assert not is_stale(study)  # as in a clone that has pulled the model
    else:
        (study / "src/labelcurve/stages/final.py").write_text("import os\nos.kill(os.getpid(), 9)")
    printed = study(*RUN, status=1)
    assert f"(in {failing})" in printed
    assert ("copy in inputs/reports.csv" in printed) == (failing == "prepare")
    assert study("git", "status", "--porcelain", "metrics", "plots") == ""
    assert model and all(file.read_bytes() == content for file, content in model.items())
