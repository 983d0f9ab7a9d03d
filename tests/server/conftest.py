"""One server for the folder's tests, and one browser for each file."""

import subprocess
import sys

import pytest
from batches import make_study, write_csv
from browsing import launched_chromium
from desks import Api, at_once
from invented import invented_rows
from playwright.sync_api import expect
from readers_page import ReadersPage, open_batch
from served import MARKUP, served

from labelcurve.server import job_work
from labelcurve.server.worker import Worker

FINDINGS = """\
findings:
  pleural_effusion: fluid in the pleural space
  pneumothorax: a pneumothorax
  nodule: a lung nodule
  grade: {description: its grade, choices: [0, 1, high], when: nodule}
  size: {description: its diameter, type: number, unit: mm, range: [1, 200], when: nodule}
"""


@pytest.fixture
def api(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Worker, "submit", at_once)
    monkeypatch.setitem(job_work.KINDS, "train", lambda study: {})
    make_study()
    return Api()


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    rows = [row | {"text": f"FINDINGS: {row['text']} {MARKUP}"} for row in invented_rows(200)]
    write_csv(folder / "pool.csv", rows, ["id", "patient", "text"])
    (folder / "findings.yaml").write_text(FINDINGS)
    init = "-m labelcurve init study --pool pool.csv --findings findings.yaml"
    subprocess.run([sys.executable, *init.split()], cwd=folder, check=True)
    return folder / "study"


@pytest.fixture(scope="session")
def readers(study):
    with served(study) as (_, readers):
        yield readers
    assert "Zebediah" not in (study / "server.log").read_text()


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=20_000)
    with launched_chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def work(study):
    """A new batch of four reports."""
    return open_batch(study)


@pytest.fixture
def screen(page, readers, study, work):
    """On the first of those, as a reader who is not the owner."""
    faults = []
    page.on("pageerror", lambda fault: faults.append(fault))
    yield ReadersPage(page, study, work).open(readers[1].link)
    assert not faults
