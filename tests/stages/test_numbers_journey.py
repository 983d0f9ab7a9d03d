"""A study of choices and numbers, from no labels to its verification and its page."""

import json
from pathlib import Path

import pandas as pd
import pytest
from batches import add_labels, hand_out, sheet_rows, write_sheet
from nodules import FINDINGS, filled, make_nodule_study, nodule_rows

from labelcurve.advice.step import NEXT_STEP, Advice
from labelcurve.core.study import Study
from labelcurve.evaluation.verification.batch import ToVerify
from labelcurve.ingest.study_archive import pool_file
from labelcurve.output.verifying import estimates_output, plan_output
from labelcurve.pipeline.batches import Request, next_batch
from labelcurve.stages import (
    accuracy,
    agreement,
    crossfit,
    final,
    forecast,
    prepare,
    report,
    rounds,
    verify,
)

POOL = nodule_rows(200)
WITH_NODULE = [row for row in POOL if row["nodule"] == "yes"]
SIZE_ALONE = "findings:\n  size: {description: the size of the nodule, type: number, unit: mm}\n"


def run(*stages):
    for stage in stages:
        stage.main(Study.open())


@pytest.mark.parametrize(
    ("findings", "pool", "names"),
    [(FINDINGS, POOL, ["side", "size"]), (SIZE_ALONE, WITH_NODULE, ["size"])],
    ids=["nodules", "only numbers"],
)
def test_from_no_labels_to_a_verified_mean(tmp_path, monkeypatch, findings, pool, names):
    monkeypatch.chdir(tmp_path)
    make_nodule_study(pool, findings=findings)
    params = Path("params.yaml").read_text().replace("linear: {repeats: 2}", "guided: {}")
    Path("params.yaml").write_text(
        params.replace("linear", "guided") + "grid: {models: [guided], sizes: [p100]}\n"
    )
    add_labels(write_sheet("back.xlsx", filled(hand_out(50), pool)))
    run(prepare, crossfit, final, accuracy, agreement)
    curves = pd.read_csv("metrics/accuracy.csv")
    assert list(curves["label"].unique()) == names
    assert list(curves["n_labelled"].unique()) == [5, 10, 20, 40]
    deployed = pd.read_csv("metrics/final_accuracy.csv")["accuracy"].tolist()
    assert curves.loc[curves["n_labelled"] == 40, "accuracy"].tolist() == deployed

    study = Study.open()
    plan = pd.DataFrame(json.loads(plan_output(study, ToVerify(), [], None, as_json=True)))
    planned = plan[plan["measure"] == "accuracy"]
    assert list(planned["label"]) == names and planned["reads"].between(20, len(pool) - 50).all()
    next_batch(study, Request(pool_file(study, None), 40, Path("v.xlsx"), "verify", 0, ToVerify()))
    add_labels(write_sheet("read.xlsx", filled(sheet_rows("v.xlsx"), pool)))
    run(rounds, verify, forecast, report)
    table = pd.read_csv("metrics/verification.csv").set_index(["label", "measure"])
    mean = table.loc["size", "mean"]
    assert mean.low < pd.to_numeric(pd.DataFrame(pool)["size"], errors="coerce").mean() < mean.high
    shown = f"{table.loc['size', 'accuracy'].low:.3f}"
    assert shown in estimates_output(study, None, as_json=False)
    assert shown in Path("report/index.html").read_text(encoding="utf-8")
    advice = Advice.load(NEXT_STEP)
    assert "stated" not in " ".join([advice.headline, *advice.caveats])
