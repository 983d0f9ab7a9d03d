"""A trained study with many short invented reports, for `export.py` and `update.py`."""

import argparse
import csv
import sys
import tempfile
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

from measure import measure

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from invented import FINDINGS, invented_rows

LABELLED, ROWS_AT_ONCE = 300, 10_000
COLUMNS = ["id", "patient", "exam_date", "text"]
PARAMS = """\
sources: {clinic: {path: labelled.csv}}
pool: {path: pool.csv}
models: {guided: {}}
evaluate: {resamples: 20}
final: {model: guided}
"""


def write_reports(path, count, first_seed, columns=COLUMNS, shorten=False):
    """Patients have two reports. No two have the same time, so that every date is parsed."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        for seed, start in enumerate(range(0, count, ROWS_AT_ONCE), first_seed):
            rows = invented_rows(min(ROWS_AT_ONCE, count - start), seed)
            for number, row in enumerate(rows, start):
                time = datetime(2015, 1, 1) + timedelta(minutes=5 * number)
                if shorten:
                    row["text"] = row["text"].partition(". ")[0]
                writer.writerow(row | {"exam_date": f"{time:%d/%m/%Y %H:%M}"})


def labelcurve(study, *arguments):
    return measure(study, sys.executable, "-m", "labelcurve", *arguments)


def make_study(study, size):
    """Without DVC, so that the model stays as it is and no measured step includes training."""
    study.mkdir(parents=True, exist_ok=True)
    write_reports(study / "labelled.csv", LABELLED, 0, [*COLUMNS, *FINDINGS])
    write_reports(study / "pool.csv", LABELLED, first_seed=10)
    described = "".join(f"  {name}: {phrase}\n" for name, (phrase, _) in FINDINGS.items())
    (study / "findings.yaml").write_text(f"findings:\n{described}")
    (study / "params.yaml").write_text(PARAMS)
    for stage in ("prepare", "crossfit", "final"):
        measure(study, sys.executable, "-m", f"labelcurve.stages.{stage}")
    # One sentence each, so that a million are labelled in minutes.
    write_reports(study / "pool.csv", size, first_seed=10, shorten=True)
    (study / "ready").touch()


@contextmanager
def large_study(description):
    """The study that the command line asks for, and its size."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("size", nargs="?", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="A folder that keeps the study for another run.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        study = (given.keep or Path(temporary)).resolve() / str(given.size)
        if not (study / "ready").exists():
            make_study(study, given.size)
        yield study, given.size
