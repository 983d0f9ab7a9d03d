"""What `update` costs on a large archive: `python benchmarks/update.py [SIZE] [--keep FOLDER]`.

It adds 10,000 invented reports to a copy of the study, three times. The peer is `label` on each
file with the same model. The study has been exported, as it has in a monthly routine. The new
reports are longer than the archive's, so each update also finds drift.
"""

import shutil
import tempfile
from pathlib import Path

from large_study import labelcurve, large_study, write_reports

NEW, MONTHS = 10_000, 3


def main(exported, size):
    if not (exported / "first.csv").exists():
        labelcurve(exported, "export", "-o", "first.csv")
    print(f"{size:,} reports\n")
    print("| Month | `label`, CPU seconds | `update`, CPU seconds | Ratio | `update`, GB |")
    print("|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as temporary:
        study = shutil.copytree(exported, Path(temporary, "study"))
        for month in range(1, MONTHS + 1):
            write_reports(study / "month.csv", NEW, first_seed=month)
            peer = labelcurve(study, "label", "month.csv", "-o", "labels.csv").cpu_seconds
            cost = labelcurve(study, "update", "month.csv")
            seconds = f"{peer:.1f} | {cost.cpu_seconds:.1f} | {cost.cpu_seconds / peer:.2f}"
            print(f"| {month} | {seconds} | {cost.total_gb:.2f} |", flush=True)


if __name__ == "__main__":
    with large_study(__doc__) as made:
        main(*made)
