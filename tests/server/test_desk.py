"""The reader's actions, called without HTTP, and with the slow work done in this process."""

import json
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from batches import (
    LABELLED,
    LABELS,
    POOL,
    add_labels,
    answered,
    hand_out,
    labelled_in_rounds,
    make_study,
    read_ledger,
    recorded_answers,
    true_labels,
    write_sheet,
)
from desks import ALL, NONE, Api, new_batch
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import invented_rows

from labelcurve.advice.next_step import next_step
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.preparation import read_study
from labelcurve.annotation.recovery import missing_answers
from labelcurve.annotation.redefining import redefine
from labelcurve.core.corpus import Corpus, Report
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Finding, Findings
from labelcurve.core.sections import SectionSettings
from labelcurve.core.study import Study
from labelcurve.server import assignments
from labelcurve.server.desk import UNDECIDED
from labelcurve.server.display import Mark, page_runs
from labelcurve.server.page_text import ELSEWHERE, for_page
from labelcurve.server.stability import is_settled, observe, scarce_findings
from labelcurve.server.trainer import Trainer


def test_a_double_submit_is_recorded_once_even_across_a_restart(api):
    report = api.next("AB", new_batch("test"))
    for each in (api, api, Api()):
        each("AB", "answer", report, answers=ALL, seconds=4.2)
    assert [(a.reader, a.value, a.seconds) for a in recorded_answers()] == [("AB", "yes", 4.2)] * 3


def test_readers_get_different_reports_even_across_a_restart(api):
    work = new_batch("test")
    first = api.next("AB", work)
    restarted = Api()
    assert restarted.next("CD", work)["key"] != first["key"]
    assert restarted.next("AB", work)["key"] == first["key"]


def test_back_corrects_and_undo_withdraws(api):
    report = api.next("AB", work := new_batch("train"))
    api("AB", "answer", report, answers=ALL, seconds=3)
    report = api("AB", "earlier", work=work)["report"]
    assert report["answers"] == ALL
    report |= api("AB", "answer", report, answers=NONE | {"fracture": "unsure"}, seconds=2)
    assert labelled_in_rounds() == {report["id"]: {"pleural_effusion": 0, "pneumothorax": 0}}
    assert recorded_answers() and {a.seconds for a in recorded_answers()} == {3, 5}
    assert api("AB", "undo", report, work=work)["report"]["answers"] == {}
    assert labelled_in_rounds() == {}
    assert Api().next("AB", work)["key"] == report["key"]
    api("AB", "answer", report, answers=dict.fromkeys(LABELS, "unsure"))
    assert api.next("AB", work)["key"] != report["key"]


def test_a_skipped_report_stays_unread_and_goes_to_another_reader(api):
    report = api.next("AB", work := new_batch("test", 1))
    api("AB", "skip", report)
    assert api.next("AB", work) is None and not recorded_answers()
    assert api.next("CD", work)["key"] == report["key"]
    with pytest.raises(UserError, match="Another reader"):
        api("AB", "open", report, work=work)


@pytest.mark.parametrize("answers", [{}, NONE | {"fracture": "maybe"}, NONE | {"other": "no"}])
def test_answers_must_fit_the_findings(api, answers):
    with pytest.raises(UserError, match="do not fit"):
        api("AB", "answer", api.next("AB", new_batch("test")), answers=answers)
    assert not recorded_answers()


def test_saving_needs_no_lock_and_leaves_a_copy_for_recovery(api):
    report, ledger = api.next("AB", new_batch("test")), Ledger(Path.cwd())
    with ledger.locked():
        api("AB", "answer", report, answers=NONE)
    next(ledger.folder.glob("answers-*")).unlink()
    assert "missing 3 answers" in missing_answers(ledger)


def test_a_worksheet_added_meanwhile_is_not_served(api):
    rows = hand_out(3)
    add_labels(write_sheet("filled.xlsx", answered(rows[:2])), reader="EF")
    assert api.next("AB", read_ledger()[0].name)["id"] == rows[2]["report_id"]


def test_a_second_read_is_blind_and_an_adjudication_shows_the_dispute(api):
    first = api.next("AB", new_batch("test", 1))
    api("AB", "answer", first, answers=ALL)
    work = new_batch("second-read", 200)
    assert [row["left"] for row in api("AB", "home")["work"] if row["work"] == work] == [120]
    api.next("CD", work)
    api.desk.assignments.hold("CD", (work, first["key"]))
    second = api("CD", "open", {"batch": work, "key": first["key"]}, work=work)
    sent = json.dumps(second).replace('"options": ["yes", "no"]', "")
    assert not any(word in sent for word in ('"yes"', "AB", '"mark"', "given"))
    api("CD", "answer", second["report"], answers=ALL | {"fracture": "no"})
    assert api("CD", "overview")["agreement"] is None  # it would tell CD what AB answered
    assert [row["open"] for row in api("AB", "overview")["agreement"]] == [0, 0, 1]
    assert api("AB", "overview")["step"]["title"] == next_step(Study.open()).order

    work = new_batch("adjudication")
    assert api.next("AB", work)  # nobody else could
    api("AB", "leave")
    api.actions.links.grant("EF", owner=True)
    assert api.next("AB", work) is None and api.next("CD", work) is None
    disputed = api.next("EF", work)
    assert [(f["name"], f["given"]) for f in disputed["findings"]] == [
        ("fracture", ["AB: yes", "CD: no"])
    ]
    api("EF", "answer", disputed, answers={"fracture": "no"})
    with pytest.raises(UserError, match="cannot be withdrawn"):
        api("EF", "undo", disputed)
    assert labelled_in_rounds()[first["id"]]["fracture"] == 0


def test_a_dispute_that_a_correction_settled_is_not_adjudicated(api):
    first = api.next("AB", new_batch("test", 1))
    api("AB", "answer", first, answers=ALL)
    second = {"batch": new_batch("second-read", 200), "key": first["key"]}
    api.desk.refresh()
    api.desk.assignments.hold("CD", (second["batch"], first["key"]))
    second |= api("CD", "answer", second, answers=NONE)
    work = new_batch("adjudication")
    api("CD", "answer", second, answers=ALL)
    assert api.next("EF", work) is None


def test_the_queue_leaves_out_a_report_that_a_verification_drew(api):
    desk, report = api.desk, api.next("AB")
    queued = desk.tally.batches[report["batch"]]
    assert (queued.name, report["key"]) in desk.unanswered("AB", "training")
    drawn = SimpleNamespace(name="drawn", sample="s", purpose="verify", reports=[report["key"]])
    desk.tally.batches["drawn"] = drawn
    assert len(desk.unanswered("AB", "training")) == len(queued.reports) - 1


def test_the_queue_refills_ahead_of_the_reader_and_only_training_is_marked(api):
    seen = []
    for _ in range(22):
        seen.append(report := api("AB", "next")["report"] if seen else api.next("AB"))
        truth = {name: ["no", "yes"][v] for name, v in true_labels(report["id"]).items()}
        assert report["answers"] == {}
        api("AB", "answer", report, answers=truth)
    assert len({report["key"] for report in seen}) == len(labelled_in_rounds()) == 22
    assert [len(batch.reports) for batch in read_ledger()] == [15, 15, 15]
    assert any(run["style"] == "mark" and run["findings"] for r in seen for run in r["runs"])
    work = new_batch("test", 20)
    while report := api.next("AB", work):
        assert all(run["style"] != "mark" and not run["findings"] for run in report["runs"])
        api("AB", "answer", report, answers=NONE)


def test_rounds_grow_with_the_reports_read(api, monkeypatch):
    monkeypatch.setattr("labelcurve.server.desk.GROWTH", 10)
    work = new_batch("train")
    for _ in range(4):
        api("AB", "answer", api.next("AB", work), answers=NONE)
    api.next("AB")
    assert len(read_ledger()[1].reports) == 40


def test_search_adds_picked_reports_and_no_test_patient(api):
    tested = read_study(Study.open()).dataset.tested.patients[0]
    rows = invented_rows(4, seed=2)
    for number, row in enumerate(rows):
        row["text"] = f"There is a Hiatal\nhernia of {number} cm."
    rows[0]["patient"] = tested
    make_study([*POOL, *rows], labelled=LABELLED)
    api("AB", "search", text="hiatal  HERNIA")
    assert api("AB", "found", text="hiatal  HERNIA") == {"next": 3}
    assert {(e.chosen, e.chance) for e in read_ledger()[0].reports.values()} == {("picked", None)}
    report = api.next("AB")
    assert report["id"] in {row["id"] for row in rows[1:]}

    api("AB", "answer", report, answers=NONE)
    api("AB", "leave")
    api("CD", "search", text="hiatal hernia")  # they are all in the queue by now
    assert api("CD", "found", text="hiatal hernia") == {"next": 2, "answered": 1}
    assert api.next("CD")["id"] in {row["id"] for row in rows[1:]}


def test_a_round_starts_again_if_a_test_batch_came_while_it_trained(api, monkeypatch):
    fit = Trainer._fit

    def interrupted(trainer, current):
        if not read_ledger():
            new_batch("test", 100)
        return fit(trainer, current)

    monkeypatch.setattr(Trainer, "_fit", interrupted)
    api.next("AB")
    test, train = ({r.patient for r in Ledger(Path.cwd()).reports_of(b)} for b in read_ledger())
    assert train and not test & train


def test_a_note_is_kept_once_and_not_in_the_ledger(api):
    report = api.next("AB", new_batch("test"))
    for _ in range(2):
        api("AB", "flag", report, text="Ask about Zebediah")
    assert [flag["note"] for flag in api("AB", "overview")["flags"]] == ["Ask about Zebediah"]
    holders = [p for p in Path().rglob("*") if p.is_file() and b"Zebediah" in p.read_bytes()]
    assert holders == [Path(".labelcurve/serve/flags.json")]


@pytest.mark.parametrize(
    ("step", "positives", "moving", "settled"),
    [(15, 5, False, True), (15, 4, False, False), (15, 5, True, False), (1, 5, False, False)],
)
def test_the_model_has_settled_only_if_new_labels_changed_nothing(
    tmp_path, step, positives, moving, settled
):
    findings = Findings({"a": Finding()})
    for number in range(4):
        count = 20 + number * step
        reports = (Report("", "", "", "", ""),) * count
        labelled = Corpus(reports, ("a",), np.arange(count) < positives, np.ones(count))
        observe(tmp_path, findings, labelled, np.arange(100)[:, None] < 20 + 5 * number * moving)
    assert is_settled(tmp_path, findings) == settled
    assert scarce_findings(tmp_path, findings) == (["a"] if positives < 5 else [])
    assert not is_settled(tmp_path, Findings({"a": Finding(description="another question")}))


PIECES = [
    "FINDINGS:",
    "HISTORY: ",
    "ADDENDUM",
    "\n",
    "\r\n",
    " ",
    "<b>",
    "🫁",
    "No mass. ",
    "x",
    "3 cm",
]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES)).map("".join),
    st.lists(st.tuples(st.integers(0, 60), st.integers(0, 60))),
)
def test_the_page_gets_every_character_of_a_report(raw, marks):
    findings = Findings({"size": Finding(type="number", unit="mm")})
    runs = page_runs(raw, SectionSettings(), [Mark(*span) for span in marks], findings)
    assert "".join(text for run in runs for text, _ in run["parts"]) == raw


def test_an_answer_is_to_the_wording_that_was_on_screen(api):
    def define(description):
        Path("findings.yaml").write_text(f"findings: {{fracture: {description}}}")

    define("a rib fracture")
    report = api.next("AB", work := new_batch("train"))
    define("a dislocated shoulder")
    assert api.next("AB", work)["wording"] != report["wording"]  # in a second tab
    for each in (Api(), api):  # also after a restart, and only once
        each("AB", "answer", report, answers=ALL)
    assert api("AB", "next", work=work)["problem"] == UNDECIDED

    redefine(Study.open(), "fracture", keep_answers=False)
    again = api.next("AB", work)
    assert again["key"] == report["key"] and "fracture" not in again["answers"]
    api("AB", "answer", again, answers=ALL | {"fracture": "no"})
    assert labelled_in_rounds()[report["id"]]["fracture"] == 0
    define("a rib fracture")
    assert [a.value for a in recorded_answers() if a.finding == "fracture"] == ["yes"]


def test_an_answer_is_saved_while_the_findings_are_half_typed(api):
    report = api.next("AB", new_batch("train"))
    Path("findings.yaml").write_text("findings: {fracture: ")
    api("AB", "answer", report, answers=ALL)
    assert len(Ledger(Path.cwd()).stored().answers) == 3


def test_a_hold_ends_when_its_reader_leaves_or_falls_silent(api, monkeypatch):
    report = api.next("AB", work := new_batch("test", 1))
    assert api.next("CD", work) is None
    api("AB", "leave")
    assert api.next("CD", work)["key"] == report["key"]

    clock = SimpleNamespace(time=lambda: later)
    monkeypatch.setattr(assignments, "time", clock)
    later = time.time()
    for active in (True, True, False, False):
        assert api.next("AB", work) is None
        later += 0.6 * assignments.HOLD_SECONDS
        api("CD", "here", report, active=active)
    assert api.next("AB", work)["key"] == report["key"]


def test_a_stale_screen_neither_replaces_nor_withdraws_an_answer(api):
    stale = api.next("AB", work := new_batch("test"))
    api("AB", "answer", stale, answers=ALL)
    assert api("AB", "answer", stale, answers=NONE)["conflict"]
    with pytest.raises(UserError, match="another tab"):
        api("AB", "undo", stale, work=work)
    api("AB", "skip", stale)
    assert [each.value for each in recorded_answers()] == ["yes"] * 3
    assert api("AB", "mine", work=work)["reports"][0]["answers"] == ALL


def test_progress_tells_a_readers_own_answers_and_gives_the_queue_no_end(api):
    for reader in ("AB", "CD", "CD"):
        api(reader, "answer", api.next(reader), answers=NONE, seconds=2)
    progress = api("AB", "next")["progress"]
    assert (progress["own"], progress["done"], progress["size"]) == (1, 3, None)


def test_skips_that_an_earlier_release_stored_still_count(api):
    report = api.next("AB", work := new_batch("test", 1))
    stored = {"held": [], "skipped": [["AB", work, report["key"]]]}
    Path(".labelcurve/serve/assignments.json").write_text(json.dumps(stored))
    assert Api().next("AB", work) is None
    assert Api()("AB", "earlier", work=work)["report"]["key"] == report["key"]


def test_a_page_is_told_the_cause_but_no_command_or_path():
    error = UserError("It is lost.", "Run `labelcurve run`.")
    assert (for_page(error), str(error)) == ("It is lost.", "It is lost. Run `labelcurve run`.")
    assert for_page(UserError("A well-read 3/4 - 4 cm.")) == "A well-read 3/4 - 4 cm."
    assert "srv" not in for_page(PermissionError(13, "Permission denied", "/srv/study/ledger"))
    for mixed in ("Run `labelcurve run` first.", "Give --pool FILE.", "/srv/study/x is lost."):
        assert for_page(UserError(mixed)).endswith(ELSEWHERE)
