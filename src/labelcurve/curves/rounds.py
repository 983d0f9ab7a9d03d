"""What each labelling round added to the score, and the curve that the rounds give."""

from typing import Literal, NamedTuple

import numpy as np

from labelcurve.core.corpus import Corpus, Numbers, Report
from labelcurve.core.dataset import Dataset
from labelcurve.core.sample import Draw, draw_samples
from labelcurve.core.split import NO_FOLD, Split
from labelcurve.curves.rounds_curve import RoundsCurve
from labelcurve.curves.training import train_draws
from labelcurve.evaluation.bootstrap import EvaluateSettings
from labelcurve.evaluation.evaluation import Evaluation
from labelcurve.evaluation.scored_runs import Run, ScoredRuns, Truth
from labelcurve.evaluation.tables import Row
from labelcurve.labelers.training.cross_fitting import fit_on_all
from labelcurve.labelers.training.recipe import Recipe

HEADER = "test_set model round n_labelled n_picked label auc_pr low high gain gain_low gain_high"
LEAST_STEP = 1.2
PICKED_SIZES, FEWEST_LABELS = 4, 5


class Reads(NamedTuple):
    """Labelled reports that no model has trained on."""

    purpose: Literal["test", "verification"]
    corpus: Corpus
    weights: Numbers | None = None  # inversely as their chances of being drawn, if those differ


def score_rounds(
    recipe: Recipe, dataset: Dataset, added: Corpus, evaluate: EvaluateSettings
) -> tuple[list[Row], RoundsCurve]:
    """Round 0 repeats the curve's 100% exactly; each later one adds the next training batch."""
    batches = np.array([report.batch for report in added.reports])
    rows: list[Row] = []
    scored: list[Evaluation] = []
    for number, last_batch in enumerate([0, *np.unique(batches)]):
        so_far = added.take(np.flatnonzero(batches <= last_batch))
        # Where every label is a round's, all rounds read the same text, and so share that work.
        later = added.take(np.flatnonzero(batches > last_batch)).reports
        unlabelled = () if dataset.split.trainable.any() else later
        predictions, n_picked = _train_with(recipe, dataset, so_far, unlabelled)
        scored.append(Evaluation.of(predictions, "p100", evaluate))
        for test_set, estimate in scored[-1].estimates.items():
            gain = np.array(estimate.minus(scored[0].estimates[test_set]))
            gain *= 1 if number else np.nan
            scores = zip(estimate.names, estimate.auc_pr, *estimate.interval(), *gain, strict=True)
            for cells in scores:
                rows.append(
                    (test_set, recipe.model, number, predictions.n_labelled, n_picked, *cells)
                )
    return rows, RoundsCurve(recipe.model, "test", _spaced(scored[1:]), predictions)


def _spaced(evaluations: list[Evaluation]) -> list[Evaluation]:
    """The last, and earlier ones far enough apart to say something of their own."""
    kept = evaluations[-1:]
    for each in reversed(evaluations):
        if each.n_labelled * LEAST_STEP <= kept[0].n_labelled:
            kept.insert(0, each)
    return kept


def picked_curve(
    recipe: Recipe, labelled: Corpus, unlabelled: Corpus, reads: Reads, evaluate: EvaluateSettings
) -> RoundsCurve:
    """Train on the first eighth, quarter and half of the rounds' labels, and on them all."""
    order = np.argsort([report.batch for report in labelled.reports], kind="stable")
    tested = np.ones(len(reads.corpus), dtype=bool)
    truth = Truth.of(reads.corpus, Split(1, np.zeros(len(tested), np.int8), tested, ~tested))
    halved = {len(labelled) // 2**halvings for halvings in range(1, PICKED_SIZES)}
    evaluations = []
    for count in [*sorted(size for size in halved if size >= FEWEST_LABELS), len(labelled)]:
        own, later = labelled.take(np.sort(order[:count])), labelled.take(order[count:])
        model = fit_on_all(recipe, own, Corpus.unlabelled(unlabelled.reports + later.reports))
        run = Run(0, 0, count, own.labels.sum(axis=0), model.predict(reads.corpus.texts))
        predictions = ScoredRuns(truth, len(labelled), [run])
        evaluations.append(Evaluation.of(predictions, f"n{count:05}", evaluate, reads.weights))
    return RoundsCurve(recipe.model, reads.purpose, evaluations, predictions, reads.weights)


def _train_with(
    recipe: Recipe, dataset: Dataset, added: Corpus, unlabelled: tuple[Report, ...]
) -> tuple[ScoredRuns, int]:
    """Train each draw with `added`, less the patients that its fold tests. Count the picked too."""
    corpus, split = dataset.corpus, dataset.split
    padded = Split(
        split.folds,
        np.pad(split.fold, (0, len(added)), constant_values=NO_FOLD),
        np.pad(split.tested, (0, len(added))),
        np.pad(split.trainable, (0, len(added))),
    )
    given = {report.key for report in added.reports + unlabelled}
    pool = Corpus.unlabelled(
        [*(r for r in dataset.pool.reports if r.key not in given), *unlabelled]
    )
    draws, picked = (
        draw_samples(corpus, split, "p100", recipe.sample, recipe.repeats("p100", split)),
        [],
    )
    for (fold, repeat), draw in draws.items():
        allowed = split.outside_test(corpus, added, fold)
        draws[fold, repeat] = Draw(np.append(draw.training, len(corpus) + allowed), draw.validation)
        picked.append((~added.chosen_at_random[allowed]).sum())
    return train_draws(recipe, Dataset(corpus + added, padded, pool), draws), round(np.mean(picked))
