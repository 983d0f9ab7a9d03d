"""A study from no labels, in which known answers play the expert."""

import contextlib
import json
import runpy
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from labelcurve.annotation.ledger import Ledger
from labelcurve.core.answers import Answer
from labelcurve.core.findings import NO, YES, Findings
from labelcurve.core.study import Study
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.ingest.study_archive import pool_file
from labelcurve.pipeline.batches import Request, next_batch
from labelcurve.pipeline.scaffold import init_from_pool
from labelcurve.stages import crossfit, final, prepare

CURVE = Path(__file__).parents[1] / "studies/descriptions/curve.py"
TRAINING = (50, 50)


def known_answers(files, folder, kind=None):
    """The reports by id, with their answers as the ledger spells them. It writes the findings."""
    if len(files) == 1:
        corpus, described = runpy.run_path(str(CURVE))["openi"](files[0])
        (folder / "findings.yaml").write_text(json.dumps({"findings": described}))
        table = pd.DataFrame(np.where(corpus.labels, YES, NO), columns=corpus.label_names)
        table["id"], table["text"] = zip(*((r.id, r.raw) for r in corpus.reports), strict=True)
        return table.set_index("id")
    findings = {n: each for n, each in Findings.read(files[1]).items() if kind in (None, each.kind)}
    declared = {n: each.model_dump(exclude_defaults=True) for n, each in findings.items()}
    (folder / "findings.yaml").write_text(json.dumps({"findings": declared}))
    table = pd.read_csv(files[0], dtype=str).set_index("id")
    for name, finding in findings.items():
        spelled = {"1": YES, "0": NO}.get if finding.kind == "yes/no" else finding.read
        table[name] = table[name].map(spelled, na_action="ignore")
    return table


def read_batch(known, count, purpose, **options):
    """Hand out a batch and answer it. Returns the number of questions."""
    study = Study.open()
    next_batch(study, Request(pool_file(study, None), count, None, purpose, **options))
    ledger, answers = Ledger(study.root), []
    batch = ledger.stored().batches[-1]
    for report in ledger.reports_of(batch):
        for name in batch.asked_of(report.key):
            value, definition = known.loc[report.id, name], batch.definitions[name].definition
            value = None if pd.isna(value) else value
            answers.append(Answer(report.key, name, value, "", batch.name, definition=definition))
    ledger.record(answers)
    return len(answers)


def train():
    for stage in (prepare, crossfit, final):
        stage.main(Study.open())


def trained_study(known, folder):
    """After 100 picked labels. It is made unless `folder` has it already."""
    trained, started = folder / "trained", folder / "started"
    if not trained.exists():
        known["text"].to_csv(folder / "pool.csv")
        shutil.rmtree(started, ignore_errors=True)
        init_from_pool(started, ReportFile(path=folder / "pool.csv"), folder / "findings.yaml")
        with contextlib.chdir(started):
            for count in TRAINING:
                read_batch(known, count, "train")
            train()
        started.rename(trained)
    return trained


@contextlib.contextmanager
def command_line(parser):
    """Its arguments, and the folder to work in."""
    parser.add_argument("files", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--keep", type=Path, help="A folder that keeps the trained study.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (given.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        yield given, folder
