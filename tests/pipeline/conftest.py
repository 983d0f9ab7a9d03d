import shutil

import pytest
from filelock import FileLock

from studies import PRELOADED, REPOSITORY, Terminal, write_reports

SMALL = {
    "grid.models": ["linear", "cnn"],
    "grid.sizes": ["p020", "p100"],
    "models.linear.repeats": 2,
    "models.cnn": {"epochs": 2, "min_updates": 10},
    "evaluate.resamples": 100,
    "final.model": "linear",
}


@pytest.fixture(scope="session")
def finished_study(tmp_path_factory, worker_id):
    """A committed study that holds its own source, as this repository does."""
    PRELOADED.extend(["torch._dynamo", "nltk.tokenize", "labelcurve.labelers.models.cnn"])
    base = tmp_path_factory.getbasetemp()
    shared = Terminal(base if worker_id == "master" else base.parent)
    study = Terminal(shared / "finished")
    with FileLock(shared / "finished.lock"):
        if not study.folder.exists():
            reports = write_reports(shared / "reports.csv")
            shared("labelcurve", "init", study.folder, "--reports", reports, "--test", "0.4")
            shutil.copytree(REPOSITORY / "src", study / "src")
            with (study / ".gitignore").open("a") as ignored:
                ignored.write("!/src/\n")
            study.set(SMALL)
            (shared / "first-run.txt").write_text(study("labelcurve", "run", "--jobs", "2"))
            study.commit()
    return study


@pytest.fixture
def study(finished_study, tmp_path):
    return finished_study.copy(tmp_path / "a study")
