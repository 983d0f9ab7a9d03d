"""A study from nothing, by this version and then by commit 1797b8d. Use an idle machine.

    python benchmarks/study.py [quick] [repro] [dvc] [--archive NLMCXR_reports.tgz]

`quick` and `repro` are the studies of `make quick` and `make repro`, without the installation. Each
version runs its own committed code and settings in a fresh clone. `dvc` runs this version's whole
study by sequential `dvc repro` as well, which must give the same metrics.
"""

import argparse
import filecmp
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import measure

from labelcurve.core import layout

REPOSITORY = Path(__file__).resolve().parents[1]
COMPARISONS = ("quick", "repro", "dvc")


class Clone:
    def __init__(self, commit, folder, archive):
        self.commit, self.folder, self.archive = commit, folder, archive
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", REPOSITORY, folder], check=True)
        subprocess.run(["git", "-C", folder, "checkout", "--quiet", commit], check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "src"], check=True)

    def python(self, where, *arguments):
        path = f"PYTHONPATH={self.folder / 'src'}"
        return measure(where, "env", path, sys.executable, "-m", *arguments)

    def run(self, name, command=("labelcurve", "run")):
        """Returns the wall time."""
        study, seconds = self.folder, 0.0
        if name == "quick":
            study = self.folder / "quick"
            made = self.python(self.folder, "labelcurve", "init", "quick", "--example", "openi")
            seconds = made.seconds
        if self.archive:
            (study / layout.OPENI).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.archive, study / layout.OPENI)
        cost = self.python(study, *command)
        seconds += cost.seconds
        print(
            f"{name}, {self.commit}: {seconds / 60:.1f} min, {cost.cpu_seconds / 60:.1f} of CPU, "
            f"{cost.largest_gb:.1f} GB a process",
            flush=True,
        )
        return seconds


def differing(one, other):
    tables = [table.name for table in (one / "metrics").iterdir()]
    _, changed, missing = filecmp.cmpfiles(one / "metrics", other / "metrics", tables, False)
    return ", ".join(changed + missing) or "none"


def main(options, scratch):
    for name in ("quick", "repro"):
        if name in options.comparisons:
            now = Clone("HEAD", scratch / f"{name}-now", options.archive).run(name)
            earlier = Clone(options.earlier, scratch / f"{name}-earlier", options.archive).run(name)
            print(
                f"{name}: the earlier version takes {earlier / now:.2f} times as long", flush=True
            )
    if "repro" in options.comparisons:
        changed = differing(scratch / "repro-now", REPOSITORY)
        print(f"Metrics that differ from the committed ones: {changed}")
    if "dvc" in options.comparisons:
        Clone("HEAD", scratch / "dvc", options.archive).run("dvc repro", ("dvc", "repro"))
        print(f"Metrics that `dvc repro` changes: {differing(scratch / 'dvc', REPOSITORY)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("comparisons", nargs="*", default=COMPARISONS, help=", ".join(COMPARISONS))
    parser.add_argument("--earlier", default="1797b8d", metavar="COMMIT")
    parser.add_argument("--archive", type=Path, help="a copy of OpenI, which saves its download")
    parser.add_argument("--keep", type=Path, help="an empty folder in which the clones are kept")
    arguments = parser.parse_args()
    if not set(arguments.comparisons) <= set(COMPARISONS):
        parser.error(f"The comparisons are {', '.join(COMPARISONS)}.")
    with tempfile.TemporaryDirectory() as temporary:
        main(arguments, (arguments.keep or Path(temporary)).resolve())
