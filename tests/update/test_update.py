"""`update` in a small study with a model, without DVC."""

import errno
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from batches import LABELS, write_csv
from desks import NONE, Api, at_once
from exported import POOL, exported_rows, make_trained_study
from invented import invented_rows
from typer.testing import CliRunner

from labelcurve.advice.next_step import step_after_drift
from labelcurve.annotation.corrected import answered_before_correction
from labelcurve.annotation.ledger import Ledger
from labelcurve.cli.main import app
from labelcurve.core import layout, storage
from labelcurve.core.errors import UserError
from labelcurve.core.study import Study
from labelcurve.ingest.study_archive import archive_of
from labelcurve.labelers.model_folder import DeployedModel
from labelcurve.server.job_work import open_batch
from labelcurve.stages import prepare

COLUMNS = ["id", "patient", "text"]
NEW = invented_rows(80, seed=2)
TRUTH = pd.DataFrame(POOL + NEW + invented_rows(80, seed=3)).set_index("id")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        make_trained_study()
    return folder


@pytest.fixture(autouse=True)
def study(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(trained, tmp_path / "study"))
    return Study.open()


def run(command, status=0):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout


def update(rows, options="", columns=COLUMNS, status=0):
    write_csv("month.csv", rows, columns)
    return json.loads(run(f"update month.csv --json {options}", status))


def answer(command):
    """The ids of the reports that were handed out."""
    run(f"{command} -o sheet.csv")
    sheet = pd.read_csv("sheet.csv", dtype=str)
    for label in LABELS:
        sheet[label] = TRUTH.loc[sheet["report_id"], label].astype(str).to_numpy()
    sheet.to_csv("sheet.csv", index=False)
    run("add sheet.csv --reader Ann")
    Path("sheet.csv").unlink()
    return list(sheet["report_id"])


def contents(*folders):
    files = (path for folder in folders for path in Path(folder).rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files}


def with_new_template(rows):
    return [row | {"text": f"Zyxwvuts protocol. {row['text']}"} for row in rows]


def test_a_file_is_added_once(study):
    first = update(POOL[-5:] + NEW)
    assert (first["intake"]["n_new"], first["intake"]["n_known"]) == (80, 5)
    assert (first["n_reports"], first["has_drifted"]) == (140, False)
    before = contents("inputs", "metrics")
    assert update(NEW[::-1])["number"] == 0
    assert "140" in run("update month.csv")
    assert contents("inputs", "metrics") == before


def test_it_changes_nothing_that_training_reads_and_labels_each_report_once(study, monkeypatch):
    before, labelled, apply = contents("data/prepared", "data/final"), [], DeployedModel.apply

    def noting(model, reports, evidence=False):
        labelled.extend(report.key for report in reports)
        return apply(model, reports, evidence)

    monkeypatch.setattr(DeployedModel, "apply", noting)
    update([row | {"text": row["text"] + " Corrected."} for row in POOL[:40]])
    update(invented_rows(1100, seed=4))
    assert 1140 <= len(labelled) == len(set(labelled))
    prepare.main(study)
    assert contents("data/prepared", "data/final") == before


def test_answers_stay_with_the_text_that_was_read_and_wait_for_another_look(study):
    read = answer("next -n 10")[0]
    answers = Ledger(study.root).read()[1]
    corrected = next(row for row in POOL if row["id"] == read) | {"text": "There is a large mass."}
    done = update([corrected])
    assert (done["intake"]["n_corrected"], done["n_to_reread"], done["n_reports"]) == (1, 1, 60)
    archive = archive_of(study)
    ((key, findings),) = answered_before_correction(Ledger(study.root), archive).items()
    assert (archive.find([key])[key].raw, set(findings)) == (corrected["text"], set(LABELS))
    assert answer("next --for review -n 1") == [read]
    assert not answered_before_correction(Ledger(study.root), archive)
    shutil.rmtree(layout.BATCH_TEXTS)
    prepare.main(study)
    assert set(answers) < set(Ledger(study.root).read()[1])
    assert len(study.added()) == 11


def test_a_patient_is_newly_positive_only_once():
    def report(name, patient, text):
        return {"id": name, "patient": patient, "text": text}

    yes, no = "There is a left pneumothorax.", "No pneumothorax."
    update([report("a", "A", yes), report("b", "B", no), report("c", "C", yes)])
    again = [report("c", "C", f"{yes} Heart size is normal."), report("d", "a", yes)]
    done = update([*again, report("e", "B", yes), report("f", "B", yes), report("g", "=G", yes)])
    assert done["newly_positive"]["pneumothorax"] == 2
    listed = pd.read_csv(layout.newly_positive(2)).query("finding == 'pneumothorax'")
    assert listed[["patient", "id"]].to_numpy().tolist() == [["B", "e"], ["'=G", "g"]]


def test_drift_asks_for_a_verification_of_the_new_reports_until_it_is_done(study):
    answer("next --for verify -n 30")
    verified = json.loads(run("verify --json"))
    assert update(with_new_template(NEW), "--exit-code", status=3)["drift"]["n_words"]
    figures = ["label", "measure", "estimate", "low", "high", "n_reports", "model_changed"]
    after = pd.DataFrame(json.loads(run("verify --json")))
    assert after[figures].equals(pd.DataFrame(verified)[figures])
    assert b"zyxwvuts" not in b"".join(contents("metrics").values()).lower()
    assert "zyxwvuts" in set(pd.read_csv(layout.changed_words(1))["word"])
    run("update month.csv --exit-code", status=3)

    read = answer(step_after_drift(study).command.removeprefix("labelcurve "))
    assert len(read) == 50
    assert set(read) <= {row["id"] for row in NEW}
    both = json.loads(run("verify --json"))
    sizes = {row["labeler"]: row["n_reports"] for row in both}
    assert sizes == {"guided model": 60, "guided model (update 1)": 80}
    shutil.rmtree(layout.BATCH_TEXTS)
    assert json.loads(run("verify --json")) == both
    assert step_after_drift(study) is None
    assert not update(with_new_template(invented_rows(80, seed=3)), "--exit-code")["has_drifted"]


def test_a_verification_is_divided_by_month_whatever_each_file_calls_its_dates(study, monkeypatch):
    dates = ["2022-01-31 23:59"] * 30 + ["2022-02-01"] * 26 + ["2022-03-15"] * 24
    rows = [row | {"Report date": date} for row, date in zip(NEW, dates, strict=True)]
    update(rows, columns=[*COLUMNS, "Report date"])
    answer("next --for verify -n 30")
    update([NEW[0] | {"text": "There is a large mass."}])
    monkeypatch.setattr("labelcurve.evaluation.verification.months.MOST_MONTHS", 3)
    monkeypatch.setattr("labelcurve.output.verifying.group_figure", lambda sample: b"")
    sizes = {row["group"]: row["n_reports"] for row in json.loads(run("verify --by month --json"))}
    months = {"2021-12 and earlier": 60, "2022-01": 30, "2022-02": 26, "2022-03": 24}
    assert sizes == {"all": 140, **months}


def test_a_reader_goes_on_in_the_browser_while_reports_are_added(study, monkeypatch):
    monkeypatch.setattr("labelcurve.server.worker.Worker.submit", at_once)
    api = Api()
    shown = api.next("Ann")
    update([*NEW, *(row | {"text": f"{row['text']} Corrected."} for row in POOL)])
    for _ in range(70):  # more than the pool had
        api("Ann", "answer", shown, answers=NONE)
        shown = api.next("Ann")
    assert len({answer.key for answer in Ledger(study.root).read()[1]}) == 70


def test_after_drift_the_owners_page_verifies_the_new_reports(study):
    update(with_new_template(NEW))
    open_batch(study, "verify", 50)
    ledger = Ledger(study.root)
    drawn = {report.id for report in ledger.reports_of(ledger.read()[0][-1])}
    assert len(drawn & {row["id"] for row in NEW}) == 50


def test_the_archive_is_made_again_from_inputs_and_a_missing_update_is_named(study):
    assert update(with_new_template([*NEW, POOL[0]]))["has_drifted"]
    with pytest.raises(UserError, match="an input of the study"):
        run("label pool.csv -o inputs/updates/001/month.csv")
    snapshot = archive_of(study).snapshot
    shutil.rmtree(layout.LOCAL)
    Path("month.csv").unlink()
    assert archive_of(study).snapshot == snapshot
    shutil.rmtree(layout.UPDATE_FILES)
    with pytest.raises(UserError, match="inputs/updates/001"):
        archive_of(study)
    assert step_after_drift(study) is None


def test_a_full_disk_at_any_write_adds_all_or_nothing_and_a_second_try_finishes(study, monkeypatch):
    sync, left = storage.os.fsync, [0]

    def filling(file):
        left[0] -= 1
        if left[0] == 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(file)

    monkeypatch.setattr(storage.os, "fsync", filling)
    for moment in range(1, 30):
        size, rows = len(archive_of(study)), invented_rows(4, seed=10 + moment)
        left[0] = moment
        try:
            update(rows)
            break
        except OSError:
            assert len(archive_of(study)) in (size, size + 4)
        done = update(rows)
        assert (done["number"], done["intake"]["n_new"], done["n_reports"]) == (moment, 4, size + 4)
    assert 5 < moment < 29


def test_a_file_with_other_columns_or_a_folder_of_texts_is_read(study):
    params = Path("params.yaml").read_text()
    Path("params.yaml").write_text(params.replace("pool.csv", "pool.csv, text: text, id: id"))
    rows = [{"accession": row["id"], "report": row["text"]} for row in [POOL[0], *NEW[:3]]]
    assert update(rows, columns=["accession", "report"])["intake"]["n_new"] == 3
    Path("notes").mkdir()
    for row in NEW[2:6]:
        Path("notes", f"{row['id']}.txt").write_text(row["text"])
    assert json.loads(run("update notes --json"))["n_reports"] == 66


def test_row_numbers_are_not_taken_for_ids(study):
    def numbered(rows):
        return [{"id": number, "text": row["text"]} for number, row in enumerate(rows, 1)]

    update(numbered(NEW[:10]), columns=["id", "text"])
    with pytest.raises(UserError, match="--id none"):
        update(numbered(NEW[10:20]), columns=["id", "text"])
    assert json.loads(run("update month.csv --json --id none"))["n_reports"] == 80


def test_a_faulty_file_adds_nothing_and_a_study_without_a_model_takes_a_good_one(study):
    with pytest.raises(UserError, match=r"^month\.csv"):
        update([NEW[0] | {"text": ""}])
    assert [path.name for path in layout.UPDATE_FILES.iterdir()] == [".gitignore"]
    shutil.rmtree(layout.FINAL)
    done = update(with_new_template(NEW), "--exit-code")
    assert (done["n_reports"], done["labeler"], done["has_drifted"]) == (140, "", True)


def test_a_correction_keeps_the_patient_date_and_columns_that_its_file_leaves_out(study):
    first = NEW[0] | {"date": "2022-01-31", "site": "North", "room": "1"}
    update([first, NEW[1] | {"date": "2022-02-01"}], columns=[*COLUMNS, "date", "site", "room"])
    before = exported_rows(per="patient")
    update([first | {"text": "No pneumothorax.", "room": "2"}], columns=["id", "text", "room"])
    text = "There is a left pneumothorax."
    update([first | {"text": text, "patient": "NULL", "date": ""}], columns=[*COLUMNS, "date"])
    report = [each for batch in archive_of(study).batches(["site", "room"]) for each in batch][-1]
    assert (report.raw, report.patient) == (text, first["patient"])
    assert dict(report.columns) == {"site": "North", "room": "2"}
    patients = exported_rows(per="patient")
    assert len(patients) == len(before)
    assert (patients[-1]["n_reports"], patients[-1]["pneumothorax_first_date"]) == (
        "2",
        "2022-01-31",
    )
    assert update([first | {"text": text}])["number"] == 0


def test_placeholders_name_no_report_and_no_patient():
    assert update([POOL[0] | {"patient": "unknown"}])["number"] == 0
    for side in ("left", "right"):
        text = f"There is a {side} pneumothorax."
        done = update([{"id": "NULL", "patient": "N/A", "text": text}])
        assert (done["intake"]["n_new"], done["newly_positive"]) == (1, {})


def test_an_export_that_cut_the_texts_off_replaces_nothing_unless_its_column_is_named():
    cut = [row | {"text": row["text"][:20]} for row in POOL[:15]]
    with pytest.raises(UserError, match="--text"):
        update(cut + NEW)
    assert update(cut, "--text text")["intake"]["n_corrected"] == 15
