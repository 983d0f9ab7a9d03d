import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import metrics

from labelcurve.evaluation.rates import decision_scores
from labelcurve.labelers.training.calibration import calibrated, calibration_error, fit_calibration
from labelcurve.labelers.training.thresholds import Goal, Scored, choose_threshold

seeded = settings(derandomize=True, max_examples=30, deadline=None)


def outcomes(seed, count=600):
    chance = np.random.default_rng(seed)
    probabilities = expit(chance.normal(-1, 3, count)).round(2)  # rounding makes ties
    return chance.random(count) < probabilities, probabilities


def threshold(labels, probabilities, goal):
    drawn = Scored(probabilities, labels.astype(float), np.ones(len(labels)))
    return choose_threshold(goal, Scored.expecting(probabilities), drawn)


@seeded
@given(st.integers(0, 10**6))
def test_calibrated_probabilities_give_nearly_the_best_f1_without_a_label(seed):
    labels, probabilities = outcomes(seed, 5000)
    precision, recall, _ = metrics.precision_recall_curve(labels, probabilities)
    nothing = Scored(*np.zeros((3, 0)))
    cut = choose_threshold(Goal(), Scored.expecting(probabilities), nothing)
    decisions = probabilities >= cut.value
    scores = decision_scores(labels, decisions, probabilities)
    assert scores[2] > np.max(2 * precision * recall / (precision + recall + 1e-12)) - 0.01
    assert scores[:2] == pytest.approx(
        metrics.precision_recall_fscore_support(labels, decisions, average="binary")[:2]
    )
    assert scores[3] == pytest.approx(metrics.brier_score_loss(labels, probabilities))


@seeded
@given(st.integers(0, 10**6), st.floats(0.5, 0.9))
def test_a_stated_recall_or_precision_is_met_at_least_cost(seed, rate):
    labels, probabilities = outcomes(seed)
    precision, recall, _ = metrics.precision_recall_curve(labels, probabilities)
    flagged = probabilities >= threshold(labels, probabilities, Goal(recall=rate)).value
    assert flagged[labels].mean() == pytest.approx(recall[recall >= rate].min())
    flagged = probabilities >= threshold(labels, probabilities, Goal(precision=rate)).value
    assert labels[flagged].mean() >= rate
    assert flagged[labels].mean() == pytest.approx(recall[precision >= rate].max())


@pytest.mark.parametrize("goal", [Goal(), Goal(recall=0.8), Goal(precision=0.8)])
def test_a_goal_is_met_and_no_count_of_positives_makes_the_threshold_jump(goal):
    labels, probabilities = outcomes(0, 20_000)
    archive, cuts = Scored.expecting(probabilities), []
    for count in range(25):
        drawn = Scored(probabilities[:count], labels[:count].astype(float), np.ones(count))
        cuts.append(choose_threshold(goal, archive, drawn).value)
    flagged = probabilities >= cuts[0]
    assert flagged[labels].mean() > (goal.recall or 0) - 0.01
    assert labels[flagged].mean() > (goal.precision or 0) - 0.01
    shares = (probabilities[:, None] >= cuts).mean(axis=0)
    assert np.abs(np.diff(shares)).max() < 1 / goal.positives_needed  # one positive


def test_too_few_positives_and_an_unreachable_precision_are_warned_of():
    labels, probabilities = np.arange(100) < 40, np.linspace(1, 0, 100)
    assert not threshold(labels, probabilities, Goal(recall=0.9)).warning
    assert "needs 59" in threshold(labels, probabilities, Goal(recall=0.95)).warning
    assert "no threshold" in threshold(labels, probabilities[::-1], Goal(precision=0.8))[1]


def test_calibration_mends_overconfidence_and_a_label_without_cells_follows_the_rest():
    chance = np.random.default_rng(0)
    odds = chance.normal(-1, 2, (8000, 2))
    labels, scores = chance.random(odds.shape) < expit(odds), expit(2 * odds + 1)
    mask = np.array([[True, False]] * 8000)
    lines = fit_calibration(labels, scores, mask)
    assert lines == pytest.approx(np.array([[0.5, -0.5]] * 2), abs=0.08)
    assert calibration_error(labels[:, 1], calibrated(scores, lines)[:, 1]) < 0.02
    assert calibration_error(labels[:, 1], scores[:, 1]) > 0.08


def rare_finding():
    """An archive's scores, and those of 100 picked reports: 8 findings, mostly clear noes."""
    archive = np.tile(np.r_[np.full(950, 0.002), np.full(50, 0.999)][:, None], (1, 8))
    return archive, archive[855:955].copy()


def test_a_few_missed_positives_do_not_multiply_the_errors_expected_of_an_archive():
    archive, picked = rare_finding()
    labels = picked > 0.5
    labels[0, :4] = True  # where 1.5 are expected
    lines = fit_calibration(labels, picked, np.ones_like(labels), archive=archive)
    assert calibrated(archive, lines)[0].mean() < 1.25 * 0.002


def test_one_false_flag_does_not_silence_a_rare_finding():
    archive, picked = rare_finding()
    picked[-5:-1] = 0.002
    labels = picked > 0.5
    labels[-1, 0] = False
    lines = fit_calibration(labels, picked, np.ones_like(labels), archive=archive)
    assert calibrated(archive, lines)[-1, 0] > 0.8
