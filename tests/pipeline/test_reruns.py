"""What a change retrains, shown by running real DVC."""

import os
import signal
import subprocess
import sys
import time

import pytest

from studies import ENVIRONMENT

RUN = ("labelcurve", "run")
CNN = {"cnn-p020", "cnn-p100"}


def append(path, text="\n# edited\n"):
    path.write_text(path.read_text() + text)


def test_the_first_run_prints_each_score_and_the_answer_and_a_second_does_nothing(finished_study):
    printed = (finished_study.folder.parent / "first-run.txt").read_text()
    assert printed.count("labels, micro AUC-PR") == 4
    assert printed.index("Micro AUC-PR of linear") < printed.index("Micro AUC-PR of cnn")
    assert printed.rstrip().endswith("index.html")
    assert "Everything is up to date" in finished_study(*RUN)
    assert "up to date" in finished_study("dvc", "status")
    assert finished_study("git", "status", "--porcelain") == ""


def test_a_models_params_retrain_only_it_and_an_older_commit_gives_its_model_back(study):
    def weights():
        files = study.folder.glob("data/models/cnn/**/*.safetensors")
        return {file: file.read_bytes() for file in files}

    before = weights()
    study.set({"models.cnn.epochs": 3, "models.cnn.min_updates": 20, "device": "cpu"})
    assert study.trained_by(*RUN) == CNN
    assert weights() != before
    changed = study("dvc", "metrics", "diff")
    assert "cnn.p100.micro_auc_pr" in changed and "linear" not in changed
    study.commit()
    study("git", "checkout", "--quiet", "HEAD~1")
    study("dvc", "checkout")
    assert weights() == before


def test_a_models_code_retrains_only_it_and_plain_dvc_gives_the_same_results(study):
    append(study / "src/labelcurve/labelers/models/linear.py")
    unforked = (sys.executable, "-m", "dvc", "repro", "train@linear-p020", "train@cnn-p020")
    assert study.trained_by(*unforked) == {"linear-p020"}
    assert study.trained_by("dvc", "repro") == {"linear-p100"}
    assert study("git", "status", "--porcelain", "metrics") == ""


def test_a_figure_a_metric_or_a_reader_retrains_nothing(study):
    for file in (
        "output/report/curve_figures.py",
        "evaluation/precision.py",
        "ingest/tables/table.py",
    ):
        append(study / "src/labelcurve" / file)
    study.set({"evaluate.resamples": 120, "final.recall": 0.9})
    printed = study(*RUN)
    assert "final" in printed and "train@" not in printed and "crossfit" not in printed
    assert "scores.csv" in study("git", "status", "--porcelain", "metrics")


def test_a_new_percent_trains_only_itself_and_a_killed_run_keeps_what_it_finished(study):
    study.set({"grid.sizes": ["p020", "p050", "p100"]})
    running = subprocess.Popen(
        [*RUN, "--jobs", "1"],
        cwd=study.folder,
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    assert any(line.startswith("train@linear-p050") for line in running.stdout)
    os.killpg(running.pid, signal.SIGKILL)
    running.communicate()
    time.sleep(0.5)
    assert study.trained_by(*RUN) == {"cnn-p050"}
    assert "p050" in (study / "metrics/summary.json").read_text()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"models.cnn.epoch": 3}, "models.cnn.epoch: unknown key; did you mean epochs?"),
        ({"grid.sizes": ["p020", 50]}, "grid.sizes.1"),
        ({"grid.models": ["linear", "cnm"]}, "cnm has no block"),
        ({"sampel": {}}, "did you mean sample?"),
        ({"grid.models": ["cnn", "bert"], "models.bert.name": "./no/such/folder"}, "no/such"),
    ],
)
def test_a_mistake_gets_one_message_before_any_training(study, changes, message):
    study.set({"models.cnn.epochs": 3, **changes})
    printed = study(*RUN, status=1)
    assert printed.count("Error:") == 1 and message in printed
    assert "train@" not in printed


def test_a_queued_experiment_runs_its_own_code_on_the_ignored_inputs(study):
    stage = study / "src/labelcurve/stages/prepare.py"
    original = stage.read_text()
    stage.write_text(f"import sys\nsys.stderr.write('the queued code')\n{original}")
    study("dvc", "exp", "run", "prepare", "--queue", "--name", "narrow", "-S", "split.seed=1")
    stage.write_text(original)
    assert "the queued code" in study("dvc", "exp", "run", "--run-all")
    assert "narrow" in study("dvc", "exp", "show", "--only-changed", "--no-pager")
    assert "split.seed" in study("dvc", "exp", "diff", "HEAD", "narrow")


def test_a_zip_download_is_told_to_start_a_git_repository(study):
    (study / ".git").rename(study / "gone")
    assert "git init" in study(*RUN, status=1)
