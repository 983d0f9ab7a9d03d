"""The page of one study, as a budget holder and an author use it."""

import io
from dataclasses import replace

import numpy as np
import pytest
from advised import HEADLINE
from axe_playwright_python.sync_playwright import Axe
from browsing import NOT_FOR_READERS, PHONE, opened, saved, saved_rows, table_titled, write_page
from defusedxml import ElementTree
from PIL import Image
from reported import NO_POSITIVES, WEAKEST, invented_score, write_tables
from typed_amounts import READ, REFUSED

from labelcurve.advice.step import NEXT_STEP, Advice, Price

MARKUP = ("<script>", "</script><img src=x onerror=alert(1)>", '"><!--')
FORMULAS = ("@SUM(A1)", "-2+3", '+a,"b"')
CAVEATS = ["The reports are no random sample.", "Run `labelcurve verify` too."]


@pytest.fixture(scope="module")
def path(tmp_path_factory, setup):
    return write_page(
        tmp_path_factory.mktemp("study"),
        setup,
        labels=("fracture", WEAKEST, NO_POSITIVES, *MARKUP, *FORMULAS, "bell\a", "long" * 20),
        test_sets=("north", "<b>south"),
        advice={"caveats": CAVEATS},
    )


@pytest.fixture(scope="module")
def shared_page(browser, path):
    with opened(browser, path) as page:
        yield page


@pytest.fixture
def page(shared_page):
    """Opening a page takes longer than most tests, so one is reset for each."""
    shared_page.evaluate("document.forms.controls.reset()")
    for name, value in (("money", "1667"), ("rate", "100"), ("minutes", "2")):
        shared_page.fill(f"#budget-{name}", value)
    shared_page.select_option("#size", "p100")
    return shared_page


@pytest.mark.parametrize("viewport", [PHONE, {"width": 1280, "height": 650}])
def test_the_first_screen_has_the_step_the_accuracy_and_one_caveat(browser, path, viewport):
    with opened(browser, path, unfolded=False, viewport=viewport) as page:
        box = page.locator("header").bounding_box()
        assert box["y"] + box["height"] <= viewport["height"]
        assert page.text_content("#recommendation") == HEADLINE
        assert page.inner_text("#command code") == "labelcurve next -n 500"
        accuracy = page.inner_text("#accuracy")
        assert "400 reports of north, the linear model finds 87% (78 to 93)" in accuracy
        assert "91% (83 to 96) of its flags are right. It is weakest on effusion" in accuracy
        assert [caveat in page.inner_text("#caveats") for caveat in CAVEATS] == [True, False]
        assert "labelcurve verify" in page.text_content("#caveats li code")


def test_detail_is_folded_until_the_contents_list_or_a_printer_asks(browser, path):
    with opened(browser, path, unfolded=False) as page:
        sections = page.locator("section").evaluate_all("all => all.map(part => part.id)")
        links = page.locator("nav a").evaluate_all("all => all.map(link => link.hash.slice(1))")
        assert links == sections
        assert page.locator("section > details[open]").count() == 1
        assert page.input_value("#budget-money") == "1,667"
        assert page.is_hidden("#methods-text") and page.is_hidden("#controls")
        page.click("nav >> text=Methods")
        assert page.is_visible("#methods-text")

        page.emulate_media(media="print")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert page.is_visible("#pr-chart svg") and page.is_hidden("#controls")
        page.evaluate("dispatchEvent(new Event('afterprint'))")
        assert page.locator("section > details[open]").count() == 2


def test_a_budget_buys_what_the_advice_says(page):
    for typed in ("$1,667", "1667", " 1 667.00"):
        page.fill("#budget-money", typed)
        assert "500 more reports in 17 hours, for $1,667" in page.inner_text("#budget-answer")
    assert "missed cases may fall" in page.inner_text("#budget-answer")  # a loss is possible
    page.fill("#budget-money", "2500")  # 750 reports, halfway between two rows of the advice
    answer = page.inner_text("#budget-answer")
    assert "Fracture: the score of 0.917 should change by +0.016" in answer
    assert "missed cases should fall from 13.0 to 10.5 (8.5 to 13.0)" in answer
    page.fill("#budget-rate", "50")
    page.fill("#budget-minutes", "1.5")
    assert "2,000 more reports in 50 hours, for $2,500" in page.inner_text("#budget-answer")
    assert page.input_value("#budget-reports") == "2000"

    page.locator("#budget-reports").press("End")
    assert page.input_value("#budget-money") == "11,250"
    page.fill("#budget-money", "1000000")
    page.press("#budget-money", "Enter")
    assert "No forecast reaches past 9,000 more" in page.inner_text("#budget-answer")
    page.fill("#budget-money", "0")
    assert "no report, and no gain" in page.inner_text("#budget-answer")
    assert page.is_hidden("#budget-chart")


def test_a_bad_entry_gets_a_message_and_no_answer(page):
    faults = [("money", typed, cause) for typed, cause in REFUSED.items()]
    faults += [
        ("money", "-5", "0 or more"),
        ("rate", "0", "at least"),
        ("rate", "90 EUR", "amounts are in $"),
        ("minutes", "1,500", "thousands or decimals"),
        ("minutes", "99999", "most"),
    ]
    for name, typed, message in faults:
        page.fill(f"#budget-{name}", typed)
        assert message in page.inner_text("#budget-error")
        assert page.get_attribute(f"#budget-{name}", "aria-invalid") == "true"
        assert not page.inner_text("#budget-answer") and page.is_hidden("#budget-chart")
        page.fill(f"#budget-{name}", "10")
        assert page.is_hidden("#budget-error") and page.inner_text("#budget-answer")


def test_money_is_read_as_the_command_line_reads_it(browser, tmp_path, setup):
    advice = {"price": Price(60, 0, 0.125, "")}
    with opened(browser, write_page(tmp_path, setup, advice=advice), unfolded=False) as page:
        for typed, value in READ.items():
            page.fill("#budget-rate", typed)
            page.fill("#budget-money", "1,000,000,000")
            assert f" and {value} an hour" in page.inner_text("#budget-answer")
        page.reload()
        assert page.input_value("#budget-rate") == typed


def test_a_small_loss_keeps_its_sign_and_is_no_promise(browser, tmp_path, setup):
    write_tables(tmp_path)
    small = {"gain": [0, 0.0002, 0, 0], "low": [0, -0.0003, 0, 0], "high": [0, 0.0007, 0, 0]}
    gains = [replace(each, **small) for each in Advice.load(tmp_path / NEXT_STEP).gains]
    with opened(browser, write_page(tmp_path, setup, advice={"gains": gains}), False) as page:
        answer = page.inner_text("#budget-answer")
        assert "may change by +0.0002 (\N{MINUS SIGN}0.0003 to +0.001)" in answer
        assert "should" not in answer


def test_one_purchase_has_one_answer(page):
    page.fill("#budget-money", "3334")
    assert "1,000 more reports" in page.inner_text("#budget-answer")
    for part in ("#budget-answer", "#budget-chart", "#statements", "#findings"):
        assert "+0.020 (+0.011 to +0.030)" in " ".join(page.text_content(part).split())


def test_the_controls_choose_the_curves_and_tables(page):
    def pr_lines():
        lines = page.locator("#pr-chart .lines_marks path").all()
        return [line.get_attribute("d") for line in lines]

    assert ["the deployed threshold", "0.87", "0.91"] in saved_rows(page.locator("#pr-chart"))
    seen = [pr_lines()]
    for control, value in (("#model", "cnn"), ("#label", "fracture")):
        page.select_option(control, value)
        assert len(pr_lines()) == 3
        assert pr_lines() not in seen
        seen.append(pr_lines())
    assert page.locator("#pr-chart .points_marks path").count() == 1  # cnn is not deployed
    band = page.get_attribute("#curve-chart .bands_marks path >> nth=0", "fill")
    keys = page.locator("#curve-chart .role-legend-symbol path:not([fill=transparent])").all()
    assert [key.get_attribute("fill") for key in keys] == ["#0072b2", band] != [band] * 2
    page.select_option("#test-set", "<b>south")
    assert page.inner_text("#findings h3:visible") == "Forecast for the cnn model, on <b>south"
    assert "fracture: the cnn model, tested on <b>south" in page.inner_text("#pr-chart figcaption")


def test_differences_keep_their_sign_and_say_whether_they_are_noise(page):
    lead = invented_score(0, 0, 50) - invented_score(1, 0, 50)
    assert "within noise" in page.text_content("#model-chart")
    page.select_option("#size", "n00050")
    shown = f"+{lead:.3f} (+{lead - 0.02:.3f} to +{lead + 0.02:.3f})higher, beyond noise"
    assert shown in page.text_content("#model-chart")
    page.select_option("#model", "cnn")
    flipped = f"-{lead:.3f} (-{lead + 0.02:.3f} to -{lead - 0.02:.3f})lower, beyond noise"
    assert flipped.replace("-", "\N{MINUS SIGN}") in page.text_content("#model-chart")
    assert page.locator("#step-chart .estimates_marks path").count() == 2


def test_rounds_are_on_the_curve_and_the_weakest_finding_is_marked(page):
    assert page.locator("#curve-chart .rounds_marks path").count() == 2
    first, second = (
        row.all_text_contents()[1:]
        for row in (
            page.locator("#rounds tbody tr:visible").nth(at).locator("th, td") for at in (0, 1)
        )
    )
    assert second[:3] == ["2", "1,500", "400"]
    assert second[4:] == ["+0.024 (+0.004 to +0.044)", "higher, beyond noise"]
    assert first[5] == "within noise"
    assert page.locator("#deployed th:has(mark)").all_inner_texts() == ["effusion weakest"]


def test_every_label_draws_and_markup_stays_text(page):
    for label in ("macro", NO_POSITIVES, *MARKUP):
        page.select_option("#label", label)
        assert not NOT_FOR_READERS.search(page.inner_html("main"))
        assert ("no score" in page.inner_text("#pr-chart")) == (label == NO_POSITIVES)
    for label in MARKUP:
        for section in ("#findings", "#deployed", "#audit"):
            assert label in page.text_content(section)
        # A chart shortens a long name, by the width of the font, but describes it in full.
        assert page.locator("#budget").get_by_label(f"{label}: ").count()
    assert page.locator("script").count() == 3
    assert page.locator("img").count() == 0


def test_every_figure_saves_with_its_title_and_names(page):
    figures = page.locator("figure:visible").all()
    assert len(figures) == 7
    for figure in figures:
        drawing = ElementTree.fromstring(saved(figure, "svg"))
        words = "".join(drawing.itertext())
        assert figure.locator("figcaption").inner_text() in words
        assert all(name in words for name in figure.locator("text").all_text_contents()[-2:])
        assert len(saved_rows(figure)) > 1
    picture = Image.open(io.BytesIO(saved(page.locator("#curve-chart"), "png"))).convert("RGBA")
    assert picture.width == 2580
    assert picture.getpixel((0, 0)) == (255, 255, 255, 255)
    assert (0, 0x72, 0xB2, 255) in dict(map(reversed, picture.getcolors(100_000)))  # linear's line


def test_tables_save_as_numbers_and_names_never_as_formulas(page):
    assert page.locator("table").count() == page.locator(".table .save button").count()
    header, _, middle, _ = saved_rows(table_titled(page, "Table 3. Micro AUC-PR on north"))
    score = invented_score(1, 0, 200)
    assert header[4:] == ["cnn", "cnn low", "cnn high"]
    assert middle[4:] == [f"{value:.3f}" for value in (score, score - 0.02, score + 0.02)]
    assert saved_rows(table_titled(page, "Labelling rounds"))[1][7:10] == [
        "+0.012",
        "-0.008",
        "+0.032",
    ]

    header, fracture, *_ = saved_rows(table_titled(page, "linear model, tested on north"))
    assert header[1:6] == ["Recall", "Recall low", "Recall high", "Recall count", "Recall total"]
    assert fracture[1:6] == ["0.87", "0.78", "0.93", "87", "100"]
    assert saved_rows(table_titled(page, "hedged"))[1][1:3] == ["0.25", "200"]
    forecast = saved_rows(table_titled(page, "Forecast for"))
    for name, *cells in list(zip(*forecast, strict=True))[2:-1]:
        assert name.endswith(" note") or all(np.isfinite(float(cell)) for cell in cells if cell)

    for block in (
        table_titled(page, "linear model, tested on north"),
        page.locator("#budget-chart"),
    ):
        names = [row[0] for row in saved_rows(block)]
        assert {f"'{name}" for name in FORMULAS} | {WEAKEST, *MARKUP} <= set(names)
    assert saved(page.locator("#methods"), "txt").decode().startswith("Data. We used 1,400")


def test_on_a_phone_names_and_numbers_are_in_sight_together(browser, path):
    with opened(browser, path, viewport=PHONE) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        boxes = page.locator(".chart text:not(:empty)").evaluate_all(
            "all => all.map(text => text.getBoundingClientRect().toJSON())"
        )
        assert len(boxes) > 100
        assert all(box["left"] >= 14 and box["right"] <= 376 for box in boxes)
        assert min(box["height"] for box in boxes) >= 13
        table = page.locator("#deployed .scroll").first
        table.evaluate("table => table.scrollTo(1000, 0)")
        assert table.locator("tbody th").first.bounding_box()["x"] == 16
        found = Axe().run(page)
        assert not found.violations_count, found.generate_report()


def test_the_page_holds_no_row_numbers_and_forbids_the_network(page):
    assert "Left out, for lack of text: 2 rows." in page.inner_text("#audit")
    assert "rows 7731" not in page.content()
    assert "no medical device" in page.inner_text("footer")
    policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    assert policy.startswith("default-src 'none';")
    assert not any(word in policy for word in ("unsafe", "http:", "https:", "*"))


def test_the_answer_and_tables_need_no_script(browser, path):
    with opened(browser, path, unfolded=False, java_script_enabled=False) as page:
        assert page.text_content("#recommendation") == HEADLINE
        page.click("#findings summary")
        assert page.inner_text("#findings h3:visible") == "Forecast for the linear model, on north"
