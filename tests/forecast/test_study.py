import json
import re
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from scored import invented_predictions, invented_truth, write_study
from typer.testing import CliRunner

from labelcurve import layout
from labelcurve.cli.main import app
from labelcurve.errors import UserError
from labelcurve.forecast.advice import caveats, recommend
from labelcurve.forecast.results import StudyForecast
from labelcurve.forecast.settings import ForecastSettings
from labelcurve.forecast.study import study_curves, study_forecast
from labelcurve.scoring.bootstrap import EvaluateSettings
from labelcurve.scoring.evaluation import SCORES, Evaluation, scores_path
from labelcurve.settings import read_params
from labelcurve.stages import evaluate, forecast
from labelcurve.storage import read_json, write_json
from labelcurve.study.forecasting import forecast_settings
from labelcurve.study.study import Study

SIZES = ("p005", "p010", "p020", "p050", "p100")
SKILLS = {
    "rising": (0.8, 1.2, 1.6, 2.1, 2.5),
    "finished": (5, 6, 6, 6, 6),
    "stuck": (1, 1, 1, 1, 1),
}
AUDIT = {"folds": 1, "sources": {"clinic": {"random_sample": True, "label_origin": "people"}}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    skills = {(m, size): s for m in SKILLS for size, s in zip(SIZES, SKILLS[m], strict=True)}
    with chdir(folder):
        for model in write_study(invented_truth(4000), skills):
            evaluate.main(Study.open(), model)
        write_json(layout.AUDIT, AUDIT)
        forecast.main(Study.open())
    return folder


@pytest.fixture(scope="module")
def ask(folder):
    scores = {m: [Evaluation.load(folder / scores_path(m, s)) for s in SIZES] for m in SKILLS}
    curves = {model: list(study_curves(model, scores[model])) for model in SKILLS}

    def ask(name, audit=AUDIT, **settings):
        return study_forecast(curves[name], audit, ForecastSettings(**settings))

    return ask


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


@pytest.mark.parametrize(
    ("model", "settings", "action", "words"),
    [
        ("rising", {}, "label", "400 more reports (13 hours, costing 1,333)"),
        ("rising", {"budget": 100}, "label", "the 30 reports that the budget buys"),
        ("rising", {"budget": 0}, "label", "Find a budget"),
        ("rising", {"target": 0.95, "priority": ["Common"]}, "label", "reaches 0.95 on common"),
        ("rising", {"target": 0.96, "budget": 10}, "label", "Raise the budget"),
        ("rising", {"target": 1, "priority": ["rare"]}, "stop", "out of reach for rare"),
        ("rising", {"target": 0.5, "priority": BOTH}, "stop", "has reached 0.5"),
        ("finished", {"priority": BOTH}, "stop", "would gain less than 0.01"),
        ("finished", {"priority": ["micro"]}, "stop", "the micro average"),
        ("finished", {}, "test", "For never, the test set has too few positives"),
        ("stuck", {"priority": BOTH}, "cannot tell", "Commit to no large purchase"),
    ],
)
def test_the_recommendation_is_two_sentences_for_the_priority(ask, model, settings, action, words):
    study = ask(model, **settings)
    assert study.action == action
    assert words in study.recommendation
    assert len(re.findall(r"\.( |$)", study.recommendation)) == 2


def test_a_target_within_the_test_sets_error_is_said_to_be_perhaps_met(ask):
    today = ask("rising").curves[0].score
    near, far = (ask("rising", target=t, priority=["common"]) for t in (today + 0.005, 0.96))
    assert "may be there already" in near.recommendation
    assert "may be there already" not in far.recommendation


def test_a_rising_average_decides_where_no_single_finding_can(ask):
    by_label = {answer.label: answer for answer in ask("rising").curves}
    action, advice = recommend([by_label["never"]], ForecastSettings(), [by_label["micro"]])
    assert action == "label" and "rising on the micro average" in advice
    assert "for never the data cannot tell" in advice
    assert ask("rising", priority=["never"]).action == "test"


def test_an_enriched_sample_rule_labels_and_later_rounds_are_caveats():
    assert caveats(AUDIT) == []
    source = {"random_sample": False, "label_origin": "rules"}
    sample, origin, rounds = caveats({"sources": {"ward": source}, "added_reports": 120})
    assert "ward are not recorded as a random sample" in sample
    assert "come from rules" in origin
    assert "120 reports" in rounds


def test_unknown_names_are_refused_but_a_model_left_out_of_the_grid_is_not(ask):
    with pytest.raises(UserError, match=r"forecast\.priority.*Choose from common, rare"):
        ask("rising", priority=["fracture"])
    with pytest.raises(UserError, match=r"forecast\.test_set.*clinic"):
        ask("rising", test_set="ward")
    params = {"grid": {"models": ["cnn"], "sizes": ["p100"]}, "forecast": {"model": "linear"}}
    with pytest.raises(UserError, match=r"forecast\.model"):
        forecast_settings(Study(Path.cwd(), params))
    forecast_settings(Study(Path.cwd(), {**params, "models": {"linear": {}, "cnn": {}}}))
    assert "The grid has no linear model" in ask("rising", model="linear").caveats[0]


@pytest.mark.parametrize(("folds", "scarce"), [(1, "1 label"), (5, "2 labels")])
def test_macro_is_refused_when_it_averages_a_scarce_label(ask, folds, scarce):
    truth = invented_truth(60, folds=folds)
    scores = [
        Evaluation.of(invented_predictions(truth, skill, n_labelled=n), "p100", EvaluateSettings())
        for n, skill in zip((20, 40, 80, 200, 400), SKILLS["rising"], strict=True)
    ]
    _, rare, _, _, macro = study_curves("rising", scores)
    assert 0 < rare.error.positives < 10 <= macro.error.positives
    assert f"averages {scarce} with under 10" in macro.forecast.doubt
    assert ask("rising").curves[-1].reliable


def test_a_grid_of_one_size_cannot_tell(folder):
    curves = list(study_curves("rising", [Evaluation.load(folder / scores_path("rising", "p100"))]))
    for target in (None, 0.9):
        study = study_forecast(curves, AUDIT, ForecastSettings(priority=BOTH, target=target))
        assert study.action == "cannot tell"
        assert "too few sizes" in study.recommendation


def test_the_command_repeats_the_stage_and_takes_flags(folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert json.loads(printed("--json")) == read_json(layout.FORECAST)
    first = json.loads(printed("--at", "800", "--json"))[0]
    assert (first["curve"], first["n"], len(first)) == ("clinic/rising/common", 800, 7)
    text = printed("--at", "9000", "--target", "0.95")
    assert "reaches 0.95" in text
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
    assert study["recommendation"].startswith("Stop labelling for the finished model")


@pytest.mark.parametrize(
    ("deployed", "verdict"),
    [("finished", "Stop labelling for the finished model"), ("bert", "Add it to grid.models")],
)
def test_advice_for_another_model_says_so_and_covers_the_deployed_one(
    folder, tmp_path, monkeypatch, deployed, verdict
):
    params = {"final": {"model": deployed}, "forecast": {"model": "rising", "priority": BOTH}}
    advice = advice_with(folder, tmp_path, monkeypatch, params)["recommendation"]
    assert advice.startswith(f"The study deploys {deployed}, but this advice is for rising. Label")
    assert f"For the deployed {deployed} model: {verdict}" in advice
