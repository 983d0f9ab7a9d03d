"""A finding with five choices, against scikit-learn's multinomial regression on TF-IDF.

    python benchmarks/choices.py medical_tc_test.csv [--tuning]

The file is of the Medical Abstracts corpus (Schopf, Braun and Matthes; CC BY-SA 3.0), from
github.com/sebischair/Medical-Abstracts-TC-Corpus. `--tuning` leaves the test half alone, and
scores on a quarter of the training half.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from labelcurve.core.corpus import Corpus, Report
from labelcurve.core.findings import Finding, Findings
from labelcurve.core.sections import SectionSettings, clean
from labelcurve.core.split import patient_positions
from labelcurve.evaluation.final_model import blended_finder, settle
from labelcurve.labelers.mentions.training import cross_fit_finder
from labelcurve.labelers.model_folder import DeployedModel
from labelcurve.labelers.models.classifier import model_settings
from labelcurve.labelers.rules.starter import starter_rules
from labelcurve.labelers.training.cross_fitting import cross_fit, fit_on_all
from labelcurve.labelers.training.held_out import HeldOut
from labelcurve.labelers.training.recipe import Recipe
from labelcurve.labelers.training.thresholds import Goal

CLASSES = ("neoplasms", "digestive", "nervous", "cardiovascular", "general")
FINDINGS = Findings({"condition": Finding(choices=CLASSES)})


def deployed(name, settings, training):
    """As the stages `crossfit` and `final` make it."""
    sections, nothing = SectionSettings(), Corpus.unlabelled([])
    reports = tuple(Report("", t, "abstracts", t, clean(t, sections)) for t in training.text)
    cells = np.array([FINDINGS["condition"].cells(each) for each in training.condition])
    corpus = Corpus(reports, FINDINGS.columns, cells, np.ones_like(cells))
    recipe = Recipe(name, model_settings(name, settings))
    held_out = HeldOut(corpus, *cross_fit(recipe, corpus, nothing))
    lines, thresholds = settle(held_out, Goal(), FINDINGS)
    finder, options = cross_fit_finder(FINDINGS, corpus, held_out.folds, sections)
    finder, _ = blended_finder(finder, options, held_out, lines)
    classifier = fit_on_all(recipe, corpus, nothing)
    return DeployedModel(name, classifier, sections, FINDINGS, lines, thresholds, finder)


def main(path, tuning):
    table = pd.read_csv(path).rename(columns={"medical_abstract": "text"})
    table["condition"] = [CLASSES[code - 1] for code in table.condition_label]
    position = patient_positions(list(table.text), "choices")  # equal texts fall on one side
    training, tested = table[position < 0.5], table[position >= 0.5]
    if tuning:
        training, tested = table[position < 0.375], table[(position >= 0.375) & (position < 0.5)]
    print(f"{len(training):,} abstracts train and {len(tested):,} test")

    for c in (1, 10):  # its default, and the better value on the training half
        peer = make_pipeline(TfidfVectorizer(), LogisticRegression(C=c, max_iter=1000))
        peer.fit(training.text, training.condition)
        peer_right = peer.predict(tested.text) == tested.condition
        print(f"scikit-learn, C={c}: accuracy {peer_right.mean():.3f}")
    with tempfile.TemporaryDirectory() as folder:
        rules = Path(folder, "starter.yaml")
        rules.write_text(starter_rules("findings.yaml", FINDINGS), encoding="utf-8")
        for name, settings in {"linear": {}, "guided": {"rules": str(rules)}}.items():
            chosen = deployed(name, settings, training).predict(tested.text).condition
            right = chosen == tested.condition
            gain = right.astype(int) - peer_right
            print(
                f"{name}: accuracy {right.mean():.3f}, "
                f"difference from C=10 {gain.mean():+.3f} ± {1.96 * gain.sem():.3f} (95%)",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1], "--tuning" in sys.argv)
