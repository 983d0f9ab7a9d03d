"""The reads that `verify --plan` asks for, over those that real samples need.

    python benchmarks/verification_plans.py NLMCXR_reports.tgz

The model is that of a study with 100 picked labels. The goals are a margin of a fifth of the
prevalence, and a sensitivity and a precision above 0.1 less than the true ones.
"""

import argparse
import contextlib

import numpy as np
import pandas as pd
from played_study import command_line, known_answers, trained_study
from sklearn.isotonic import IsotonicRegression
from verification_draws import (
    intervals,
    samples,
    true_values,
)

from labelcurve.annotation.result import study_result
from labelcurve.annotation.study_result import Source
from labelcurve.core.findings import YES
from labelcurve.core.study import Study
from labelcurve.evaluation.verification.output import Output
from labelcurve.evaluation.verification.planning import Expected, Goal, plan_reads
from labelcurve.evaluation.verification.strata import stratify


def reads_needed(strata, flags, true, goal):
    """The least size, in steps of 5%, from which real samples keep meeting the goal."""
    rows, needed = samples(strata, most := min(5000, len(true)), 300), np.nan
    # Drawing anew would be slow, so each stratum's first reads of the large samples are used.
    ranked = np.take_along_axis(rows, np.argsort(strata.of_report[rows], 1, "stable"), 1)
    starts = np.cumsum([0, *strata.allocate(most)])
    for n in (most * 0.95 ** np.arange(110)).astype(int):
        kept = np.concatenate(
            [start + np.arange(k) for start, k in zip(starts, strata.allocate(n), strict=False)]
        )
        if not goal.is_met(intervals(strata, flags, true, ranked[:, kept])[goal.measure]):
            break
        needed = n
    return needed


def plans_against_needs(archives):
    """Each archive is the truth and a labeler's output."""
    records = []
    for name, (truth, output) in archives.items():
        for label in truth:
            scored, true = Output(output).scored(label), truth[label].to_numpy()
            values, strata = true_values(true, scored.flags), stratify([scored])
            if not values["sensitivity"] > 0.3:
                continue
            right = {label: Expected(values["sensitivity"], values["precision"])}
            # The small part of the raw score keeps the reports in their order.
            fitted = IsotonicRegression().fit_transform(scored.scores, true)
            calibrated = {f"{label}_probability": 0.9999 * fitted + 0.0001 * scored.scores}
            sources = {
                "probabilities calibrated on the truth": (output.assign(**calibrated), None),
                "true accuracy": (output, right),
                "the labeler's probabilities": (output, None),
            }
            goals = [Goal("prevalence", values["prevalence"] / 5)]
            goals += [Goal(each, values[each] - 0.1) for each in ("sensitivity", "precision")]
            for goal in goals:
                needed = reads_needed(strata, scored.flags, true, goal)
                for source, (given, expected) in sources.items():
                    (plan,) = plan_reads(given, goal, findings=[label], expected=expected)
                    ratio = (plan.reads or np.inf) / needed
                    records.append((name, source, goal.measure, ratio))
    ratios = pd.DataFrame(records, columns=["archive", "from", "goal", "ratio"]).dropna()
    summary = ratios.groupby(["from", "goal"])["ratio"].agg(
        plans="size",
        within_25=lambda r: (abs(r - 1) <= 0.25).sum(),
        median="median",
        least="min",
        most="max",
    )
    return summary.round(2).reset_index()


def unread(known):
    """The truth and the model's output, for the reports that no expert has answered."""
    with study_result(Study.open()) as result:
        table, names = result.whole(["id"]), list(result.findings)
    rows = (table.sources == Source.MODEL).all(axis=1)
    flags = pd.DataFrame(table.answers[rows].astype(int), columns=names)
    chances = pd.DataFrame(table.probabilities[rows], columns=names).add_suffix("_probability")
    truth = known.loc[table.table["id"].filter(rows).to_pylist(), names] == YES
    return truth, flags.join(chances).assign(id=flags.index)


if __name__ == "__main__":
    with command_line(argparse.ArgumentParser(description=__doc__)) as (given, folder):
        answers = known_answers(given.files, folder)
        with contextlib.chdir(trained_study(answers, folder)):
            print(plans_against_needs({"study": unread(answers)}).to_string(index=False))
