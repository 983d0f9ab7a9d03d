import numpy as np
import pytest

from labelcurve import UserError, verification_sample, verify
from labelcurve.evaluation.verification.measures import measures
from labelcurve.evaluation.verification.output import Output
from labelcurve.evaluation.verification.planning import (
    Expected,
    Goal,
    plan_accuracy,
    plan_reads,
    simulate,
    true_counts,
)
from labelcurve.evaluation.verification.strata import Strata, stratify


def test_the_planned_reads_give_the_margin(output, answer):
    plan, _ = plan_reads(output, Goal("prevalence", 0.02))
    margins = []
    for seed in range(25):
        sample = verification_sample(output, plan.reads, seed=seed)
        row = verify(output, sample, answer(sample)).iloc[0]
        margins.append((row["high"] - row["low"]) / 2)
    assert np.median(margins) == pytest.approx(0.02, rel=0.1)


@pytest.mark.parametrize("measure", ["sensitivity", "precision"])
@pytest.mark.parametrize("flags_only", [False, True])
def test_a_quarter_fewer_reads_fail_and_a_quarter_more_succeed(archive, measure, flags_only):
    output, truth = archive
    output = output[["id", "effusion"]] if flags_only else output
    scored, true = Output(output).scored("effusion"), truth["effusion"].to_numpy(bool)
    accuracy = Expected(scored.flags[true].mean(), true[scored.flags].mean())
    goal = Goal(measure, getattr(accuracy, measure) - 0.1)
    (plan,) = plan_reads(output, goal, findings=["effusion"], expected={"effusion": accuracy})
    assert plan.expected == pytest.approx(getattr(accuracy, measure), abs=0.002)
    strata = stratify([scored])
    table = true_counts(strata, scored.flags, true)
    for factor, met in ((0.75, False), (1.25, True)):
        draws = measures(simulate(strata, table, int(plan.reads * factor), 2000, seed=1))
        assert goal.is_met(draws[measure]) == met


def test_a_goal_out_of_reach_says_why(output):
    plan, _ = plan_reads(output, Goal("sensitivity", 0.99))
    assert plan.reads is None and "not above 0.99" in plan.reason
    plan, _ = plan_reads(output, Goal("prevalence", 0.001), most_reads=500)
    assert plan.reads is None and "more than 500 reads" in plan.reason
    plan, _ = plan_reads(output.assign(effusion=0), Goal("precision", 0.5))
    assert plan.reads is None and "No report" in plan.reason


def test_a_goal_beyond_the_budget_comes_with_one_within_it(output):
    plan, _ = plan_reads(output, Goal("precision", 0.99), affordable=150)
    bound = float(plan.instead.split()[-1].rstrip("."))
    assert plan.instead.startswith("150 reads")
    within, _ = plan_reads(output, Goal("precision", bound), affordable=400)
    assert within.reads == pytest.approx(150, rel=0.3) and not within.instead


def test_a_plan_needs_an_assumption_and_a_possible_goal(output):
    with pytest.raises(UserError, match="sensitivity and precision that you expect"):
        plan_reads(output[["id", "effusion"]], Goal("prevalence", 0.02))
    with pytest.raises(UserError, match="between 0 and 1"):
        Goal("sensitivity", 90)
    with pytest.raises(UserError, match="at most 1"):
        Expected(90, 0.9)


def test_a_margin_on_the_accuracy_takes_about_the_reads_of_the_normal_formula():
    size = 100_000
    strata = Strata(np.zeros(size, dtype=np.intp), np.array([size]), np.ones(1))
    always = plan_accuracy("size", 0.05, strata, np.ones(size, dtype=bool), 0.8).reads
    assert always == pytest.approx(1.96**2 * 0.8 * 0.2 / 0.05**2, rel=0.15)
    half = plan_accuracy("size", 0.05, strata, np.arange(size) % 2 == 0, 0.8).reads
    assert half == pytest.approx(2 * always, rel=0.1)
