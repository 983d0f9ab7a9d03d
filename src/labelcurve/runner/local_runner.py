"""Runs stages on this machine, spreading the networks over its GPUs."""

import os
import re
import shutil
import subprocess
import sys
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from labelcurve import layout
from labelcurve.errors import UserError
from labelcurve.parent import PARENT_VARIABLE
from labelcurve.runner.effort import needs_of
from labelcurve.stages.runtime import ONE_THREAD
from labelcurve.study.study import Study


def log_of(study: Study, stage: str) -> Path:
    folder = study / layout.LOCAL / "logs"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / (re.sub(r"[^\w@.-]", "_", stage) + ".log")


def failure(log: Path, status: int) -> UserError:
    """The stage's own message if it left one, and otherwise where to look."""
    output = log.read_text(encoding="utf-8", errors="replace")
    if own := re.search(r"(?ms)^Error: (.*)", output):
        return UserError(own[1].strip())
    if status < 0 or status > 128:
        return UserError("A stage was killed, perhaps for lack of memory. Try fewer --jobs.")
    return UserError(f"A stage failed; see {log}.")


def visible_gpus() -> list[str]:
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in chosen.split(",") if gpu.strip()]
    if (program := shutil.which("nvidia-smi")) is None:
        return []
    query = [program, "--query-gpu=uuid", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True)
    return [] if answer.returncode else answer.stdout.split()


class LocalRunner:
    def __init__(self, study: Study, slots: int, gpus: list[str]) -> None:
        self._study, self.slots = study, slots
        # `cuda:1` counts among all the GPUs, so then none may be hidden from a stage.
        self._stages_on = Counter(dict.fromkeys(gpus * (study.device in ("auto", "cuda")), 0))
        self._choosing = threading.Lock()

    def run(self, stage: str, command: str, stop: threading.Event) -> None:
        if not (self._stages_on and needs_of(self._study, stage).gpu):
            return execute(self._study, stage, command, stop, {})
        with self._choosing:
            gpu = min(self._stages_on, key=self._stages_on.__getitem__)
            self._stages_on[gpu] += 1
        try:
            return execute(self._study, stage, command, stop, {"CUDA_VISIBLE_DEVICES": gpu})
        finally:
            with self._choosing:
                self._stages_on[gpu] -= 1


def stage_environment() -> dict[str, str]:
    # Stages call `python`, which must be this one even where the environment is not activated.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    ours = {"PATH": path, "PYTHONUTF8": "1", PARENT_VARIABLE: str(os.getpid())}
    return {**os.environ, **ONE_THREAD, **ours}


def _show_announcements(log: Path, offset: int) -> int:
    """A stage says how long its questions will take before it asks them. Returns the new offset."""
    with log.open("rb") as file:
        file.seek(offset)
        lines = [line for line in file if line.endswith(b"\n")]
    for line in (each.decode(errors="replace") for each in lines):
        if line.startswith(layout.ANNOUNCED):
            print(line.strip(), flush=True)
    return offset + sum(map(len, lines))


def execute(
    study: Study, stage: str, command: str, stop: threading.Event, variables: dict[str, str]
) -> None:
    """Run a command of dvc.yaml. Ours need no shell, which on Windows refuses a network folder."""
    ours = re.fullmatch(r"python( [\w./-]+)+", command)
    with log_of(study, stage).open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, *command.split()[1:]] if ours else command,
            shell=not ours,
            cwd=study.root,
            env=stage_environment() | variables,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
    shown = 0
    while process.poll() is None:
        shown = _show_announcements(log_of(study, stage), shown)
        if stop.wait(0.05):
            with suppress(psutil.NoSuchProcess):
                shell = psutil.Process(process.pid)
                for each in [*shell.children(recursive=True), shell]:
                    each.kill()
            process.wait()
    if process.returncode:
        raise failure(log_of(study, stage), process.returncode)
