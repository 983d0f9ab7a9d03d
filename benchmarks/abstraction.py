"""Choices and numbers in long reports: accuracy after 0, 20 and 100 picked labels.

    python benchmarks/abstraction.py FOLDER WORK [--sets NAME ...] [--labels N ...] [--publish]

FOLDER holds NAME.yaml, the findings, and NAME.csv.gz with `id`, `half` (pool or test), `text` and
a column a finding. The pool's answers play the expert, who is `unsure` where a cell is empty.
Batches come from `next` and `add`, and the model from the stages that `run` runs. The peer is a
bag of words on the same labels.

WORK keeps each study and its answers, so a second run does only what is missing. It holds report
text: keep it private. `--publish` writes the figures to benchmarks/results/abstraction.csv.
"""

import argparse
import contextlib
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from labelcurve.core import layout
from labelcurve.core.corpus import Report
from labelcurve.core.findings import UNSURE, Findings
from labelcurve.core.storage import write_text
from labelcurve.core.study import Study
from labelcurve.evaluation.final_accuracy import among_surest
from labelcurve.ingest.study_archive import pool_file
from labelcurve.labelers.descriptions.labeler import DescriptionLabeler
from labelcurve.labelers.model_folder import DeployedModel
from labelcurve.pipeline.batches import Request, add_labels, next_batch
from labelcurve.stages import crossfit, final, prepare

RESULTS = Path(__file__).parent / "results"
BATCHES = {100: [50, 50], 20: [20], 0: []}
PARAMS = """\
pool: {path: pool.csv}
sources: {}
models: {guided: {rules: null, encoder: words}}
final: {model: guided}
"""


def read_set(path):
    table = pd.read_csv(path.with_suffix(".csv.gz"), dtype=str)
    return Findings.read(path), table[table["half"] == "pool"], table[table["half"] == "test"]


def as_reports(table):
    return [Report(row.id, row.id, "", row.text, row.text) for row in table.itertuples()]


def trained(path, folder, batches):
    """The deployed model, and the rows of the pool that were labelled for it."""
    (findings, pool, _), labelled = read_set(path), []
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with contextlib.chdir(folder):
        pool[["id", "text"]].to_csv("pool.csv", index=False)
        shutil.copy(path, layout.FINDINGS)
        Path(layout.PARAMS).write_text(PARAMS)
        study = Study.open()
        for number, count in enumerate(batches):
            sheet = Path(f"batch-{number}.csv")
            next_batch(study, Request(pool_file(study, None), count, sheet))
            cells = pd.read_csv(sheet, dtype=str, keep_default_na=False)
            answers = pool.set_index("id").loc[cells["report_id"], list(findings)].fillna(UNSURE)
            cells[list(findings)] = answers.to_numpy()
            cells.to_csv(sheet, index=False)
            add_labels(study, sheet, "forms")
            labelled += list(cells["report_id"])
        for stage in (prepare, crossfit, final):
            stage.main(study)
        return DeployedModel.load(layout.FINAL), pool[pool["id"].isin(labelled)]


def bag_of_words(labelled, finding, name, texts):
    known = labelled.dropna(subset=name)
    model = make_pipeline(TfidfVectorizer(), LogisticRegression())
    answers = [finding.read(cell) for cell in known[name]]
    return model.fit(known["text"], answers).predict(texts) if len(set(answers)) > 1 else answers[0]


def answered(path, work, count):
    """A row for each test report and finding to which the set has an answer."""
    (findings, pool, test), tables = read_set(path), []
    if count:
        model, labelled = trained(path, work / f"{path.stem}-{count}", BATCHES[count])
    else:
        model = DescriptionLabeler(findings, None, as_reports(pool))
    predictions = model.apply(as_reports(test), evidence=count == max(BATCHES))
    for name, finding in findings.items():
        if finding.kind == "yes/no":
            continue
        own = predictions[name]
        table = test[["id"]].assign(kind=finding.kind, labels=count, set=path.stem, finding=name)
        table["truth"] = test[name].map(finding.read, na_action="ignore")
        table["answer"], table["probability"] = own.values(finding), own.scores
        table["bag"] = bag_of_words(labelled, finding, name, test["text"]) if count else None
        table["evidence"] = [each and each.quoted for each in own.evidence] or None
        tables.append(table.dropna(subset="truth"))
    return pd.concat(tables)


def scores(answers):
    right = (answers["truth"] == answers["answer"]).to_numpy()
    chances = answers["probability"].astype(float).to_numpy()
    bag = (answers["truth"] == answers["bag"]).mean() if answers["bag"].notna().any() else np.nan
    return pd.Series(
        {
            "n": len(right),
            "accuracy": right.mean(),
            "surest_70": among_surest(right, chances),
            "mean_probability": chances.mean(),
            "bag_of_words": bag,
        }
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sets", nargs="*", help="all by default")
    parser.add_argument("--labels", nargs="*", type=int, default=BATCHES, choices=BATCHES)
    parser.add_argument("--publish", action="store_true")
    arguments = parser.parse_args()
    paths, work = sorted(arguments.folder.resolve().glob("*.yaml")), arguments.work.resolve()
    tables = []
    for count in arguments.labels:
        for path in (path for path in paths if not arguments.sets or path.stem in arguments.sets):
            saved = work / f"{path.stem}-{count}.csv"
            if not saved.exists():
                write_text(saved, answered(path, work, count).to_csv(index=False))
                print(f"{path.stem}, {count} labels: done", flush=True)
            tables.append(pd.read_csv(saved, dtype=str))
    groups = pd.concat(tables).groupby(["kind", "labels", "set", "finding"], sort=False)
    results = groups.apply(scores).astype({"n": int})
    print(results.round(3).to_string())
    print(results.drop(columns="n").groupby(["kind", "labels"]).mean().round(3).to_string())
    if arguments.publish:
        write_text(RESULTS / "abstraction.csv", results.round(4).to_csv())


if __name__ == "__main__":
    main()
