"""A study that commit 1797b8d stored, in format 2. Never make this fixture anew: add another.

It began with no labels on `invented_rows(240, seed=2)`, and has three yes/no findings and a choice.
Its batches are 30 reports for training (reader AB), a second read of 12 (CD, who disagrees once),
30 for testing, 15 in the browser with 8 answered, a verification of 40, and out.xlsx, still out.
"""

import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from batches import answered, sheet_rows, write_sheet
from invented import invented_rows

import labelcurve
from labelcurve.annotation.ledger import Ledger
from labelcurve.core.study import Study
from studies import Terminal

ARCHIVE = invented_rows(240, seed=2)


@pytest.fixture
def study(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "fixtures/study-2.zip", tmp_path / "study")
    study = Terminal(tmp_path / "study")
    study("git", "init")
    study.commit()
    return study


def test_every_answer_opens_with_its_reader(study):
    _, answers = Ledger(study.folder).read()
    reports_read = {"AB": 30 + 30 + 4, "CD": 12 + 4 + 40}
    assert Counter(answer.reader for answer in answers) == {
        reader: 4 * reports for reader, reports in reports_read.items()
    }


def test_the_model_gives_its_stored_answers(study, tmp_path):
    model = shutil.copytree(study / "data/final", tmp_path / "model")
    labelcurve.label_file(study / "probes.csv", tmp_path / "now.csv", model=model)
    stored = pd.read_csv(study / "probes-labelled.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "now.csv"), stored, atol=1e-3)


def test_the_sheet_that_is_out_comes_back_and_the_study_runs(study):
    stored = {path: path.read_bytes() for path in (study / "ledger").iterdir()}
    sheet = answered(sheet_rows(study / "out.xlsx"), ARCHIVE)
    study("labelcurve", "add", write_sheet(study / "out.xlsx", sheet), "--reader", "AB")
    study("labelcurve", "run")

    assert {path: path.read_bytes() for path in stored} == stored
    audit = pd.read_json(study / "metrics/audit.json", typ="series")
    assert (audit["added_reports"], audit["test_batch_reports"]) == (30 + 8 + 10, 30)
    opened = Study.open(study.folder)
    tested = set(opened.dataset().tested.patients)
    assert tested and not tested & set(opened.added().patients)
    assert set(pd.read_csv(study / "metrics/agreement.csv")["n"]) == {12}
    assert set(pd.read_csv(study / "metrics/verification.csv")["n_drawn"]) == {40}
