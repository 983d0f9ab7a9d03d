"""Child processes that do not outlive a parent that was killed."""

import os
import threading
import time
from contextlib import suppress

import psutil

PARENT_VARIABLE = "LABELCURVE_PARENT"


def end_with(parent: int) -> None:
    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
