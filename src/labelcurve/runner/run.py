"""`labelcurve run`: bring the study in the current folder up to date."""

import os
import shutil
from pathlib import Path

from rich.console import Console

from labelcurve import layout
from labelcurve.report.results import read_results_table
from labelcurve.report.rule_fit import rule_warnings
from labelcurve.runner.dvc_adapter import open_record
from labelcurve.runner.effort import AUDIT, Effort, trained
from labelcurve.runner.local_runner import LocalRunner, visible_gpus
from labelcurve.runner.progress import RunDisplay
from labelcurve.runner.ray_runner import RayRunner
from labelcurve.runner.scheduler import Runner, Scheduler, affected
from labelcurve.settings import read_params
from labelcurve.stages.plan import check_outline
from labelcurve.storage import read_json
from labelcurve.study.pipeline import refresh_pipeline

MOST_DEFAULT_JOBS = 8  # each may take a few GB of memory


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_DEFAULT_JOBS)


def run_study(jobs: int | None = None, ray: str | None = None, gpu_share: float = 1.0) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    params = read_params(layout.PARAMS)
    grid = check_outline(params)

    def refresh() -> None:
        if not refresh_pipeline(Path(), params):
            console.print("dvc.yaml was edited, so it stays as it is. Delete it to get a new one.")

    with open_record(refresh, console.print) as record:
        if not record.stale_at_start:
            console.print("Everything is up to date.")
        else:
            _remove_partial_outputs()
            local = LocalRunner(jobs or default_jobs(), visible_gpus())
            training: Runner = RayRunner(ray, gpu_share) if ray else local
            effort = Effort(params)
            todo = affected(record.upstream, record.stale_at_start)
            display = RunDisplay(console, todo, grid.sizes, effort, local.slots)
            with display.bar:
                Scheduler(
                    record, effort.order, lambda s: training if trained(s) else local, display
                ).run()
    _print_answer(console)


def _remove_partial_outputs() -> None:
    """What killed stages left: copies of models, and of report text."""
    for leftover in list(Path("data").rglob(".partial-*")):
        if leftover.is_dir():
            shutil.rmtree(leftover, ignore_errors=True)
        else:
            leftover.unlink(missing_ok=True)


def _print_answer(console: Console) -> None:
    forecast = read_json(layout.METRICS / "forecast.json")
    rules = rule_warnings(read_results_table(layout.METRICS / "rules.csv"))
    for note in [*read_json(AUDIT)["warnings"], *rules, *forecast["caveats"]]:
        console.print(f"Note: {note}")
    console.print(f"\n{forecast['recommendation']}")
    console.print(f"\nThe results: {Path('report/index.html').resolve()}")
