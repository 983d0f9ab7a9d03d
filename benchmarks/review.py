"""How many wrong answers a review removes, beside reading reports in random order.

    python benchmarks/review.py NLMCXR_reports.tgz --share 0.1
    python benchmarks/review.py kidney.csv.gz kidney.yaml --share 0.3 --kind choice

A study starts from no labels and trains on 100 picked reports. It then reviews the share of its
archive in two batches, and retrains after each. The peer reads as many random reports, for every
finding, and retrains. The known answers play the expert, who is unsure where there is none. The
table has `id`, `text` and a column for each finding.
"""

import argparse
import contextlib
import shutil
import tempfile
from pathlib import Path

import pandas as pd
from played_study import command_line, known_answers, read_batch, train, trained_study

from labelcurve.annotation.answer_doubts import Doubts
from labelcurve.annotation.result import study_result
from labelcurve.core.study import Study
from labelcurve.evaluation.verification.remaining import same

ROUNDS = 2


def errors(known):
    """By kind of finding: the true and the expected wrong answers, where the answer is known."""
    with study_result(Study.open()) as result:
        table, findings = result.whole(["id"]), result.findings
    doubts, counts = Doubts.of(findings, table), []
    for at, (name, finding) in enumerate(findings.items()):
        values = known.loc[table.table["id"].to_pylist(), name]
        has_answer = values.notna().to_numpy()
        truth = values.dropna().map(finding.as_number).to_numpy(float)
        wrong = ~same(table.answers[has_answer, at], truth)
        counts.append((finding.kind, wrong.sum(), doubts.wrong[has_answer, at].sum()))
    return pd.DataFrame(counts, columns=["kind", "true", "expected"]).groupby("kind").sum()


def show(order, questions, found, before):
    for kind, (true, expected) in found.iterrows():
        removed = 1 - true / before.loc[kind, "true"]
        print(
            f"| {order} | {kind} | {questions:,} | {true:.0f} | {expected:.0f} | {removed:.0%} |",
            flush=True,
        )


def main(known, trained, share, orders):
    with contextlib.chdir(trained):
        before = errors(known)
    print(f"{len(known):,} reports\n\n| Order | Kind | Questions | Wrong | Expected | Removed |")
    print("|---|---|--:|--:|--:|--:|")
    show("Before", 0, before, before)
    count = round(share * len(known) / ROUNDS)
    for order in orders:
        with (
            tempfile.TemporaryDirectory() as copy,
            contextlib.chdir(shutil.copytree(trained, Path(copy, "study"))),
        ):
            questions = 0
            if order == "review":
                for _ in range(ROUNDS):
                    questions += read_batch(known, count, "review")
                    train()
            else:
                questions = read_batch(known, ROUNDS * count, "train", random_share=1)
                train()
            show(order, questions, errors(known), before)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=0.1)
    parser.add_argument("--order", choices=["review", "random"], help="Default: both.")
    parser.add_argument("--kind", choices=["yes/no", "choice", "number"], help="Default: all.")
    with command_line(parser) as (given, folder):
        answers = known_answers(given.files, folder, given.kind)
        orders = [given.order] if given.order else ["review", "random"]
        main(answers, trained_study(answers, folder), given.share, orders)
