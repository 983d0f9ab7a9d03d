"""Coverage, savings, plans and speed of verification, on archives whose truth is known.

Run `python benchmarks/verification.py [PART ...] [--openi FILE] [--padchest FILE]`. It prints
Markdown tables, and fails if any 95% interval holds the truth in under 93% of the draws.
"""

import argparse
import resource
import sys
import time
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import beta
from verification_archives import archive, as_output, outputs
from verification_draws import (
    DRAWS,
    check_against_public_functions,
    covers,
    findings,
    intervals,
    true_values,
)
from verification_plans import plans_against_needs

import labelcurve
from labelcurve.evaluation.verification.measures import MEASURES

READS, GROUPS, SAVED = (300, 1000), 4, ("prevalence", "sensitivity")
PADCHEST = "studies/padchest/inputs/PADCHEST_chest_x_ray_images_labels_160K_01.02.19.csv.gz"


def show(title, rows):
    table = pd.DataFrame(rows)
    lines = [table.columns, ["---"] * table.shape[1], *table.astype(str).to_numpy()]
    print(f"\n{title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)


def coverage(archives):
    records = []
    for name, (truth, scores) in archives.items():
        check_against_public_functions(truth, as_output(scores))
        # Groups of unequal size that differ in how many findings they have.
        noise = np.random.default_rng(0).normal(size=len(truth))
        group = pd.qcut(truth.sum(axis=1) + 2 * noise, [0, 0.5, 0.8, 0.95, 1], False).to_numpy()
        for case, output in outputs(truth, scores).items():
            for n, together in product(READS, (False, True)):
                for strata, flags, true, rows in findings(truth, output, n, together):
                    views = [(case, rows, np.ones_like(flags))]
                    if case in ("As scored", "A fifth of positives hidden"):
                        views.append((f"{case}, top third read", rows[:, : n // 3], views[0][2]))
                        views += [(f"{case}, groups", rows, group == g) for g in range(GROUPS)]
                    for title, read, within in views:
                        found = intervals(strata, flags, true, read, within)
                        values = true_values(true[within], flags[within])
                        covered = {m: covers(*found[m][1:], values[m]) for m in MEASURES}
                        records.append({"archive": name, "case": title, **covered})
    table = pd.DataFrame(records).set_index(["archive", "case"])
    lowest = table.groupby("case", sort=False).min()
    show("Lowest coverage", lowest.map("{:.1%}".format).reset_index())
    print(f"\n{table.count().sum():,} coverages; their median is {np.nanmedian(table):.1%}.")
    if lowest.min(axis=None) < 0.93:
        sys.exit(f"{(table < 0.93).sum(axis=None)} coverages are under 93%.")


def exact_width(hits, trials):
    high = np.where(hits < trials, beta.ppf(0.975, hits + 1, np.maximum(trials - hits, 1)), 1)
    low = np.where(hits > 0, beta.ppf(0.025, np.maximum(hits, 1), trials - hits + 1), 0)
    return np.median(high - low)


def own_savings(truth, output, simple, together):
    """The squared ratios of median widths, against simple random samples with exact intervals."""
    saved, n = [], simple.shape[1]
    for strata, flags, true, rows in findings(truth, output, n, together):
        found, positives = intervals(strata, flags, true, rows), true[simple].sum(1)
        exact = exact_width(positives, n), exact_width((true & flags)[simple].sum(1), positives)
        saved.append(np.divide(exact, [np.median(found[m].high - found[m].low) for m in SAVED]))
    return dict(zip(SAVED, np.median(np.square(saved), 0).round(2), strict=True))


def ppi_savings(truth, scores, simple):
    sys.modules["coverage"] = None  # numba would take this folder's coverage.py for that package
    from ppi_py import ppi_mean_ci

    saved, covered = [], []
    for label in truth:
        true, score = truth[label].to_numpy(float), scores[label].to_numpy(float)
        limits = [ppi_mean_ci(true[r], score[r], np.delete(score, r), 0.05) for r in simple]
        low, high = np.reshape(limits, (DRAWS, 2)).T
        saved.append(exact_width(true[simple].sum(1), simple.shape[1]) / np.median(high - low))
        covered.append(covers(low, high, true.mean()))
    case = f"ppi-python; covers {np.median(covered):.0%}, at worst {min(covered):.0%}"
    return {"case": case, "prevalence": np.median(np.square(saved)).round(2), "sensitivity": ""}


@np.errstate(divide="ignore")
def savings(archives):
    table = []
    for (name, (truth, scores)), n in product(archives.items(), READS):
        rng, cases = np.random.default_rng(0), outputs(truth, scores)
        simple = np.array([rng.choice(len(truth), n, replace=False) for _ in range(DRAWS)])
        rows = [{"case": c, **own_savings(truth, cases[c], simple, False)} for c in cases]
        rows += [{"case": "One for all", **own_savings(truth, cases["As scored"], simple, True)}]
        rows += [ppi_savings(truth, scores, simple)] if find_spec("ppi_py") else []
        table += [{"archive": name, "reads": n, **row} for row in rows]
    show("Saving for the median finding. Install ppi-python to see it too.", table)


def plans(archives):
    labelled = {name: (truth, as_output(scores)) for name, (truth, scores) in archives.items()}
    show("Planned reads over needed reads", plans_against_needs(labelled))


def speed(_):
    rng, size = np.random.default_rng(0), 1_000_000
    scores = pd.DataFrame({f"finding_{k}": rng.beta(0.05, 0.8, size).round(4) for k in range(10)})
    output = as_output(scores)
    output = output.assign(id="R" + output["id"].astype(str), year=rng.integers(2010, 2025, size))
    del scores
    started = time.process_time()
    sample = labelcurve.verification_sample(output, 1000)
    print(f"\nDrawing from a million reports: {time.process_time() - started:.2f} CPU seconds")
    answers = output.loc[output["id"].isin(sample["id"]), ["id", *output.columns[:10]]]
    for by in (None, "year"):
        started = time.process_time()
        labelcurve.verify(output, sample, answers, by=by)
        print(f"Ten findings' estimates, by {by}: {time.process_time() - started:.2f} CPU seconds")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e6
    )
    print(f"Peak memory, with the table itself: {peak:.2f} GB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, savings, plans, coverage)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--openi", type=Path, default="data/raw/NLMCXR_reports.tgz")
    parser.add_argument("--padchest", type=Path, default=PADCHEST)
    asked = parser.parse_args()
    files = {"padchest": asked.padchest, "openi": asked.openi}
    for part in asked.parts or parts:
        present = {name: path for name, path in files.items() if path.exists() and part != "speed"}
        if part != "speed" and (absent := files.keys() - present.keys()):
            print(f"Left out, as there is no file: {', '.join(sorted(absent))}")
        parts[part]({name: archive(name, path) for name, path in present.items()})
