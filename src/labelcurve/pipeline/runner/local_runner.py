"""Runs stages on this machine, spreading the networks over its GPUs."""

import logging
import os
import re
import shutil
import subprocess
import sys
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.parent import ONE_THREAD, PARENT_VARIABLE
from labelcurve.core.study import Study
from labelcurve.pipeline.runner.effort import needs_of, trained
from labelcurve.pipeline.runner.warm_python import Process, WarmPython

logger = logging.getLogger(__name__)

OUR_COMMAND = re.compile(r"python (-m labelcurve\.stages\.\w+|src/run_stage\.py)( [\w./-]+)*")
# What most stages import. Loading these takes longer than most stages' own work.
LIBRARIES = (
    "bs4",
    "numpy",
    "pandas",
    "psutil",
    "pyarrow.parquet",
    "pydantic.type_adapter",
    "pydantic.main",
    "ruamel.yaml",
    "scipy.optimize",
    "scipy.sparse",
    "scipy.special",
    "sklearn.feature_extraction.text",
    "sklearn.linear_model",
)
# A curve has a stage for each size, and each would spend seconds on importing these.
LIBRARIES_OF_MODEL = {
    "cnn": ["nltk.tokenize"],
    "rnn": ["nltk.tokenize"],
    "rcnn": ["nltk.tokenize"],
    "bert": ["transformers.models.auto.modeling_auto", "transformers.models.bert.modeling_bert"],
}
# glibc would hand each freed array back to the system, and fault in its pages again for the next.
REUSED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}


def log_of(study: Study, stage: str) -> Path:
    folder = study / layout.LOCAL / "logs"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / (re.sub(r"[^\w@.-]", "_", stage) + ".log")


def failure(log: Path, status: int) -> UserError:
    """The stage's own message if it left one, and otherwise where to look."""
    output = log.read_text(encoding="utf-8", errors="replace")
    own = re.search(r"(?ms)^Error: (.*)", output)
    if own:
        return UserError(own[1].strip())
    if status < 0 or status > 128:
        return UserError("A stage was killed, perhaps for lack of memory.", "Try fewer --jobs.")
    return UserError("A stage failed.", f"See {log}.")


def visible_gpus() -> list[str]:
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
    if chosen is not None:
        return [gpu for gpu in chosen.split(",") if gpu.strip()]
    program = shutil.which("nvidia-smi")
    if program is None:
        return []
    query = [program, "--query-gpu=uuid", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True)
    return [] if answer.returncode else answer.stdout.split()


class LocalRunner:
    def __init__(self, study: Study, slots: int, gpus: list[str]) -> None:
        self._study, self.slots = study, slots
        self._python = WarmPython(stage_environment())
        self._has_gpu = bool(gpus)
        self._stages_on: Counter[str] = Counter()
        # `cuda:1` counts among all the GPUs, so then none may be hidden from a stage.
        if study.device in ("auto", "cuda"):
            self._stages_on.update(dict.fromkeys(gpus, 0))
        self._choosing = threading.Lock()

    def run(self, stage: str, command: str, stop: threading.Event) -> None:
        if not (self._stages_on and needs_of(self._study, stage).gpu):
            return self.execute(stage, command, stop, {})
        with self._choosing:
            gpu = min(self._stages_on, key=self._stages_on.__getitem__)
            self._stages_on[gpu] += 1
        try:
            return self.execute(stage, command, stop, {"CUDA_VISIBLE_DEVICES": gpu})
        finally:
            with self._choosing:
                self._stages_on[gpu] -= 1

    def warm_up(self) -> None:
        self._python.warm_up(LIBRARIES)

    def close(self) -> None:
        self._python.close()

    def execute(
        self, stage: str, command: str, stop: threading.Event, variables: dict[str, str]
    ) -> None:
        log = log_of(self._study, stage)
        with log.open("wb") as output:
            process = self._start(stage, command, output, variables)
        shown = 0
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
            shown = _show_announcements(log, shown)
            if stop.is_set() and process.returncode is None:
                _kill_with_children(process.pid)
        if process.returncode:
            raise failure(log, process.returncode)

    def _start(
        self, stage: str, command: str, output: IO[bytes], variables: dict[str, str]
    ) -> Process:
        # Our own commands need no shell, which on Windows refuses a network folder.
        if OUR_COMMAND.fullmatch(command):
            arguments, libraries = command.split()[1:], list(LIBRARIES)
            if arguments[0] == "-m":
                libraries.append(arguments[1])
            if needs_of(self._study, stage).gpu:
                libraries.append("torch")
                if not self._has_gpu:  # these may look for a GPU
                    model, _ = trained(stage) or ("", "")
                    libraries += ["torch._dynamo", *LIBRARIES_OF_MODEL.get(model, [])]
            return self._python.start(arguments, self._study.root, output, libraries, variables)
        return subprocess.Popen(
            command,
            shell=True,
            cwd=self._study.root,
            env=stage_environment() | variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )


def stage_environment() -> dict[str, str]:
    # Stages call `python`, which must be this one even where the environment is not activated.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    ours = {"PATH": path, "PYTHONUTF8": "1", PARENT_VARIABLE: str(os.getpid())}
    return {**REUSED_MEMORY, **os.environ, **ONE_THREAD, **ours}


def _show_announcements(log: Path, offset: int) -> int:
    """A stage says how long its questions will take before it asks them. Returns the new offset."""
    with log.open("rb") as file:
        file.seek(offset)
        lines = [line for line in file if line.endswith(b"\n")]
    for line in (each.decode(errors="replace") for each in lines):
        if line.startswith(layout.ANNOUNCED):
            logger.info(line.strip())
    return offset + sum(map(len, lines))


def _kill_with_children(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        for each in [*process.children(recursive=True), process]:
            each.kill()
