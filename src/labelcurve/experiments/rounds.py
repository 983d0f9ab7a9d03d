"""What each labelling round added to the score, on the curve's own test reports."""

from collections.abc import Iterator

import numpy as np

from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.sample import Draw, draw_samples
from labelcurve.corpus.split import NO_FOLD, Split
from labelcurve.experiments.dataset import Dataset
from labelcurve.experiments.recipe import Recipe
from labelcurve.experiments.training import train_draws
from labelcurve.scoring.bootstrap import EvaluateSettings, bootstrap
from labelcurve.scoring.estimate import Estimate
from labelcurve.scoring.predictions import Predictions
from labelcurve.scoring.tables import Row

HEADER = "test_set model round n_labelled n_picked label auc_pr low high gain gain_low gain_high"


def round_rows(
    recipe: Recipe, dataset: Dataset, added: Corpus, evaluate: EvaluateSettings
) -> Iterator[Row]:
    """Round 0 repeats the curve's 100% exactly; each later one adds the next training batch."""
    batches = np.array([report.batch for report in added.reports])
    before: dict[str, Estimate] = {}
    for number, last_batch in enumerate([0, *np.unique(batches)]):
        so_far = added.take(np.flatnonzero(batches <= last_batch))
        predictions, n_picked = _train_with(recipe, dataset, so_far)
        estimates = bootstrap(predictions.truth, predictions.scores(), evaluate)
        before = before or estimates
        for test_set, estimate in estimates.items():
            gain = np.array(estimate.minus(before[test_set])) * (1 if number else np.nan)
            scores = zip(estimate.names, estimate.auc_pr, *estimate.interval(), *gain, strict=True)
            for cells in scores:
                yield test_set, recipe.model, number, predictions.n_labelled, n_picked, *cells


def _train_with(recipe: Recipe, dataset: Dataset, added: Corpus) -> tuple[Predictions, int]:
    """Train each draw with `added`, less the patients that its fold tests. Count the picked too."""
    corpus, split = dataset.corpus, dataset.split
    padded = Split(
        split.folds,
        np.pad(split.fold, (0, len(added)), constant_values=NO_FOLD),
        np.pad(split.tested, (0, len(added))),
        np.pad(split.trainable, (0, len(added))),
    )
    now_labelled = {report.key for report in added.reports}
    pool = Corpus.unlabelled([r for r in dataset.pool.reports if r.key not in now_labelled])
    draws, picked = draw_samples(corpus, split, "p100", recipe.sample, recipe.settings.repeats), []
    for (fold, repeat), draw in draws.items():
        allowed = split.outside_test(corpus, added, fold)
        draws[fold, repeat] = Draw(np.append(draw.training, len(corpus) + allowed), draw.validation)
        picked.append((~added.chosen_at_random[allowed]).sum())
    return train_draws(recipe, Dataset(corpus + added, padded, pool), draws), round(np.mean(picked))
