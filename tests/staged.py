"""Run a study's stages in this process, in the current folder."""

import json
from pathlib import Path

from labelcurve.core.study import Study
from labelcurve.output.report import files
from labelcurve.stages import (
    accuracy,
    agreement,
    collect,
    crossfit,
    evaluate,
    final,
    forecast,
    prepare,
    report,
    rounds,
    sample,
    train,
    verify,
)


def write_params(sources, sizes=("n00020", "p100"), **others):
    params = {
        "sources": sources,
        "pool": {"path": "pool.csv"},
        "grid": {"models": ["linear"], "sizes": sizes},
        "models": {"linear": {"repeats": 2}},
        "evaluate": {"resamples": 50},
        "final": {"model": "linear"},
    }
    Path("params.yaml").write_text(json.dumps(params | others))


def run_stages(monkeypatch):
    """Returns the results page. Figures are slow, and are left out."""
    monkeypatch.setattr(files, "_figures", lambda *_: ())
    prepare.main(study := Study.open())
    for size in study.value("grid.sizes"):
        sample.main(study, size)
        train.main(study, "linear", size)
    evaluate.main(study, "linear")
    for stage in (collect, rounds, crossfit, final, accuracy, agreement, verify, forecast, report):
        stage.main(study)
    return Path("report/index.html").read_text(encoding="utf-8")
