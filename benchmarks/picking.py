"""`next` and `label` in a study that starts from descriptions, with a pool of 200,000 reports.

    python benchmarks/picking.py [NLMCXR_reports.tgz] [--reports N] [--keep FOLDER]

Each report is one of OpenI's with a random word and a measurement added to every sentence, so
hardly a sentence recurs. One in 2,000 also gets a rare finding. OpenI's coding answers the batches.
The peer is commit 1797b8d, taken from git, and the two take turns. Use an idle machine.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from pathlib import Path

import pandas as pd
from descriptions import STAGE
from measure import measure, unpack_commit

from labelcurve.core import layout

REPOSITORY = Path(__file__).resolve().parents[1]
RARE, ONE_IN = {"pneumatosis": "pneumatosis, or gas in the bowel wall"}, 2000
RARE_WORDINGS = ["Pneumatosis is present", "There is gas in the bowel wall", "Intramural gas"]
PLAIN_WORDS = str.split(
    "again still now today also here overall grossly otherwise broadly largely currently "
    "bilaterally centrally peripherally anteriorly posteriorly medially laterally superiorly"
)
LABELLED_WITH = 20_000  # reports, for the speed of `label`


def write_pool(corpus, count, folder):
    chance, rows = random.Random(0), []
    for number in range(count):
        source = chance.randrange(len(corpus))
        parts = [part for part in re.split(r"\.\s+|\.$|\n", corpus.reports[source].text) if part]
        parts += [chance.choice(RARE_WORDINGS)] * (rare := number % ONE_IN == 7)
        chance.shuffle(parts)
        ends = (f"{chance.choice(PLAIN_WORDS)} on image {chance.randrange(500)}." for _ in parts)
        text = " ".join(f"{part} {end}" for part, end in zip(parts, ends, strict=True))
        labels = [*corpus.labels[source].astype(int), int(rare)]
        rows.append((f"R{number}", f"P{number // 2}", f"FINDINGS: {text}", *labels))
    table = pd.DataFrame(rows, columns=["id", "patient", "text", *corpus.label_names, *RARE])
    table.iloc[:, :3].to_csv(folder / "pool.csv", index=False)
    table.iloc[:LABELLED_WITH, :3].to_csv(folder / "some.csv", index=False)
    return table.set_index("id").iloc[:, 2:]


def labelcurve(code, folder, *arguments):
    python = ("env", f"PYTHONPATH={code / 'src'}", sys.executable)
    return measure(folder, *python, "-m", "labelcurve", *arguments)


def show(title, cost):
    times = f"{cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s of CPU"
    print(f"{title}: {times}, {cost.total_gb:.2f} GB", flush=True)


def label_batch(code, study, number, truth):
    """Returns the cost of picking it."""
    path = study / f"inputs/batch{number}.csv"
    cost = labelcurve(code, study, "next", "-n", 20, "-o", path)
    sheet = pd.read_csv(path)
    sheet[truth.columns] = truth.loc[sheet["report_id"]].to_numpy()
    sheet.to_csv(path, index=False)
    labelcurve(code, study, "add", path)
    show(f"batch {number}, {study.name}", cost)
    print("  positives:", sheet[truth.columns].sum().to_dict())
    return cost


def main(options, folder):
    corpus, described = STAGE.openi(options.archive)
    truth = write_pool(corpus, options.reports, folder)
    (folder / "findings.yaml").write_text(json.dumps({"findings": described | RARE}))
    versions = {"now": REPOSITORY, "earlier": unpack_commit(options.earlier, folder / "code")}
    for name, code in versions.items():
        labelcurve(code, folder, "init", name, "--pool", "pool.csv", "--findings", "findings.yaml")
    for number in range(1, options.batches + 1):
        now, earlier = (label_batch(versions[n], folder / n, number, truth) for n in versions)
        wall, cpu = earlier.seconds / now.seconds, earlier.cpu_seconds / now.cpu_seconds
        print(f"The earlier version takes {wall:.2f} times as long, and {cpu:.2f} times the CPU.")
    if options.label:
        show("run", labelcurve(REPOSITORY, folder / "now", "run"))
        labelling = ("label", folder / "some.csv", "--model", "data/final", "-o", "../labels.csv")
        cost = labelcurve(REPOSITORY, folder / "now", *labelling)
        show(f"label, {LABELLED_WITH:,} reports", cost)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, nargs="?", default=layout.OPENI)
    parser.add_argument("--reports", type=int, default=200_000)
    parser.add_argument("--batches", type=int, default=3)
    parser.add_argument("--earlier", default="1797b8d", metavar="COMMIT")
    parser.add_argument("--label", action="store_true", help="then time `run` and `label`")
    parser.add_argument("--keep", type=Path, help="an empty folder in which the studies are kept")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(arguments, (arguments.keep or Path(temporary)).resolve())
