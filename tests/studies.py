"""Real studies on invented reports, driven through the commands that a user types."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from invented import invented_rows
from ruamel.yaml import YAML

from labelcurve.pipeline.runner.warm_python import CAN_FORK, WarmPython

REPOSITORY = Path(__file__).parents[1]
# Stands in one patient's report and id, and must never leave the study's machine.
PLANTED = "Zyxwvuts"
ENVIRONMENT = {
    **os.environ,
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "DVC_NO_ANALYTICS": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
    **{f"GIT_{role}_NAME": "test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.invalid" for role in ("AUTHOR", "COMMITTER")},
}
_WITH_TESTS = os.pathsep.join(
    filter(None, [os.environ.get("PYTHONPATH"), str(REPOSITORY / "tests")])
)
PYTHON = WarmPython(ENVIRONMENT | {"PYTHONPATH": _WITH_TESTS})
# Imported once for each test process. A fixture that needs more, such as torch, may add to it.
PRELOADED = ["preloaded"]
WARM_COMMAND = str(REPOSITORY / "tests/warm_command.py")
# A command that begins with `sys.executable` starts afresh, and so do its stages.
WARM = {"labelcurve": [WARM_COMMAND, "labelcurve"], "dvc": [WARM_COMMAND, "dvc"], "python": []}


class SharedPython:
    """For a run in the tests' own process, which would otherwise start a fork server each time."""

    def __init__(self, variables):
        self._variables = variables

    def start(self, arguments, folder, output, libraries, variables):
        command, libraries = [WARM_COMMAND, "python", *arguments], [*PRELOADED, *libraries]
        return PYTHON.start(command, folder, output, libraries, self._variables | variables)

    def warm_up(self, libraries):
        pass

    def close(self):
        pass


def write_reports(path, count=240, seed=0):
    rows = invented_rows(count, seed)
    for row in rows[::40]:
        row["id"] = f"{PLANTED}-{row['id']}"
        row["text"] += f" Seen by {PLANTED}{row['patient'][-3:].translate(LETTERS)} today."
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


LETTERS = str.maketrans("0123456789", "abcdefghij")


class Terminal:
    def __init__(self, folder):
        self.folder = folder

    def __truediv__(self, path):
        return self.folder / path

    def __call__(self, *command, status=0):
        """Run a command in the study's folder, and return all that it printed."""
        program, *arguments = map(str, command)
        with tempfile.TemporaryFile() as output:
            if CAN_FORK and program in WARM:
                arguments = [*WARM[program], *arguments]
                process = PYTHON.start(arguments, self.folder, output, PRELOADED)
            else:
                process = subprocess.Popen(
                    [program, *arguments],
                    cwd=self.folder,
                    env=ENVIRONMENT,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                )
            ended = process.wait()
            output.seek(0)
            printed = output.read().decode(errors="replace")
        assert ended == status, printed
        assert "Traceback" not in printed, printed
        return printed

    def trained_by(self, *command):
        """The trainings that a command really runs, as `model-size`."""
        shutil.rmtree(self / ".labelcurve/runs", ignore_errors=True)
        self(*command)
        return {record.stem for record in (self / ".labelcurve/runs").glob("*.json")}

    def set(self, changes):
        """Change params, given by their dotted keys."""
        yaml = YAML()
        params = yaml.load(self / "params.yaml")
        for dotted, value in changes.items():
            *sections, key = dotted.split(".")
            block = params
            for section in sections:
                block = block[section]
            block[key] = value
        yaml.dump(params, self / "params.yaml")

    def commit(self):
        self("git", "add", "--all")
        self("git", "commit", "--quiet", "--allow-empty", "--message", "Record the study")

    def copy(self, folder):
        return Terminal(shutil.copytree(self.folder, folder, symlinks=True))
