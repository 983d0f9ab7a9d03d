"""The params that decide which stages a study has: its models, sizes and rule labelers."""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, StringConstraints

from labelcurve.corpus.sample import check_size
from labelcurve.errors import UserError
from labelcurve.settings import StrictSettings, parse_settings, unknown_key
from labelcurve.study.study import Study

KEYS = (
    *("fetch", "sources", "pool", "sections", "split", "sample", "grid", "models", "rules"),
    *("evaluate", "forecast", "final", "verify", "simulate", "report", "share_text", "device"),
)


def _distinct(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise ValueError("each entry may appear only once")
    return names


# These names become parts of stage names, paths and commands.
Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]
Size = Annotated[str, AfterValidator(check_size)]
Device = Annotated[str, StringConstraints(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")]


class Grid(StrictSettings):
    models: Annotated[list[Name], Field(min_length=1), AfterValidator(_distinct)]
    sizes: Annotated[list[Size], Field(min_length=1), AfterValidator(_distinct)]
    rules: Annotated[list[Name], AfterValidator(_distinct)] = Field(default_factory=list)


def has_sources(study: Study) -> bool:
    """If not, every label comes from a batch. There is then a model, but no learning curve."""
    return study.value("sources") != {}


def check_outline(study: Study) -> Grid:
    """Check what DVC needs to lay out the stages. It imports no model, so it is instant."""
    for key in study.params:
        if key not in KEYS:
            raise UserError(f"{key}: {unknown_key(key, KEYS)}")
    parse_settings(Device, study.params.get("device", "auto"), "device")
    parse_settings(bool, study.params.get("share_text", False), "share_text")
    grid = study.settings("grid", Grid)
    for section, names in (("models", grid.models), ("rules", grid.rules)):
        blocks = study.settings(section, dict[str, Any])
        if missing := [name for name in names if name not in blocks]:
            raise UserError(
                f"grid.{section}: {', '.join(missing)} has no block under `{section}`, "
                f"which holds {', '.join(blocks) or 'nothing'}. Correct the name or add the block."
            )
    return grid


def keep_only(paths: Collection[Path], folder: Path, pattern: str = "*") -> None:
    """Delete what a wider grid or a killed stage left, which would change the folder's hash."""
    for path in set(folder.glob(pattern)).difference(paths):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
