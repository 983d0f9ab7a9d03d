"""plan: check every param before anything trains, and note the code and files of each model."""

import difflib
import importlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import StringConstraints

from labelcurve import layout
from labelcurve.corpus.sample import SampleSettings
from labelcurve.errors import UserError
from labelcurve.models.classifier import model_settings
from labelcurve.settings import parse_settings, read_params
from labelcurve.stages.runtime import run_stage
from labelcurve.storage import write_json
from labelcurve.study.fingerprint import code_hashes, model_fingerprint
from labelcurve.study.grid import Grid

CHECKED_STAGES = (
    *("fetch", "prepare", "rules", "evaluate", "collect"),
    *("forecast", "rounds", "simulate", "final", "report"),
)
KEYS = (
    *("fetch", "sources", "pool", "sections", "split", "sample", "grid", "models", "rules"),
    *("evaluate", "forecast", "final", "simulate", "report", "share_text", "device"),
)
RUNTIME = ["stages/runtime.py", "storage.py"]
RUNTIME_HASHES = layout.plan("runtime")
Device = Annotated[str, StringConstraints(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")]


def check_outline(params: dict[str, Any]) -> Grid:
    """Check what DVC needs to lay out the stages. It imports no model, so it is instant."""
    for key in params:
        if key not in KEYS:
            near = difflib.get_close_matches(str(key), KEYS, n=1)
            raise UserError(f"{key}: unknown key" + (f"; did you mean {near[0]}?" if near else ""))
    parse_settings(Device, params.get("device", "auto"), "device")
    parse_settings(bool, params.get("share_text", False), "share_text")
    grid = parse_settings(Grid, params.get("grid"), "grid")
    for section, names in (("models", grid.models), ("rules", grid.rules)):
        blocks = parse_settings(dict[str, Any], params.get(section), section)
        if missing := [name for name in names if name not in blocks]:
            raise UserError(
                f"grid.{section}: {', '.join(missing)} has no block under `{section}`, "
                f"which holds {', '.join(blocks) or 'nothing'}. Mend the name or add the block."
            )
    return grid


def _check_all(params: dict[str, Any]) -> None:
    checks: list[Callable[[], object]] = [
        partial(parse_settings, SampleSettings, params.get("sample"), "sample"),
        *(partial(model_settings, model, params["models"][model]) for model in _used(params)),
    ]
    for stage in CHECKED_STAGES:
        module = importlib.import_module(f"labelcurve.stages.{stage}")
        if hasattr(module, "check_params"):
            checks.append(partial(module.check_params, params))
    faults: list[str] = []
    for check in checks:
        try:
            check()
        except UserError as error:
            faults += str(error).splitlines()
    if faults:
        raise UserError("\n  ".join([f"{layout.PARAMS} needs mending:", *dict.fromkeys(faults)]))


def _used(params: dict[str, Any]) -> list[str]:
    """The grid's models and the final one. The others' libraries need not even load."""
    final = params.get("final")
    wanted = [*params["grid"]["models"], final.get("model") if isinstance(final, dict) else None]
    return [model for model in params["models"] if model in wanted]


def _already_trained(model: str, params: dict[str, Any], grid: Grid) -> bool:
    """If so, a machine that cannot reach the model's weights can still run the rest."""
    lock = Path("dvc.lock")
    stages = read_params(lock).get("stages", {}) if lock.exists() else {}
    wanted = {layout.PARAMS.name: {f"models.{model}": params["models"][model]}}
    return all(
        layout.predictions(model, size).exists()
        and stages.get(f"train@{model}-{size}", {}).get("params") == wanted
        for size in grid.sizes
    )


def main() -> None:
    params = read_params(layout.PARAMS)
    grid = check_outline(params)
    _check_all(params)
    write_json(RUNTIME_HASHES, {"code": code_hashes(RUNTIME)})
    for model in _used(params):
        settings = model_settings(model, params["models"][model])
        try:
            settings.check_ready()
        except UserError:
            if not _already_trained(model, params, grid):
                raise
        write_json(layout.plan(model), model_fingerprint(model, settings))


if __name__ == "__main__":
    run_stage(main)
