"""What the advice needs to know from a study's ledger and tables."""

import json
from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from labelcurve.advice.mistakes import Mistakes, Thresholds
from labelcurve.advice.next_step import ledger_size
from labelcurve.advice.situation import Doubling, SecondReads, Situation
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.review_outlook import REVIEW_OUTLOOK, ReviewOutlook
from labelcurve.core import layout
from labelcurve.core.storage import read_json, reading_stage_output
from labelcurve.core.study import Study
from labelcurve.curves.rounds_curve import RoundsCurve
from labelcurve.evaluation.evaluation import Evaluation, scores_path
from labelcurve.evaluation.scored_runs import ScoredRuns
from labelcurve.evaluation.verification.groups import WHOLE
from labelcurve.evaluation.verification.measures import MEASURES
from labelcurve.labelers.outline import Grid, has_sources
from labelcurve.labelers.training.stopping import STOPPING


def read_situation(study: Study, rounds: RoundsCurve, timed_reports: int) -> Situation:
    samples = _of_the_model(_table(study, "verification"))
    verified = _latest(
        samples if samples.empty else samples[~samples["model_changed"].astype(bool)]
    )
    with reading_stage_output(study / STOPPING):
        last_gain = json.loads((study / STOPPING).read_bytes())["last_gain"]
    doublings = _doublings(study)
    accuracies = {name: each.accuracy for name, each in doublings.items()}
    return Situation(
        audit=read_json(study / layout.AUDIT),
        deployed=study.value("final.model"),
        from_zero=not has_sources(study),
        evidence="test" if has_sources(study) else rounds.scored_on,
        has_pool=bool(study.value("pool")),
        last_gain=last_gain,
        ledger=ledger_size(study),
        timed_reports=timed_reports,
        verified_reads=_reads(_latest(samples)),
        review=ReviewOutlook.load(study / REVIEW_OUTLOOK),
        second_reads={
            row["label"]: SecondReads(row["n"], row["limit"] == "labels")
            for row in _table(study, "agreement").to_dict("records")
        },
        doublings=doublings,
        accuracies=accuracies | _verified_accuracies(verified),
        mistakes=dict(_verified_mistakes(verified)) | dict(_tested_mistakes(study)),
        thresholds=partial(_thresholds, study, rounds),
    )


def _table(study: Study, name: str) -> pd.DataFrame:
    path = study / layout.METRICS / f"{name}.csv"
    names = dict.fromkeys(("test_set", "group", "label", "labeler"), str)
    with reading_stage_output(path):
        return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def _doublings(study: Study) -> dict[str, Doubling]:
    """Only a study with choices or numbers has the table."""
    if all(each.kind == "yes/no" for each in Ledger(study.root).declared().values()):
        return {}
    return {
        row["label"]: Doubling(row["accuracy"], row["gain"], row["gain_low"], row["gain_high"])
        for row in _table(study, "accuracy").to_dict("records")  # a finding's largest size is last
    }


def _of_the_model(table: pd.DataFrame) -> pd.DataFrame:
    """The whole archive's rows of the samples that were drawn for the study's model."""
    if table.empty:
        return table
    return table[table["labeler"].str.endswith(" model") & (table["group"] == WHOLE)]


def _latest(table: pd.DataFrame) -> pd.DataFrame:
    return table if table.empty else table[table["sample"] == table["sample"].max()]


def _reads(verified: pd.DataFrame) -> int:
    return 0 if verified.empty else int(verified["n_read"].max())


def _verified_accuracies(verified: pd.DataFrame) -> dict[str, float]:
    if verified.empty:
        return {}
    rows = verified[verified["measure"] == "accuracy"].dropna(subset="estimate")
    return dict(zip(rows["label"], rows["estimate"], strict=True))


def _verified_mistakes(verified: pd.DataFrame) -> Iterator[tuple[tuple[str, str], Mistakes]]:
    of_labels = verified if verified.empty else verified[verified["measure"].isin(MEASURES)]
    for label, rows in () if of_labels.empty else of_labels.groupby("label"):
        rates, flagged = rows.set_index("measure")["estimate"], rows["flagged_share"].iloc[0]
        missed = (1 - rates["npv"]) * (1 - flagged) if flagged < 1 else 0
        wrong = (1 - rates["precision"]) * flagged if flagged > 0 else 0
        if np.isfinite([missed, wrong]).all():  # an unknown count is not a count of none
            yield ("verification", str(label)), Mistakes.counted(missed, wrong, 1)


def _tested_mistakes(study: Study) -> Iterator[tuple[tuple[str, str], Mistakes]]:
    for row in _table(study, "final").to_dict("records"):
        reports = sum(row[cell] for cell in ("tp", "fp", "fn", "tn"))
        if reports > 0 and row["label"] != "micro" and row["model"] == study.value("final.model"):
            yield (row["test_set"], row["label"]), Mistakes.counted(row["fn"], row["fp"], reports)


def _thresholds(
    study: Study, rounds: RoundsCurve, model: str, test_set: str
) -> Mapping[str, Thresholds]:
    """From the model's predictions after the most labels."""
    if model == rounds.model and rounds.latest:
        return Thresholds.by_label(rounds.latest, test_set, rounds.weights)
    sizes = study.settings("grid", Grid).sizes
    size = max(sizes, key=lambda size: Evaluation.load(study / scores_path(model, size)).n_labelled)
    return Thresholds.by_label(ScoredRuns.load(study / layout.predictions(model, size)), test_set)
