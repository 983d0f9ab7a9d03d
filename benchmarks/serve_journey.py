"""In Chromium, follow the owner's page from no labels to the finished table and next month's file.

python benchmarks/serve_journey.py FOLDER     for the study and screenshots; a second run goes on

Unlike the tests, it trains with the real pipeline, and kills the server during the first training.
Every screen is audited with axe-core.
"""

import csv
import shutil
import sys
import time
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from serve import answer, empty_study, invent, served

REPORTS = 1500
FEWEST_TO_TRAIN = 120  # a reader who reads on needs fewer rounds
SCREENS = {"tablet": {"width": 768, "height": 1024}, "laptop": {"width": 1280, "height": 900}}


def look(name):
    for screen, size in SCREENS.items():
        page.set_viewport_size(size)
        page.screenshot(path=folder / f"{name}-{screen}.png")
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()


def press(name):
    page.get_by_role("button", name=name, exact=True).first.click()


def next_step():
    expect(page.locator("#step-eyebrow")).to_contain_text("Next step")
    title = page.inner_text("#step-title")
    print(f"{time.monotonic() - started:4.0f} s  {title}", flush=True)
    return title


def read(count):
    """As the owner, but without the page's half a second for each report."""
    expect(page.locator("#report")).to_be_visible()
    work = page.evaluate("sessionStorage.getItem('work')")
    page.screenshot(path=folder / f"reading-{work[:9]}.png")
    page.goto("about:blank")
    for _ in range(count):
        report = owner.next(work).get("report")
        if report:
            answer(owner, report)
    owner.call("leave")
    page.goto(f"{owner.origin}/overview.html")


def follow_the_steps():
    while not (title := next_step()).startswith("Export"):
        look(title.split()[0].lower())
        page.click("#step-0")
        count = next(int(word) for word in title.split() if word.isdigit())
        read(max(count, FEWEST_TO_TRAIN) if "training" in title else count)
    look("verified")


def download():
    press("Download")
    with page.expect_download() as saved:
        page.click("#download")
    print(f"Downloaded {saved.value.suggested_filename}", flush=True)
    look("download")


def browse():
    press("Archive")
    page.select_option("#filter-finding", "gallstones")
    expect(page.locator("#listed mark").first).to_be_visible()
    look("archive")
    page.locator("#listed button").first.click()
    look("report")
    press("Cancel")


def add_next_month():
    with (folder / "next-month.csv").open("w", newline="", encoding="utf-8") as file:
        rows = (row[:3] for row in invent(300, REPORTS))
        csv.writer(file).writerows([("id", "patient", "text"), *rows])
    press("New reports")
    page.set_input_files("#file", folder / "next-month.csv")
    press("Add to the archive")
    expect(page.locator("#updates")).to_contain_text("300 new reports")
    look("upload")


def add_a_finding():
    press("Findings")
    look("findings")
    press("Add a finding")
    page.fill("#finding-name", "spleen size")
    page.fill("#description", "the size of the spleen")
    page.select_option("#kind", "number")
    page.fill("#unit", "mm")
    press("Preview")
    expect(page.locator("#preview")).to_contain_text("It finds")
    look("editor")
    press("Save")
    press("Readers")
    look("readers")
    press("Overview")
    expect(page.locator("#step-eyebrow")).to_contain_text("Working")
    next_step()
    look("added")


folder, started = Path(sys.argv[1]), time.monotonic()
study = folder / "study"
expect.set_options(timeout=120_000)
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    )
    page = browser.new_page()
    page.on("pageerror", lambda fault: print(f"The page failed: {fault}", flush=True))
    page.set_default_timeout(60_000)
    if not study.exists():
        folder.mkdir(parents=True)
        with served(empty_study(folder, REPORTS)) as (_, (owner, _)):
            page.goto(owner.link)
            expect(page.locator("#step-activity")).to_contain_text("Training the model")
            look("first")
    with served(study) as (_, (owner, _)):
        page.goto(owner.link)
        follow_the_steps()
        download()
        browse()
        add_next_month()
        add_a_finding()
