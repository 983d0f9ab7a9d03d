import json
import re
import shutil
from contextlib import chdir
from dataclasses import astuple
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from advised import write_unmeasured
from scored import invented_predictions, invented_truth, write_study
from typer.testing import CliRunner

from labelcurve.advice import gains
from labelcurve.advice.caveats import of_the_labels
from labelcurve.advice.forecasting import forecast_settings
from labelcurve.advice.mistakes import Mistakes, Thresholds
from labelcurve.advice.situation import SecondReads, Situation
from labelcurve.advice.study import study_advice
from labelcurve.annotation.review_outlook import ReviewOutlook
from labelcurve.cli.main import app
from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.settings import read_params
from labelcurve.core.storage import read_json, write_json
from labelcurve.core.study import Study
from labelcurve.curves.forecast.results import StudyForecast
from labelcurve.curves.forecast.settings import ForecastSettings
from labelcurve.curves.forecast.study_curves import study_curves
from labelcurve.evaluation.bootstrap import EvaluateSettings
from labelcurve.evaluation.evaluation import SCORES, Evaluation, scores_path
from labelcurve.evaluation.scored_runs import ScoredRuns
from labelcurve.stages import evaluate, forecast

SIZES = ("p005", "p010", "p020", "p050", "p100")
SKILLS = {
    "rising": (0.8, 1.2, 1.6, 2.1, 2.5),
    "finished": (5, 6, 6, 6, 6),
    "stuck": (1, 1, 1, 1, 1),
}
CLINIC = {"random_sample": True, "label_origin": "people", "training": 400, "test": 4000}
AUDIT = {"folds": 1, "machine_curve": False, "sources": {"clinic": CLINIC}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    skills = {(m, size): s for m in SKILLS for size, s in zip(SIZES, SKILLS[m], strict=True)}
    with chdir(folder):
        for model in write_study(invented_truth(4000), skills):
            evaluate.main(Study.open(), model)
        write_json(layout.AUDIT, AUDIT)
        write_unmeasured(folder)
        forecast.main(Study.open())
    return folder


@pytest.fixture(scope="module")
def advise(folder):
    scores = {m: [Evaluation.load(folder / scores_path(m, s)) for s in SIZES] for m in SKILLS}
    curves = {model: list(study_curves(model, scores[model])) for model in SKILLS}

    @cache
    def thresholds(model, test_set):
        latest = ScoredRuns.load(folder / layout.predictions(model, "p100"))
        return Thresholds.by_label(latest, test_set)

    def advise(name, known=(), **settings):
        situation = Situation(**{"audit": AUDIT, "thresholds": thresholds, **dict(known)})
        return study_advice(curves[name], situation, ForecastSettings(**settings))

    return advise


@pytest.fixture(scope="module")
def ask(advise):
    return lambda name, **settings: advise(name, **settings)[0]


def printed(*arguments):
    return CliRunner().invoke(app, ["forecast", *arguments], catch_exceptions=False).stdout


def test_the_stage_answers_for_every_model_and_label(folder):
    study = read_json(folder / layout.FORECAST)
    assert (study["model"], study["priority"]) == ("rising", ["common", "rare", "never"])
    assert len(study["curves"]) == 15
    common, _, never, *_ = study["curves"]
    assert (common["verdict"], common["grid"]["n"][::11]) == ("still rising", [400, 4000])
    point = common["diminishing_return"]
    assert point["positives_low"] == pytest.approx(point["low"] * 80 / 400, abs=1)
    assert (never["score"], never["grid"]["n"], never["test_first"]) == (None, [], True)
    assert "too few positives: 0" in never["reason"]


BOTH = ["common", "rare"]


GOAL = "sensitivity 0.9 at a precision of 0.85"


@pytest.mark.parametrize(
    ("model", "settings", "kind", "action", "words"),
    [
        ("rising", {}, "train", "label", "400 more reports for training (13 hours, costing 1,334)"),
        ("rising", {"currency": "$"}, "train", "label", "costing $1,334"),
        ("rising", {"currency": "EUR"}, "train", "label", "costing 1,334 EUR"),
        ("rising", {"budget": 100}, "train", "label", "Label 30 more reports"),
        ("rising", {"budget": 0}, "nothing", "stop", "The budget buys no reports"),
        ("rising", {"target": 0.95, "priority": ["Common"]}, "train", "label", "even chance"),
        ("rising", {"target": 0.96, "budget": 100}, "train", "label", "more in all"),
        ("rising", {"target": 1, "priority": ["rare"]}, "nothing", "stop", "to bring rare to"),
        ("rising", {"target": 0.5, "priority": BOTH}, "nothing", "stop", "has reached a score"),
        ("rising", {"goal": GOAL, "priority": ["common"]}, "train", "label", "sensitivity 0.90"),
        ("rising", {"priority": ["never"]}, "test", "test", "to judge never"),
        ("finished", {"goal": GOAL, "priority": BOTH}, "nothing", "stop", "reached sensitivity"),
        ("finished", {"priority": BOTH}, "nothing", "stop", "should gain under 0.01"),
        ("finished", {"priority": ["micro"]}, "nothing", "stop", "should gain under 0.01"),
        ("finished", {}, "test", "test", "Label 4,000 reports for testing"),
        ("stuck", {"priority": BOTH}, "nothing", "cannot tell", "has not risen"),
    ],
)
def test_the_headline_gives_one_step_in_three_short_sentences(
    advise, model, settings, kind, action, words
):
    study, step = advise(model, **settings)
    assert (step.step.kind, study.action) == (kind, action)
    assert words in study.recommendation == step.headline
    sentences = re.split(r"\. ", step.headline)
    assert len(sentences) == 3 and max(len(each.split()) for each in sentences) <= 22
    kinds = [each.kind for each in (step.step, *step.alternatives)]
    assert sorted(kinds) == ["nothing", "review", "second-read", "test", "train", "verify"]
    assert all(each.reason for each in step.alternatives)
    assert step.step.command.endswith(f"-n {step.step.reports}") == (kind != "nothing")


@pytest.mark.parametrize("model", ["rising", "finished"])
def test_one_purchase_has_one_answer_and_more_labels_never_buy_less(advise, model):
    study, step = advise(model)
    doubled = step.more_reports.index(400)
    for said, row in zip(study.curves, step.gains, strict=True):
        assert said.reliable == bool(row.gain)
        for rising in (said.grid.score, said.grid.low, said.grid.high, row.gain):
            assert rising == sorted(rising)
        for falling in (row.missed, row.wrongly_flagged):
            assert falling == sorted(falling, reverse=True)
        if said.reliable:
            assert (row.gain[0], row.low[0], row.high[0]) == (0, 0, 0)
            assert astuple(said.doubling) == (
                row.gain[doubled],
                row.low[doubled],
                row.high[doubled],
            )
    common, rare, _, micro, _ = step.gains
    assert micro.missed == pytest.approx(np.add(common.missed, rare.missed), abs=0.02)


@pytest.mark.parametrize("rate", [100, 37.3, 1234])
def test_the_steps_own_cost_buys_its_count(advise, rate):
    step = advise("rising", hourly_rate=rate)[1].step
    assert advise("rising", hourly_rate=rate, budget=step.money)[1].step == step
    assert advise("rising", hourly_rate=rate, budget=step.money - 1)[1].step.reports < step.reports


def test_the_pool_the_readers_and_verification_change_the_step(advise):
    def step(model, pool=5000, **known):
        known |= {"audit": AUDIT | {"pool_reports": pool}, "has_pool": True}
        return advise(model, known, priority=BOTH)[1].step

    assert step("rising", pool=70).command == "labelcurve next -n 70"
    assert step("rising", pool=0).reason == "The pool has no unlabelled reports left."
    assert step("finished").command == "labelcurve next --for verify -n 300"
    assert step("finished", verified_reads=300).kind == "export"
    noisy = dict.fromkeys(BOTH, SecondReads(100, labels_limit=True))
    assert step("rising", second_reads=noisy).command == "labelcurve next --for second-read -n 100"
    assert step("rising", second_reads={"rare": noisy["rare"]}).reason.startswith("Common should")


def test_review_and_training_are_weighed_by_the_errors_removed_in_an_hour(advise):
    def step(model, reports, wrong, each):
        review = ReviewOutlook(reports, by_model=reports, wrong=wrong, removed=[each] * 200)
        known = {"audit": AUDIT | {"pool_reports": reports}, "has_pool": True, "review": review}
        return advise(model, known, priority=BOTH)[1].step

    assert step("rising", 5000, 300, 0.5).command == "labelcurve next --for review -n 200"
    assert step("rising", 1_000_000, 60_000, 0.9).kind == "train"
    assert step("finished", 5000, 300, 0.5).kind == "review"
    assert step("finished", 5000, 30, 0.05).kind == "verify"
    assert step("finished", 1_000_000, 60_000, 0.9).kind == "verify"


@pytest.mark.parametrize(
    ("low", "verb", "other"),
    [(-0.05, "may", "should"), (-0.0003, "may", "should"), (0, "should", "may")],
)
@pytest.mark.parametrize("known", [{}, {"thresholds": lambda model, test_set: {}}])
def test_a_gain_is_not_promised_if_its_interval_includes_a_loss(
    advise, monkeypatch, known, low, verb, other
):
    band = gains.gain_band
    monkeypatch.setattr(gains, "gain_band", lambda *given: band(*given) * [[1], [0], [1]] + shift)
    shift = np.array([[0], [low], [0]])
    step = advise("rising", known, priority=["common"])[1]
    assert f" {verb} " in step.step.buys and f"Common {verb} gain" in step.step.reason
    assert f" {other} " not in step.headline


def test_a_reason_is_true_of_the_findings_that_it_covers(advise):
    def advice(pool, tested=0, **settings):
        audit = AUDIT | {"pool_reports": pool, "test_batch_reports": tested}
        return advise("rising", {"audit": audit, "has_pool": True}, **settings)[1]

    assert advice(500, tested=430).step.reports == 70
    assert advice(500, tested=500, priority=BOTH).step.reports == 0  # nothing is left to read
    unchecked = [each for each in advice(500, tested=430).alternatives if each.kind == "verify"]
    assert unchecked[0].reports == 70 and "add little" not in unchecked[0].reason
    small = advise("rising", priority=["common"], budget=4)[1]
    assert (small.step.kind, small.alternatives[0].kind) == ("nothing", "train")
    assert small.alternatives[0].reason == "So few reports would change little."
    empty = {"audit": AUDIT | {"pool_reports": 0}, "has_pool": True}
    met = advise("finished", empty, goal=GOAL)[1]
    assert met.step.reason.endswith("0.85 on common and rare.")
    assert "`final.recall: 0.9`" in met.caveats[-1]
    assert "on common and rare in AUC-PR" in advise("finished", empty)[1].step.reason
    noisy = {"second_reads": dict.fromkeys(BOTH, SecondReads(400, labels_limit=True))}
    assert "readers' disagreements" in advise("rising", noisy, priority=BOTH)[1].step.reason


def test_a_target_that_is_probably_met_asks_for_test_reads(advise):
    today = advise("rising")[0].curves[0].score
    assert advise("rising", target=today - 0.003, priority=["common"])[1].step.kind == "test"


def test_an_enriched_sample_and_rule_labels_are_caveats():
    assert of_the_labels(AUDIT) == []
    source = {"random_sample": False, "label_origin": "rules"}
    sample, origin = of_the_labels({"sources": {"ward": source}, "machine_curve": True})
    assert "ward are not recorded as a random sample" in sample
    assert "come from rules" in origin


def test_unknown_names_are_refused_but_a_model_left_out_of_the_grid_is_not(ask):
    with pytest.raises(UserError, match=r"forecast\.priority.*Choose from common, rare"):
        ask("rising", priority=["fracture"])
    with pytest.raises(UserError, match=r"forecast\.test_set.*clinic"):
        ask("rising", test_set="ward")
    params = {"grid": {"models": ["cnn"], "sizes": ["p100"]}, "forecast": {"model": "linear"}}
    with pytest.raises(UserError, match=r"forecast\.model"):
        forecast_settings(Study(Path.cwd(), params))
    forecast_settings(Study(Path.cwd(), {**params, "models": {"linear": {}, "cnn": {}}}))
    assert "no curve for linear" in ask("rising", model="linear").caveats[0]


@pytest.mark.parametrize(("folds", "scarce"), [(1, "1 label"), (5, "2 labels")])
def test_macro_is_refused_when_it_averages_a_scarce_label(ask, folds, scarce):
    truth = invented_truth(60, folds=folds)
    scores = [
        Evaluation.of(invented_predictions(truth, skill, n_labelled=n), "p100", EvaluateSettings())
        for n, skill in zip((20, 40, 80, 200, 400), SKILLS["rising"], strict=True)
    ]
    _, rare, _, _, macro = study_curves("rising", scores)
    assert 0 < rare.error.positives < 10 <= macro.error.positives
    assert f"averages {scarce} with under 10" in macro.forecast.refusal
    assert ask("rising").curves[-1].reliable


def test_a_grid_of_one_size_cannot_tell(folder):
    curves = list(study_curves("rising", [Evaluation.load(folder / scores_path("rising", "p100"))]))
    for target in (None, 0.9):
        settings = ForecastSettings(priority=BOTH, target=target)
        study, _ = study_advice(curves, Situation(AUDIT), settings)
        assert study.action == "cannot tell"
        assert "too few sizes" in study.recommendation


def test_the_command_repeats_the_stage_and_takes_flags(folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert json.loads(printed("--json")) == read_json(layout.FORECAST)
    first = json.loads(printed("--at", "800", "--json"))[0]
    assert (first["curve"], first["n"], len(first)) == ("clinic/rising/common", 800, 7)
    text = printed("--at", "9000", "--target", "0.95")
    assert "a score of 0.95" in text
    (too_far,) = [line for line in text.splitlines() if "9,000 is too far" in line]
    assert too_far.startswith("  common, ")  # one line for the labels that share a reason
    assert "`labelcurve next --for test`" in text


def test_a_clone_without_scores_shows_the_stored_answer(folder, tmp_path, monkeypatch):
    shutil.copytree(folder / layout.METRICS, tmp_path / layout.METRICS)
    shutil.copy(folder / layout.PARAMS, tmp_path)
    monkeypatch.chdir(tmp_path)
    assert printed().startswith(read_json(layout.FORECAST)["recommendation"])
    with pytest.raises(UserError, match=SCORES.name):
        printed("--target", "0.9")


@pytest.mark.parametrize("settings", [{}, {"target": 0.95, "budget": 900, "hourly_rate": 80}])
def test_a_forecast_is_read_back_as_it_was_written(ask, tmp_path, settings):
    study, first, second = ask("rising", **settings), tmp_path / "1.json", tmp_path / "2.json"
    study.save(first)
    assert StudyForecast.load(first) == study
    StudyForecast.load(first).save(second)
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 2', "Upgrade labelcurve"),
        ('"format_version": 1,', "", "no format_version"),
        ('"curves"', '"lines"', "damaged"),
        ('"verdict": "still rising"', '"verdict": 3', "damaged"),
        ("}", "", "damaged"),
    ],
)
def test_a_damaged_or_newer_forecast_is_refused(folder, tmp_path, old, new, message):
    path = tmp_path / "forecast.json"
    path.write_text((folder / layout.FORECAST).read_text().replace(old, new))
    with pytest.raises(UserError, match=message):
        StudyForecast.load(path)


def advice_with(folder, tmp_path, monkeypatch, params):
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "study"))
    layout.PARAMS.write_text(json.dumps(read_params(layout.PARAMS) | params))
    return json.loads(printed("--json"))


def test_the_advice_is_for_the_deployed_model(folder, tmp_path, monkeypatch):
    params = {"final": {"model": "finished"}, "forecast": {"priority": BOTH}}
    study = advice_with(folder, tmp_path, monkeypatch, params)
    assert (study["model"], study["action"]) == ("finished", "stop")
    assert study["recommendation"].startswith("Buy no more labels")


@pytest.mark.parametrize(
    ("deployed", "verdict"),
    [
        ("finished", "For the deployed finished model: Buy no"),
        ("bert", "Add bert to `grid.models`"),
    ],
)
def test_advice_for_another_model_says_so_and_covers_the_deployed_one(
    folder, tmp_path, monkeypatch, deployed, verdict
):
    params = {"final": {"model": deployed}, "forecast": {"model": "rising", "priority": BOTH}}
    study = advice_with(folder, tmp_path, monkeypatch, params)
    opening = f"The study deploys {deployed}, but this advice is for rising: label"
    assert study["recommendation"].startswith(opening)
    assert verdict in study["caveats"][0]


@pytest.mark.parametrize("budget", [0, None])
def test_a_headline_names_its_priority_findings(advise, budget):
    assert "rare" in advise("rising", priority=["rare"], budget=budget)[1].step.buys


def test_few_misses_of_a_priority_finding_do_not_pass_for_the_models(advise):
    counts = {("clinic", "common"): Mistakes(44, 12), ("clinic", "rare"): Mistakes(0.04, 0)}
    known = {"deployed": "finished", "mistakes": counts}
    said = advise("finished", known, priority=["rare"])[1].step.buys
    assert re.findall(r"\d[\d.,]*\d|rare", said) == ["1,000", "44", "12", "rare", "0.04", "0.0"]


def test_a_flawless_test_set_gives_no_rate_of_mistakes(advise):
    known = {"deployed": "finished", "mistakes": {("clinic", "common"): Mistakes(0, 0)}}
    assert "1,000" not in advise("finished", known)[1].step.buys


def test_money_in_params_is_read_as_typed(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "study"))
    params = json.dumps(read_params(layout.PARAMS) | {"forecast": {"budget": "?"}})
    layout.PARAMS.write_text(params.replace("?", "2 000 EUR"))
    assert json.loads(printed("--json"))["budget"] == 2000
    assert json.loads(printed("--json", "--budget", "$1,500"))["budget"] == 1500
    layout.PARAMS.write_text(params.replace('"?"', "2.000"))
    with pytest.raises(UserError, match=r"forecast\.budget.*thousands or decimals"):
        printed()
