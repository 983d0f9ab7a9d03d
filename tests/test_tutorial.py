"""Does what docs/tutorial.md says, on a smaller grid and archive."""

import re
import runpy
import shlex
import shutil

import pandas as pd
from sklearn.metrics import f1_score

from labelcurve.storage import read_json
from studies import REPOSITORY, Terminal

SCRIPT = REPOSITORY / "examples/invent_reports.py"
ARCHIVED = 2000
SMALLER = {
    "grid.models": ["guided"],
    "grid.sizes": ["n00050", "n00100", "n00200", "p100"],
    "split.folds": 2,
    "models.guided.repeats": 1,
    "models.guided.max_unlabelled_words": 2000,
    "evaluate.resamples": 200,
}


def follow_tutorial(folder):
    """Returns the study, and what each command last printed."""
    page = (REPOSITORY / "docs/tutorial.md").read_text(encoding="utf-8")
    here, said = Terminal(folder), {}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if language == "yaml":
            (here / "rules/starter.yaml").write_text(block)
            continue
        for line in block.splitlines():
            if line.startswith("cd "):
                here = Terminal(here / line.removeprefix("cd "))
                here.set(SMALLER)
            else:
                one_core = ["--jobs", "1"] * (line == "labelcurve run")
                said[line] = here(*shlex.split(line), *one_core)
                print(f"$ {line}\n{said[line]}")
    return here, said


def test_the_tutorial_leads_from_a_workbook_to_a_labelled_archive(tmp_path):
    script = shutil.copy(SCRIPT, tmp_path / SCRIPT.name)
    script.write_text(script.read_text().replace("800, 20_000", f"800, {ARCHIVED}"))
    study, said = follow_tutorial(tmp_path)

    assert "800 labelled" in said["labelcurve check reports.xlsx"]
    assert "50 fully labelled, 0 partly, 50 not at all" in said["labelcurve add batch-2.xlsx"]
    assert "still has 50 reports" in said["labelcurve next --for test -n 200 -o batch-3.xlsx"]
    assert "whole grid again" in said["labelcurve add batch-3.xlsx"]
    recommendation = read_json(study / "metrics/forecast.json")["recommendation"]
    assert recommendation in said["labelcurve run"]
    assert read_json(study / "metrics/audit.json")["sources"]["reports"]["test"] == 1000

    curve = pd.read_csv(study / "metrics/scores.csv").query("label == 'micro'")
    assert curve.sort_values("n_labelled")["auc_pr"].is_monotonic_increasing
    rounds = pd.read_csv(study / "metrics/rounds.csv").query("label == 'micro'")
    assert list(rounds["n_labelled"]) == [400, 500, 550]
    assert rounds["gain"].iloc[-1] > 0

    labels = pd.read_csv(study / "labels.csv", dtype={"id": str})
    assert list(labels["id"]) == [f"{800 + row:08}" for row in range(ARCHIVED)]
    truth = [answers for *_, answers in runpy.run_path(script)["invent"](ARCHIVED, first=800)]
    assert f1_score(truth, labels.iloc[:, 1:6], average="micro") > 0.85

    assert not study("git", "status", "--porcelain")
    assert "FINDINGS:" not in study("git", "log", "--patch")
