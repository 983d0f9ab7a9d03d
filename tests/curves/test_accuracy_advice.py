"""The next step for choices and numbers follows their accuracy."""

from dataclasses import replace

import pytest

from labelcurve.advice.situation import Doubling, Situation
from labelcurve.advice.study import study_advice
from labelcurve.curves.forecast.settings import ForecastSettings

AUDIT = {
    "labels": ["size=stated", "grade>=2"],
    "added_reports": 400,
    "added_positives": {"size=stated": 400, "grade>=2": 3},
    "pool_reports": 5000,
    "sources": {},
    "machine_curve": False,
}
FLAT = Doubling(0.9, 0.0, -0.02, 0.02)


@pytest.mark.parametrize(
    ("size", "priority", "kind"),
    [
        (Doubling(0.8, 0.06, 0.02, 0.1), (), "train"),
        (Doubling(0.8, 0.06, 0.02, 0.1), ("grade",), "verify"),
        (Doubling(0.8, 0.03, -0.07, 0.13), (), "verify"),
        (FLAT, (), "verify"),
    ],
)
def test_training_goes_on_while_a_doubling_clearly_helps(size, priority, kind):
    doublings = {"size": size, "grade": FLAT}
    situation = Situation(AUDIT, "guided", True, "none", True, last_gain=0.1, doublings=doublings)
    _, advice = study_advice([], situation, ForecastSettings(priority=priority))
    assert advice.step.kind == kind
    assert ("size" in advice.step.reason) == (kind == "train")
    assert not advice.caveats


def test_wrong_numbers_count_among_the_models_mistakes():
    doublings, accuracies = {"size": FLAT, "grade": FLAT}, {"size": 0.82, "grade": 0.95}
    situation = Situation(AUDIT, "guided", True, "none", True, last_gain=0.1, verified_reads=200)
    situation = replace(situation, doublings=doublings, accuracies=accuracies)
    step = study_advice([], situation, ForecastSettings())[1].step
    assert "size" in step.buys and "18" in step.buys
