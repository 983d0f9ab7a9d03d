"""The owner's page in Chromium, served from this process, with the stages run without DVC."""

import socket
import threading
from contextlib import contextmanager
from importlib import import_module

import uvicorn
from batches import write_csv
from desks import Api
from invented import invented_rows
from playwright.sync_api import expect
from served import MARKUP, until

from labelcurve.server.app import make_app

ROWS = [row | {"text": f"{row['text']} {MARKUP}"} for row in invented_rows(120)]
FINDINGS = """\
# Agreed with radiology.
findings:
  pleural_effusion: a pleural effusion  # of any size
  pneumothorax: a pneumothorax
"""
STAGES = "prepare rounds crossfit final agreement verify forecast"


def write_inputs(folder):
    write_csv(folder / "pool.csv", ROWS, ["id", "patient", "text"])
    (folder / "findings.yaml").write_text(FINDINGS)


def run_stages(study, stages=STAGES):
    """In place of the job that trains."""
    for name in stages.split():
        import_module(f"labelcurve.stages.{name}").main(study)
    return {}


def truth(report):
    row = next(row for row in ROWS if row["id"] == report["id"])
    return {each["name"]: ["no", "yes"][row[each["name"]]] for each in report["findings"]}


@contextmanager
def served_here(page):
    """The study of the current folder, open on its owner's page."""
    api = Api()
    owner = api.actions.links.grant("AB", owner=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        app = make_app(api.actions, [origin])
        server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off", ws="none"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            until(lambda: server.started, bool)
            page.goto(f"{origin}/#{owner.secret}")
            yield OwnersPage(page, api, origin)
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


class OwnersPage:
    def __init__(self, page, api, origin):
        self.page, self.api, self.origin = page, api, origin

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def press(self, *names):
        for name in names:
            dialogs = self["dialog[open]"]
            within = dialogs.first if dialogs.count() else self.page
            within.get_by_role("button", name=name, exact=True).first.click()

    def shows(self, selector, text):
        expect(self[selector]).to_contain_text(text)

    def read(self, work, count, reader="AB"):
        """Without the page, which holds each report back for half a second."""
        reports = []
        for _ in range(count):
            report = self.api.next(reader, work)
            self.api(reader, "answer", report, answers=truth(report), seconds=20)
            reports.append(report)
        return reports

    def start(self, kind, count):
        """Returns the batch's name, once its first report is on screen."""
        self["#other-batch summary"].click()
        self["#purpose"].select_option(kind)
        self["#count"].fill(str(count))
        self.press("Start")
        expect(self["#report"]).to_be_visible()
        return self.page.evaluate("sessionStorage.getItem('work')")

    def go_back(self):
        expect(self["#labelling"]).to_have_attribute("aria-busy", "false")
        self["#overview"].click()
        expect(self["#stages li"].first).to_be_visible()

    def download(self):
        with self.page.expect_download() as download:
            self["#download"].click()
        return download.value
