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
ARCHIVED = 1000
YES_NO = ["kidney_stone", "gallstones"]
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
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if language == "yaml":
            (here / "findings.yaml").write_text(block)
        for line in block.splitlines() if language == "sh" else ():
            if line.startswith("cd "):
                here = Terminal((here / line.removeprefix("cd ")).resolve())
                if (here / "params.yaml").exists():
                    here.set(SMALLER)
            else:
                said[line] = enter(here, line)
                print(f"$ {line}\n{said[line]}")
                if line == "labelcurve run":  # before the review
                    shutil.copytree(here / "data/final", folder / "first-model")
    return said


def true_answers(script, ids):
    expert_answers = runpy.run_path(script)["expert_answers"]
    truth = pd.DataFrame([expert_answers(int(each)) for each in ids])
    return truth.assign(**{name: truth[name] == "yes" for name in YES_NO})


def test_the_tutorial_leads_from_descriptions_to_a_verified_table_of_patients(tmp_path):
    script = tmp_path / SCRIPT.name
    script.write_text(SCRIPT.read_text().replace("800, 20_000", f"800, {ARCHIVED}"))
    said, study = follow_tutorial(tmp_path), Terminal(tmp_path / "study")

    assert "100 fully labelled" in said["labelcurve add review.xlsx"]
    assert "300 labelled reports" in (study / ".labelcurve/logs/prepare.log").read_text()
    assert "No drift" in said["labelcurve update ../next-month.csv"]
    assert "800 reports" in said["labelcurve init curves --reports reports.xlsx --pool archive.csv"]

    table = pd.read_csv(study / "answers.csv", dtype={"id": str})
    assert list(table["id"]) == [f"{800 + row:08}" for row in range(ARCHIVED)]
    truth = true_answers(script, table["id"])
    first_model = tmp_path / "first-model"
    labelcurve.label_file(tmp_path / "archive.csv", tmp_path / "first.csv", model=first_model)
    by_first_model = pd.read_csv(tmp_path / "first.csv")[YES_NO]
    before_review = f1_score(truth[YES_NO], by_first_model, average="micro")
    assert f1_score(truth[YES_NO], table[YES_NO], average="micro") > before_review > 0.75
    for name in ("stone_side", "stone_size"):
        assert (table[name] == truth[name])[truth["kidney_stone"]].mean() > 0.9

    reports = pd.concat(pd.read_csv(tmp_path / name) for name in ("archive.csv", "next-month.csv"))
    by_patient = true_answers(script, reports["Accession No"]).groupby(reports["MRN"].to_numpy())
    largest = by_patient["stone_size"].max()
    patients = pd.read_excel(study / "patients.xlsx", index_col="patient", engine="openpyxl")
    assert sorted(patients.index) == list(largest.index)
    assert (patients["stone_size"].reindex(largest.index) == largest)[largest.notna()].mean() > 0.9

    assert "FINDINGS:" not in study("git", "log", "--patch")
    assert not study("git", "status", "--porcelain")

    assert said["labelcurve verify"].split()[-2:] == ["labelcurve", "run"]
    opened = Study.open(study.folder)
    for stage in (rounds, verify, forecast, report):
        stage.main(opened)
    step = stored_advice(opened)
    assert (step.evidence, step.labels_today) == ("verification", 300)
    assert step.step.kind not in ("test", "verify")
    verified = pd.read_csv(study / "metrics/verification.csv").query("measure == 'f1'")
    for row in verified[verified["label"].isin(YES_NO)].itertuples():
        assert row.table_low <= f1_score(truth[row.label], table[row.label]) <= row.table_high
        assert row.n_patients_read > 0
    assert stored_advice(opened).headline in estimates_output(opened, None, False)
    page = (study / "report/index.html").read_text(encoding="utf-8")
    assert "Verified on the archive" in page
    assert "The exported table" in page
    assert "FINDINGS:" not in page
