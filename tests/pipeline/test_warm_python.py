"""A forked program behaves as one that was started afresh."""

import os
import subprocess
import sys
import threading
from contextlib import closing

import psutil
import pytest

from labelcurve.core.errors import UserError
from labelcurve.core.study import Study
from labelcurve.pipeline.runner import local_runner, warm_python
from labelcurve.pipeline.runner.warm_python import WarmPython

SLEEPER = "import os, time\nprint(os.getpid(), flush=True)\ntime.sleep(600)\n"


@pytest.fixture(params=sorted({warm_python.CAN_FORK, False}))
def python(request, monkeypatch):
    monkeypatch.setattr(warm_python, "CAN_FORK", request.param)
    with closing(WarmPython(os.environ)) as python:
        yield python


def run(python, folder, code, *arguments, libraries=(), variables=None):
    (folder / "program.py").write_text(code)
    with (folder / "log").open("wb") as log:
        status = python.start(["program.py", *arguments], folder, log, libraries, variables).wait()
    return status, (folder / "log").read_text().split()


def test_a_program_has_its_own_arguments_folder_variables_and_status(python, tmp_path):
    code = "import os, sys\nprint(sys.argv[1], os.getenv('GPU'), *os.listdir())\nsys.exit(3)"
    status, printed = run(python, tmp_path, code, "a", variables={"GPU": "2"})
    assert (status, printed[:2], sorted(printed[2:])) == (3, ["a", "2"], ["log", "program.py"])
    assert run(python, tmp_path, code, "b", libraries=["no_such_library"])[1][:2] == ["b", "None"]
    status, printed = run(python, tmp_path, "raise KeyError")
    assert (status, printed[-1]) == (1, "KeyError")


def test_a_program_that_succeeds_finishes_its_threads_and_exit_handlers(python, tmp_path):
    code = "import atexit, threading\natexit.register(print, 'last', end='')\n"
    code += "threading.Timer(0.05, print, ['thread']).start()"
    assert run(python, tmp_path, code) == (0, ["thread", "last"])


def test_a_workspace_runs_its_own_copy_of_the_package(python, tmp_path):
    (tmp_path / "labelcurve/core").mkdir(parents=True)
    (tmp_path / "labelcurve/__init__.py").touch()
    (tmp_path / "labelcurve/core/errors.py").write_text("print('own')")
    ran = run(
        python, tmp_path, "import labelcurve.core.errors", libraries=["labelcurve.core.errors"]
    )
    assert ran == (0, ["own"])


@pytest.mark.skipif(not warm_python.CAN_FORK, reason="there is no fork server")
def test_libraries_stay_imported_and_programs_still_run_after_the_server_is_killed(tmp_path):
    code = "import sys\nprint('wave' in sys.modules)"
    with closing(WarmPython(os.environ)) as python:
        assert run(python, tmp_path, code, libraries=["wave"]) == (0, ["True"])
        assert run(python, tmp_path, code) == (0, ["True"])
        server, _ = python._server
        server.kill()
        server.wait()
        assert run(python, tmp_path, code) == (0, ["False"])


def test_a_stopped_stage_is_killed(tmp_path, monkeypatch):
    monkeypatch.setattr(local_runner, "LIBRARIES", ())
    monkeypatch.setattr(local_runner, "WarmPython", warm_python.WarmPython)
    (tmp_path / "src").mkdir()
    (tmp_path / "src/run_stage.py").write_text(SLEEPER)
    stop = threading.Event()
    stop.set()
    runner = local_runner.LocalRunner(Study(tmp_path, {}), 1, [])
    with closing(runner), pytest.raises(UserError):
        runner.run("prepare", "python src/run_stage.py prepare", stop)


def test_nothing_outlives_a_run_that_is_killed(tmp_path):
    watching = "import os\nfrom labelcurve.core.parent import *\nend_with(int(os.environ['RUN']))\n"
    (tmp_path / "stage.py").write_text(watching + SLEEPER)
    code = """
import os, sys
from labelcurve.pipeline.runner.warm_python import WarmPython
python = WarmPython({**os.environ, "RUN": str(os.getpid())})
python.start(["stage.py"], os.getcwd(), sys.stdout, []).wait()
"""
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as running:
        stage = int(running.stdout.readline())
        started = psutil.Process(running.pid).children(recursive=True)
        running.kill()
    assert stage in [each.pid for each in started]
    _, left = psutil.wait_procs(started, timeout=30)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in left)
