"""Train the model to deploy, and its copies that give held-out predictions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labelcurve.corpus.corpus import Corpus, Flags, Rows
from labelcurve.corpus.sample import SampleSettings, draw_sample
from labelcurve.corpus.split import Split, patient_positions
from labelcurve.models.classifier import Classifier, Context, ModelSettings, TrainingData, new_model

FOLDS = 5


def outside_every_test(
    corpus: Corpus, split: Split, added: Corpus, pool: Corpus
) -> tuple[Corpus, Corpus]:
    """The labelled and the unlabelled reports that the deployed model may learn from."""
    frozen = set(corpus.take(np.flatnonzero(split.tested & ~split.trainable)).patients)
    labelled = corpus.take(np.flatnonzero(split.trainable)) + added
    labelled = labelled.take(np.flatnonzero([each not in frozen for each in labelled.patients]))
    keys = {report.key for report in added.reports}
    others = [each for each in pool.reports if each.patient not in frozen and each.key not in keys]
    return labelled, Corpus.unlabelled(others)


@dataclass(frozen=True)
class Recipe:
    model: str
    settings: ModelSettings
    sample: SampleSettings
    device: str = "auto"

    def fit(self, labelled: Corpus, unlabelled: Corpus) -> Classifier:
        """Picked reports only train: they would mislead early stopping."""
        at_random = chosen_at_random(labelled)
        draw = draw_sample(labelled, np.flatnonzero(at_random), len(labelled), 0, self.sample)
        training = np.concatenate([draw.training, np.flatnonzero(~at_random)])
        data = TrainingData(labelled.take(training), labelled.take(draw.validation), unlabelled)
        classifier = new_model(self.model, self.settings)
        classifier.fit(data, Context(device=self.device))
        return classifier

    def cross_fit(self, labelled: Corpus, unlabelled: Corpus) -> tuple[Rows, NDArray[np.float32]]:
        """Each report's fold, and its scores from a model that never saw its patient."""
        folds = (patient_positions(labelled.patients, "held out") * FOLDS).astype(np.intp)
        scores = np.zeros(labelled.labels.shape, dtype=np.float32)
        for fold in np.unique(folds):
            held = labelled.take(np.flatnonzero(folds == fold))
            patients = set(held.patients)
            unseen = Corpus.unlabelled([r for r in unlabelled.reports if r.patient not in patients])
            classifier = self.fit(labelled.take(np.flatnonzero(folds != fold)), unseen)
            scores[folds == fold] = classifier.predict(held.texts)
        return folds, scores


def chosen_at_random(corpus: Corpus) -> Flags:
    return np.array([report.chosen == "random" for report in corpus.reports], dtype=bool)
