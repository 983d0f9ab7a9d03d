"""A model with all the settings that its training needs."""

from dataclasses import dataclass, field
from pathlib import Path

from labelcurve.corpus.sample import SampleSettings
from labelcurve.models.classifier import Classifier, Context, ModelSettings, TrainingData, new_model


@dataclass(frozen=True)
class Recipe:
    model: str
    settings: ModelSettings
    sample: SampleSettings = field(default_factory=SampleSettings)
    device: str = "auto"

    def fit(self, data: TrainingData, seed: int = 0, checkpoints: Path | None = None) -> Classifier:
        classifier = new_model(self.model, self.settings)
        classifier.fit(data, Context(seed, self.device, checkpoints))
        return classifier
