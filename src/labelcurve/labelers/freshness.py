"""Whether the deployed model and the results have seen today's answers, params and findings.

It compares the study with `dvc.lock` by itself, because loading DVC takes seconds.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from ruamel.yaml import YAML, YAMLError

from labelcurve.core import layout
from labelcurve.core.lock_text import joined, stage_texts
from labelcurve.core.settings import read_params
from labelcurve.core.study import Study

Stages = Mapping[str, Mapping[str, Any]]  # as dvc.lock lists them
BEFORE_THE_MODEL = ("plan", "prepare", "start", "crossfit", "final")
LAST_STAGE = "report"  # it depends on every param that a result depends on
CODE = ("fingerprints/", "src/")  # a new release does not outdate a model
IGNORED = re.compile(r"__pycache__|\.partial-|\.DS_Store|~\$")  # as in .dvcignore


def model_is_stale(study: Study) -> bool:
    """True if there is no model, or if anything that it was made from has changed.

    A change need not alter the model, as when a batch was only opened. `run` finds that out.
    """
    stages = _recorded_stages(study / "dvc.lock", BEFORE_THE_MODEL)
    if "final" not in stages or not (study / layout.FINAL).is_dir():
        return True
    made = {out["path"]: out for stage in stages.values() for out in stage.get("outs", [])}
    files = [made[layout.FINAL.as_posix()]]
    for name in _leading_to("final", stages):
        params = stages[name].get("params", {}).get(layout.PARAMS.name, {})
        # `plan` checks every param, and each one that matters is listed by a later stage too.
        if name != "plan" and any(study.value(key) != value for key, value in params.items()):
            return True
        files += [dep for dep in stages[name].get("deps", []) if not dep["path"].startswith(CODE)]
    had_findings = any(file["path"] == layout.FINDINGS.name for file in files)
    if had_findings != (study / layout.FINDINGS).exists():
        return True
    recorded = {(file.get("size", 0), file["path"], file.get("md5")) for file in files}
    for _, path, md5 in sorted(recorded, key=lambda entry: entry[0]):
        if path in made and made[path].get("md5") != md5:
            return True
        if _is_here(study, path) and dvc_hash(layout.locate(study.root, path)) != md5:
            return True
    return False


def edited_since_run(study: Study) -> list[str]:
    """The blocks of params.yaml, and findings.yaml, that the last whole run found otherwise."""
    last = _recorded_stages(study / "dvc.lock", [LAST_STAGE]).get(LAST_STAGE, {})
    params = last.get("params", {}).get(layout.PARAMS.name, {})
    edited = [key for key, value in params.items() if study.value(key) != value]
    recorded = {dep["path"]: dep.get("md5") for dep in last.get("deps", [])}
    findings = study / layout.FINDINGS
    md5 = dvc_hash(findings) if findings.exists() else None
    if last and md5 != recorded.get(findings.name):
        edited.append(findings.name)
    return edited


def _recorded_stages(lock: Path, names: Collection[str]) -> Stages:
    """At least those of `names` that have run."""
    if not lock.exists():
        return {}
    texts = stage_texts(lock.read_text(encoding="utf-8", errors="replace"))
    if texts is not None:
        with suppress(YAMLError):
            wanted = {name: texts[name] for name in texts if name in names}
            return YAML(typ="safe").load(joined(wanted))["stages"] or {}
    return read_params(lock).get("stages", {})


def _leading_to(last: str, stages: Stages) -> set[str]:
    found, waiting = {last}, [last]
    while waiting:
        for dep in stages[waiting.pop()].get("deps", []):
            earlier = set(_makers_of(PurePosixPath(dep["path"]), stages)) - found
            found |= earlier
            waiting += earlier
    return found


def _makers_of(path: PurePosixPath, stages: Stages) -> Iterator[str]:
    for name, stage in stages.items():
        if any(path.is_relative_to(out["path"]) for out in stage.get("outs", [])):
            yield name


def _is_here(study: Study, path: str) -> bool:
    """A clone has the answers and the model, but none of the files that hold report text."""
    if path == layout.INPUTS.name:
        return any((study / path).glob("[!.]*"))
    return path == layout.LEDGER.name or layout.locate(study.root, path).exists()


def dvc_hash(path: Path) -> str:
    """What DVC 3 records for a file or folder."""
    if path.is_file():
        with path.open("rb") as file:
            return hashlib.file_digest(file, _md5).hexdigest()
    inside = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
    names = sorted(file.as_posix() for file in inside if not any(map(IGNORED.match, file.parts)))
    listing = [{"md5": dvc_hash(path / name), "relpath": name} for name in names]
    return _md5(json.dumps(listing).encode()).hexdigest() + ".dir"


def _md5(content: bytes = b"") -> Any:
    return hashlib.md5(content, usedforsecurity=False)
