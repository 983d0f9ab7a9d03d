import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelcurve.core.asides import main_text
from labelcurve.core.sections import SectionSettings, clean

DEFAULTS = SectionSettings()
WRAPPED = """\
 WET READ: ___ ___ 3:10 AM
  Maybe a nodule.
 ______________________________________________________________________________
                                 FINAL ADDENDUM
 ADDENDUM  On a second look there is a small left pneumothorax.

 ______________________________________________________________________________
                                 FINAL REPORT
 EXAMINATION:  CHEST (PORTABLE AP)

 INDICATION:  ___ year old with fever and a cough that has gone on for weeks  //
 Pneumonia?

 COMPARISION:  ___

 FINDINGS:

 The heart is as large as it was, and the hila look just as they did on the last
 study: no new mass.
 BONES: Old rib fracture.

 IMPRESION:

 1. Clear lungs
 2. No effusion

 NOTIFICATION:  Told to Dr. ___ at 10:30.

 Electronically signed by ___
 on ___
"""


def main_of(raw, settings):
    return main_text(clean(raw, settings))


def test_a_wrapped_report_keeps_findings_impression_and_addendum():
    assert main_of(WRAPPED, DEFAULTS) == (
        "The heart is as large as it was, and the hila look just as they did on the last\n"
        "study: no new mass.\nBONES: Old rib fracture.\n\n"
        "1. Clear lungs\n2. No effusion\n\n"
        "ADDENDUM: On a second look there is a small left pneumothorax."
    )


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("History: fall. Findings: Clear. Impression: Normal.", "Clear.\n\nNormal."),
        ("INDICATION: cough FINDINGS: Clear IMPRESSION: Normal", "Clear\n\nNormal"),
        ("history: fall\r\nfindings: clear", "clear"),
        ("HISTORY\nFall.\n\nFindings\nClear.", "Clear."),
        ("FINDINGS:1. Clear.", "1. Clear."),
        ("HISTORY: Fall.\n\nKnown mass.\n\nFINDINGS: Clear.", "Clear."),
        ("COMPARISON: None.\n\nClear.\n\nIMPRESSION: Normal.", "Clear.\n\nNormal."),
        ("History: fall\nClear.\nImpression: Normal.", "Clear.\n\nNormal."),
        ("History: fall. The lungs are clear.", "The lungs are clear."),
        ("HISTORY: Fall.\nPA AND LATERAL: Clear.", "PA AND LATERAL: Clear."),
        ("REASON FOR EXAM/HISTORY: Fall.\nTECHNIQUE AND FINDINGS: Clear.", "Clear."),
        ("RELEVANT HISTORY: Mass.\nFINDINGS: Clear.", "Clear."),
        ("INDICATION: Fall.\nEvaluate for: pneumonia\nFINDINGS: Clear.", "Clear."),
        ("FINDINGS: Same in comparison: a mass.", "Same in comparison: a mass."),
        ("Clear. Dictated by Dr. X.", "Clear."),
        ("Dictated by: X\nClear.", "Clear."),
        ("IMPRESSION: Normal.\nADDENDUM: A mass.", "Normal.\n\nADDENDUM: A mass."),
        ("ADDENDUM: A mass.\nIMPRESSION: Normal.", "Normal.\n\nADDENDUM: A mass."),
        ("INDICATION: Pneumonia?", ""),
    ],
)
def test_headers(raw, expected):
    assert main_of(raw, DEFAULTS) == expected


@pytest.mark.parametrize(
    "raw",
    [
        "Befund: Kein Erguss.\n  Beurteilung: o. B.",
        "sin hallazg . derram pleural",
        "History of a mass, now gone. Lungs: clear at 10:30.",
        "Лёгкие: без очагов.",
        "None",
    ],
)
def test_text_without_known_headers_stays_whole(raw):
    assert main_of(raw, DEFAULTS) == raw


def test_keywords_come_from_the_settings():
    german = SectionSettings(findings=["Befund"], drop=["Klinik"], footers=["Mit Gruß (i. A.)"])
    assert main_of("Klinik: Husten.\nBefund: Erguss.\nMit Gruß (i. A.) X", german) == "Erguss."
    nothing = SectionSettings(**dict.fromkeys(SectionSettings.model_fields, ()))
    assert main_of("HISTORY: Fall.", nothing) == "HISTORY: Fall."


PIECES = ["FINDINGS", "History", "ADDENDUM", "FINAL REPORT", "signed by", "_" * 9, *":.\n\r /é1"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4)).map("".join))
def test_no_text_crashes_or_costs_a_later_finding(before):
    assert "A quiet lung." in main_of(f"{before}\n\nFINDINGS: A quiet lung.", DEFAULTS)
    assert main_of(before, DEFAULTS) == main_of(before, DEFAULTS).strip()


@pytest.mark.parametrize("line_break", ["\\n", "\\r\\n", "\\.br\\", "<br>", "<BR />", "</p><p>"])
@pytest.mark.parametrize("bold", ["{}", "<b>{}</b>", "**{}**"])
def test_exported_markup_gives_the_same_text(line_break, bold):
    lines = ["{} Fever.", "{} Clear lungs.", "No {} seen."]
    words = ["HISTORY:", "FINDINGS:", "effusion"]
    raw = line_break.join(map(str.format, lines, map(bold.format, words)))
    assert main_of(raw, DEFAULTS) == "Clear lungs.\nNo effusion seen."


def test_signs_that_are_no_markup_stay():
    text = "A nodule of <5 mm & a scar, as told to [**Name**]. *** Urgent ***"
    assert main_of(text, DEFAULTS) == text


@pytest.mark.parametrize(
    ("rest", "is_read"),
    [
        ("GROSS DESCRIPTION: One firm core.", True),
        ("COMMENT: Stains are pending.", True),
        ("FINDINGS: Clear lungs.", False),
        ("Impression: Clear lungs.", False),
    ],
)
def test_a_primary_diagnosis_is_the_result_unless_the_report_has_another(rest, is_read):
    report = f"CLINICAL HISTORY: Mass.\n\nPRIMARY DIAGNOSIS: Carcinoma.\n\n{rest}"
    text = main_text(clean(report, DEFAULTS))
    assert ("Carcinoma" in text) == is_read
    assert "Mass" not in text
