"""What a model may see of a draw: never a test patient, never a label outside the sample."""

import numpy as np

from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.sample import Draw
from labelcurve.corpus.split import Split
from labelcurve.models.classifier import TrainingData


def training_data(
    corpus: Corpus, split: Split, fold: int, draw: Draw, pool: Corpus | None = None
) -> TrainingData:
    """The draw's labels. With a `pool`, also its text and that of the undrawn training reports."""
    training, validation = corpus.take(draw.training), corpus.take(draw.validation)
    if pool is None:
        return TrainingData(training, validation)
    undrawn = corpus.take(np.setdiff1d(split.pool_rows(fold), draw.rows))
    safe = pool.take(split.outside_test(corpus, pool, fold))
    return TrainingData(training, validation, Corpus.unlabelled(undrawn.reports + safe.reports))
