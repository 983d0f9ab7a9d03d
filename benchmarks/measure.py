"""Runs a command and watches its time and memory. The benchmarks of whole commands share it."""

import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    largest_gb: float  # of one process
    total_gb: float  # of all its processes together


def measure(folder, *command, on_line=None):
    """`on_line` is called with the seconds so far and each line that the command prints."""
    before, started = os.times(), time.monotonic()
    process = psutil.Popen(
        list(map(str, command)),
        cwd=folder,
        env={**os.environ, "PATH": PATH},
        stdout=subprocess.PIPE,
        text=True,
    )

    def watch():
        largest = total = 0
        while process.returncode is None:
            with suppress(psutil.Error):
                sizes = [each.memory_info().rss for each in [process, *process.children(True)]]
                largest, total = max(largest, *sizes), max(total, sum(sizes))
            # Often at first, or a short command would end unseen.
            time.sleep(min(0.5, (time.monotonic() - started) / 20))
        return largest / 1e9, total / 1e9

    with ThreadPoolExecutor(1) as watcher:
        memory = watcher.submit(watch)
        for line in process.stdout:
            if on_line:
                on_line(time.monotonic() - started, line)
        if process.wait():
            sys.exit(f"{command[0]} failed")
        seconds = time.monotonic() - started
    return Cost(seconds, sum(os.times()[2:4]) - sum(before[2:4]), *memory.result())


def distinct_copy(text, number):
    """The report with its sentences in another order and a number of its own."""
    sentences = text.split(". ")
    random.Random(number).shuffle(sentences)
    return f"{'. '.join(sentences)} Series {number} was reviewed."


def unpack_commit(commit, folder):
    """Put that commit's source and examples in `folder`, compiled as an installation's would be."""
    command = ["git", "-C", Path(__file__).parents[1], "archive", commit, "src", "examples"]
    packed = subprocess.run(command, check=True, capture_output=True).stdout
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-x", "-C", folder], input=packed, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "src"], check=True)
    return folder
