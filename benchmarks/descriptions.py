"""Macro AUC-PR from descriptions alone, and from `guided` as labels are picked 20 at a time.

    python benchmarks/descriptions.py NLMCXR_reports.tgz FINDINGS.csv
    python benchmarks/descriptions.py medical_tc_test.csv
    python benchmarks/descriptions.py 2007ChallengeTrainData.xml

FINDINGS.csv has `name`, `description` and `mesh_pattern`, a regular expression for OpenI's own
MeSH terms in lower case. The second file is of the Medical Abstracts corpus, as in choices.py,
and the third of the CMC 2007 challenge (Pestian et al.), whose codes rest on the history too.
`--tuning` leaves the test half alone, and scores on a third of the training half.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from defusedxml import ElementTree
from sklearn.metrics import average_precision_score

from labelcurve.annotation.picking import pick_unread, shuffled
from labelcurve.corpus.corpus import Corpus, Report
from labelcurve.corpus.findings import Findings
from labelcurve.corpus.sections import SectionSettings, clean
from labelcurve.corpus.split import patient_positions
from labelcurve.experiments.recipe import Recipe
from labelcurve.labelers.descriptions.encoder import default_encoder
from labelcurve.labelers.descriptions.labeler import DescriptionLabeler
from labelcurve.labelers.rules.starter import starter_rules
from labelcurve.models.classifier import TrainingData, model_settings
from labelcurve.readers.collections.openi import MEMBER
from labelcurve.readers.tables.archives import read_members

ABSTRACTS = {
    "neoplasms": "cancer, a tumor or another neoplasm",
    "digestive": "a disease of the digestive system: stomach, bowel, liver or pancreas",
    "nervous": "a disease of the nervous system: brain, spinal cord or nerves",
    "cardiovascular": "a disease of the heart or the blood vessels",
    "general": "a general pathological condition, such as infection, pain or inflammation",
}
CODES = {
    "786.2": ("cough", "a cough"),
    "780.6": ("fever", "a fever"),
    "599.0": ("urinary_tract_infection", "a urinary tract infection (UTI)"),
    "593.70": ("vesicoureteral_reflux", "vesicoureteral reflux"),
    "591": ("hydronephrosis", "hydronephrosis: dilation of the kidney's collecting system"),
    "486": ("pneumonia", "pneumonia"),
    "596.54": ("neurogenic_bladder", "a neurogenic bladder"),
    "786.07": ("wheezing", "wheezing"),
}


def corpus_of(rows, descriptions):
    sections = SectionSettings()
    reports = tuple(Report(name, name, "", raw, clean(raw, sections)) for name, raw, _ in rows)
    cells = np.array([row[2] for row in rows])
    return Corpus(reports, tuple(descriptions), cells, np.ones_like(cells)), descriptions


def openi(archive, findings):
    table, rows = pd.read_csv(findings), []
    for name, xml in sorted(read_members(archive, MEMBER)):
        root = ElementTree.fromstring(xml)
        parts = [
            p for p in root.iter("AbstractText") if p.get("Label") in ("FINDINGS", "IMPRESSION")
        ]
        raw = "\n".join(f"{part.get('Label')}: {part.text}" for part in parts if part.text)
        terms = [term.text.lower() for term in root.findall("MeSH/major")]
        if raw and "no indexing" not in terms:
            cells = [any(re.search(p, term) for term in terms) for p in table.mesh_pattern]
            rows.append((f"CXR{Path(name).stem}", raw, cells))
    return corpus_of(rows, dict(zip(table.name, table.description, strict=True)))


def abstracts(path):
    pairs = pd.read_csv(path)[["medical_abstract", "condition_label"]].values
    rows = [(text, text, np.arange(len(ABSTRACTS)) == code - 1) for text, code in pairs]
    return corpus_of(rows, ABSTRACTS)


def challenge(path):
    rows = []
    for report in ElementTree.parse(path).iter("doc"):
        codes = [code.text for code in report.findall("*/code[@origin='CMC_MAJORITY']")]
        raw = "\n\n".join(part.text for part in report.iter("text"))
        rows.append((report.get("id"), raw, [code in codes for code in CODES]))
    return corpus_of(rows, dict(CODES.values()))


def main(options, folder):
    read = {".csv": abstracts, ".xml": challenge}.get(options.files[0].suffix, openi)
    corpus, described = read(*options.files)
    position = patient_positions(corpus.patients, "split 0")
    low, cut = (0.5, 2 / 3) if options.tuning else (0, 0.5)
    pool = corpus.take(np.flatnonzero(position >= cut))
    tested = corpus.take(np.flatnonzero((position >= low) & (position < cut)))
    print(f"{len(pool):,} reports train and {len(tested):,} test")
    findings = Findings.parse(described, "findings")
    (folder / "findings.yaml").write_text(json.dumps({"findings": described}))
    (folder / "starter.yaml").write_text(starter_rules(findings))
    guided = {"rules": str(folder / "starter.yaml"), "encoder": options.encoder}
    recipes = {
        "linear": Recipe("linear", model_settings("linear", {})),
        "rules only": Recipe("guided", model_settings("guided", guided, folder / "undescribed")),
        "described": Recipe("guided", model_settings("guided", guided, folder)),
    }
    row_of = {report.key: row for row, report in enumerate(pool.reports)}

    def score(probabilities):
        return average_precision_score(tested.labels, probabilities)

    def labelled(reports):
        return pool.take(np.array([row_of[report.key] for report in reports], dtype=int))

    def fitted(recipe, reports):
        others = Corpus.unlabelled([r for r in pool.reports if r not in reports])
        return recipe.fit(TrainingData(labelled(reports), labelled([]), others))

    def picked(recipe, seed):
        reports = []
        for batch in range(5):
            predict = fitted(recipe, reports).predict
            reports += pick_unread(pool.reports, predict, labelled(reports), 20, f"{seed} {batch}")
        return reports

    def show(name, labels, draws):
        scores = [score(fitted(recipes[name], each).predict(tested.texts)) for each in draws]
        spread = f"({min(scores):.3f} to {max(scores):.3f})"
        print(f"{name:12}{labels:>12}  {np.mean(scores):.3f} {spread}", flush=True)

    seeds = range(options.seeds)
    for name in ("described", "rules only"):
        show(name, "0", [[]])
        show(name, "100 picked", [picked(recipes[name], seed) for seed in seeds])
    for name in recipes:
        for size in (100, 300):
            show(name, f"{size} random", [shuffled(pool.reports, str(s))[:size] for s in seeds])
        show(name, "all", [pool.reports])
    for name, encoder in {
        "words": None,
        "encoder": recipes["described"].settings.open_encoder(),
    }.items():
        output = DescriptionLabeler(findings, encoder).apply(tested.reports)
        print(f"label --findings, {name}: {score(output.scores):.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--encoder", default=default_encoder())
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder in which the embeddings are kept")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(arguments, arguments.keep or Path(temporary))
