"""A whole learning curve in memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from labelcurve.core.dataset import Dataset
from labelcurve.core.findings import STATED, Findings
from labelcurve.core.sample import Draw, draw_samples
from labelcurve.core.sections import SectionSettings
from labelcurve.curves.training import train_draws
from labelcurve.evaluation.bootstrap import auc_pr_by_name, in_averages
from labelcurve.evaluation.estimate import AVERAGES
from labelcurve.evaluation.scored_runs import ScoredRuns
from labelcurve.labelers.mentions.combining import choice_chances
from labelcurve.labelers.mentions.training import fit_finder
from labelcurve.labelers.training.recipe import Recipe


def curve_scores(
    recipe: Recipe, dataset: Dataset, sizes: Iterable[str], findings: Findings | None = None
) -> pd.DataFrame:
    """By size and repeat: the AUC-PR of each label, and each choice's or number's accuracy."""
    corpus, rows = dataset.corpus, []
    findings = (findings or Findings()).covering(corpus.label_names)
    only_numbers = all(each.kind == "number" for each in findings.values())
    for size in sizes:
        repeats = recipe.repeats(size, dataset.split)
        draws = draw_samples(corpus, dataset.split, size, recipe.sample, repeats)
        runs = train_draws(recipe, dataset, draws)
        truth, averaged = runs.truth, in_averages(corpus.label_names)
        for repeat, scores in enumerate(() if only_numbers else runs.scores()):
            by_name = auc_pr_by_name(truth.labels, scores, truth.mask, averaged)
            for name, score in zip([*corpus.label_names, *AVERAGES], by_name, strict=True):
                if not name.endswith(f"={STATED}"):
                    rows.append((name, runs.n_labelled, repeat, score))
        if any(each.kind != "yes/no" for each in findings.values()):
            for name, repeat, accuracy in _accuracies(findings, dataset, draws, runs):
                rows.append((name, runs.n_labelled, repeat, accuracy))
    return pd.DataFrame(rows, columns=["curve", "n", "repeat", "score"])


def _accuracies(
    findings: Findings, dataset: Dataset, draws: Mapping[tuple[int, int], Draw], runs: ScoredRuns
) -> Iterator[tuple[str, int, float]]:
    """The finder and the classifier are weighed as they are before calibration."""
    corpus = dataset.corpus
    right: defaultdict[tuple[str, int], list[bool]] = defaultdict(list)
    for run in runs.runs:
        training = corpus.take(draws[run.fold, run.repeat].rows)
        tested = corpus.take(dataset.split.test_rows(run.fold))
        finder = fit_finder(findings, training, SectionSettings())
        others = choice_chances(findings, run.test_scores.astype(float))
        for name, found in finder.predict((each.raw for each in tested.reports), others).items():
            finding = findings[name]
            pairs = zip(tested.answers(name, finding), found.values(finding), strict=True)
            right[name, run.repeat] += [true == given for true, given in pairs if true is not None]
    for (name, repeat), own in right.items():
        yield name, repeat, float(np.mean(own)) if own else np.nan
