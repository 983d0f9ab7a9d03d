"""The page in real Chromium, with the network off."""

import json
import os
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright
from reported import NO_POSITIVES, RECOMMENDATION, invented_score, write_tables
from scored import invented_truth, score_study

from labelcurve.report.page import render_page
from labelcurve.report.results import Results
from labelcurve.stages import forecast as forecast_stage
from labelcurve.study.study import Study

MARKUP = ("<script>", "</script><img src=x onerror=alert(1)>", '"><!--')
QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield launched
        launched.close()


def write_page(study, setup, models=("linear", "cnn"), forecast=None, **shape):
    write_tables(study, models=models, **shape)
    path = study / "metrics/forecast.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | (forecast or {})))
    html = render_page(Results.load(study, models), setup)
    (study / "index.html").write_text(html, encoding="utf-8")
    return study / "index.html"


@contextmanager
def opened(browser, path, **options):
    """Fails on any console message, error, dialog, or request for more than the page."""
    faults, requests = [], []
    with browser.new_context(offline=True, **options) as context:
        page = context.new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        yield page
    assert faults == []
    assert requests == [path.as_uri()]


@pytest.fixture(scope="module")
def path(tmp_path_factory, setup):
    return write_page(
        tmp_path_factory.mktemp("study"),
        setup,
        labels=("fracture", NO_POSITIVES, *MARKUP),
        test_sets=("north", "<b>south"),
        forecast={"caveats": ["The reports are no random sample."]},
    )


@pytest.fixture
def page(browser, path):
    with opened(browser, path) as page:
        yield page


def test_it_leads_with_the_recommendation_and_its_caveats(page):
    assert page.locator("p").first.text_content() == RECOMMENDATION
    assert "no random sample" in page.inner_text("#caveats")
    assert "For never seen, this study cannot tell" in page.inner_text("#caveats")
    assert "rule labeler" not in page.inner_text("#caveats")
    assert "no medical device" in page.inner_text("header")
    assert page.locator("section").evaluate_all("all => all.map(part => part.id)") == [
        *("curves", "findings", "budget", "precision-recall", "differences"),
        *("deployed", "audit", "methods"),
    ]


def test_the_budget_control_follows_the_forecast(page):
    today, doubled = (invented_score(0, 0, reports) for reports in (1000, 2000))
    page.fill("#budget-money", "2070")  # 414 reports: halfway to a doubling, on a log scale
    answer = page.inner_text("#budget-answer")
    assert "414 more reports takes 21 hours and costs 2,070" in answer
    assert f"Expected score: {(today + doubled) / 2:.3f}" in answer
    assert page.input_value("#budget-reports") == "414"

    page.locator("#budget-reports").press("End")
    assert page.input_value("#budget-money") == "45000"
    assert f"{invented_score(0, 0, 10_000):.3f}" in page.inner_text("#budget-answer")

    page.fill("#budget-money", "1000000")
    page.press("#budget-money", "Enter")
    assert "No forecast reaches past 9,000 more" in page.inner_text("#budget-answer")
    for nothing in ("", "-5"):
        page.fill("#budget-money", nothing)
        assert f"Expected score: {today:.3f}" in page.inner_text("#budget-answer")


def test_an_unreliable_forecast_promises_nothing(browser, tmp_path, setup):
    write_tables(tmp_path)
    curves = json.loads((tmp_path / "metrics/forecast.json").read_text())["curves"]
    curves[0] |= {"reliable": False, "verdict": "cannot tell", "reason": "The check failed."}
    with opened(browser, write_page(tmp_path, setup, forecast={"curves": curves})) as page:
        assert "Cannot tell what that buys. The check failed." in page.inner_text("#budget-answer")
        assert "Doubling" not in page.inner_text("#statements")
        assert "forecast, not reliable" in page.inner_text("#curve-chart")
        assert "+0.020" not in page.locator("#findings tbody tr").first.inner_text()


def test_the_controls_choose_the_curves_and_tables(page):
    def pr_lines():
        return page.locator("#pr-chart polyline").evaluate_all(
            "all => all.map(line => line.getAttribute('points'))"
        )

    seen = [pr_lines()]
    for control, value in (("#model", "cnn"), ("#label", "fracture")):
        page.select_option(control, value)
        assert len(pr_lines()) == 3
        assert pr_lines() not in seen
        seen.append(pr_lines())
    assert page.locator("#pr-chart .chart .labeler").count() == 1
    page.select_option("#test-set", "<b>south")
    assert page.inner_text("#findings h3:visible") == "The cnn model, tested on <b>south"
    assert page.inner_text("#pr-scope") == "fracture: the cnn model, tested on <b>south"


def test_differences_keep_their_sign_from_either_side(page):
    lead = invented_score(0, 0, 50) - invented_score(1, 0, 50)
    page.select_option("#size", "n00050")
    shown = f"+{lead:.3f} (+{lead - 0.02:.3f} to +{lead + 0.02:.3f})"
    assert shown in page.inner_text("#model-chart")
    page.select_option("#model", "cnn")
    flipped = f"-{lead:.3f} (-{lead + 0.02:.3f} to -{lead - 0.02:.3f})"
    assert flipped.replace("-", "\N{MINUS SIGN}") in page.inner_text("#model-chart")
    assert page.locator("#step-chart tbody tr").count() == 2


def test_rounds_stand_beside_the_forecast(page):
    assert page.locator("#curve-chart .chart").first.locator(".round").count() == 2
    cells = page.locator("#rounds tbody tr").last.locator("td").all_inner_texts()
    assert cells[:3] == ["2", "1,500", "400"]
    assert cells[4] == "+0.024 (+0.004 to +0.044)"
    assert invented_score(0, 0, 1000) < float(cells[5][:5]) < invented_score(0, 0, 2000)


def test_every_label_draws_and_markup_stays_text(page):
    for label in ("macro", NO_POSITIVES, *MARKUP):
        page.select_option("#label", label)
        drawn = page.inner_html("main")
        assert not any(word in drawn for word in ("NaN", "undefined", "Infinity", "null"))
        assert ("no score" in page.inner_text("#pr-chart")) == (label == NO_POSITIVES)
    for label in MARKUP:
        for section in ("#findings", "#budget", "#deployed", "#audit"):
            assert label in page.inner_text(section)
    assert page.locator("script").count() == 2
    assert page.locator("img").count() == 0


def test_the_audit_gives_counts_and_no_row_numbers(page):
    assert "Left out 2 rows without text." in page.inner_text("#audit")
    assert "rows 7731" not in page.content()


def test_a_target_inside_todays_interval_is_only_probably_reached(browser, tmp_path, setup):
    write_tables(tmp_path)
    curves = json.loads((tmp_path / "metrics/forecast.json").read_text())["curves"]
    curves[0]["target"]["status"] = "reached"
    forecast = {"curves": curves, "target": curves[0]["score"] - 0.01}
    with opened(browser, write_page(tmp_path, setup, forecast=forecast)) as page:
        assert "Probably reached." in page.inner_text("#statements")


def test_it_says_when_rules_do_as_well_for_free(browser, tmp_path, setup):
    with opened(browser, write_page(tmp_path, setup, forecast={"model": "cnn"})) as page:
        assert "the cnn model has not yet passed this one: rules" in page.inner_text("#caveats")
        assert page.input_value("#model") == "cnn"


@pytest.mark.parametrize("sizes", [["p100"], ["n00020", "n00050", "n00100", "n00200", "p100"]])
def test_it_shows_what_the_real_stages_write(browser, tmp_path, monkeypatch, setup, sizes):
    monkeypatch.chdir(tmp_path)
    truth = invented_truth(400, ("north", "south"), folds=2)
    write_tables(tmp_path, ("linear",), truth.label_names.tolist(), ("north", "south"), rounds=0)
    skills = {("linear", size): 4 - 3 / (step + 1) for step, size in enumerate(sizes)}
    score_study(truth, skills, {"mine": ([True, False, True], truth.labels)})
    audit = json.loads((tmp_path / "metrics/audit.json").read_text())
    audit["sources"]["north"] |= {"random_sample": False, "label_origin": "rules"}
    (tmp_path / "metrics/audit.json").write_text(json.dumps(audit))
    forecast_stage.main(Study.open())
    results = Results.load(tmp_path, ["linear"])
    (tmp_path / "index.html").write_text(render_page(results, setup), encoding="utf-8")
    with opened(browser, tmp_path / "index.html") as page:
        assert page.text_content("#recommendation") == results.forecast.recommendation
        assert "random sample" in page.inner_text("#caveats")
        assert "come from rules" in page.inner_text("#caveats")
        for label in ("macro", *results.labels):
            page.select_option("#label", label)
            assert page.inner_text("#statements")
            assert not re.search(r"\b(NaN|nan|undefined|null|None)\b", page.inner_html("main"))


def test_the_policy_forbids_the_network(page):
    policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    assert policy.startswith("default-src 'none';")
    assert not any(word in policy for word in ("unsafe", "http:", "https:", "*"))


def test_it_fits_a_phone_and_prints_without_controls(page):
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    page.set_viewport_size({"width": 670, "height": 900})  # A4 between its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 670
    assert page.is_hidden("#controls")
    assert page.is_visible("#pr-chart .chart")


def test_the_answer_and_tables_need_no_script(browser, path):
    with opened(browser, path, java_script_enabled=False) as page:
        assert page.text_content("#recommendation") == RECOMMENDATION
        assert page.inner_text("#findings h3:visible") == "The linear model, tested on north"


def test_the_smallest_study_draws(browser, tmp_path, setup):
    shape = {"labels": ("one",), "sizes": {"p100": 19}, "labelers": (), "rounds": 0}
    with opened(browser, write_page(tmp_path, setup, ("linear",), **shape)) as page:
        assert "NaN" not in page.inner_html("main")
        assert "nothing to compare" in page.inner_text("#step-chart")
        assert page.is_hidden("#rounds")
        assert page.is_hidden("#model")
