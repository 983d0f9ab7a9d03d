"""No command writes over what it reads, a study's inputs, or anyone's work."""

import shutil
from pathlib import Path

import pytest
from batches import LABELLED, POOL, write_csv
from typer.testing import CliRunner

import labelcurve
from labelcurve.cli.main import app

PARAMS = """\
sources: {clinic: {path: inputs/reports.csv, labels_file: ../elsewhere.csv}, ward: {path: ward}}
pool: {path: inputs/archive.csv}
rules: {theirs: {file: inputs/theirs.csv}, drawn: {file: inputs/drawn.png}}
"""
NAMED = ["inputs/reports.csv", "inputs/archive.csv", "inputs/theirs.csv", "../elsewhere.csv"]


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    for folder in ("inputs", "ward", "ledger"):
        (tmp_path / "study" / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "study")
    Path("params.yaml").write_text(PARAMS)
    for name in [*NAMED, "ward/labels.csv", "inputs/drawn.png", "ledger/batch-001.json"]:
        write_csv(name, LABELLED[:5])
    write_csv("pool.csv", POOL[:5], ["id", "text"])
    Path("texts.csv").write_text("No effusion.\n")
    return tmp_path / "study"


def command(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False).output


def assert_refused(line, output, words="an input of the study"):
    before = Path(output).read_bytes()
    with pytest.raises(labelcurve.UserError, match=words):
        command(f"{line} {output}")
    assert Path(output).read_bytes() == before


@pytest.mark.parametrize("output", [*NAMED, "ward/labels.csv"])
@pytest.mark.parametrize(
    "line", ["label pool.csv -o", "chexpert --reports_path texts.csv --output_path"]
)
def test_a_studys_input_is_refused(line, output):
    assert_refused(line, output)


def test_the_ledger_the_params_and_a_figures_path_are_protected_too():
    for output in ("params.yaml", "ledger/batch-001.json"):
        assert_refused("chexpert --reports_path texts.csv --output_path", output)
    assert_refused("compare HEAD --figure", "inputs/drawn.png")


def test_an_input_is_known_from_any_folder_and_under_any_name(study, monkeypatch):
    monkeypatch.chdir(study / "inputs")
    assert_refused("label ../pool.csv -o", "reports.csv")
    monkeypatch.chdir(study.parent)
    Path("link.csv").symlink_to(study / "inputs/reports.csv")
    for output in ("study/inputs/reports.csv", "link.csv", "elsewhere.csv"):
        assert_refused("label study/pool.csv -o", output)
    with pytest.raises(labelcurve.UserError, match="an input of the study"):
        labelcurve.label_file(study / "pool.csv", study / "inputs/reports.csv")


@pytest.mark.parametrize("name", ["inputs/reports.csv", "pool.csv"])
def test_an_input_is_known_behind_a_folder_that_does_not_exist_yet(name):
    before = Path(name).read_bytes()
    with pytest.raises(labelcurve.UserError, match="Name another output"):
        command(f"label pool.csv -o new/../{name}")
    assert Path(name).read_bytes() == before


def test_the_models_own_files_are_refused():
    shutil.copytree(Path(__file__).parents[1] / "fixtures/models-1/linear", "model")
    Path("model/notes.csv").write_text("mine")
    assert_refused("label pool.csv --model model -o", "model/notes.csv", "part of the model")
    Path("base.csv").write_text("extends: rules")
    Path("mine.yaml").write_text("extends: base.csv")
    assert_refused("label pool.csv --model mine.yaml -o", "base.csv", "the model")


@pytest.mark.parametrize(
    "line", ["label pool.csv -o out.csv", "chexpert --reports_path texts.csv --output_path out.csv"]
)
def test_a_copy_is_kept_of_all_but_an_empty_file_and_an_unchanged_output(line):
    output = Path("out.csv")
    output.touch()
    assert "kept" not in command(line) + command(line)
    ours = output.read_text()
    for number, theirs in enumerate(["id,fracture\n1,1\n", ours + "corrected\n"], 1):
        output.write_text(theirs)
        assert f"kept in out.backup-{number}.csv" in command(line)
        assert Path(f"out.backup-{number}.csv").read_text() == theirs
        assert output.read_text() == ours
    assert len(list(Path().glob("*backup*"))) == 2
