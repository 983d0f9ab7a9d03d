from dataclasses import replace

import pytest
from reported import write_tables

from labelcurve.report.methods import methods
from labelcurve.report.results import Results


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    study = tmp_path_factory.mktemp("study")
    write_tables(study)
    return Results.load(study, ("linear", "cnn"))


def test_they_give_seeds_sizes_repeats_and_settings(results, setup):
    said = dict(methods(results, setup))
    for fact in ("1,400 reports of 700 patients", "seed 11", "50, 200 and 1,000", "seed 12"):
        assert fact in said["Data and split"]
    assert "cnn (5 repeats, kernel sizes 3/4, batch size 32)" in said["Models"]
    assert "500 bootstrap resamples of the test patients (seed 13)" in said["Scores"]


def test_they_account_for_reports_bought_in_rounds(results, setup):
    bought = replace(results, audit=results.audit | {"folds": 5, "added_reports": 59})
    said = dict(methods(bought, setup))
    assert "400 only tested" in said["Data and split"]
    assert "59 were labelled for training in 2 rounds" in said["Labelling rounds"]
    assert "not at random" in said["Labelling rounds"]
    without = dict(methods(replace(results, rounds=results.rounds[:0]), setup))
    assert "Labelling rounds" not in without
    assert "only tested" not in without["Data and split"]


def test_versions_come_from_where_training_ran_or_say_that_they_do_not(results, setup):
    records = [{"device": "cpu", "versions": {"torch": f"2.{run % 2}"}} for run in range(6)]
    recorded = dict(methods(results, replace(setup, run_records=records)))["Software"]
    assert "Training ran on cpu with torch 2.0 or 2.1." in recorded
    assert "no record" not in recorded
    in_a_clone = dict(methods(results, setup))["Software"]
    assert "python 3.11.0 and labelcurve 0.1.0" in in_a_clone
    assert "no record of where 6 training runs" in in_a_clone


@pytest.mark.parametrize(
    "path",
    ["/home/secret/bert", r"C:\secret", "~/secret", "../secret", "inputs/secret", "secret.yaml"],
)
def test_paths_are_withheld_and_public_names_kept(results, setup, path):
    models = {
        "linear": {"rules": path, "inner": {"at": [path]}},
        "cnn": {"name": "owner/bert-v1.2"},
    }
    said = dict(methods(results, replace(setup, models=models)))["Models"]
    assert "secret" not in said
    assert "owner/bert-v1.2" in said


def test_a_name_is_looked_up_in_the_study_and_not_in_the_working_directory(
    results, setup, tmp_path, monkeypatch
):
    (tmp_path / "owner/bert").mkdir(parents=True)
    setup = replace(setup, models={"linear": {}, "cnn": {"name": "owner/bert"}})
    assert "owner/bert" not in dict(methods(results, replace(setup, root=tmp_path)))["Models"]
    monkeypatch.chdir(tmp_path)
    assert "owner/bert" in dict(methods(results, setup))["Models"]
