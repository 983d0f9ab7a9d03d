import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest
from hard_cases import CASES
from hypothesis import given, settings
from hypothesis import strategies as st

from labelcurve.labelers.rules.engine import Mention, load_engine

LABELER = load_engine("rules")
WORDS = sorted({word for case in CASES for word in case["text"].split()} | set(":?()-,;.\n"))
texts = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=25).map(" ".join)


def answers(text):
    pairs = zip(LABELER.label_names, LABELER.label(text), strict=True)
    return {label: answer for label, answer in pairs if answer is not None}


@pytest.mark.parametrize("text", ["", ".", " \n", "None", "NA", "?", ":", ")", "HISTORY:"])
def test_a_text_without_findings_mentions_nothing(text):
    assert LABELER.label(text) == (None,) * 10


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No right effusion. Possible left effusion.", {"pleural_effusion": -1}),
        ("Possible effusion. Effusion. No effusion.", {"pleural_effusion": 1}),
        ("No fracture or displacement.", {"fracture": 0}),
        ("No interval change or new consolidation.", {"consolidation_pneumonia": 0}),
        ("Cardiomegaly, however no acute findings.", {"enlarged_cardiomediastinum": 1}),
        ("The effusion obscures the border, which is not seen.", {"pleural_effusion": 1}),
        ("The opacity is unlikely to be a mass.", {"lung_opacity": 1, "lung_lesion": -1}),
        ("No mass to explain the effusion.", {"lung_lesion": 0, "pleural_effusion": 1}),
        ("The right effusion has resolved, the left persists.", {"pleural_effusion": 1}),
        ("If there is concern for fracture, obtain rib views.", {}),
        ("Pneumothorax: no change.", {"pneumothorax": 1}),
        ("Pneumothorax? No.", {"pneumothorax": 0}),
        ("Pleural effusion:\nNone.", {"pleural_effusion": 0}),
        ("Pneumothorax:\nEffusion: small", {"pleural_effusion": 1}),
        ("HISTORY: Pneumonia. Left effusion.", {"pleural_effusion": 1}),
        ("No effusion, and a small pneumothorax.", {"pleural_effusion": 0, "pneumothorax": 1}),
        ("No air or fluid in the pleural space.", {"pleural_effusion": 0, "pneumothorax": 0}),
        ("Fluid is not seen in the pleural space.", {"pleural_effusion": 0}),
        ("No pneumothorax is seen, although one cannot be excluded.", {"pneumothorax": -1}),
        ("No effusion; malignancy cannot be excluded.", {"pleural_effusion": 0}),
        ("No effusion, lungs like that on the prior film.", {"pleural_effusion": 0}),
        ("No small/moderate effusion.", {"pleural_effusion": 0}),
        ("The pneumothorax had resolved but has now recurred.", {"pneumothorax": 1}),
        ("The pneumothorax has not recurred.", {"pneumothorax": 0}),
        ("The cause of the effusion is not obvious.", {"pleural_effusion": 1}),
        ("The tube is nowhere near the carina.", {"support_devices": 1}),
        ("The nodule was not present in 2019.", {"lung_lesion": 1}),
        ("Atelectasis with or without effusion.", {"atelectasis": 1, "pleural_effusion": -1}),
        ("Pneumothorax: N\nEffusion: Y", {"pneumothorax": 0, "pleural_effusion": 1}),
        ("Pneumothorax: 0.5 cm", {"pneumothorax": 1}),
        ("HISTORY - " + "cough and " * 6 + "mass\nIMPRESSION - Fracture", {"fracture": 1}),
        ("ADDENDUM 2: No mass.\nADDENDUM 1: Mass.", {"lung_lesion": 0}),
    ],
)
def test_answers(text, expected):
    assert answers(text) == expected


def test_explain_gives_the_deciding_phrase_and_cue():
    text = "İ. No large effusion. We cannot\nexclude a left Pleural  Effusion."
    deciding = [mention for mention in LABELER.explain(text) if mention]
    start = text.index("Pleural")
    assert deciding == [
        Mention("pleural_effusion", -1, "Pleural Effusion", "cannot exclude", start, len(text) - 1)
    ]


def test_mentions_leave_out_the_history_and_what_an_addendum_overrides():
    text = "HISTORY: Mass.\nIMPRESSION: Effusion. Fracture.\nADDENDUM: No effusion."
    assert [m[:2] for m in LABELER.mentions(text)] == [("fracture", 1), ("pleural_effusion", 0)]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(texts)
def test_any_text_gives_spans_that_hold_their_phrases_and_agree_with_the_labels(text):
    mentions = LABELER.mentions(text)
    for mention in mentions:
        assert " ".join(text[mention.start : mention.end].split()) == mention.phrase
    for label, answer in zip(LABELER.label_names, LABELER.label(text), strict=True):
        statuses = {mention.status for mention in mentions if mention.label == label}
        assert answer == next((status for status in (1, -1, 0) if status in statuses), None)


def lines_run(text):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    LABELER.label(text)  # so that the matcher's first steps are not counted
    before = sys.gettrace()
    sys.settrace(trace)
    try:
        LABELER.label(text)
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize(
    "words",
    [
        "no effusion ",
        "effusion not seen ",
        "effusion , small ",
        "heart ",
        "mass or small ",
        "tube removed and ",
        "effusion : no ",
        "history: mass\n",
        "addendum: no mass. ",
        "mass? ",
        "mass but cannot be excluded ",
    ],
)
def test_work_is_linear_in_the_length(words):
    assert lines_run("no " + words * 400) < 4.2 * lines_run("no " + words * 100)


def test_a_megabyte_without_punctuation_is_read_to_its_end():
    assert answers("no effusion and the lungs look clear " * 28_000 + "but there is a mass") == {
        "pleural_effusion": 0,
        "lung_lesion": 1,
    }


def test_a_spawned_process_gets_a_working_labeler():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(LABELER.label, "No mass.").result() == LABELER.label("No mass.")
