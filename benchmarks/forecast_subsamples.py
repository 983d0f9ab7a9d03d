"""How accurate is a forecast from 800 labelled reports for 1,600 and 4,000?

    python benchmarks/forecast_subsamples.py STUDY [--teams 12]

Each team draws 800 reports from the study's training pool and runs what `labelcurve init` sets
up: `linear`, five folds, five repeats, sizes 50, 100, 200, 400 and all. It then labels on, and
the study's frozen test set, which no team has seen, gives the score that it really gets.
"""

import argparse
from itertools import product
from pathlib import Path

import pandas as pd

from labelcurve import layout
from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.sample import SampleSettings, draw_sample, draw_samples
from labelcurve.corpus.split import Split, SplitSettings, split_corpus
from labelcurve.experiments.dataset import Dataset
from labelcurve.experiments.recipe import Recipe
from labelcurve.experiments.training import train_draws
from labelcurve.forecast.study_curves import study_curves
from labelcurve.forecast.verdicts import score_at
from labelcurve.models.classifier import model_settings
from labelcurve.scoring.bootstrap import EvaluateSettings, auc_pr_by_name
from labelcurve.scoring.estimate import AVERAGES
from labelcurve.scoring.evaluation import Evaluation

OWNED, LATER = 800, (1600, 4000)
SIZES = ("n00050", "n00100", "n00200", "n00400", "p100")
REPEATS = 5
LINEAR = Recipe("linear", model_settings("linear", {}))


def team_curves(owned):
    policies = {report.source: 0.2 for report in owned.reports}
    split = split_corpus(owned, policies, SplitSettings(folds=5))
    evaluations = []
    for size in SIZES:
        draws = draw_samples(owned, split, size, SampleSettings(), REPEATS)
        predictions = train_draws(LINEAR, Dataset(owned, split), draws)
        evaluations.append(Evaluation.of(predictions, size, EvaluateSettings()))
    return list(study_curves("linear", evaluations))


def team_results(corpus, split, team):
    def draw(count):
        return draw_sample(corpus, split.pool_rows(0), count, team, SampleSettings(seed=1))

    curves = team_curves(corpus.take(draw(OWNED).rows))
    tested = corpus.take(split.test_rows(0))
    for n in LATER:
        [run] = train_draws(LINEAR, Dataset(corpus, split), {(0, 0): draw(n)}).runs
        truths = auc_pr_by_name(tested.labels, run.test_scores, tested.mask)
        for curve, truth in zip(curves, truths, strict=True):
            kind = curve.label if curve.label in AVERAGES else "labels"
            today = curve.forecast.curve.scores[-1] if curve.forecast.paths else None
            yield {
                "kind": kind,
                "truth": truth,
                "today": today,
                **vars(score_at(curve.forecast, n)),
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", nargs="?", type=Path, default=Path())
    parser.add_argument("--teams", type=int, default=12)
    options = parser.parse_args()
    corpus = Corpus.load(options.study / layout.CORPUS)
    split = Split.load(options.study / layout.SPLIT)
    if len(split.pool_rows(0)) < max(LATER):
        parser.error(f"the study's training pool must hold {max(LATER):,} reports")
    results = pd.DataFrame(
        row for team in range(options.teams) for row in team_results(corpus, split, team)
    )
    results["inside"] = results.truth.between(results.low, results.high)
    print(
        "| Curves | Forecast to | Count | Refused | Inside | Width | Error | No more gain "
        "| Inside, of the refused |\n|---|" + "--:|" * 8
    )
    for kind, n in product((*AVERAGES, "labels"), LATER):
        group = results[(results.kind == kind) & (results.n == n)]
        given, refused = group[group.reliable], group[~group.reliable]
        row = (
            f"| {kind} | {n:,} | {len(group)} | {len(refused) / len(group):.0%} "
            f"| {given.inside.sum()} of {len(given)} | {(given.high - given.low).mean():.3f} "
            f"| {(given.score - given.truth).abs().mean():.3f} "
            f"| {(given.today - given.truth).abs().mean():.3f} "
            f"| {refused.inside.sum()} of {len(refused)} |"
        )
        print(row.replace("nan", "-"))


if __name__ == "__main__":
    main()
