import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scored import invented_predictions, invented_truth
from sklearn.metrics import average_precision_score

from labelcurve.core.errors import UserError
from labelcurve.evaluation import bootstrap as module
from labelcurve.evaluation.bootstrap import (
    EvaluateSettings,
    auc_pr_by_name,
    bootstrap,
    resample_patients,
)
from labelcurve.evaluation.evaluation import Evaluation

pytestmark = pytest.mark.filterwarnings("error")

FEW = EvaluateSettings(resamples=20)
COMMON, RARE, NEVER, MICRO, MACRO = range(5)


def estimate(truth, scores, settings=EvaluateSettings(resamples=300)):  # noqa: B008
    return bootstrap(truth, scores, settings)["clinic"]


def test_replicates_are_scikit_learns_scores_of_resampled_patients():
    truth = invented_truth(24, seed=2)
    scores = invented_predictions(truth, 1, repeats=1).scores().round(1)
    ours = estimate(truth, scores, FEW)
    for replicate, drawn in zip(
        ours.replicates[0], next(resample_patients(12, FEW, 20)).T, strict=True
    ):
        rows = np.repeat(np.arange(24), drawn[truth.patients].astype(int))
        for name, column in ((COMMON, 0), (RARE, 1), (MICRO, slice(None))):
            mask = truth.mask[rows, column]
            labels, chosen = truth.labels[rows, column][mask], scores[0, rows, column][mask]
            expected = average_precision_score(labels, chosen) if labels.any() else np.nan
            assert replicate[name] == pytest.approx(expected, abs=1e-6, nan_ok=True)
        each = np.where(np.isnan(replicate), ours.auc_pr, replicate)[:NEVER]
        assert replicate[MACRO] == pytest.approx(each.mean(), abs=1e-6)
    assert np.isnan(ours.replicates[0, :, RARE]).any()


def test_blocks_change_nothing(monkeypatch):
    truth = invented_truth()
    scores = invented_predictions(truth, 2).scores()
    whole = estimate(truth, scores, FEW).replicates
    monkeypatch.setattr(module, "BLOCK", 700)
    np.testing.assert_allclose(estimate(truth, scores, FEW).replicates, whole, atol=1e-6)


def test_memory_does_not_grow_with_the_resamples(monkeypatch):
    monkeypatch.setattr(module, "BLOCK", 50_000)
    truth = invented_truth(5000)
    scores = invented_predictions(truth, 2, repeats=1).scores()
    peaks = []
    for resamples in (40, 400):
        tracemalloc.start()
        estimate(truth, scores, EvaluateSettings(resamples=resamples))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_pairing_shows_a_gain_that_the_two_intervals_hide():
    truth = invented_truth(600)
    worse, better = (estimate(truth, invented_predictions(truth, s).scores()) for s in (2, 2.1))
    assert better.interval()[0][MICRO] < worse.auc_pr[MICRO]
    difference, low, high = np.array(better.minus(worse))[:, MICRO]
    assert 0 < low < difference < high
    assert np.array(worse.minus(better))[:, MICRO] == pytest.approx([-difference, -high, -low])


def test_a_few_perfectly_ranked_positives_prove_little():
    truth = invented_truth(60)
    perfect = estimate(truth, truth.labels[None].astype(float))
    low, high = perfect.interval()
    assert perfect.positives[RARE] < 10
    assert low[RARE] < 0.85 < low[MICRO] < high[MICRO] == 1
    assert np.isnan([perfect.auc_pr[NEVER], low[NEVER], high[NEVER], *perfect.repeat_sd]).all()


def test_cross_validation_widens_the_interval():
    truth = invented_truth()
    scores = invented_predictions(truth, 2).scores()
    frozen, folded = (estimate(t, scores).interval() for t in (truth, invented_truth(folds=5)))
    assert folded[0][MICRO] < frozen[0][MICRO] < frozen[1][MICRO] < folded[1][MICRO]


def test_intervals_hold_the_true_score():
    everyone = invented_truth(100_000, seed=999)
    scores = invented_predictions(everyone, 3, repeats=1, seed=1999).scores()[0]
    true = auc_pr_by_name(everyone.labels, scores, everyone.mask)
    held = []
    for seed in range(100):
        truth = invented_truth(80, seed=seed)
        predictions = invented_predictions(truth, 3, repeats=1, seed=1000 + seed)
        low, high = estimate(truth, predictions.scores()).interval()
        held.append((low <= true) & (true <= high))
    assert np.mean(held, axis=0)[[COMMON, RARE, MICRO, MACRO]].min() >= 0.9


@pytest.mark.parametrize("emptied", ["labels", "mask"])
def test_a_test_set_without_positives_has_no_score(emptied):
    truth = invented_truth(10)
    truth = replace(truth, **{emptied: np.zeros_like(truth.mask)})
    nothing = estimate(truth, invented_predictions(truth, 1).scores(), FEW)
    assert np.isnan([nothing.auc_pr, *nothing.interval(), *nothing.minus(nothing)]).all()


def test_an_evaluation_survives_its_file(tmp_path):
    predictions = invented_predictions(invented_truth(test_sets=("a", "b"), folds=2), 2)
    saved, path = Evaluation.of(predictions, "n00050", FEW), tmp_path / "n00050.npz"
    saved.save(path)
    loaded = Evaluation.load(path)
    assert (loaded.percent, loaded.n_labelled, list(loaded.estimates)) == (12.5, 50, ["a", "b"])
    np.testing.assert_equal(vars(loaded.estimates["b"]), vars(saved.estimates["b"]))
    path.write_bytes(b"not an archive")
    with pytest.raises(UserError, match="damaged"):
        Evaluation.load(path)


def test_that_a_number_is_stated_is_left_out_of_the_averages():
    truth = invented_truth(names=("common", "size=stated", "never"))
    scores = np.random.default_rng(0).random((1, *truth.labels.shape))
    found = estimate(truth, scores, FEW)
    assert found.auc_pr[MACRO] == pytest.approx(found.auc_pr[COMMON])
    assert found.positives[MICRO] == found.positives[COMMON]
    truth = replace(truth, mask=truth.mask & [True, True, False])
    found = estimate(truth, scores, FEW)
    assert found.auc_pr[MICRO] == pytest.approx(found.auc_pr[COMMON])
    assert found.replicates[..., MICRO] == pytest.approx(found.replicates[..., COMMON])
