"""A process that imports libraries once, and forks to run each Python program that it is sent.

`warm_python.py` starts this file as a script. It needs the standard library alone.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import signal
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any


def serve(control: socket.socket) -> dict[str, Any]:
    """Returns only in a new process, with the request that it is to run."""
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when its client does
    while True:
        _, files, _, _ = socket.recv_fds(control, 1, 2)
        _clear_ended_children()
        if not files:
            os._exit(0)
        with socket.socket(fileno=files[0]) as client, os.fdopen(files[1], "wb") as output:
            with client.makefile("rb") as lines:
                request = json.loads(lines.readline())
            _import(request["libraries"])
            if os.fork() == 0:
                control.close()
                _fork_and_report(client)
                signal.signal(signal.SIGINT, on_interrupt)
                os.dup2(output.fileno(), 1)
                os.dup2(output.fileno(), 2)
                return request


def _clear_ended_children() -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _import(libraries: list[str]) -> None:
    gc.disable()
    for library in libraries:
        with suppress(Exception):  # a program that needs it will show the error
            importlib.import_module(library)
    gc.freeze()  # or each child's collector would touch, and so copy, all of their memory
    gc.enable()


def _fork_and_report(client: socket.socket) -> None:
    """Returns in the child. The parent sends the child's id, and then its exit status."""
    child = os.fork()
    if child == 0:
        return
    try:
        client.sendall(b"%d\n" % child)
        client.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    finally:
        os._exit(0)


def run(arguments: list[str], folder: str, variables: dict[str, str]) -> None:
    """Do as `python ARGUMENTS` would in that folder."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    # The old streams remember what kind of file they were opened on.
    sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        _look_first_in(Path(folder))
        sys.modules.pop(arguments[1], None)  # if it was among the libraries, it runs afresh
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = arguments
        _look_first_in(Path(arguments[0]).resolve().parent)
        runpy.run_path(arguments[0], run_name="__main__")


def _look_first_in(folder: Path) -> None:
    """A workspace that has its own copy of labelcurve runs that one."""
    sys.path.insert(0, str(folder))
    if (folder / "labelcurve/__init__.py").exists():
        for name in list(sys.modules):
            if name.partition(".")[0] == "labelcurve":
                del sys.modules[name]


def main(control: socket.socket) -> None:
    job = serve(control)
    run(job["arguments"], job["folder"], job["variables"])


def _skip_teardown(succeeded: threading.Event) -> None:
    """Freeing the libraries' objects would copy all their memory, and take longer than a stage."""
    if succeeded.is_set():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)


if __name__ == "__main__":
    program_succeeded = threading.Event()
    atexit.register(_skip_teardown, program_succeeded)  # first, so that it is the last to run
    _import(sys.argv[2:])
    try:
        main(socket.socket(fileno=int(sys.argv[1])))
    except SystemExit as end:
        if end.code:
            raise
    program_succeeded.set()
