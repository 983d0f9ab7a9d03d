"""An edited finding is never answered by what readers said about its earlier wording."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from batches import (
    LABELS,
    POOL,
    add_labels,
    answered,
    hand_out,
    labelled_in_rounds,
    make_study,
    read_ledger,
    recorded_answers,
    sheet_rows,
    write_csv,
    write_sheet,
)
from typer.testing import CliRunner

from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.preparation import read_study
from labelcurve.cli.main import app
from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Finding
from labelcurve.core.study import Study
from labelcurve.output.verifying import estimates_output
from studies import Terminal

RIB, SHOULDER, HIP = "a rib fracture", "a dislocated shoulder", "a broken hip"
STOPS = "labelcurve redefine fracture --keep-answers"
STORED = Path(__file__).parents[1] / "fixtures" / "study-2.zip"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rows():
    """A study without sources, with one answered batch."""
    write_csv("pool.csv", POOL[:12], ["id", "patient", "text"])
    Path("params.yaml").write_text("sources: {}\npool: {path: pool.csv}\nfinal: {model: linear}")
    define(RIB)
    rows = answered(hand_out(6, random_share=1))
    add(rows)
    return rows


def define(fracture):
    findings = dict.fromkeys(LABELS, "") | {"fracture": fracture}
    layout.FINDINGS.write_text(json.dumps({"findings": findings}))


def command(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False).output


def add(rows, **options):
    return "\n".join(add_labels(write_sheet("back.xlsx", rows), **options))


def fractures():
    return [each["fracture"] for each in labelled_in_rounds().values() if "fracture" in each]


def again(value):
    Path("again.xlsx").unlink(missing_ok=True)
    command("next --batch 1 -o again.xlsx")
    return [row | {"fracture": value} for row in sheet_rows("again.xlsx")]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("a rib fracture", " A Rib\nfracture ", True),
        ("over 5 mm", {"description": "over 5mm", "phrases": ["x"], "exclude": ["y"]}, True),
        ({"choices": ["a", "B"]}, {"choices": ["b", "A"], "ordered": True}, True),
        ("over 5 mm", "over .5 mm", False),
        ("> 5 mm", "< 5 mm", False),
        ({"choices": ["a", "b"]}, {"choices": ["a", "b", "c"]}, False),
        ("side", {"description": "side", "choices": ["left", "right"]}, False),
    ],
)
def test_what_is_a_new_definition(one, other, same):
    one, other = Finding.model_validate(one), Finding.model_validate(other)
    assert (one.definition == other.definition) == same


def test_the_hash_that_ledgers_store_never_changes():
    assert Finding(description=RIB, choices=("old", "new")).definition == "443f3225"


@pytest.mark.parametrize(
    "line", ["run", "next -o b.csv", "next --batch 1 -o b.csv", "agreement", "verify"]
)
def test_an_edit_stops_each_command_that_uses_answers(rows, line):
    define(SHOULDER)
    with pytest.raises(UserError, match=f"(?s){RIB}.*{SHOULDER}.*{STOPS}"):
        command(line)


def test_kept_answers_are_used_until_the_next_edit(rows):
    before = labelled_in_rounds()
    define("a fractured rib")
    command("redefine fracture --keep-answers")
    assert labelled_in_rounds() == before
    define(SHOULDER)
    with pytest.raises(UserError, match=STOPS):
        labelled_in_rounds()


def test_each_wording_has_its_own_answers_and_none_is_deleted(rows):
    first, files = fractures(), {path: path.read_bytes() for path in layout.LEDGER.iterdir()}
    define(SHOULDER)
    command("redefine fracture --relabel")
    assert not fractures() and len(labelled_in_rounds()) == 6
    add(again("yes"))
    add(rows)  # the old sheet, sent once more
    assert fractures() == [1] * 6
    define(HIP)
    command("redefine fracture --relabel")
    add(again("no"))
    for wording, expected in [(RIB, first), (SHOULDER, [1] * 6), (HIP, [0] * 6), (RIB, first)]:
        define(wording)
        command("agreement")
        assert fractures() == expected
    define("a fractured rib")
    command("redefine fracture --keep-answers")
    assert fractures() == first
    assert {path: path.read_bytes() for path in files} == files


def test_a_decision_can_be_changed(rows):
    define(SHOULDER)
    for flag, count in [("--relabel", 0), ("--keep-answers", 6), ("--relabel", 0)]:
        command(f"redefine fracture {flag}")
        assert len(fractures()) == count


def test_next_hands_the_reports_out_again_once(rows):
    define(SHOULDER)
    command("redefine fracture --relabel")
    second = hand_out(50, "second.xlsx", random_share=1)
    assert {row["report_id"] for row in second} >= {row["report_id"] for row in rows}
    with pytest.raises(UserError, match="no report left"):
        hand_out(50, "third.xlsx", random_share=1)
    add([row | {"fracture": "yes"} for row in second])
    assert fractures() == [1] * len(second)


@pytest.mark.parametrize("decided_first", [False, True])
def test_a_sheet_that_was_out_during_an_edit_answers_the_old_wording(rows, decided_first):
    out = answered(hand_out(3, "out.xlsx", random_share=1))
    define(SHOULDER)
    if decided_first:
        command("redefine fracture --relabel")
    said = command(f"add {write_sheet('out.xlsx', out)}")
    if not decided_first:
        assert STOPS in said
        command("redefine fracture --relabel")
    assert not fractures()
    define(RIB)
    assert len(fractures()) == 9


def test_an_edit_before_any_answer_stops_nothing_until_the_old_sheet_returns(rows):
    for file in [*layout.LEDGER.glob("answers-*"), *layout.LEDGER_COPY.iterdir()]:
        file.unlink()
    define(SHOULDER)
    add(again("yes"))
    assert fractures() == [1] * 6
    add(rows)
    with pytest.raises(UserError, match=STOPS):
        fractures()


def test_a_sheet_is_read_with_the_choices_that_it_offered(rows):
    define({"choices": ["Old", "acute"]})
    command("redefine fracture --relabel")
    sheet = again("old")
    define({"choices": ["acute", "OLD"]})
    add(sheet[:2])
    assert {a.value for a in recorded_answers() if a.finding == "fracture"} == {"OLD"}
    define({"choices": ["left", "right"]})
    add([sheet[2], sheet[3] | {"fracture": "left"}])
    command("redefine fracture --relabel")
    assert [a.value for a in recorded_answers() if a.finding == "fracture"] == ["left"]


@pytest.mark.parametrize("line", ["fracture", "fracture --relabel --keep-answers", "x --relabel"])
def test_redefine_refuses_an_unclear_request(rows, line):
    define(SHOULDER)
    with pytest.raises(UserError):
        command(f"redefine {line}")
    assert not list(layout.LEDGER.glob("definitions-*"))


def test_a_sources_labels_answer_the_wording_that_the_study_trained_with():
    def labelled():
        sources = read_study(Study.open()).labels.sources
        return dict(zip(sources.label_names, sources.mask.sum(axis=0), strict=True))

    define(RIB)
    make_study()
    layout.FINAL.mkdir()
    shutil.copy(layout.FINDINGS, layout.FINAL / "model.json")
    define(SHOULDER)
    with pytest.raises(UserError, match=STOPS):
        labelled()
    command("redefine fracture --relabel")
    shutil.copy(layout.FINDINGS, layout.FINAL / "model.json")
    assert labelled() == dict.fromkeys(LABELS, 120) | {"fracture": 0}
    command("redefine fracture --keep-answers")
    assert labelled() == dict.fromkeys(LABELS, 120)


def reword():
    findings = Ledger(Path.cwd()).declared()
    edited = {name: each.model_dump() for name, each in findings.items()} | {"fracture": SHOULDER}
    layout.FINDINGS.write_text(json.dumps({"findings": edited}))


@pytest.mark.parametrize("evidence", ["model", "git", "verification", "an earlier command"])
def test_an_edit_is_caught_in_a_study_of_format_2(evidence):
    shutil.unpack_archive(STORED, ".")
    if evidence != "model":
        shutil.rmtree("data")
    if evidence != "verification":
        next(layout.BATCH_TEXTS.glob("verification-*.json")).unlink()
    if evidence == "git":
        Terminal(Path.cwd())("git", "init")
        Terminal(Path.cwd()).commit()
    if evidence == "an earlier command":
        command("agreement")
    reword()
    with pytest.raises(UserError, match=STOPS):
        command("agreement")
    command("redefine fracture --relabel")
    left = Counter(answer.finding for answer in recorded_answers())
    assert left["pneumothorax"] == 120
    # A verification says nothing of how other batches were asked.
    assert left["fracture"] == (80 if evidence == "verification" else 0)
    assert len(read_ledger()) == 6


def test_a_verification_no_longer_speaks_for_a_new_question():
    shutil.unpack_archive(STORED, ".")
    reword()
    command("redefine fracture --relabel")
    printed = estimates_output(Study.open(), by=None, as_json=True)
    labels = {row["label"] for row in json.loads(printed)}
    assert "pneumothorax" in labels and "fracture" not in labels
    command("next --batch 5 -o again.xlsx")
    assert "pneumothorax" in sheet_rows("again.xlsx")[0]
    assert "fracture" not in sheet_rows("again.xlsx")[0]
