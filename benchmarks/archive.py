"""What a labelling round costs as the archive grows.

    python benchmarks/archive.py [SIZE...] [--commit COMMIT] [--keep FOLDER]

It makes a study from invented reports and labels two batches. The first round reads the archive,
and the second should cost the same at any size. Then 50 reports join the archive, which should not
retrain the model. `--commit 1797b8d` measures that commit in the place of today's code.

Today's batches are drawn at random here, without `next`, whose cost `picking.py` measures.
With `--keep`, a run that was stopped goes on where it was.
"""

import argparse
import csv
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import Cost, measure, unpack_commit

from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.sheets import Handout
from labelcurve.annotation.worksheet import csv_worksheet
from labelcurve.core.study import Study
from labelcurve.ingest.study_archive import archive_of

REPOSITORY = Path(__file__).parents[1]
sys.path.append(str(REPOSITORY / "tests"))
from invented import FINDINGS, invented_rows  # noqa: E402

SIZES = (100_000, 1_000_000)
BATCH, ROWS_AT_ONCE = 50, 10_000
SOURCE_COLUMNS = ["id", "patient", "text"]


def append_reports(path, count, first_seed):
    """The id of each tells how to make it again, with its labels."""
    is_new = not path.exists()
    with path.open("a", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, SOURCE_COLUMNS, extrasaction="ignore")
        if is_new:
            writer.writeheader()
        for seed, start in enumerate(range(0, count, ROWS_AT_ONCE), first_seed):
            writer.writerows(invented_rows(min(ROWS_AT_ONCE, count - start), seed))


def fill_in(sheet):
    with sheet.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        seed, number = map(int, row["report_id"].removeprefix("R").split("-"))
        truth = invented_rows(number + 1, seed)[-1]
        row.update({name: "yes" if truth[name] else "no" for name in FINDINGS})
    with sheet.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


class Trial:
    """One study. It notes each step's cost as it goes, and repeats no step."""

    def __init__(self, folder, size, uses_next):
        self.folder, self.study, self.size = folder, folder / "study", size
        self.uses_next = uses_next
        self._notes = folder / "costs.json"
        self.costs = json.loads(self._notes.read_text()) if self._notes.exists() else {}

    def step(self, title, work, *arguments):
        if title not in self.costs:
            self.costs[title] = work(*arguments)
            self._notes.write_text(json.dumps(self.costs))
        cost = Cost(*self.costs[title])
        print(
            f"| {self.size:,} | {title} | {cost.seconds:.1f} | {cost.cpu_seconds:.1f} "
            f"| {cost.largest_gb:.2f} |",
            flush=True,
        )

    def labelcurve(self, *arguments):
        return measure(self.study, sys.executable, "-m", "labelcurve", *arguments)

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "archive.csv").unlink(missing_ok=True)
        append_reports(self.folder / "archive.csv", self.size, first_seed=1)
        described = "".join(f"  {name}: {phrase}\n" for name, (phrase, _) in FINDINGS.items())
        (self.folder / "findings.yaml").write_text(f"findings:\n{described}")
        init = ["init", "study", "--pool=archive.csv", "--findings=findings.yaml"]
        return measure(self.folder, sys.executable, "-m", "labelcurve", *init)

    def add_batch(self, number):
        sheet = self.study / "inputs" / f"batch-{number}.csv"
        if self.uses_next:
            self.labelcurve("next", "-n", BATCH, "--random-share", 1, "-o", sheet)
        else:
            rows = np.random.default_rng(number).choice(self.size, BATCH, replace=False)
            reports, ledger = archive_of(Study.open(self.study)).reports(rows), Ledger(self.study)
            batch = ledger.open_batch(reports, list(FINDINGS), "train")
            sheet.write_bytes(csv_worksheet(Handout(batch, reports, ledger.declared())))
        fill_in(sheet)
        return self.labelcurve("add", sheet)

    def grow(self):
        before = self.model_files()
        append_reports(self.study / "inputs/archive.csv", 50, first_seed=0)
        cost = self.labelcurve("run")
        if self.model_files() != before:
            print("The new reports changed the model.")
        return cost

    def model_files(self):
        files = (self.study / "data/final").rglob("*")
        return {path: path.read_bytes() for path in files if path.is_file()}

    def run(self):
        self.step("`init`", self.start)
        for number, name in enumerate(("first", "second"), 1):
            self.step(f"The {name} `add`", self.add_batch, number)
            self.step(f"The {name} `run`", self.labelcurve, "run")
        self.step("`run` after 50 new reports", self.grow)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", nargs="*", type=int, default=SIZES)
    parser.add_argument("--commit")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        code = unpack_commit(options.commit, Path(temporary)) if options.commit else REPOSITORY
        os.environ["PYTHONPATH"] = str(code / "src")
        home = (options.keep or Path(temporary)).resolve() / (options.commit or "now")
        print("| Reports | Step | Seconds | CPU seconds | GB of the largest process |")
        print("|--:|---|--:|--:|--:|")
        for size in options.sizes:
            Trial(home / str(size), size, uses_next=bool(options.commit)).run()


if __name__ == "__main__":
    main()
