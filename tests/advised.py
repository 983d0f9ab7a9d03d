"""Invented advice and verification tables, to add to a study of `reported.write_tables`."""

import json
from dataclasses import replace
from itertools import product

import pandas as pd

from labelcurve.advice.step import NEXT_STEP, Advice, GainCurve, LedgerSize, NextStep, Price
from labelcurve.annotation.review_outlook import REVIEW_OUTLOOK, ReviewOutlook
from labelcurve.curves.forecast.results import Point, Target
from labelcurve.curves.rounds_curve import ROUNDS, RoundsCurve
from labelcurve.labelers.training.stopping import STOPPING
from labelcurve.output.report.verification import TITLES

NO_POSITIVES = "never_seen"  # a label of this name has no score
TRAIN = NextStep(
    *("train", "Label 500 more reports (17 hours, costing $1,667).", 500, 16.7, 1667),
    *("It should gain 0.012.", "It removes the most errors an hour.", "labelcurve next -n 500"),
)
TEST = NextStep(
    *("test", "Label 301 reports for testing.", 301, 10, 1004, "It narrows the intervals."),
    *("The test set is large enough.", "labelcurve next --for test -n 301"),
)
HEADLINE = TRAIN.headline


def write_advice(study, **changes):
    """A doubling gains what `write_tables` forecasts."""
    audit = json.loads((study / "metrics/audit.json").read_text(encoding="utf-8"))
    rising = GainCurve(
        label="",
        measured=[Point(n, at, at - 0.02, at + 0.02) for n, at in ((125, 0.6), (1000, 0.917))],
        reason="",
        gain=[0, 0.012, 0.02, 0.05],
        low=[0, -0.002, 0.011, 0.02],
        high=[0, 0.02, 0.03, 0.07],
        missed=[13, 11, 10, 6],
        wrongly_flagged=[9, 8, 7.5, 5],
        **{"missed_low": [13, 9, 8, 4], "missed_high": [13, 14, 12, 9]},
        **{"wrongly_flagged_low": [9, 7, 6, 3], "wrongly_flagged_high": [9, 10, 9, 7]},
        goal=Target("within reach", 3000, 2000, None, None, None, None, 2000, 66.7, 6667, None),
    )
    unknown = GainCurve(NO_POSITIVES, [], "There are no positives.", *[[]] * 9)
    labels = [*audit["labels"], "micro", "macro"]
    advice = Advice(
        format_version=1,
        verified_reads=0,
        ledger=LedgerSize(),
        **{"headline": HEADLINE, "step": TRAIN, "alternatives": [TEST], "caveats": []},
        **{"model": "linear", "labels_today": 1000, "evidence": "test", "priority": labels[:-2]},
        **{"test_set": next(iter(audit["sources"]), ""), "finding": labels[0], "goal": None},
        **{"budget": None, "price": Price(2, 0, 100, "$"), "more_reports": [0, 500, 1000, 9000]},
        gains=[unknown if name == NO_POSITIVES else replace(rising, label=name) for name in labels],
    )
    replace(advice, **changes).save(study / NEXT_STEP)


def write_verification(study, labels, groups=("2019", "2020")):
    """The last label is the weakest, and the last group is worse than the rest."""
    rows = []
    for group, (at, label), measure in product(("all", *groups), enumerate(labels), TITLES):
        worse = group == groups[-1]
        estimate = 0.9 - 0.1 * at - 0.3 * worse
        rows.append(
            {"group": group, "label": label, "measure": measure, "estimate": estimate}
            | {"low": estimate - 0.05, "high": estimate + 0.04, "clearly_worse": worse}
            | {"n_read": 300, "n_reports": 5000, "flagged_share": 0.1, "n_drawn": 300}
            | {"read_tp": 90, "read_fp": 10, "read_fn": 5, "read_tn": 195, "n_draws": 1}
            | dict.fromkeys(("n_unsure", "n_skipped", "n_trained", "n_unanswered", "n_answered"), 0)
            | {"worst_case_low": 0, "worst_case_high": 1, "sample": 3, "model_changed": False}
            | {"labeler": "linear model", "labeler_id": "0a1b2c3d"}
        )
    pd.DataFrame(rows).to_csv(study / "metrics/verification.csv", index=False)


def remove_labels(study, added=0):
    """Leave what a study has that began with a pool alone, and has no test batch."""
    audit = json.loads((study / "metrics/audit.json").read_text(encoding="utf-8"))
    positives = dict.fromkeys(audit["labels"], added // 10)
    audit |= {"sources": {}, "added_reports": added, "added_positives": positives, "warnings": []}
    (study / "metrics/audit.json").write_text(json.dumps(audit))
    forecast = json.loads((study / "metrics/forecast.json").read_text(encoding="utf-8"))
    forecast["curves"] = [
        each for each in forecast["curves"] if added and each["model"] == "linear"
    ]
    (study / "metrics/forecast.json").write_text(json.dumps(forecast))
    for name in ("rounds", "final"):
        path = study / f"metrics/{name}.csv"
        pd.read_csv(path)[:0].to_csv(path, index=False)


def write_unmeasured(study):
    """What the stages leave where there are no rounds, second reads or verification."""
    RoundsCurve("none").save(study / ROUNDS)
    if not (study / STOPPING).exists():
        (study / STOPPING).write_text('{"last_gain": null}')
    if not (study / REVIEW_OUTLOOK).exists():
        ReviewOutlook().save(study / REVIEW_OUTLOOK)
    for name, header in {
        "agreement": "label,n,limit,named_readers,some_unnamed\nfracture,0,,0,1",
        "verification": "group,label,sample,labeler_id",
        "final": "test_set",
    }.items():
        path = study / f"metrics/{name}.csv"
        if not path.exists():
            path.write_text(f"{header}\n")
