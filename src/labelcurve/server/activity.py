"""What a worker is doing, in a file from which the server tells the page."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from labelcurve.core.progress import current_progress
from labelcurve.core.storage import write_json
from labelcurve.pipeline.runner.progress import RunDisplay
from labelcurve.server.request import Reply

SECONDS = 0.5
STAGES = {
    "fetch": "Fetching the reports",
    "plan": "Reading the reports",
    "prepare": "Reading the reports",
    "crossfit": "Training the model",
    "final": "Training the model",
    "train": "Training the model",
    "rounds": "Measuring what the labels have added",
    "verify": "Scoring the archive",
    "forecast": "Working out the next step",
    "report": "Writing the results",
}


@contextmanager
def reported_in(path: Path) -> Iterator[None]:
    stop = threading.Event()

    def report() -> None:
        last = None
        while not stop.wait(SECONDS):
            now = _activity()
            if now is not None and now != last:
                with suppress(OSError):  # the job itself will meet a full disk
                    write_json(path, now)
                last = now

    thread = threading.Thread(target=report, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        path.unlink(missing_ok=True)


def _activity() -> Reply | None:
    """None between two stages, when the last one's title can stand."""
    progress = current_progress()
    if progress is None:
        return {}
    title = progress.title
    if isinstance(progress, RunDisplay):
        running = [stage.partition("@")[0] for stage in progress.stages_running]
        if not running:
            return None
        title = next((STAGES[stage] for stage in STAGES if stage in running), "Scoring the model")
    return {"title": title, "done": progress.done, "total": progress.total}
