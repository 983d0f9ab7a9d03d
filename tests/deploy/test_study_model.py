"""Commands use the study's model, and only once it has learned from every answer."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from batches import answered, sheet_rows, write_sheet
from invented import invented_rows

import labelcurve
from labelcurve.annotation.ledger import Ledger
from labelcurve.core.errors import UserError
from labelcurve.core.study import Study
from labelcurve.evaluation.verification.results import stored_output, verification_table
from labelcurve.ingest.study_archive import pool_file
from labelcurve.labelers.model_choice import needs_update
from labelcurve.labelers.model_folder import model_id
from labelcurve.pipeline.batches import Request, next_batch
from labelcurve.server.job_work import open_batch
from studies import Terminal

FIXTURE = Path(__file__).parents[1] / "fixtures/study-2.zip"


@pytest.fixture(scope="module")
def behind(tmp_path_factory):
    """A stored study, with a sheet added since its last run."""
    study = Terminal(tmp_path_factory.mktemp("behind") / "study")
    shutil.unpack_archive(FIXTURE, study.folder)
    study("git", "init")
    study.commit()
    sheet = answered(sheet_rows(study / "out.xlsx"), invented_rows(240, seed=2))
    study("labelcurve", "add", write_sheet(study / "out.xlsx", sheet), "--reader", "AB")
    return study


@pytest.fixture
def study(behind, tmp_path):
    return behind.copy(tmp_path / "study")


def test_label_in_a_subfolder_updates_and_uses_the_studys_model(study, tmp_path, monkeypatch):
    before, inside = model_id(study / "data/final"), Terminal(study / "inputs")
    said = inside("labelcurve", "label", study / "probes.csv", "-o", tmp_path / "cli.csv")
    assert before != model_id(study / "data/final")
    assert f"guided model {model_id(study / 'data/final')}" in said
    assert not needs_update(Study.open(study.folder))
    assert list(pd.read_csv(tmp_path / "cli.csv")) == list(
        pd.read_csv(study / "probes-labelled.csv")
    )
    monkeypatch.chdir(inside.folder)
    labelcurve.label_file(study / "probes.csv", tmp_path / "python.csv")
    assert (tmp_path / "python.csv").read_bytes() == (tmp_path / "cli.csv").read_bytes()


def test_the_browser_verifies_the_updated_model(study):
    before = model_id(study / "data/final")
    open_batch(Study.open(study.folder), "verify", 10)
    batches, _ = Ledger(study.folder).read()
    verified = stored_output(Study.open(study.folder), batches, batches[-1].sample).subject
    assert verified.labeler_id == model_id(study / "data/final") != before


def test_a_stale_model_that_cannot_be_updated_is_refused_but_its_copy_works(study, tmp_path):
    copy = shutil.copytree(study / "data/final", tmp_path / "copy")
    shutil.rmtree(study / ".git")
    outside, output = Terminal(tmp_path), tmp_path / "out.csv"
    label = ("labelcurve", "label", study / "probes.csv", "-o", output)
    for terminal, command in (
        (outside, (*label, "--model", "study/data/final")),
        (study, ("labelcurve", "next", "--for", "verify", "-o", output)),
        (study, ("labelcurve", "verify", "--plan")),
    ):
        assert "out of date" in terminal(*command, status=1)
    opened = Study.open(study.folder)
    with pytest.raises(UserError, match="out of date"):
        next_batch(opened, Request(pool_file(opened, None), 10, output, "verify"))
    with pytest.raises(UserError, match="out of date"):
        labelcurve.load_model(study / "data/final")
    assert not output.exists()
    assert str(copy) in outside(*label, "--model", copy)
    assert "built-in rules" in outside(*label)


def test_a_stored_verification_leaves_training_reports_out_of_the_accuracy(study):
    table, _ = verification_table(Study.open(study.folder), None)
    stored = pd.read_csv(study / "metrics/verification.csv")
    table = table[table["measure"].isin(stored["measure"])].reset_index(drop=True)
    assert set(table["n_trained"]) == set(stored["n_trained"]) != {0}
    of_all = table["measure"] == "prevalence"
    for column in ("estimate", "low", "high", "n_read"):
        assert table[column][of_all].tolist() == pytest.approx(stored[column][of_all], abs=1e-4)
    assert (table["n_read"][~of_all] < stored["n_read"][~of_all]).all()


def test_export_updates_the_model_and_has_the_newest_answers(study):
    before = model_id(study / "data/final")
    said = study("labelcurve", "export", "-o", "answers.csv")
    assert before not in said
    assert model_id(study / "data/final") in said
    table = pd.read_csv(study / "answers.csv", index_col="id")
    just_added = pd.read_excel(study / "out.xlsx", engine="calamine")["report_id"]
    assert set(table.loc[just_added, "pneumothorax_source"]) == {"expert"}
    assert "answers.csv" not in study("git", "status", "--short", "--untracked-files=all")
