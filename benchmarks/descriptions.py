"""The default decisions' macro F1 on each test half, from no labels on, as `guided` picks them.

    python benchmarks/descriptions.py NLMCXR_reports.tgz medical_tc_test.csv head-neck.csv.gz

It trains, calibrates and sets thresholds as `run` does, and checks the rule for when to stop.
The files are OpenI, the Medical Abstracts (Schopf et al.), and a table with the columns `id`,
`half` (`pool` or `test`), `text` and one for each yes/no finding of the .yaml file beside it.
It also reads 2007ChallengeTrainData.xml (Pestian et al.). The corpora run side by side.

Their rows replace those in studies/descriptions/metrics/replays.csv. `--tuning` leaves the test
halves alone: it scores on a third of each training half, and writes tuning.csv.
`--keep` holds the vectors and predictions, so that an interrupted run goes on from its last seed.
"""

import argparse
import runpy
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from defusedxml import ElementTree
from sklearn.metrics import average_precision_score, f1_score, precision_recall_curve

from labelcurve.annotation.picking import pick_unread
from labelcurve.core.corpus import Corpus
from labelcurve.core.findings import Findings
from labelcurve.core.settings import read_params
from labelcurve.core.split import Split, patient_positions
from labelcurve.core.storage import write_arrays
from labelcurve.curves.forecast.study_curves import study_curves
from labelcurve.curves.forecast.verdicts import gain_band
from labelcurve.evaluation.bootstrap import EvaluateSettings, auc_pr_by_name
from labelcurve.evaluation.evaluation import Evaluation
from labelcurve.evaluation.scored_runs import Run, ScoredRuns, Truth
from labelcurve.labelers.descriptions.encoder import default_encoder
from labelcurve.labelers.descriptions.labeler import DescriptionLabeler
from labelcurve.labelers.training.calibration import calibrated
from labelcurve.labelers.training.cross_fitting import (
    archive_scores,
    cross_fit,
    fit_on_all,
    fit_on_first_half,
)
from labelcurve.labelers.training.held_out import HeldOut
from labelcurve.labelers.training.stopping import gain_of_doubling, should_stop
from labelcurve.labelers.training.thresholds import Goal

SIZES = (0, 20, 40, 100, 200, 300, 400)
ROUNDS = (0, 20, 40, 70, 100, 200, 300, 400)
MAY_STOP_AT = (100, 200)  # the sizes whose double is replayed too
ABSTRACTS_A_HALF = 926
CURVE = Path(__file__).parents[1] / "studies/descriptions/curve.py"
METRICS = CURVE.with_name("metrics")
STAGE = SimpleNamespace(**runpy.run_path(str(CURVE)))
ABSTRACTS = {
    "neoplasms": "cancer, a tumor or another neoplasm",
    "digestive": "a disease of the digestive system: stomach, bowel, liver or pancreas",
    "nervous": "a disease of the nervous system: brain, spinal cord or nerves",
    "cardiovascular": "a disease of the heart or the blood vessels",
    "general": "a general pathological condition, such as infection, pain or inflammation",
}
CODES = {
    "786.2": ("cough", "a cough"),
    "780.6": ("fever", "a fever"),
    "599.0": ("urinary_tract_infection", "a urinary tract infection (UTI)"),
    "593.70": ("vesicoureteral_reflux", "vesicoureteral reflux"),
    "591": ("hydronephrosis", "hydronephrosis: dilation of the kidney's collecting system"),
    "486": ("pneumonia", "pneumonia"),
    "596.54": ("neurogenic_bladder", "a neurogenic bladder"),
    "786.07": ("wheezing", "wheezing"),
}


def abstracts(path):
    pairs = pd.read_csv(path)[["medical_abstract", "condition_label"]].values
    rows = [(text, text, np.arange(len(ABSTRACTS)) == code - 1) for text, code in pairs]
    return STAGE.corpus_of(rows, ABSTRACTS)


def challenge(path):
    rows = []
    for report in ElementTree.parse(path).iter("doc"):
        codes = [code.text for code in report.findall("*/code[@origin='CMC_MAJORITY']")]
        raw = "\n\n".join(part.text for part in report.iter("text"))
        rows.append((report.get("id"), raw, [code in codes for code in CODES]))
    return STAGE.corpus_of(rows, dict(CODES.values()))


def table_of_halves(path):
    table = pd.read_csv(path)
    declared = read_params(path.with_name(f"{name_of(path)}.yaml"))["findings"]
    described = {name: each["description"] for name, each in declared.items() if len(each) == 1}
    answers = table[list(described)]
    rows = zip(table["id"], table["text"], (answers == 1).to_numpy(), strict=True)
    corpus = replace(STAGE.corpus_of(list(rows), described)[0], mask=answers.notna().to_numpy())
    return corpus, described, (table["half"] == "test").to_numpy()


def name_of(path):
    known = {".tgz": "openi", ".csv": "abstracts", ".xml": "cmc"}
    return known.get(path.suffix, path.name.partition(".")[0])


def halves(path, tuning):
    """The pool, the test reports and the descriptions."""
    read = {"openi": STAGE.openi, "abstracts": abstracts, "cmc": challenge}.get(name_of(path))
    if read:
        corpus, described = read(path)
        in_test = patient_positions(corpus.patients, "split 0") < 0.5
    else:
        corpus, described, in_test = table_of_halves(path)
    order = np.argsort(patient_positions(corpus.patients, "subset"), kind="stable")
    most = ABSTRACTS_A_HALF if described == ABSTRACTS else None
    pool, tested = (order[side[order]][:most] for side in (~in_test, in_test))
    if tuning:
        tested, pool = np.split(pool, [len(pool) // 3])
    return corpus.take(pool), corpus.take(tested), described


def scores(tested, probabilities, decisions):
    """Means over the findings: F1, F1 at the best thresholds, and AUC-PR."""
    rows = []
    for column, known in enumerate(tested.mask.T):
        labels, chances = tested.labels[known, column], probabilities[known, column]
        precision, recall, _ = precision_recall_curve(labels, chances)
        best = np.max(2 * precision * recall / np.maximum(precision + recall, 1e-9))
        f1 = f1_score(labels, decisions[known, column])
        rows.append((f1, best, average_precision_score(labels, chances)))
    return dict(zip(("f1", "best_f1", "auc_pr"), np.mean(rows, axis=0), strict=True))


def errors(tested, probabilities, decisions):
    """The wrong answers, and how many the probabilities expect."""
    doubts = np.where(decisions, 1 - probabilities, probabilities)
    wrong = decisions != tested.labels
    return {"errors": wrong[tested.mask].sum(), "expected_errors": doubts[tested.mask].sum()}


def replay(recipe, pool, tested, seed):
    """Arrays with a row for each size. The first size that exceeds the pool labels all of it."""
    place = {report.key: row for row, report in enumerate(pool.reports)}
    answered, found = [], []
    for size, following in pairwise([*ROUNDS, None]):
        rows = np.array([place[report.key] for report in answered], dtype=np.intp)
        labelled = replace(pool.take(rows), reports=tuple(answered))
        unlabelled = Corpus.unlabelled(pool.take(np.setdiff1d(range(len(pool)), rows)).reports)
        model = fit_on_all(recipe, labelled, unlabelled)
        if size in SIZES:
            found.append({"size": size} | deployed(recipe, model, labelled, unlabelled, tested))
        if not (following and len(unlabelled)):
            break
        count, salt = following - size, f"{seed} {size}"
        batch = pick_unread(pool.reports, model.predict, labelled, count, salt)
        answered += [replace(report, batch=following) for report in batch]
    return {key: np.array([each[key] for each in found]) for key in found[0]}


def deployed(recipe, model, labelled, unlabelled, tested):
    count = len(labelled.label_names)
    archive = archive_scores(model, unlabelled, count)
    held_out = HeldOut(labelled, *cross_fit(recipe, labelled, unlabelled), archive)
    lines, thresholds = held_out.settle(Goal())
    cuts, gain = [each.value for each in thresholds], np.nan
    if len(labelled) in MAY_STOP_AT:
        earlier = archive_scores(fit_on_first_half(recipe, labelled, unlabelled), unlabelled, count)
        gain = gain_of_doubling(calibrated(archive, lines), cuts, earlier)
    model._read_once(tested.texts)  # only so that they are parsed once, and not by each model
    probabilities = calibrated(model.predict(tested.texts), lines)
    return {
        "labelled": len(labelled),
        "positives": labelled.labels.sum(axis=0),
        "last_gain": gain,
        "probabilities": probabilities,
        "decisions": probabilities >= cuts,
    }


def forecast_check(tested, run):
    """What the forecast at 200 labels says that 400 add to each AUC-PR, and what they do add."""
    everyone = np.ones(len(tested), dtype=bool)
    truth = Truth.of(tested, Split(1, np.zeros(len(tested), np.int8), everyone, ~everyone))
    by_size = dict(zip(run["size"], run["probabilities"], strict=True))
    points = []
    for size, positives in zip(run["size"], run["positives"], strict=True):
        if 0 < size <= 200:
            scored = ScoredRuns(truth, 200, [Run(0, 0, int(size), positives, by_size[size])])
            points.append(Evaluation.of(scored, f"n{size:05}", EvaluateSettings(resamples=200)))
    before, after = (auc_pr_by_name(tested.labels, by_size[n], tested.mask) for n in (200, 400))
    rows = []
    for at, curve in enumerate(list(study_curves("guided", points))[: len(tested.label_names)]):
        if not curve.forecast.refusal:
            promised, low, high = gain_band(curve.forecast, np.array([200.0]))[:, 0]
            gain = after[at] - before[at]
            rows.append((promised, gain, low <= gain <= high))
    means = np.mean(rows, axis=0) if rows else np.full(3, np.nan)
    names = ("promised_gain", "true_gain", "gains_inside")
    return {"forecasts": len(rows)} | dict(zip(names, means, strict=True))


def without_study(described, encoder, tested):
    labeler = DescriptionLabeler(Findings.parse(described, "findings"), encoder, tested.reports)
    output = labeler.apply(tested.reports)
    return {"probabilities": output.scores, "decisions": output.decisions == 1}


def kept(path, work):
    if not path.exists():
        write_arrays(path, work())
        print("Done:", path, flush=True)
    with np.load(path) as stored:
        return dict(stored)


def rows_of(options, folder, path):
    """One corpus's rows: one for each seed and size, and one for `label --findings`."""
    pool, tested, described = halves(path, options.tuning)
    folder, part = folder / name_of(path), "tuning" if options.tuning else "test"
    folder.mkdir(parents=True, exist_ok=True)
    recipe = STAGE.described_recipe(described, options.encoder, folder)

    def row(method, seed, size, *output):
        known = {"corpus": name_of(path), "method": method, "seed": seed, "size": size}
        return known | scores(tested, *output) | errors(tested, *output)

    rows = []
    for seed in range(options.seeds):
        run = kept(folder / f"{part}-{seed}.npz", partial(replay, recipe, pool, tested, seed))
        for at, size in enumerate(run["size"]):
            output = run["probabilities"][at], run["decisions"][at]
            own = {key: run[key][at] for key in ("labelled", "last_gain")}
            if size == 200 and 400 in run["labelled"]:
                own |= forecast_check(tested, run)
            rows.append(row("guided", seed, size, *output) | own)
    if not options.tuning:
        work = partial(without_study, described, recipe.settings.open_encoder(), tested)
        output = kept(folder / "findings.npz", work).values()
        rows.append(row("label --findings", 0, 0, *output) | {"labelled": 0})
    return pd.DataFrame(rows)


def gains_after_stop(table):
    """For each replay that stops, what the next round of labels then adds to the F1."""
    for (corpus, seed), rows in table.query("method == 'guided'").groupby(["corpus", "seed"]):
        stops = rows[list(map(should_stop, rows["labelled"], rows["last_gain"]))]
        if len(stops):
            stop = stops.iloc[0]
            later = rows[rows["size"] <= 2 * stop["size"]].iloc[-1]
            yield corpus, seed, stop["labelled"], later["labelled"], later["f1"] - stop["f1"]


def replace_rows(path, table, order):
    """The file's rows for other corpora stay."""
    if path.exists():
        earlier = pd.read_csv(path)
        table = pd.concat([earlier[~earlier["corpus"].isin(table["corpus"])], table])
    table.sort_values(order).round(4).to_csv(path, index=False)


def main(options, folder):
    with ProcessPoolExecutor(options.jobs) as workers:
        table = pd.concat(workers.map(partial(rows_of, options, folder), options.files))
    means = table.drop(columns="seed").groupby(["corpus", "method", "size"]).mean()
    print(means.round(3).to_string())
    stops = pd.DataFrame(gains_after_stop(table), columns=["corpus", "seed", "stop", "to", "gain"])
    print(stops.round(3).to_string(index=False))
    path = METRICS / ("tuning.csv" if options.tuning else "replays.csv")
    replace_rows(path, table, ["corpus", "method", "seed", "size"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--encoder", default=default_encoder())
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder; empty it after changing the model")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(arguments, Path(arguments.keep or temporary).resolve())
