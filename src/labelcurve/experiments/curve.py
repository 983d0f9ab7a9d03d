"""One training of a model on a draw, and its predictions for the reports that the fold tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.sample import DRAWS, Draw
from labelcurve.corpus.split import Split
from labelcurve.experiments.training_data import training_data
from labelcurve.models.classifier import Classifier, Context, ModelSettings, new_model
from labelcurve.scoring.predictions import Predictions, Run, Truth


@dataclass(frozen=True)
class Trainer:
    model: str
    settings: ModelSettings
    corpus: Corpus
    split: Split
    pool: Corpus
    device: str = "auto"

    def train(
        self, fold: int, repeat: int, draw: Draw, checkpoints: Path | None = None
    ) -> tuple[Classifier, Run]:
        pool = self.pool if self.settings.reads_unlabelled else None
        data = training_data(self.corpus, self.split, fold, draw, pool)
        classifier = new_model(self.model, self.settings)
        classifier.fit(data, Context(fold * DRAWS + repeat, self.device, checkpoints))
        tested = self.corpus.take(self.split.test_rows(fold))
        scores = classifier.predict(tested.texts + data.validation.texts)
        return classifier, Run(
            fold=fold,
            repeat=repeat,
            n_labelled=len(draw.rows),
            positives=self.corpus.labels[draw.rows].sum(axis=0),
            test_scores=scores[: len(tested)],
            validation_keys=np.array([report.key for report in data.validation.reports]),
            validation_scores=scores[len(tested) :],
        )

    def predictions(self, runs: Sequence[Run]) -> Predictions:
        pools = [len(self.split.pool_rows(fold)) for fold in range(self.split.folds)]
        return Predictions(Truth.of(self.corpus, self.split), float(np.mean(pools)), runs)
