"""`labelcurve run` with nothing to do and after a batch, beside an earlier commit.

    python benchmarks/rerun.py [nothing] [batch] [paper] [--keep FOLDER] [--finished CLONE]

For `nothing` and `batch`, each version makes its own study of the tutorial's practice reports,
which takes minutes. With `--keep`, those studies stay in FOLDER and serve the next time.

For `paper`, both versions check a copy of the paper's study, so run `make repro` and commit first.
There the earlier version is timed only until it says that the study is up to date, which favours
it. Use an idle machine.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import measure, unpack_commit

REPOSITORY = Path(__file__).parents[1]
COMPARISONS = ("nothing", "batch", "paper")
# Yes/no findings alone, since the earlier version has no numbers.
FINDINGS = """\
findings:
  gallstones: stones in the gallbladder
  kidney_stone: a kidney stone or renal calculus
  fatty_liver: fatty liver or hepatic steatosis
  ascites: free fluid in the peritoneal cavity
  bowel_obstruction: obstruction of the bowel, with dilated loops
"""


class Version:
    def __init__(self, code):
        self.code = code

    def labelcurve(self, folder, command):
        path = f"PYTHONPATH={self.code / 'src'}"
        return measure(folder, "env", path, sys.executable, "-m", "labelcurve", *command.split())

    def invent(self, folder, *arguments):
        measure(folder, sys.executable, REPOSITORY / "examples/invent_reports.py", *arguments)

    def label_batch(self, study, options):
        sheet = f"sheet-{len(list(study.glob('sheet-*.xlsx')))}.xlsx"
        self.labelcurve(study, f"next {options} -o {sheet}")
        self.invent(study, sheet)
        self.labelcurve(study, f"add {sheet}")

    def tutorial_study(self, folder):
        """Up to date, after 100 training labels and 200 for testing."""
        study, made = folder / "study", folder / "made"
        if not made.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            (folder / "findings.yaml").write_text(FINDINGS)
            self.invent(folder)
            self.labelcurve(folder, "init study --pool archive.csv --findings findings.yaml")
            for options in ("-n 50", "-n 50", "--for test -n 200"):
                self.label_batch(study, options)
            made.touch()
        self.labelcurve(study, "run")
        return study

    def seconds_until_up_to_date(self, study):
        """It is stopped there, because it may be unable to read a later version's results."""
        command = [sys.executable, "-u", "-m", "labelcurve", "run"]
        variables = {**os.environ, "PYTHONPATH": str(self.code / "src")}
        started = time.monotonic()
        with subprocess.Popen(command, cwd=study, env=variables, stdout=subprocess.PIPE) as run:
            found = any(b"Everything is up to date" in line for line in run.stdout)
            seconds = time.monotonic() - started
            run.kill()
        if not found:
            sys.exit("The earlier version did not find the study up to date.")
        return seconds


def report(title, earlier, now):
    earlier, now = statistics.median(earlier), statistics.median(now)
    print(f"{title}: {now:.1f} s against {earlier:.1f} s, {now / earlier:.2f} times", flush=True)


def compare_on_tutorial(title, studies, trials, after_batch):
    """The versions take turns, so that both meet the same load."""
    costs = {version: [] for version in studies}
    for _ in range(trials):
        for version, study in studies.items():
            if after_batch:
                version.label_batch(study, "-n 50")
            costs[version].append(version.labelcurve(study, "run"))
    report(title, *([cost.seconds for cost in own] for own in costs.values()))
    report("  In CPU time", *([cost.cpu_seconds for cost in own] for own in costs.values()))


def compare_on_paper(earlier, finished, study, trials):
    subprocess.run(["git", "clone", "--quiet", finished, study], check=True)
    for kept in (".dvc/cache", "data", "report"):
        shutil.copytree(finished / kept, study / kept, dirs_exist_ok=True)
    now = Version(study)
    now.labelcurve(study, "run")
    ours = [now.labelcurve(study, "run").seconds for _ in range(trials)]
    with (study / "dvc.yaml").open("a") as pipeline:
        pipeline.write("# Edited, so that the earlier version leaves it as it is.\n")
    theirs = [earlier.seconds_until_up_to_date(study) for _ in range(trials)]
    report("Paper, nothing to do", theirs, ours)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("comparisons", nargs="*", default=COMPARISONS, help=", ".join(COMPARISONS))
    parser.add_argument("--earlier", default="1797b8d", metavar="COMMIT")
    parser.add_argument("--trials", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    parser.add_argument("--finished", type=Path, default=REPOSITORY, metavar="CLONE")
    options = parser.parse_args()
    wanted, trials = set(options.comparisons), options.trials
    if not wanted <= set(COMPARISONS):
        parser.error(f"The comparisons are {', '.join(COMPARISONS)}.")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        earlier = Version(unpack_commit(options.earlier, scratch / "code"))
        if wanted & {"nothing", "batch"}:
            home = (options.keep or scratch).resolve()
            versions = {options.earlier: earlier, "now": Version(REPOSITORY)}
            studies = {each: each.tutorial_study(home / name) for name, each in versions.items()}
        if "nothing" in wanted:
            compare_on_tutorial("Tutorial, nothing to do", studies, trials, after_batch=False)
        if "batch" in wanted:
            compare_on_tutorial("Tutorial, after a batch of 50", studies, trials, after_batch=True)
        if "paper" in wanted:
            compare_on_paper(earlier, options.finished, scratch / "paper", trials)


if __name__ == "__main__":
    main()
