"""A model with all the settings that its training needs."""

from dataclasses import dataclass, field
from pathlib import Path

from labelcurve.corpus.sample import SampleSettings, reports_in
from labelcurve.corpus.split import Split
from labelcurve.models.classifier import Classifier, Context, ModelSettings, TrainingData, new_model


@dataclass(frozen=True)
class Recipe:
    model: str
    settings: ModelSettings
    sample: SampleSettings = field(default_factory=SampleSettings)
    device: str = "auto"

    def repeats(self, size: str, split: Split) -> int:
        return self.settings.repeats_at(reports_in(size, len(split.pool_rows(0))))

    def fit(self, data: TrainingData, seed: int = 0, checkpoints: Path | None = None) -> Classifier:
        classifier = new_model(self.model, self.settings)
        classifier.fit(data, Context(seed, self.device, checkpoints))
        return classifier
