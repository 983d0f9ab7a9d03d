"""Each flow of the owner's page, in Chromium."""

import csv
import re
import shutil
from pathlib import Path

import pytest
from batches import write_csv
from desks import at_once
from invented import invented_rows
from owners_page import FINDINGS, ROWS, run_stages, served_here, write_inputs
from playwright.sync_api import expect
from readers_page import audit
from served import MARKUP, Reader

from labelcurve.annotation.ledger import Ledger
from labelcurve.core.study import Study
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.pipeline.scaffold import init_from_pool
from labelcurve.server import job_work
from labelcurve.server.worker import Worker

FOR_A_TERMINAL = re.compile(r"labelcurve |--[a-z]|/tmp/|/dev/|\.yaml|costing")


@pytest.fixture(scope="module")
def new_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("owned")
    write_inputs(folder)
    init_from_pool(folder / "study", ReportFile(path=folder / "pool.csv"), folder / "findings.yaml")
    run_stages(Study.open(folder / "study"))
    return folder / "study"


@pytest.fixture
def trainings(monkeypatch):
    """One entry for each. Only the tests that need a new model train one."""
    begun = []
    monkeypatch.setitem(job_work.KINDS, "train", lambda study: begun.append(study) or {})
    return begun


@pytest.fixture
def owner(new_study, trainings, page, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(new_study, tmp_path / "study"))
    monkeypatch.setattr(Worker, "submit", at_once)
    faults = []
    page.on("pageerror", lambda fault: faults.append(fault))
    with served_here(page) as opened:
        opened.shows("#step-title", "for training")
        yield opened
        expect(page.locator("body")).not_to_contain_text(FOR_A_TERMINAL)
    assert not faults


def rows_of(download):
    with download.path().open(encoding="utf-8-sig") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def test_from_no_labels_to_a_verified_table(owner, monkeypatch):
    monkeypatch.setitem(job_work.KINDS, "train", run_stages)
    owner.shows("#stages [aria-current]", "Train")
    owner.press("Start labelling")
    owner.shows("#progress", "0 of 20 in this step")
    owner.read("training", 20)
    owner.page.reload()
    owner.press("See the next step")
    owner.shows("#step-title", "more reports for training")
    owner.shows("#spent", "7 min")

    review = owner.start("review", 20)
    reviewed = owner.read(review, 20)
    assert any(run["style"] == "mark" for report in reviewed for run in report["runs"])
    owner.go_back()

    sample = owner.start("verify", 30)
    expect(owner["mark, #jump:visible"]).to_have_count(0)
    owner.read(sample, 29)
    owner.api("AB", "skip", owner.api.next("AB", sample))
    owner.go_back()
    owner.shows("#accuracy", "the table that you download")
    expect(owner["#accuracy .track"]).to_have_count(6)
    audit(owner.page)
    figures = owner["#accuracy table"].inner_text()
    owner[f"#close-{sample}"].click()
    owner.press("Close the batch")
    owner.shows("#batches", "Closed early")

    more = owner.start("verify", 5)
    owner.go_back()
    owner.shows("#accuracy", "further sample is being read")
    assert owner["#accuracy table"].inner_text() == figures
    owner[f"#close-{more}"].click()
    owner.press("Cancel the batch", "Download")
    owner["#ending"].select_option("csv")
    rows = rows_of(owner.download())
    assert rows.keys() == {row["id"] for row in ROWS}
    assert sum(row["pneumothorax_source"] == "expert" for row in rows.values()) >= 20 + 29
    owner.page.get_by_label("A statement of accuracy").check()
    assert "sensitivity" in owner.download().path().read_text()


def test_every_form_of_the_export_downloads(owner):
    owner.press("Download")
    audit(owner.page)
    owner["#per"].select_option("patient")
    assert owner.download().suggested_filename == "answers-by-patient.xlsx"
    for form, second in (("REDCap", "dictionary"), ("OMOP", "notes")):
        owner.page.get_by_role("radio", name=form).check()
        owner.download()
        with owner.page.expect_download() as other:
            owner["#exported a"].last.click()
        assert other.value.suggested_filename.endswith(f"-{second}.csv")
    owner.page.get_by_label("A statement of accuracy").check()
    owner["#download"].click()
    owner.shows("#exported .problem", "not been verified")


def test_a_finding_is_previewed_added_and_reworded(owner, trainings):
    owner.read("training", 1)
    owner.press("Findings", "Add a finding")
    owner["#finding-name"].fill("Rib fracture")
    owner["#description"].fill(f"a rib fracture {MARKUP}")
    owner.press("Preview")
    expect(owner["#preview .listed"].first).to_contain_text("rib fracture")
    audit(owner.page)
    owner.press("Save")
    owner.shows("#finding-list", MARKUP)

    before = len(trainings)
    owner.press("Edit pleural effusion")
    owner["#description"].fill("pleural thickening")
    owner.press("Save")
    owner.shows("#ask", "1 report")
    assert "thickening" not in Path("findings.yaml").read_text()
    owner.press("No, it is a new question")
    owner.shows("#finding-list", "pleural thickening")
    assert [each.finding for each in Ledger(Path.cwd()).read()[1]] == ["pneumothorax"]
    assert len(trainings) == before + 1
    assert re.findall("#.*", Path("findings.yaml").read_text()) == re.findall("#.*", FINDINGS)

    Path("findings.yaml").write_text(FINDINGS.replace("a pneumothorax", "air in the pleura"))
    owner.press("Overview", "Yes, it is the same question")
    expect(owner["#step-title"]).not_to_contain_text("still hold")
    assert len(Ledger(Path.cwd()).read()[1]) == 2


def test_the_archive_is_searched_and_an_answer_corrected(owner):
    owner.press("Archive")
    owner.shows("#matches", "1 to 20 of 120")
    owner.press("Next")
    owner.shows("#matches", "21 to 40")
    owner["#filter-finding"].select_option("pneumothorax")
    expect(owner["#listed mark"].first).to_contain_text("pneumothorax")
    name = owner["#listed b"].first.inner_text()
    owner.press(f"Open report {name}")
    owner.shows("#opened-text", MARKUP)
    audit(owner.page)
    owner["#answers [name=pneumothorax]"].select_option("no")
    owner.press("Save the correction")
    expect(owner["#opened"]).to_be_hidden()
    owner["#filter-phrase"].fill(name)
    owner["#filter-answer"].select_option("no")
    owner.shows("#listed", "pneumothorax: no · expert")
    owner.press("Download")
    owner["#ending"].select_option("csv")
    row = rows_of(owner.download())[name]
    assert (row["pneumothorax_source"], row["pleural_effusion_source"]) == ("expert", "model")


def test_a_reader_is_added_flags_a_report_and_is_revoked(owner):
    owner.press("Readers")
    owner["#invited"].fill("CD")
    owner.press("Add a reader")
    expect(owner["#link"]).to_have_value(re.compile("#."))
    reader = Reader(owner["#link"].input_value())
    report = reader.next()["report"]
    reader.call("flag", batch=report["batch"], key=report["key"], text=f"Ask {MARKUP}")
    owner.press("Release 1 reserved report: CD")
    expect(owner["#readers"]).not_to_contain_text("reserved")
    audit(owner.page)

    owner.press("Overview", f"Open report {report['id']}")
    owner.shows("#opened-note", MARKUP)
    for name in ("pleural_effusion", "pneumothorax"):
        owner[f"#answers [name={name}]"].select_option("yes")
    owner.press("Save and close the flag")
    expect(owner["#flagged"]).to_be_hidden()
    saved = [(a.reader, a.batch, a.value) for a in Ledger(Path.cwd()).read()[1]]
    assert saved == [("AB", report["batch"], "yes")] * 2

    owner.press("Readers", "Revoke: CD", "Revoke")
    expect(owner["#readers"]).not_to_contain_text("CD")
    assert reader.http.post("/api/home", json={}).status_code == 401


def test_next_months_file_is_uploaded(owner, tmp_path):
    def add(path):
        owner["#file"].set_input_files(path)
        owner.press("Add to the archive")

    owner.press("New reports")
    add(write_csv(tmp_path / "counts.csv", [{"a": 1, "b": 2}]))
    owner.shows("#uploading .problem", "counts.csv")
    expect(owner["#uploading"]).not_to_contain_text(FOR_A_TERMINAL)
    rows = [*invented_rows(30, seed=1), ROWS[0]]
    add(write_csv(tmp_path / "März <b>.csv", rows, ["id", "patient", "text"]))
    owner.shows("#updates", "30 new reports")
    owner.shows("#size", "150 reports")
    audit(owner.page)
    with owner.page.expect_download() as listed:
        owner["#updates a"].click()
    assert "P1-" in listed.value.path().read_text()
    assert not list(Path(".labelcurve/serve/uploads").iterdir())


def test_the_owner_says_whether_the_day_comes_first_and_can_change_it(owner, tmp_path):
    def first_date():
        owner["#per"].select_option("patient")
        owner["#ending"].select_option("csv")
        with owner.download().path().open(encoding="utf-8-sig") as file:
            row = next(row for row in csv.DictReader(file) if row["patient"] == "P-new")
        return row["pneumothorax_first_date"]

    comments = re.findall("#.*", Path("params.yaml").read_text())
    dated = {"id": "new", "patient": "P-new", "date": "03/04/2021", "text": "Large pneumothorax."}
    owner.press("New reports")
    owner["#file"].set_input_files(write_csv(tmp_path / "dated.csv", [dated]))
    owner.press("Add to the archive", "Overview")
    owner.shows("#dates-asked", "ambiguous")
    expect(owner["#dates-asked"]).not_to_contain_text(FOR_A_TERMINAL)
    audit(owner.page)
    owner.press("The day: 03/04 is 3 April")
    expect(owner["#dates-asked"]).to_be_hidden()
    owner.press("Download")
    assert first_date() == "2021-04-03"
    owner.shows("#exported", "No date is known for 120 reports")
    owner.press("Put the month first")
    owner.shows("#dates p", "4 March")
    assert first_date() == "2021-03-04"
    assert re.findall("#.*", Path("params.yaml").read_text()) == comments
