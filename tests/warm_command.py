"""`labelcurve`, `dvc` or `python`, for a process that has already imported their libraries.

Their stages would import those libraries again. Here they are forked from a copy of this process.
"""

import filecmp
import os
import socket
import sys
import warnings
from pathlib import Path

import psutil

from labelcurve.core.fingerprint import PACKAGE
from labelcurve.pipeline.runner import fork_server
from labelcurve.pipeline.runner.local_runner import OUR_COMMAND
from labelcurve.pipeline.runner.warm_python import WarmPython

# These run stages, if only to update the model.
RUNNING_STAGES = {"run", "repro", "exp", "next", "label", "verify", "export", "update"}


def is_exact_copy(package):
    names = [
        str(Path(folder, name).relative_to(package))
        for folder, _, files in os.walk(package)
        if not folder.endswith("__pycache__")
        for name in files
    ]
    _, differing, lacking = filecmp.cmpfiles(package, PACKAGE, names)
    return bool(names) and not differing and not lacking


def keep_modules_unless_edited():
    """A study's own copy of labelcurve is imported only if it differs from the one in memory."""
    look_first_in = fork_server._look_first_in

    def only_if_edited(folder):
        if not is_exact_copy(folder / "labelcurve"):
            look_first_in(folder)

    fork_server._look_first_in = only_if_edited
    warnings.filterwarnings("ignore", ".* found in sys.modules", RuntimeWarning)


def fork_a_server():
    ours, theirs = socket.socketpair()
    server = os.fork()
    if server == 0:
        ours.close()
        fork_server.main(theirs)
        sys.exit()
    theirs.close()
    WarmPython._start_server = lambda *_: (psutil.Process(server), ours)


def fork_dvcs_stages():
    from dvc.stage import run

    python, in_a_shell = WarmPython({}), run._run

    def forked(executable, command, **options):
        if not OUR_COMMAND.fullmatch(command):
            return in_a_shell(executable, command, **options)
        folder, variables = Path(options["cwd"]), options["env"]
        status = python.start(command.split()[1:], folder, sys.stdout, [], variables).wait()
        if status:
            raise run.StageCmdFailedError(command, status)
        return None

    run._run = forked


sys.argv.pop(0)
sys.path.pop(0)
keep_modules_unless_edited()
if sys.argv[0] == "python":
    fork_server.run(sys.argv[1:], str(Path.cwd()), dict(os.environ))
    sys.exit()
if RUNNING_STAGES.intersection(sys.argv[1:2]):
    fork_a_server()
if sys.argv[0] == "dvc":
    from dvc.cli import main

    if RUNNING_STAGES.intersection(sys.argv[1:2]):
        fork_dvcs_stages()
else:
    from labelcurve.cli.main import main
sys.exit(main())
