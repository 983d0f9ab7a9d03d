"""How often the 95% intervals hold the true score: `python benchmarks/coverage.py [STUDY]`.

The study's training pool stands in for all patients. Each simulated team draws its patients from
it and trains the linear model. A model's true score is its score on the whole pool.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from labelcurve.core import layout
from labelcurve.core.corpus import Corpus
from labelcurve.core.split import Split
from labelcurve.evaluation.bootstrap import EvaluateSettings, auc_pr_by_name, bootstrap
from labelcurve.evaluation.estimate import middle_95
from labelcurve.evaluation.scored_runs import Truth
from labelcurve.labelers.models.terms.logistic import fit_weights
from labelcurve.labelers.models.terms.vocabulary import TermSettings, Vocabulary, report_terms

REPORTS, FOLDS, SMALL = 800, 5, 200
FROZEN_TEST_SETS = (400, 2000)
POSITIVES = {"1-9": 1, "10-29": 10, "30+": 30}


class Population:
    def __init__(self, study):
        corpus = Corpus.load(study / layout.CORPUS)
        self.corpus = corpus.take(Split.load(study / layout.SPLIT).pool_rows(0))
        self.settings = TermSettings()
        terms = list(report_terms(self.corpus.texts, self.settings))
        patients = self.corpus.patients
        vocabulary = Vocabulary.shared_by(self.settings.min_patients, terms, patients)
        self.features = vocabulary.matrix(terms).astype(np.float32)
        rows = defaultdict(list)
        for row, patient in enumerate(patients):
            rows[patient].append(row)
        self.rows_by_patient = list(rows.values())

    def draw(self, reports, chance):
        """Rows of independently drawn patients, and each row's patient."""
        count = round(reports * len(self.rows_by_patient) / len(self.corpus))
        drawn = [self.rows_by_patient[n] for n in chance.choice(len(self.rows_by_patient), count)]
        return np.concatenate(drawn), np.repeat(np.arange(count), list(map(len, drawn)))

    def train(self, rows):
        """A new model's scores for every report of the population."""
        known = np.flatnonzero(self.features[rows].sum(axis=0) >= self.settings.min_patients)
        features = self.features[rows][:, known].astype(float)
        weights = fit_weights(features, self.corpus.labels[rows], self.corpus.mask[rows])
        terms = np.zeros((self.features.shape[1], len(weights.bias)), dtype=np.float32)
        terms[known] = weights.terms
        return self.features @ terms + weights.bias

    def true_scores(self, scores):
        return auc_pr_by_name(self.corpus.labels, scores, self.corpus.mask)

    def estimate(self, rows, patients, scores, folds):
        tested, one_set = self.corpus.take(rows), np.full(len(rows), "test")
        names = np.array(tested.label_names)
        truth = Truth(names, rows.astype(str), patients, one_set, folds, tested.labels, tested.mask)
        return bootstrap(truth, scores[None], EvaluateSettings())["test"]


def simulate(population, seed):
    """One team. By design: (estimate, true scores) at the small size and at the full one."""
    chance = np.random.default_rng(seed)
    rows, patients = population.draw(REPORTS, chance)
    folds = patients % FOLDS
    frozen = {count: population.draw(count, chance) for count in FROZEN_TEST_SETS}
    results = defaultdict(list)
    for size in (SMALL, None):
        models = np.array([population.train(rows[folds != fold][:size]) for fold in range(FOLDS)])
        true = np.array([population.true_scores(scores) for scores in models])
        for count, (tested, owners) in frozen.items():
            estimate = population.estimate(tested, owners, models[0, tested], np.zeros_like(owners))
            results[f"Frozen, {count:,} test reports"].append((estimate, true[0]))
        estimate = population.estimate(rows, patients, models[folds, rows], folds)
        results[f"{FOLDS} folds of {REPORTS} reports"].append((estimate, true.mean(axis=0)))
    return results


def outcomes(results):
    """For each interval: design, kind, covered, covered by plain percentiles, and width."""
    for design, ((small, small_true), (full, full_true)) in results.items():
        checks = [
            ("Score", small.interval(), small.replicates, small_true),
            ("Score", full.interval(), full.replicates, full_true),
            (
                "Difference",
                full.minus(small)[1:],
                full.replicates - small.replicates,
                full_true - small_true,
            ),
        ]
        for kind, (low, high), replicates, true in checks:
            # Macro is defined over the labels that have a test positive.
            true = np.append(true[:-1], true[:-2][full.positives[:-2] > 0].mean())
            plain_low, plain_high = middle_95(replicates[0])
            for column in np.flatnonzero(~np.isnan(low)):
                name = full.names[column]
                if name not in ("micro", "macro"):
                    bands = [b for b, least in POSITIVES.items() if full.positives[column] >= least]
                    name = f"label, {bands[-1]} positives"
                covered = low[column] <= true[column] <= high[column]
                plain = plain_low[column] <= true[column] <= plain_high[column]
                yield design, f"{kind}: {name}", covered, plain, high[column] - low[column]


def summary(intervals):
    if not intervals:
        return ""
    covered, plain, width = np.mean(intervals, axis=0)
    return f"{covered:.0%} ({plain:.0%}), {width:.2f}, {len(intervals)}"


def print_table(teams):
    cells = defaultdict(list)
    for results in teams:
        for design, kind, *outcome in outcomes(results):
            cells[kind, design].append(outcome)
    designs = list(teams[0])
    print(f"| Coverage (plain percentiles), mean width, intervals | {' | '.join(designs)} |")
    print("|---" * (1 + len(designs)) + "|")
    for kind in sorted({kind for kind, _ in cells}, reverse=True):
        shown = [summary(cells.get((kind, design))) for design in designs]
        print(f"| {kind} | {' | '.join(shown)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?", type=Path, default=Path())
    parser.add_argument("--teams", type=int, default=200)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        everyone = Population(arguments.study)
        print_table([simulate(everyone, seed) for seed in range(arguments.teams)])
