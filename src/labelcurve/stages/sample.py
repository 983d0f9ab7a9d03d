"""sample@SIZE: ten nested draws of the training pool."""

from labelcurve import layout
from labelcurve.corpus.sample import SampleSettings, draw_samples, save_draws
from labelcurve.stages.runtime import run_stage
from labelcurve.study.study import Study


def main(study: Study, size: str) -> None:
    dataset, settings = study.dataset(), study.settings("sample", SampleSettings)
    save_draws(
        draw_samples(dataset.corpus, dataset.split, size, settings), study / layout.sample(size)
    )


if __name__ == "__main__":
    run_stage(main)
