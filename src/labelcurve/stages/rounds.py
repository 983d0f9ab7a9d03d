"""rounds: what each labelling round added to the score, on the curve's own test reports."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from labelcurve import layout
from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.sample import Draw, SampleSettings, draw_samples
from labelcurve.corpus.split import NO_FOLD, Split
from labelcurve.experiments.curve import Trainer
from labelcurve.models.classifier import model_settings
from labelcurve.scoring.bootstrap import EvaluateSettings, bootstrap
from labelcurve.scoring.estimate import Estimate
from labelcurve.scoring.predictions import Predictions
from labelcurve.scoring.tables import Row, table, write_table
from labelcurve.settings import read_params
from labelcurve.stages.runtime import run_stage, settings_at

HEADER = "test_set model round n_labelled n_picked label auc_pr low high gain gain_low gain_high"


def main() -> None:
    added = Corpus.load(layout.ADDED)
    rows: Iterator[Row] = iter(())
    if len(added):
        params = read_params(layout.PARAMS)
        model = params["final"]["model"]
        settings = model_settings(model, params["models"].get(model))
        pool = Corpus.load(layout.POOL) if settings.reads_unlabelled else Corpus.unlabelled([])
        corpus, split = Corpus.load(layout.CORPUS), Split.load(layout.SPLIT)
        trainer = Trainer(model, settings, corpus, split, pool, params.get("device", "auto"))
        sample = settings_at("sample", SampleSettings)
        rows = round_rows(trainer, added, sample, settings_at("evaluate", EvaluateSettings))
    write_table(table(rows, HEADER), layout.METRICS / "rounds.csv")


def round_rows(
    trainer: Trainer, added: Corpus, sample: SampleSettings, evaluate: EvaluateSettings
) -> Iterator[Row]:
    """Round 0 repeats the curve's 100% exactly; each later one adds the next training batch."""
    draws = draw_samples(trainer.corpus, trainer.split, "p100", sample, trainer.settings.repeats)
    batches = np.array([report.batch for report in added.reports])
    before: dict[str, Estimate] = {}
    for number, last_batch in enumerate([0, *np.unique(batches)]):
        so_far = added.take(np.flatnonzero(batches <= last_batch))
        predictions, n_picked = _train_with(trainer, draws, so_far)
        n_labelled = round(np.mean([run.n_labelled for run in predictions.runs]))
        estimates = bootstrap(predictions.truth, predictions.scores(), evaluate)
        before = before or estimates
        for test_set, estimate in estimates.items():
            gain = np.array(estimate.minus(before[test_set])) * (1 if number else np.nan)
            for cells in zip(
                estimate.names, estimate.auc_pr, *estimate.interval(), *gain, strict=True
            ):
                yield test_set, trainer.model, number, n_labelled, n_picked, *cells


def _train_with(
    trainer: Trainer, draws: dict[tuple[int, int], Draw], added: Corpus
) -> tuple[Predictions, int]:
    """Train each draw with `added`, less the patients that its fold tests. Count the picked too."""
    corpus, split = trainer.corpus, trainer.split
    padded = Split(
        split.folds,
        np.pad(split.fold, (0, len(added)), constant_values=NO_FOLD),
        np.pad(split.tested, (0, len(added))),
        np.pad(split.trainable, (0, len(added))),
    )
    now_labelled = {report.key for report in added.reports}
    pool = Corpus.unlabelled([r for r in trainer.pool.reports if r.key not in now_labelled])
    trainer = replace(trainer, corpus=corpus + added, split=padded, pool=pool)
    runs, picked = [], []
    for (fold, repeat), draw in draws.items():
        allowed = split.outside_test(corpus, added, fold)
        grown = Draw(np.concatenate([draw.training, len(corpus) + allowed]), draw.validation)
        runs.append(trainer.train(fold, repeat, grown)[1])
        picked.append(sum(added.reports[row].chosen == "picked" for row in allowed))
    return trainer.predictions(runs), round(np.mean(picked))


if __name__ == "__main__":
    run_stage(main)
