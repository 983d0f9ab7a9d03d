"""What `export` costs on a large archive: `python benchmarks/export.py [SIZE] [--keep FOLDER]`.

The peer is pandas, which reads the archive's file and writes it again. In a study that was kept
from an earlier run, the first step finds the archive read and labelled.
"""

import sys

from large_study import labelcurve, large_study
from measure import measure

MOST_GB = 1.0
PEER = "import pandas; pandas.read_csv('pool.csv', dtype=str).to_csv('copy.csv')"
STEPS = {
    "The first `export`, which reads and labels the archive": ["first.csv"],
    "`--per patient`, as CSV": ["patients.csv", "--per", "patient"],
    "`export` again, as CSV": ["reports.csv"],
    "As Parquet": ["reports.parquet"],
    "`--format omop`": ["note_nlp.csv", "--format", "omop"],
    "`--per patient`, as Excel": ["patients.xlsx", "--per", "patient"],
}


def main(study, size):
    peer, largest = measure(study, sys.executable, "-c", PEER), 0

    def show(step, cost):
        seconds = f"{cost.cpu_seconds:.0f} | {cost.cpu_seconds / peer.cpu_seconds:.1f}"
        print(f"| {step} | {seconds} | {cost.largest_gb:.2f} | {cost.total_gb:.2f} |", flush=True)

    print(f"{size:,} reports\n")
    print("| Step | CPU seconds | Against pandas | GB, one process | GB, all processes |")
    print("|---|--:|--:|--:|--:|")
    show("pandas", peer)
    for step, arguments in STEPS.items():
        cost = labelcurve(study, "export", "-o", *arguments)
        show(step, cost)
        largest = max(largest, cost.largest_gb)
    if largest > MOST_GB:
        sys.exit(f"A process took {largest:.2f} GB, and the limit is {MOST_GB} GB.")


if __name__ == "__main__":
    with large_study(__doc__) as made:
        main(*made)
