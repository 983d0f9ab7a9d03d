"""sample@SIZE: ten nested draws of the training pool."""

from labelcurve import layout
from labelcurve.corpus.sample import SampleSettings, draw_samples, save_draws
from labelcurve.stages.runtime import stage
from labelcurve.study.study import Study


@stage
def main(study: Study, size: str) -> None:
    dataset, settings = study.dataset(), study.settings("sample", SampleSettings)
    draws = draw_samples(dataset.corpus, dataset.split, size, settings)
    save_draws(draws, study / layout.sample(size))
