"""Descriptions beside SetFit and beside zero-shot entailment, on OpenI's test half.

    python benchmarks/descriptions_peers.py guided NLMCXR_reports.tgz
    python benchmarks/descriptions_peers.py setfit NLMCXR_reports.tgz    # pip install setfit
    python benchmarks/descriptions_peers.py entailment NLMCXR_reports.tgz

Times are CPU seconds, with loading each model and without importing the libraries.
`guided` and `setfit` learn from the same reports: studies/descriptions/metrics/picked.txt lists
100 in the order in which `guided` once picked them. The figures go to peers.json beside it.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import transformers
from descriptions import STAGE, halves, scores
from sklearn.metrics import average_precision_score

from labelcurve.core.corpus import Corpus
from labelcurve.core.findings import Findings
from labelcurve.labelers.descriptions.encoder import DEFAULT_ENCODER, open_encoder
from labelcurve.labelers.descriptions.labeler import DescriptionLabeler
from labelcurve.labelers.training.calibration import calibrated
from labelcurve.labelers.training.cross_fitting import archive_scores, cross_fit, fit_on_all
from labelcurve.labelers.training.held_out import HeldOut
from labelcurve.labelers.training.thresholds import Goal

ENTAILMENT, HYPOTHESIS = "facebook/bart-large-mnli", "The patient has {}."
POSITIVES, NEGATIVES = 6, 18  # of each finding, since the peer answers about one question a second
METRICS = Path(__file__).parents[1] / "studies/descriptions/metrics"
PICKED, FIGURES = METRICS / "picked.txt", METRICS / "peers.json"


def timed(name, work):
    started = time.process_time()
    print(f"{name}: macro AUC-PR {work():.3f} in {time.process_time() - started:.0f} s", flush=True)


def by_guided(labelled, unlabelled, tested, described, folder):
    """With cross-validation and thresholds, as in `run`, and with no vector cached."""
    recipe = STAGE.described_recipe(described, DEFAULT_ENCODER, folder)
    model = fit_on_all(recipe, labelled, unlabelled)
    archive = archive_scores(model, unlabelled, len(described))
    held_out = HeldOut(labelled, *cross_fit(recipe, labelled, unlabelled), archive)
    lines, thresholds = held_out.settle(Goal())
    probabilities = calibrated(model.predict(tested.texts), lines)
    return probabilities, probabilities >= [each.value for each in thresholds]


def by_setfit(labelled, unlabelled, tested, described, folder):
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    encoder = str(open_encoder(DEFAULT_ENCODER).folder)
    model = SetFitModel.from_pretrained(encoder, multi_target_strategy="one-vs-rest")
    quiet = {"report_to": "none", "save_strategy": "no", "output_dir": str(folder)}
    examples = {"text": labelled.texts, "label": labelled.labels.astype(int).tolist()}
    Trainer(model, TrainingArguments(**quiet), Dataset.from_dict(examples)).train()
    probabilities = np.asarray(model.predict_proba(tested.texts))
    return probabilities, probabilities >= 0.5  # as its `predict` decides


LEARNERS = {"guided": by_guided, "setfit": by_setfit}


def learn_and_label(name, count, pool, tested, described):
    picked = np.isin([report.id for report in pool.reports], PICKED.read_text().split()[:count])
    labelled = pool.take(np.flatnonzero(picked))
    unlabelled = Corpus.unlabelled(pool.take(np.flatnonzero(~picked)).reports)
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        output = LEARNERS[name](labelled, unlabelled, tested, described, Path(folder))
    figures = {"cpu_seconds": time.process_time() - started} | scores(tested, *output)
    rounded = {key: round(float(value), 4) for key, value in figures.items()}
    print(name, rounded)
    earlier = json.loads(FIGURES.read_text()) if FIGURES.exists() else {}
    figures = earlier | {f"{name}, {count} labels": rounded | {"threads": torch.get_num_threads()}}
    FIGURES.write_text(json.dumps(figures, indent=2, sort_keys=True) + "\n")


def beside_entailment(tested, described):
    """The peer answers one question a report, and ours all eight."""
    chance, samples = np.random.default_rng(0), []
    for present in tested.labels.T:
        rows = [chance.permutation(np.flatnonzero(each)) for each in (present, ~present)]
        samples.append(tested.take(np.append(rows[0][:POSITIVES], rows[1][:NEGATIVES])))

    def macro(score):
        pairs = ((each.labels[:, at], score(at, each)) for at, each in enumerate(samples))
        return np.mean([average_precision_score(*pair) for pair in pairs])

    def ours():
        labeler = DescriptionLabeler(
            Findings.parse(described, ""), open_encoder(DEFAULT_ENCODER), tested.reports
        )
        return macro(lambda column, sample: labeler.apply(sample.reports).scores[:, column])

    def peer():
        ask = transformers.pipeline("zero-shot-classification", ENTAILMENT, device="cpu")

        def score(column, sample):
            asked = [list(described.values())[column]]
            answers = ask(sample.texts, asked, hypothesis_template=HYPOTHESIS, multi_label=True)
            return [answer["scores"][0] for answer in answers]

        return macro(score)

    timed("label --findings", ours)
    timed(ENTAILMENT, peer)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=[*LEARNERS, "entailment"])
    parser.add_argument("archive", type=Path)
    parser.add_argument("--labels", type=int, default=100, choices=[40, 100])
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    assert transformers.BertModel and transformers.AutoTokenizer  # imported on first use
    pool, tested, descriptions = halves(options.archive, tuning=False)
    if options.peer == "entailment":
        beside_entailment(tested, descriptions)
    else:
        learn_and_label(options.peer, options.labels, pool, tested, descriptions)
