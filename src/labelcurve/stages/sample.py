"""sample@SIZE: ten nested draws of the training pool."""

from labelcurve import layout
from labelcurve.corpus.corpus import Corpus
from labelcurve.corpus.sample import SampleSettings, draw_samples, save_draws
from labelcurve.corpus.split import Split
from labelcurve.stages.runtime import run_stage
from labelcurve.study.study import Study


def main(study: Study, size: str) -> None:
    corpus, split = Corpus.load(study / layout.CORPUS), Split.load(study / layout.SPLIT)
    draws = draw_samples(corpus, split, size, study.settings("sample", SampleSettings))
    save_draws(draws, study / layout.sample(size))


if __name__ == "__main__":
    run_stage(main)
