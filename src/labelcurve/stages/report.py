"""report: the page, the tables and the figures, drawn from the study's tables."""

import platform
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

from labelcurve import layout
from labelcurve.corpus.sample import SampleSettings
from labelcurve.corpus.split import SplitSettings
from labelcurve.scoring.bootstrap import EvaluateSettings
from labelcurve.settings import StrictSettings, parse_settings, read_params
from labelcurve.stages.runtime import run_stage
from labelcurve.storage import read_json
from labelcurve.study.grid import Grid

LIBRARIES = ("labelcurve", "numpy", "scipy", "pandas", "dvc")


class ReportSettings(StrictSettings):
    paper: bool = False  # set the paper's learning curves beside ours


def check_params(params: dict[str, Any]) -> None:
    parse_settings(ReportSettings, params.get("report"), "report")


def main() -> None:
    # `plan` imports this module for its check, and should not wait for matplotlib.
    from labelcurve.report.files import write_report
    from labelcurve.report.methods import Setup
    from labelcurve.report.results import Results

    params = read_params(layout.PARAMS)
    settings = parse_settings(ReportSettings, params.get("report"), "report")
    grid = parse_settings(Grid, params.get("grid"), "grid")
    sample = parse_settings(SampleSettings, params.get("sample"), "sample")
    evaluate = parse_settings(EvaluateSettings, params.get("evaluate"), "evaluate")
    records = [layout.run_record(*run) for run in product(grid.models, grid.sizes)]
    setup = Setup(
        root=Path(),
        split_seed=parse_settings(SplitSettings, params.get("split"), "split").seed,
        sample_seed=sample.seed,
        validation_share=sample.validation_share,
        resamples=evaluate.resamples,
        resample_seed=evaluate.seed,
        uncertain_is_present=evaluate.uncertain_is_present,
        models={model: params["models"][model] or {} for model in grid.models},
        run_records=[read_json(path) for path in records if path.exists()],
        installed={"python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
    )
    enabled = (params.get("simulate") or {}).get("enabled", False)
    simulated = parse_settings(bool, enabled, "simulate.enabled")
    write_report(Results.load(Path(), grid.models, simulated), setup, Path(), settings.paper)


if __name__ == "__main__":
    run_stage(main)
