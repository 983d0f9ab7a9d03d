"""report: the page, the tables and the figures, drawn from the study's tables."""

import platform
from importlib.metadata import version
from itertools import product

from labelcurve import layout
from labelcurve.corpus.findings import Findings
from labelcurve.corpus.sample import SampleSettings
from labelcurve.corpus.split import SplitSettings
from labelcurve.report.files import REPORT, write_report
from labelcurve.report.methods import Setup
from labelcurve.report.page import render_overview
from labelcurve.report.results import ModelResults, Results
from labelcurve.report.settings import ReportSettings
from labelcurve.scoring.bootstrap import EvaluateSettings
from labelcurve.stages.runtime import stage
from labelcurve.storage import read_json, write_text
from labelcurve.study.outline import Grid, has_sources
from labelcurve.study.study import Study

LIBRARIES = ("labelcurve", "numpy", "scipy", "pandas", "dvc")


@stage
def main(study: Study) -> None:
    path = study / layout.FINDINGS
    findings = Findings.read(path) if path.exists() else Findings()
    if not has_sources(study):
        page = render_overview(ModelResults.read(study.root), study.value("final.model"), findings)
        write_text(study / REPORT / "index.html", page)
        return
    grid = study.settings("grid", Grid)
    records = [study / layout.run_record(*run) for run in product(grid.models, grid.sizes)]
    setup = Setup(
        root=study.root,
        split_seed=study.settings("split", SplitSettings).seed,
        sample=study.settings("sample", SampleSettings),
        evaluate=study.settings("evaluate", EvaluateSettings),
        models={model: study.params["models"][model] or {} for model in grid.models},
        run_records=[read_json(path) for path in records if path.exists()],
        installed={"python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
        findings=findings,
    )
    results = Results.load(study.root, grid.models, study.value("simulate.enabled") is True)
    write_report(results, setup, study.root, study.settings("report", ReportSettings).paper)
