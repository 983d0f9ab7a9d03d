"""Invented, model-labelled reports that rule labelers get wrong."""

import pytest
from hard_cases import CASES, wrong_labels

from labelcurve.labelers.rules.engine import load_engine

LABELER = load_engine("rules")
KNOWN_MISSES = (
    "No obvious fracture, though a subtle one could be missed.",
    "The basal opacity is thought to be atelectasis, though this is not certain.",
    "lungs clear no effusion no pneumothorax heart enlarged",
    "Fluid around the heart indicates a small effusion.",
    "Effusion: -",
    "Right upper lobe noduel.",
    "Small neumothorax.",
    "The heart is globular and oversized.",
)
MISS = pytest.mark.xfail(strict=True, reason="a known limit; see docs/rules.md")


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=case["kind"], marks=[MISS] * (case["text"] in KNOWN_MISSES))
        for case in CASES
    ],
)
def test_a_hard_case_is_labelled_right(case):
    assert wrong_labels(LABELER, case) == {}


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: f"\ufeff  {text}\n\n",
        lambda text: text.removesuffix("."),
        lambda text: text.removesuffix(".") + ".",
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace("\n", "\v"),
        lambda text: text.replace("\n", "\\n"),
        lambda text: text.replace("\n", "\\.br\\"),
        lambda text: "<p>" + text.replace("\n", "<br />").replace("No ", "No&nbsp;") + "</p>",
    ],
    ids=["crlf", "padded", "no last stop", "last stop", "nbsp", "word", "escaped", "hl7", "html"],
)
def test_how_a_report_is_saved_changes_no_answer(retype):
    texts = [case["text"] for case in CASES]
    assert [text for text in texts if LABELER.label(retype(text)) != LABELER.label(text)] == []


def test_a_one_line_report_reads_the_same_in_capitals():
    texts = [case["text"] for case in CASES if case["kind"] != "no_full_stops"]
    texts = [text for text in texts if "\n" not in text]
    assert [text for text in texts if LABELER.label(text.upper()) != LABELER.label(text)] == []
