"""The owner's actions, called without HTTP."""

from pathlib import Path

import pytest
from batches import labelled_in_rounds, read_ledger
from desks import ALL, NONE, Api, new_batch
from owners_page import ROWS, run_stages, write_inputs

from labelcurve.advice.next_step import next_step
from labelcurve.advice.step import NEXT_STEP
from labelcurve.annotation.blind_reports import texts_to_read_blind
from labelcurve.core.errors import UserError
from labelcurve.core.study import Study
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.pipeline import preview
from labelcurve.pipeline.scaffold import init_from_pool
from labelcurve.server import background, job_work


def finished(api, reader, action, **body):
    status = api(reader, "job", name=api(reader, action, **body)["job"])
    assert status["state"] == "done", status
    return status["result"]


def verification(api, count=3):
    """Of a test batch's reports, so that no model is needed."""
    new_batch("test", count)
    ledger, batch = api.desk.ledger, read_ledger()[-1]
    reports = ledger.reports_of(batch)
    ledger.withdraw(batch)
    return ledger.open_batch(reports, batch.findings, "verify", sample="s").name


@pytest.fixture
def trainings(api, monkeypatch):
    begun = []

    def train(study):
        begun.append(study)
        (study / NEXT_STEP).touch()
        return {}

    monkeypatch.setitem(job_work.KINDS, "train", train)
    return begun


def training_state(api):
    api("AB", "overview")
    return api("AB", "overview")["training"]["state"]


def test_the_owner_starts_a_batch_without_a_sheet(api):
    before = set(Path().iterdir())
    assert finished(api, "AB", "start", purpose="test", count=5) == {"work": read_ledger()[0].name}
    assert [(batch.purpose, len(batch.reports)) for batch in read_ledger()] == [("test", 5)]
    assert set(Path().iterdir()) - before <= {Path("ledger"), Path("inputs")}


def test_the_results_close_during_a_blind_reading_and_with_their_owners_link(api):
    def are_open():
        return [bool(api.actions.file(secret, "results")) for secret in secrets]

    Path("report").mkdir()
    Path("report/index.html").touch()
    for name in ("AB", "CD"):
        api.actions.links.grant(name, owner=True)
    secrets = [api(name, "overview")["files"].split("/")[-1] for name in ("AB", "CD")]
    work = new_batch("test", 2)
    for action, expected in (("answer", [False, True]), ("skip", [True, True])):
        api("AB", action, api.next("AB", work), answers=NONE)
        assert are_open() == expected
    api.actions.links.revoke("CD")
    assert are_open() == [True, False]
    assert api.actions.file(secrets[0], "../links.json") is None


def test_training_starts_when_readers_pause_and_once_across_a_restart(api, trainings):
    assert (training_state(api), len(trainings)) == ("current", 1)
    work = new_batch("train")
    api("CD", "answer", api.next("CD", work), answers=NONE)
    api.next("CD", work)
    assert (training_state(api), len(trainings)) == ("labelling", 1)
    api("CD", "leave")
    api("AB", "overview")  # it has begun, and this server never learns that it ended
    assert (training_state(Api()), len(trainings)) == ("current", 3)
    assert (training_state(Api()), len(trainings)) == ("current", 3)


def test_a_failed_training_is_explained_and_not_repeated(api, monkeypatch):
    def fail(study):
        tries.append(study)
        raise UserError("It has no labels.", "Run `labelcurve next`.")

    tries = []
    monkeypatch.setitem(job_work.KINDS, "train", fail)
    assert (training_state(api), len(tries)) == ("failed", 1)
    assert api("AB", "overview")["training"]["problem"] == "It has no labels."


def test_nothing_retrains_the_model_under_an_open_verification(api, trainings):
    work = verification(api)
    api("CD", "answer", api.next("CD", work), answers=NONE)
    assert training_state(api) == "verifying"
    for action in ("run", "start", "export"):
        with pytest.raises(UserError, match="atch 1"):
            api("AB", action, purpose="review")
    assert not trainings
    api("AB", "close", batch=work)
    assert (training_state(api), len(trainings)) == ("current", 1)


def test_an_owner_who_may_read_a_blind_batch_is_shown_none_of_its_answers(api):
    work = new_batch("test", 250)
    drawn = set(read_ledger()[0].reports)
    assert len(texts_to_read_blind(api.desk.ledger)) == len(drawn)
    sampled = {report.key for report in preview._sample(Study.open())}
    assert sampled and not sampled & drawn
    with pytest.raises(UserError, match="blind"):
        api("AB", "export")
    report = api.next("AB", work)
    api("CD", "flag", report, text="It is a fracture")
    api("AB", "answer", report, answers=NONE)
    assert api("AB", "overview")["flags"] == []
    for action in ("browse", "preview", "flagged", "correct"):
        with pytest.raises(UserError, match="blind"):
            api("AB", action, report)


def test_a_skipped_or_undone_report_stays_blind_until_its_batch_is_closed(api):
    work = new_batch("test", 2)
    api("AB", "skip", api.next("AB", work))
    saved = api("AB", "answer", report := api.next("AB", work), answers=NONE)
    with pytest.raises(UserError, match="blind"):
        api("AB", "export")
    api("AB", "undo", report | {"revision": saved["revision"]}, work=work)
    assert len(texts_to_read_blind(api.desk.ledger)) == 2
    api("AB", "close", batch=work)
    assert not api("AB", "overview")["no_download"]
    assert api("AB", "mine", work=work)["reports"] == []


NODULES = """\
findings:
  nodule: a nodule
  size: {description: its size, type: number, when: nodule}
  effusion: an effusion
"""


def test_a_finished_verification_stays_finished_when_a_parent_becomes_a_new_question(api):
    Path("findings.yaml").write_text(NODULES)
    report = api.next("AB", work := verification(api, 1))
    api("AB", "answer", report, answers=NONE | {"nodule": "no", "effusion": "no"})
    before = next(f for f in api("AB", "overview")["findings"] if f["name"] == "nodule")
    edit = {"settings": {"description": "a mass"}, "before": before["settings"]}
    api("AB", "save_finding", name="nodule", keep_answers=False, **edit)
    assert api.next("AB", work) is None
    assert "size" not in read_ledger()[0].findings


def test_a_removed_finding_is_no_longer_asked(api):
    Path("findings.yaml").write_text(NODULES)
    work, ledger = new_batch("train", 2), api.desk.ledger
    reports = ledger.reports_of(read_ledger()[0])
    asks = {reports[0].key: ("size",), reports[1].key: ("size", "effusion")}
    review = ledger.open_batch(reports, ["size", "effusion"], "review", asks=asks).name
    api("AB", "remove_finding", name="size")
    asked = [{each["name"] for each in api.next("AB", w)["findings"]} for w in (work, review)]
    assert asked == [{*NONE, "nodule", "effusion"}, {"effusion"}]
    assert api("AB", "overview")["work"][-1]["size"] == 1


def test_the_step_is_worked_out_again_when_a_run_has_recorded_its_last_stage(api, monkeypatch):
    training_state(api)
    summarised = []
    monkeypatch.setattr(background, "_summarise", summarised.append)
    Path("dvc.lock").touch()
    api("AB", "overview")
    assert len(summarised) == 1


def test_closing_a_batch_keeps_its_answers_and_frees_its_other_reports(api):
    work = new_batch("train", 300)
    api("CD", "answer", first := api.next("CD", work), answers=ALL)
    on_screen = api.next("CD", work)
    api("AB", "close", batch=work)
    api("CD", "answer", on_screen, answers=NONE)
    assert api.next("CD", work) is None
    assert labelled_in_rounds().keys() == {first["id"], on_screen["id"]}
    later = finished(api, "AB", "start", purpose="train", count=300)["work"]
    reports = {batch.name: batch.reports.keys() for batch in read_ledger()}
    assert reports[later] == reports[work] - {first["key"], on_screen["key"]}


def test_a_cancelled_batch_is_no_longer_the_next_step(api):
    work = new_batch("test")
    assert next_step(Study.open()).batch == work
    api("AB", "close", batch=work)
    assert next_step(Study.open()).kind == "run"


def test_a_correction_overrules_a_reader_and_a_verification_still_trains_nothing(api):
    for work in (new_batch("train", 1), verification(api, 1)):
        api("CD", "answer", report := api.next("CD", work), answers=NONE)
        finished(api, "AB", "correct", key=report["key"], answers={"fracture": "yes"})
        training_state(api)
        assert api("AB", "flagged", report)["answers"] == NONE | {"fracture": "yes"}
    assert [labels["fracture"] for labels in labelled_in_rounds().values()] == [1]
    assert len(api("AB", "overview")["work"]) == 3


def test_choices_and_numbers_are_browsed_and_corrected(api, tmp_path, monkeypatch):
    def listed(**query):
        return finished(api, "AB", "browse", **query)["reports"]

    write_inputs(tmp_path)
    init_from_pool(Path("new"), ReportFile(path="pool.csv"), Path("findings.yaml"))
    monkeypatch.chdir("new")
    api = Api()
    side = {"description": "its side", "choices": ["left", "right"], "when": "pneumothorax"}
    api("AB", "save_finding", name="side", settings=side)
    width = {"description": "the width of the chest", "type": "number", "unit": "mm"}
    api("AB", "save_finding", name="width", settings=width)
    run_stages(Study.open(), "prepare crossfit final")

    report = listed(name="pneumothorax", answer="no")[0]
    assert "side" not in report["answers"]
    typed = {"side": "not stated", "width": "1,8 cm"}
    finished(api, "AB", "correct", key=report["key"], answers=typed)
    (found,) = listed(name="side", answer="not stated", phrase=report["id"])
    corrected = {name: found["answers"][name] for name in found["experts"]}
    assert corrected == {"pneumothorax": "yes", "side": "not stated", "width": "18"}
    assert not listed(name="side", phrase=report["id"])
    phrase = "RIB   fracture is"
    assert {each["id"] for each in listed(phrase=phrase)} == {
        row["id"] for row in ROWS if "rib fracture is" in row["text"]
    }
    assert listed(phrase="(x") == []


def test_the_owner_does_not_settle_their_own_disagreement(api):
    for name in ("AB", "CD", "EF"):
        api.actions.links.grant(name, owner=name == "AB")
    api("AB", "answer", report := api.next("AB", new_batch("train", 1)), answers=NONE)
    ledger = api.desk.ledger
    again = ledger.open_batch(ledger.reports_of(read_ledger()[0]), list(NONE), "second-read")
    with pytest.raises(UserError, match="blind"):  # for an owner who could be its second reader
        api("EF", "flagged", report)
    api("CD", "answer", api.next("CD", again.name), answers=ALL)
    with pytest.raises(UserError, match="disagree"):
        api("AB", "correct", key=report["key"], answers=NONE)
