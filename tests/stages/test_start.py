"""Files of answers and language models in a study."""

import json
import re
import shutil
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from invented import FINDINGS, invented_corpus, invented_rows, valid_params
from sklearn.metrics import average_precision_score, f1_score
from staged import run_stages, write_params

from labelcurve.core import layout
from labelcurve.core.corpus import Corpus
from labelcurve.core.errors import UserError
from labelcurve.core.settings import read_params
from labelcurve.core.study import Study
from labelcurve.evaluation.verification.batch import ToVerify
from labelcurve.evaluation.verification.results import verification_table
from labelcurve.ingest.study_archive import pool_file
from labelcurve.labelers.language_model import asking
from labelcurve.labelers.language_model.questions import Profile, Unanswered
from labelcurve.labelers.outside_labelers import SECRETS
from labelcurve.labelers.training.cross_fitting import fit_on_all
from labelcurve.labelers.training.recipe import Recipe
from labelcurve.pipeline import batches as labelling
from labelcurve.pipeline.checks import check_params
from labelcurve.pipeline.dvc_yaml import render_pipeline
from labelcurve.stages import prepare, rules, start

LABELLED, POOL = (pd.DataFrame(invented_rows(200, seed)) for seed in (0, 1))
UNSEEN = invented_corpus(150, seed=2)
DESCRIBED = {name: phrase for name, (phrase, _) in FINDINGS.items()}
BLOCKS = {"vendor": {"file": "vendor.csv"}, "reader": {"llm": {"model": "careful-reader"}}}


class Reader:
    """It stands in for a language model, and finds a description's words where no "no" leads."""

    profile = Profile("first")

    def __init__(self):
        self.prompts, self.fault, self.stops_at = [], lambda _: None, None

    def reply(self, prompts):
        for at, prompt in enumerate(prompts):
            if len(self.prompts) == self.stops_at:
                raise KeyboardInterrupt
            self.prompts.append(prompt)
            phrase = next((p for p in DESCRIBED.values() if p in prompt.question), "trachea")
            found = re.search(rf"(is a|Small) (left|right) {phrase}|New {phrase}", prompt.text)
            first = 0.95 if found else 0.01 + len(prompt.text) / 10_000
            yield at, self.fault(prompt) or (first, 1 - first, 0.0)[: len(prompt.answers)]


@pytest.fixture
def reader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    LABELLED.to_csv("reports.csv", index=False)
    POOL[["id", "patient", "text"]].to_csv("pool.csv", index=False)
    pd.concat([LABELLED, POOL[:50]])[["id", *FINDINGS]].to_csv("vendor.csv", index=False)
    layout.FINDINGS.write_text(json.dumps({"findings": DESCRIBED}))
    monkeypatch.setattr(asking, "open_backend", lambda *_: backend)
    return (backend := Reader())


def study_with(sources=True, compared=(), **guided):
    write_params(
        {"clinic": {"path": "reports.csv", "test": 0.5}} if sources else {},
        rules=BLOCKS,
        grid={"models": ["linear"], "sizes": ["n00010", "p100"], "rules": compared},
        models={"linear": {}, "guided": {"rules": None, "descriptions": False, **guided}},
        final={"model": "guided" if guided else "linear"},
    )
    prepare.main(study := Study.open())
    return study


def scores_without_labels(study):
    nothing = Corpus.unlabelled([], study.dataset().corpus.label_names)
    model = fit_on_all(Recipe.of(study), nothing, Corpus.load(layout.POOL))
    return model.predict(UNSEEN.texts)


@pytest.mark.parametrize("ask", ["sentences", "reports"])
def test_a_language_model_is_distilled_in_a_study_with_no_labels(reader, capsys, ask):
    start.main(study := study_with(False, start=["reader"], questions=200, ask=ask))
    assert len(reader.prompts) == 198
    assert "Asking reader 198 questions, 198 of them new. That takes" in capsys.readouterr().err
    assert {prompt.text.count(".") > 1 for prompt in reader.prompts} >= {ask == "reports"}
    assert f1_score(UNSEEN.labels, scores_without_labels(study) >= 0.5, average="macro") > 0.9
    record = json.loads(layout.START_RECORDS.read_text())["reader"]
    assert (record["model"], record["questions"]) == ("careful-reader", 198)


def test_no_question_is_asked_twice(reader, capsys):
    study, reader.stops_at = study_with(False, start=["reader"], questions=240), 120
    with pytest.raises(KeyboardInterrupt):
        start.main(study)
    reader.stops_at = None
    start.main(study)
    assert "240 questions, 120 of them new" in capsys.readouterr().err
    answers = layout.start("guided").read_bytes()
    start.main(study)
    assert len(reader.prompts) == 240
    assert layout.start("guided").read_bytes() == answers
    side = {"description": "the side of the trachea", "choices": ["left", "right"]}
    layout.FINDINGS.write_text(json.dumps({"findings": {"side": side, **DESCRIBED}}))
    start.main(study_with(False, start=["reader"], questions=240))
    assert len(reader.prompts) == 240
    assert "raise models.guided.questions" in capsys.readouterr().err
    start.main(study_with(False, start=["reader"], questions=320))
    offered = [prompt.answers for prompt in reader.prompts[240:]]
    assert offered == [("left", "right", "not stated")] * 80
    assert {prompt.text for prompt in reader.prompts[240:]} <= set(POOL.text)


@pytest.mark.parametrize("ask", ["sentences", "reports"])
def test_all_runs_together_keep_to_the_budget_and_use_what_was_asked(reader, ask):
    reader.fault = lambda prompt: len(reader.prompts) % 10 == 0 and Unanswered.REFUSED
    for reports, budget in ((60, 30), (120, 30), (200, 30), (200, 45), (150, 45)):
        POOL[["id", "patient", "text"]][:reports].to_csv("pool.csv", index=False)
        start.main(study := study_with(False, start=["reader"], questions=budget, ask=ask))
        assert len(reader.prompts) == budget
        if (reports, budget) == (200, 30):
            (answers,) = Recipe.of(study).settings.outside_answers()
            assert np.isfinite(answers.log_odds.values).sum() == 27


def test_a_spent_budget_with_no_usable_answer_is_an_error(reader):
    start.main(study_with(False, start=["reader"], questions=30))
    layout.FINDINGS.write_text(json.dumps({"findings": {"mass": "a mass"}}))
    with pytest.raises(UserError, match=r"raise models\.guided\.questions"):
        start.main(study_with(False, start=["reader"], questions=30))
    assert len(reader.prompts) == 30


def test_a_clone_with_the_reports_uses_the_answers_and_nothing_pushed_holds_a_sentence(reader):
    start.main(study := study_with(False, start=["reader"], questions=30))
    answers = layout.start("guided").read_bytes()
    shutil.rmtree(SECRETS)
    start.main(study)
    assert (len(reader.prompts), layout.start("guided").read_bytes()) == (30, answers)
    Path("dvc.yaml").write_text(render_pipeline(study))
    outputs = read_params(Path("dvc.yaml"))["stages"]["start"]["outs"]
    assert {"data/start": {"cache": False}} in outputs
    nothing = Corpus.unlabelled([], study.dataset().corpus.label_names)
    assert fit_on_all(Recipe.of(study), nothing, Corpus.load(layout.POOL)).evidence is None


def test_a_list_items_number_is_not_asked_about(reader):
    POOL[["id", "patient"]].assign(text="1. " + POOL.text).to_csv("pool.csv", index=False)
    start.main(study_with(False, start=["reader"], questions=150))
    assert all(re.search("[a-z]", prompt.text) for prompt in reader.prompts)


def test_a_pool_with_no_shared_wording_is_refused(reader):
    POOL[["id", "text"]].assign(patient="one").to_csv("pool.csv", index=False)
    with pytest.raises(UserError, match="no wording is shared by 3 patients"):
        start.main(study_with(False, start=["reader"]))


def test_a_start_asks_about_no_test_report(reader):
    start.main(study := study_with(start=["reader"], ask="reports"))
    asked = {prompt.text for prompt in reader.prompts}
    assert asked == {*LABELLED.text, *POOL.text} - set(study.dataset().tested.texts)


def test_a_busy_server_fails_the_stage_and_the_next_run_asks_the_rest(reader):
    study = study_with(False, start=["reader"], questions=150)
    reader.fault = lambda prompt: "fracture" in prompt.question and Unanswered.BUSY
    with pytest.raises(UserError, match=r"rules\.reader: 50 questions left unanswered"):
        start.main(study)
    reader.prompts, reader.fault = [], lambda _: None
    start.main(study)
    assert len(reader.prompts) == 50


def test_the_estimate_warns_if_none_of_the_first_questions_is_answered(reader, capsys):
    reader.fault = lambda _: Unanswered.UNREADABLE
    with pytest.raises(UserError, match="150 questions left unanswered"):
        start.main(study_with(False, start=["reader"], questions=150))
    assert "Warning: none of the first 17 was answered" in capsys.readouterr().err


def test_the_time_of_a_resumed_job_counts_the_rounds_to_come(reader, capsys, monkeypatch):
    study, reader.stops_at = study_with(False, start=["reader"], questions=240), 140
    with pytest.raises(KeyboardInterrupt):
        start.main(study)
    reader.stops_at = None
    clock = SimpleNamespace(perf_counter=lambda: len(reader.prompts))  # a second a question
    monkeypatch.setattr(asking, "time", clock)
    start.main(study)
    assert "100 of them new. That takes about 83 seconds" in capsys.readouterr().err


@pytest.mark.parametrize("guided", [{"start": ["vendor"]}, {"rules": "vendor.csv"}])
def test_a_file_is_a_start_for_the_reports_that_it_covers(reader, guided):
    start.main(study := study_with(**guided))
    check_params(study)
    (record,) = json.loads(layout.START_RECORDS.read_text()).values()
    assert record["pool"] == {"reports": 200, "covered": 50}
    assert average_precision_score(UNSEEN.labels, scores_without_labels(study)) > 0.9


def test_a_files_answers_count_beyond_the_unlabelled_sample(reader, monkeypatch):
    monkeypatch.setattr("labelcurve.annotation.unlabelled_sample.DEFAULT_WORDS", 100)
    start.main(study_with(start=["vendor"]))
    assert len(Corpus.load(layout.POOL)) < 20
    record = json.loads(layout.START_RECORDS.read_text())["vendor"]
    assert record["pool"] == {"reports": 200, "covered": 50}


def test_an_id_that_two_reports_share_gives_neither_an_answer(reader):
    pool = POOL[["id", "patient", "text"]].replace({POOL.id[0]: LABELLED.id[0]})
    pool.to_csv("pool.csv", index=False)
    start.main(study_with(start=["vendor"]))
    record = json.loads(layout.START_RECORDS.read_text())["vendor"]
    assert [record["shared_ids"], record["labelled"]["covered"]] == [2, 199]


def test_both_are_baselines_and_an_unanswered_cell_is_not_a_no(reader, monkeypatch):
    noise = np.random.default_rng(0).random((len(LABELLED), 3))
    scores = LABELLED[list(FINDINGS)] * 0.2 + noise * 0.8
    scores.assign(id=LABELLED.id).to_csv("vendor.csv", index=False)
    reader.fault = lambda prompt: "New pneumothorax" in prompt.text and Unanswered.REFUSED
    study = study_with(compared=list(BLOCKS))
    for name in BLOCKS:
        rules.main(study, name)
    page = run_stages(monkeypatch)
    assert "language model careful-reader (revision first), which was asked" in page
    assert f"questions on {date.today()} and left" in page
    assert "Does the report say that there is rib fracture? Answer yes or no." in page
    tested = LABELLED.id.isin([report.id for report in study.dataset().tested.reports])
    table = pd.read_csv("metrics/rules.csv").set_index(["model", "label"])
    own = table.loc["vendor", "macro"]
    expected = average_precision_score(LABELLED[tested][list(FINDINGS)], scores[tested])
    assert own.low < own.auc_pr == pytest.approx(expected, abs=1e-4)
    own = table.loc["reader", "pneumothorax"]
    assert own.unanswered == LABELLED[tested].text.str.contains("New pneumothorax").sum() > 0
    assert own.recall_low < own.recall == own.auc_pr == 1
    passes = pd.read_csv("metrics/baselines.csv").query("label == 'micro'").set_index("baseline")
    assert passes.passes_from_n["vendor"] <= passes.clearly_from_n["vendor"] <= 200
    assert np.isnan(passes.passes_from_n["reader"])


@pytest.mark.parametrize(("name", "kind"), [("vendor", "output file"), ("reader", "LLM")])
def test_a_block_under_rules_can_be_verified(reader, name, kind):
    answers = POOL[list(FINDINGS)].mask(POOL.id.isin(POOL.id[:2]), axis=0) * 0.9
    answers.assign(id=POOL.id).to_csv("vendor.csv", index=False)
    reader.fault = lambda prompt: prompt.text in set(POOL.text[:2]) and Unanswered.REFUSED
    study = study_with()
    pool = pool_file(study, None)
    request = labelling.Request(pool, 40, Path("sheet.csv"), "verify", target=ToVerify(name))
    assert f"It verifies the {kind}" in labelling.next_batch(study, request)[1]
    pd.read_csv("sheet.csv").fillna(0).to_csv("sheet.csv", index=False)
    labelling.add_labels(study, Path("sheet.csv"))
    table, _ = verification_table(study, None)
    assert (set(table.n_drawn), set(table.n_unanswered)) == ({40}, {2})


def test_the_answers_are_a_stages_output_and_a_new_file_retrains(reader):
    study = study_with(compared=["reader"], start=list(BLOCKS))
    Path("dvc.yaml").write_text(render_pipeline(study))
    stages = read_params(Path("dvc.yaml"))["stages"]
    assert {"data/answers/start": {"persist": True}} in stages["start"]["outs"]
    assert {"data/answers/rules/${item.name}": {"persist": True}} in stages["rules"]["outs"]
    assert "vendor.csv" in stages["start"]["deps"]
    # It writes a file for each model, so it must run again when one joins.
    assert {"grid.models", "final.model"} <= set(stages["start"]["params"])
    for name in ("train", "rounds", "crossfit"):
        assert any(dep.startswith("data/start/") for dep in stages[name]["deps"])


@pytest.mark.parametrize(
    ("guided", "message"),
    [
        ({"start": ["absent"]}, "models.guided.start: absent has no block under `rules`"),
        ({"start": ["own"]}, "own is a rule set"),
        ({"start": "own"}, "models.guided.start"),
        ({"rules": "absent.csv"}, r"models.guided.rules: .*absent.csv"),
    ],
)
def test_a_faulty_start_is_refused_before_anything_runs(guided, message):
    params = valid_params(rules={"own": {"set": "rules"}}, final={"model": "guided"})
    params["models"]["guided"] = guided
    with pytest.raises(UserError, match=message):
        check_params(Study(Path.cwd(), params))
