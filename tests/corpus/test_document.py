import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelcurve.corpus.markup import plain_text
from labelcurve.corpus.sections import SectionSettings, clean, parse
from labelcurve.labelers.rules.engine import load_engine
from labelcurve.settings import parse_settings, read_params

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


def found(text, rules=RULES):
    return {mention.label for mention in rules.mentions(text)}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_models_and_rules_skip_the_same_sections(layout):
    choose = random.Random(layout).choice
    read = DEFAULTS.findings + DEFAULTS.keep + DEFAULTS.subheadings + DEFAULTS.addenda
    for heading in (*DEFAULTS.drop, *read):
        written = choose([str.upper, str.title, str.lower])(heading.rstrip(":"))
        raw = layout.format(written).replace("\n", choose(["\n", "\r\n", "<br>", "\\.br\\"]))
        text, labels = clean(raw, DEFAULTS), found(raw)
        assert ("fracture" in text) == ("fracture" in labels) == (heading in read), raw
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
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([{}, OLD_BLOCK]))
def test_the_kept_spans_hold_the_words_of_the_models_text(raw, block):
    document = parse(raw, SectionSettings(**block))
    kept = " ".join(raw[s.start : s.end] for s in document.sections if s.kept)
    assert plain_text(kept).count("mass") == document.text.count("mass")
    edges = [edge for span in document.sentence_spans() for edge in span]
    assert edges == sorted(edges)
    for section in document.sections:
        starts = [document.tokens.starts[first] for first, _ in document.sentences(section)]
        assert all(section.start <= start < section.end for start in starts)


@pytest.mark.parametrize(
    ("raw", "then", "now"),
    [
        ("PMH: Mass.\nFINDINGS: Clear.", "PMH: Mass.\n\nClear.", "Clear."),
        ("HISTORY - mass\nIMPRESSION - Clear.", "HISTORY - mass\nIMPRESSION - Clear.", "Clear."),
        ("EXAM: Chest. A mass.\nIMPRESSION: Same.", "Same.", "A mass.\n\nSame."),
        ("History: fall.  Mass.\nExam: PA. Scar.", " Mass.\n\nScar.", "Scar."),
        (
            "Clear.\nAddendum 2: B\nAddendum 1: A",
            "Clear.\n\nADDENDUM: B\n\nADDENDUM: A",
            "Clear.\n\nADDENDUM: A\n\nADDENDUM: B",
        ),
    ],
)
def test_a_stored_block_reads_as_it_did(raw, then, now):
    stored = SectionSettings(**OLD_BLOCK)
    assert clean(raw, stored) == clean(raw, SectionSettings(**stored.model_dump())) == then
    assert clean(raw, SectionSettings(**DEFAULTS.model_dump())) == now


def test_a_stored_block_that_omits_a_list_gets_the_old_one():
    assert SectionSettings(keep=OLD_BLOCK["keep"]) == SectionSettings(**OLD_BLOCK)


@pytest.mark.parametrize("keyword", ["history", "exam"])
def test_a_keyword_moves_from_drop_to_keep(keyword):
    drop = [word for word in DEFAULTS.drop if word != keyword]
    moved = SectionSettings(**DEFAULTS.model_dump() | {"drop": drop, "keep": [keyword]})
    assert clean(f"{keyword}: Smoker.\nFINDINGS: Clear.", moved) == "Smoker.\n\nClear."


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
