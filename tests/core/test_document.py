import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelcurve.core.asides import main_text
from labelcurve.core.markup import plain_text
from labelcurve.core.sections import SectionSettings, clean, parse
from labelcurve.core.settings import parse_settings, read_params
from labelcurve.labelers.rules.engine import load_engine

DEFAULTS = SectionSettings()
RULES = load_engine("rules")
STORED = Path(__file__).parents[1] / "fixtures/models-1/guided"
OLD_BLOCK = json.loads((STORED / "model.json").read_text())["sections"]
LAYOUTS = [
    "{}: Rib fracture.\nFINDINGS: Effusion.",
    "{}: Rib fracture. Impression: Effusion.",
    "{}\nRib fracture\n\nEffusion.",
    "{} - Rib fracture.\nIMPRESSION - Effusion.",
    "Findings: Effusion.\n  {}:\n  Rib fracture.",
    "**{}:** Rib fracture.\n\nLungs: Effusion.",
]


def main_of(raw, settings):
    return main_text(clean(raw, settings))


def found(text, rules=RULES):
    return {mention.label for mention in rules.mentions(text)}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_models_and_rules_skip_the_same_sections(layout):
    choose = random.Random(layout).choice
    read = DEFAULTS.findings + DEFAULTS.keep + DEFAULTS.subheadings + DEFAULTS.addenda
    has_result = "findings" in layout.lower() or "impression" in layout.lower()
    for heading in (*DEFAULTS.drop, *read):
        written = choose([str.upper, str.title, str.lower])(heading.rstrip(":"))
        raw = layout.format(written).replace("\n", choose(["\n", "\r\n", "<br>", "\\.br\\"]))
        text, labels = main_of(raw, DEFAULTS), found(raw)
        is_read = heading in read or (heading == "primary diagnosis" and not has_result)
        assert ("fracture" in text) == ("fracture" in labels) == is_read, raw
        assert "Effusion" in text, raw
        assert "pleural_effusion" in labels, raw


def test_this_repository_uses_the_defaults():
    block = read_params(Path(__file__).parents[2] / "params.yaml")["sections"]
    assert parse_settings(SectionSettings, block, "sections") == DEFAULTS


def test_sections_and_sentences_point_into_the_raw_text():
    raw = "  <b>PMH:</b> Mass.\r\n  FINDINGS: No pleural\r\n  effusion. Edema vs. scar."
    raw += "<br>Addendum 2: Gone"
    document = parse(raw, DEFAULTS)
    assert [(s.heading, s.kind, s.addendum) for s in document.sections] == [
        ("pmh", "drop", 0),
        ("findings", "findings", 0),
        ("addendum", "addenda", 2),
    ]
    assert [s.kept for s in document.sections] == [False, True, True]
    sentences = [raw[start:end] for start, end in document.sentence_spans()]
    assert sentences == ["Mass", "No pleural\r\n  effusion", "Edema vs. scar", "Gone"]


PIECES = [
    "FINDINGS:",
    "History:",
    "Exam: ",
    "ADDENDUM ",
    "signed by",
    "<b>",
    "<br>",
    "&nbsp;",
    "A mass",
    *".\n\r -",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_the_kept_spans_hold_the_words_of_the_models_text(raw):
    document = parse(raw, DEFAULTS)
    kept = " ".join(raw[s.start : s.end] for s in document.sections if s.kept)
    assert plain_text(kept).count("mass") == document.text.count("mass")
    edges = [edge for span in document.sentence_spans() for edge in span]
    assert edges == sorted(edges)
    for section in document.sections:
        starts = [document.tokens.starts[first] for first, _ in document.sentences(section)]
        assert all(section.start <= start < section.end for start in starts)


def test_a_block_of_the_first_release_gets_todays_keywords():
    assert SectionSettings(**OLD_BLOCK) == DEFAULTS
    assert SectionSettings(**OLD_BLOCK, subheadings=[], drop_sentence=None) == DEFAULTS


def test_a_block_of_the_first_release_keeps_its_users_edits():
    drop = [word for word in OLD_BLOCK["drop"] if word != "history"]
    edits = {"drop": [*drop, "klinik"], "keep": [*OLD_BLOCK["keep"], "history"], "footers": ["mfg"]}
    edited = SectionSettings(**OLD_BLOCK | edits)
    raw = "History: Smoker.\nKlinik: Husten.\nPMH: Mass.\nFINDINGS: Clear.\nMfG X"
    assert main_of(raw, edited) == "Smoker.\n\nClear."
    assert edited.footers == ("mfg",)


@pytest.mark.parametrize("name", SectionSettings.model_fields)
def test_a_partial_block_keeps_the_other_defaults(name):
    partial = SectionSettings(**{name: ["gez"]})
    assert partial.model_dump() == DEFAULTS.model_dump() | {name: ("gez",)}


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize(
    "raw",
    [
        "INDICATION: Cough, query pneumoniaFINDINGS: Small effusionIMPRESSION: No pneumothorax",
        "Findings: Small effusionClinical history: Old pneumothoraxImpression: Same",
        "History: pneumoniaComparison: NoneFindings: <b>Small</b> effusionRecommendation: Tube",
    ],
)
def test_a_heading_glued_to_the_word_before_it_is_a_heading(raw, case):
    assert main_of(case(raw), DEFAULTS).lower().startswith("small effusion")
    assert {m.label for m in RULES.mentions(case(raw)) if m.status == 1} == {"pleural_effusion"}


@pytest.mark.parametrize(
    "word", ["POSTPROCEDURE", "CONTRAINDICATION", "UPDATE", "REINTERPRETATION"]
)
def test_a_word_that_ends_in_a_keyword_is_no_heading(word):
    assert main_of(f"FINDINGS: Clear.\n{word}: A mass.", DEFAULTS) == f"Clear.\n{word}: A mass."


@pytest.mark.parametrize("keyword", ["history", "exam"])
def test_a_keyword_moves_from_drop_to_keep(keyword):
    drop = [word for word in DEFAULTS.drop if word != keyword]
    moved = SectionSettings(**DEFAULTS.model_dump() | {"drop": drop, "keep": [keyword]})
    assert main_of(f"{keyword}: Smoker.\nFINDINGS: Clear.", moved) == "Smoker.\n\nClear."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HISTORY: Fracture.\nFINDINGS: Clear.", {"fracture"}),
        ("Seen today. HISTORY - Fracture.\nFINDINGS: Clear.", {"fracture"}),
        ("Clinical history: Fracture.\nFINDINGS: Clear.", set()),
        ("<b>Vorbefunde:</b> Fracture.\nIMPRESSION: Effusion.", {"pleural_effusion"}),
        ("Technik: Tube. Fracture.\nIMPRESSION: Same.", {"fracture"}),
        ("Fracture.\nNachtrag: Effusion.", {"fracture", "pleural_effusion"}),
    ],
)
def test_a_rule_files_phrases_join_the_keywords(tmp_path, text, expected):
    own = "{read: [history], skip: [vorbefund*], skip_sentence: [technik], override: [nachtrag]}"
    (tmp_path / "mine.yaml").write_text(f"extends: rules\nsections: {own}")
    rules = load_engine(tmp_path / "mine.yaml")
    assert found(text, rules) == expected
    rules.save(tmp_path / "saved.yaml")
    assert load_engine(tmp_path / "saved.yaml").rules == rules.rules
    assert rules.label("Mass.\nNachtrag: No mass.") == rules.label("No mass.")


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("CHIEF COMPLAINT: rib fracture\n\nClear.", True),
        ("PMH:\n\nCough. Rib fracture.", True),
        ("CHIEF COMPLAINT. Rib fracture.", True),
        ("Hx: fall\nRib fracture.", False),
        ("Exam: rib fracture", False),
        ("Patient: rib fracture\nImpression: same", False),
    ],
)
def test_stored_rules_keep_their_own_headings(text, skipped):
    stored = load_engine(STORED / "classifier/rules.yaml")
    assert ("fracture" not in found(text, stored)) == skipped
