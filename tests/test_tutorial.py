"""Does what docs/tutorial.md says, on a smaller archive."""

import contextlib
import re
import runpy
import shlex
import shutil

import pandas as pd
from sklearn.metrics import f1_score
from typer.testing import CliRunner

import labelcurve
from labelcurve.advice.next_step import stored_advice
from labelcurve.cli.main import app
from labelcurve.core.study import Study
from labelcurve.output.verifying import estimates_output
from labelcurve.stages import forecast, report, rounds, verify
from studies import REPOSITORY, Terminal

SCRIPT = REPOSITORY / "examples/invent_reports.py"
ARCHIVED = 2000
SMALLER = {"models.guided.max_unlabelled_words": 2000, "evaluate.resamples": 200}


def enter(here, line):
    """Commands run in this process where they can, which saves their imports."""
    program, *arguments = shlex.split(line)
    if line == "labelcurve run":
        return here(program, *arguments, "--jobs", "1")
    if program != "labelcurve":
        return here(program, *arguments)
    with contextlib.chdir(here.folder):
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def follow_tutorial(folder):
    """Returns what each command printed."""
    page = (REPOSITORY / "docs/tutorial.md").read_text(encoding="utf-8")
    here, said = Terminal(folder), {}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if language == "yaml":
            (here / "findings.yaml").write_text(block)
            continue
        for line in block.splitlines():
            if line.startswith("cd "):
                here = Terminal((here / line.removeprefix("cd ")).resolve())
                if (here / "params.yaml").exists():
                    here.set(SMALLER)
            elif not line.startswith("hf download"):  # tests use no encoder
                said[line] = enter(here, line)
                print(f"$ {line}\n{said[line]}")
                if "next --for review" in line:  # which has just trained on the first 100 labels
                    shutil.copytree(here / "data/final", folder / "first-model")
    return said


def test_the_tutorial_leads_from_no_labels_to_a_verified_archive(tmp_path):
    script = tmp_path / SCRIPT.name
    script.write_text(SCRIPT.read_text().replace("800, 20_000", f"800, {ARCHIVED}"))
    said, study = follow_tutorial(tmp_path), Terminal(tmp_path / "study")

    assert "50 fully labelled, 0 partly, 50 not at all" in said["labelcurve add batch-2.xlsx"]
    assert "still has 50 reports" in said["labelcurve next --for review -n 100 -o review.xlsx"]
    assert "100 fully labelled" in said["labelcurve add review.xlsx"]
    assert "2023" in said["labelcurve verify --by year"]
    assert "800 labelled" in said["labelcurve check reports.xlsx"]

    table = pd.read_csv(study / "answers.csv", dtype={"id": str})
    assert list(table["id"]) == [f"{800 + row:08}" for row in range(ARCHIVED)]
    invented = runpy.run_path(script)
    answers = [answers for *_, answers in invented["invent"](ARCHIVED, first=800)]
    truth = pd.DataFrame(answers, columns=invented["NAMES"])
    first_model = tmp_path / "first-model"
    labelcurve.label_file(tmp_path / "archive.csv", tmp_path / "first.csv", model=first_model)
    by_first_model = pd.read_csv(tmp_path / "first.csv")[truth.columns]
    after_100_labels = f1_score(truth, by_first_model, average="micro")
    assert f1_score(truth, table[truth.columns], average="micro") > after_100_labels > 0.75

    assert not study("git", "status", "--porcelain")
    assert "FINDINGS:" not in study("git", "log", "--patch")

    assert said["labelcurve verify --by year"].split()[-2:] == ["labelcurve", "run"]
    opened = Study.open(study.folder)
    for stage in (rounds, verify, forecast, report):
        stage.main(opened)
    step = stored_advice(opened)
    assert (step.evidence, step.labels_today, step.verified_reads) == ("verification", 200, 200)
    assert step.step.kind not in ("test", "verify")
    verified = pd.read_csv(study / "metrics/verification.csv").query("group == 'all'")
    for row in verified.query("measure == 'f1'").itertuples():
        assert row.table_low <= f1_score(truth[row.label], table[row.label]) <= row.table_high
    assert stored_advice(opened).headline in estimates_output(opened, None, False)
    page = (study / "report/index.html").read_text(encoding="utf-8")
    assert "Verified on the archive" in page
    assert "The exported table" in page
    assert "FINDINGS:" not in page
