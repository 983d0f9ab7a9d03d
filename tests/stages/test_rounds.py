from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from batches import LABELLED, add_labels, answered, hand_out, make_study, write_sheet
from invented import invented_corpus

from labelcurve.core import layout
from labelcurve.core.corpus import POOL, Corpus
from labelcurve.core.split import Split
from labelcurve.core.study import Study
from labelcurve.curves import replay
from labelcurve.evaluation.precision import micro_by_test_set
from labelcurve.evaluation.scored_runs import ScoredRuns
from labelcurve.labelers.models import guided, linear
from labelcurve.labelers.models.classifier import model_settings
from labelcurve.labelers.models.terms import background
from labelcurve.labelers.training.cross_fitting import cross_fit
from labelcurve.labelers.training.recipe import Recipe
from labelcurve.stages import prepare, rounds, sample, simulate, train


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def trained_on(monkeypatch):
    """The reports of each fit of `linear`."""
    fits, fit = [], linear.Model.fit

    def watched(model, data, context):
        fits.append((data.training + data.validation).reports)
        fit(model, data, context)

    monkeypatch.setattr(linear.Model, "fit", watched)
    return fits


def test_without_rounds_nothing_trains(trained_on):
    make_study()
    rounds.main(Study.open())
    assert Path("metrics/rounds.csv").read_text() == rounds.HEADER.replace(" ", ",") + "\n"
    assert not trained_on


def test_rounds_start_at_the_curves_end_and_leave_its_data_alone():
    make_study(labelled=LABELLED[:40])
    curve_data = [path.read_bytes() for path in (layout.CORPUS, layout.POOL, layout.SPLIT)]
    sample.main(Study.open(), "p100")
    train.main(Study.open(), "linear", "p100")
    for name in ("first.xlsx", "second.xlsx"):
        add_labels(write_sheet("back.xlsx", answered(hand_out(40, name))))
    prepare.main(Study.open())
    rounds.main(Study.open())
    assert curve_data == [path.read_bytes() for path in (layout.CORPUS, layout.POOL, layout.SPLIT)]
    micro = pd.read_csv("metrics/rounds.csv").query("label == 'micro'").set_index("round")
    curve = ScoredRuns.load(layout.predictions("linear", "p100"))
    assert micro.auc_pr[0] == pytest.approx(micro_by_test_set(curve)["clinic"], abs=1e-4)
    assert list(micro.n_labelled - curve.runs[0].n_labelled) == [0, 40, 80]
    assert list(micro.n_picked) == [0, 36, 72]
    assert np.isnan(micro.gain[0])
    assert micro.gain[2] == pytest.approx(micro.auc_pr[2] - micro.auc_pr[0], abs=2e-4)
    assert max(0, micro.gain_low[2]) < micro.gain[2] < micro.gain_high[2]


def test_folds_and_later_rounds_reuse_the_work_on_the_archive(tmp_path, monkeypatch):
    Path("findings.yaml").write_text("findings:\n  fracture: a broken bone\n")
    archive = invented_corpus(300, seed=4)
    pooled = [replace(report, source=POOL) for report in archive.reports]
    settings = {"max_unlabelled_words": sum(len(text.split()) for text in archive.texts) // 3}
    recipe = Recipe("guided", model_settings("guided", settings, tmp_path))
    monkeypatch.setattr(background, "ENOUGH_WORDS", 100)
    scorings, score = [], guided.scored_texts
    monkeypatch.setattr(guided, "scored_texts", lambda *given: scorings.append(1) or score(*given))

    def held_out_scores(count):
        """As in a new process."""
        monkeypatch.setattr(guided, "_last_start", {})
        guided._readings.cache_clear()
        reports = tuple(replace(each, batch=1, chosen="picked") for each in pooled[:count])
        labelled = replace(archive.take(np.arange(count)), reports=reports)
        return cross_fit(recipe, labelled, Corpus.unlabelled(pooled[count:]))[1]

    held_out_scores(20)
    from_kept_work = held_out_scores(40)
    assert len(scorings) == 1
    for file in Path(".labelcurve/training").iterdir():
        file.write_bytes(b"cut off")
    assert np.array_equal(held_out_scores(40), from_kept_work)
    assert len(scorings) == 2


def test_an_added_report_stays_out_of_the_fold_that_tests_its_patient(trained_on):
    make_study(folds=3)
    added = invented_corpus(1, seed=9)
    report = replace(added.reports[0], patient=LABELLED[0]["patient"], batch=1, chosen="picked")
    replace(added, reports=(report,)).save(layout.ADDED)
    rounds.main(Study.open())
    with_it = [{each.id for each in fit} for fit in trained_on if report in fit]
    assert len(with_it) == 2 * 2  # of three folds, at two repeats
    assert all(LABELLED[0]["id"] in fit for fit in with_it)


@pytest.mark.parametrize("folds", [1, 3])
def test_the_simulation_gives_both_strategies_the_same_start_and_sizes(folds, trained_on):
    make_study(folds=folds)
    with Path("params.yaml").open("a") as params:
        params.write("simulate: {repeats: 2, percents: [1, 2, 30, 100]}")
    simulate.main(Study.open())
    table = pd.read_csv("metrics/picking.csv")
    micro = table.pivot(index=["n_labelled", "repeat"], columns="strategy", values="micro_auc_pr")
    assert micro.shape == (3 * 2, 2)  # 1% and 2% are both the least size, two reports
    assert not micro.isna().any(axis=None)
    assert micro.picked[2].equals(micro.random[2])
    assert not micro.picked.equals(micro.random)
    corpus, split = Corpus.load(layout.CORPUS), Split.load(layout.SPLIT)
    pools = [set(corpus.take(split.pool_rows(fold)).reports) for fold in range(folds)]
    assert all(any(pool.issuperset(fit) for pool in pools) for fit in trained_on)
    assert {len(set(fit)) for fit in trained_on} == set(table.n_labelled)


def test_the_simulation_scores_as_linear_itself_does():
    corpus, rows = invented_corpus(80), np.arange(30)
    model = linear.Model(linear.Settings())
    model.fit(linear.TrainingData(corpus.take(rows), corpus.take(rows[:0])), linear.Context())
    predict = replay._Learner(corpus, linear.Settings()).fit(rows)
    np.testing.assert_allclose(predict(corpus.texts), model.predict(corpus.texts), rtol=1e-5)
