"""Coverage, savings, plans and speed of verification, on archives whose truth is known.

Run `python benchmarks/verification.py [PART ...] [--openi FILE] [--padchest FILE]`. It prints
Markdown tables, and fails if any 95% interval holds the truth in under 93% of the draws.
"""

import argparse
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import beta
from verification_archives import archive, as_output, outputs

import labelcurve
from labelcurve.verification.measures import MEASURES, measures
from labelcurve.verification.output import Output
from labelcurve.verification.planning import Expected, Goal, plan_reads
from labelcurve.verification.sample import Sample, top_up
from labelcurve.verification.strata import stratify
from labelcurve.verification.totals import Tally

DRAWS, READS, GROUPS = 500, (300, 1000), 4
PADCHEST = "studies/padchest/inputs/PADCHEST_chest_x_ray_images_labels_160K_01.02.19.csv.gz"


def show(title, rows):
    table = pd.DataFrame(rows)
    lines = [table.columns, ["---"] * table.shape[1], *table.astype(str).to_numpy()]
    print(f"\n{title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)


def true_values(truth, flags):
    tp, fn, fp, tn = ((t & f).sum() for t in (truth, ~truth) for f in (flags, ~flags))
    tops = np.array([tp + fn, tp, tn, tp, tn, 2 * tp])
    bottoms = np.array([len(truth), tp + fn, tn + fp, tp + fp, tn + fn, 2 * tp + fp + fn])
    return dict(zip(MEASURES, tops / np.where(bottoms, bottoms, np.nan), strict=True))


def samples(strata, n, draws=DRAWS):
    """The rows that `verification_sample` gives for each seed, without its checks of the input."""
    empty = Sample([], strata, np.zeros(0, int), np.zeros(0, int))
    return np.array([top_up(empty, n, seed).rows for seed in range(draws)])


def intervals(strata, flags, truth, rows, within=None):
    """What `verify` gives for each sample, for the whole archive or the reports `within`."""
    within = np.ones_like(flags) if within is None else within
    cells, width = strata.cells(flags), 2 * len(strata.sizes)
    places = cells[rows] + width * np.arange(len(rows))[:, None]
    read, positive = (
        np.bincount(places[each[rows]], minlength=width * len(rows)).reshape(len(rows), 2, -1)
        for each in (within, within & truth)
    )
    return measures(
        Tally(np.bincount(cells[within], minlength=width).reshape(2, -1), read, positive)
    )


def covers(low, high, value):
    return np.nan if np.isnan(value) else np.mean((low <= value) & (value <= high))


def findings(truth, output, n, together):
    """For each finding: its strata, flags, truth and samples."""
    scored = dict(zip(truth, map(Output(output).scored, truth), strict=True))
    if together:
        strata = stratify(list(scored.values()))
        rows = samples(strata, n)
    for label in truth:
        if not together:
            strata = stratify([scored[label]])
            rows = samples(strata, n)
        yield strata, scored[label].flags, truth[label].to_numpy(), rows


def coverage(archives):
    records = []
    for name, (truth, scores) in archives.items():
        # Groups of unequal size that differ in how many findings they have.
        noise = np.random.default_rng(0).normal(size=len(truth))
        group = pd.qcut(truth.sum(axis=1) + 2 * noise, [0, 0.5, 0.8, 0.95, 1], False).to_numpy()
        for case, output in outputs(truth, scores).items():
            for n, together in ((n, together) for n in READS for together in (False, True)):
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


def savings(archives):
    """The squared ratio of median widths, against a simple random sample with exact intervals."""
    from ppi_py import ppi_mean_ci

    table = []
    for name, (truth, scores) in archives.items():
        cases = outputs(truth, scores)
        for n in READS:
            rng = np.random.default_rng(0)
            simple = np.array([rng.choice(len(truth), n, replace=False) for _ in range(DRAWS)])
            for case, together in [("As scored", True), *((case, False) for case in cases)]:
                saved = []
                for strata, flags, true, rows in findings(truth, cases[case], n, together):
                    found, positives = intervals(strata, flags, true, rows), true[simple].sum(1)
                    exact = (
                        exact_width(positives, n),
                        exact_width((true & flags)[simple].sum(1), positives),
                    )
                    own = [np.median(found[m].high - found[m].low) for m in MEASURES[:2]]
                    with np.errstate(divide="ignore"):
                        saved.append((np.array(exact) / own) ** 2)
                title = "One sample for all ten" if together else case
                medians = dict(zip(MEASURES[:2], np.median(saved, 0).round(2), strict=True))
                table.append({"archive": name, "reads": n, "case": title, **medians})

            saved, covered = [], []
            for label in truth:
                true, score = truth[label].to_numpy(float), scores[label].to_numpy(float)
                limits = [ppi_mean_ci(true[r], score[r], np.delete(score, r), 0.05) for r in simple]
                low, high = np.reshape(limits, (DRAWS, 2)).T
                with np.errstate(divide="ignore"):
                    saved.append((exact_width(true[simple].sum(1), n) / np.median(high - low)) ** 2)
                covered.append(covers(low, high, true.mean()))
            title = f"ppi-python; covers {np.median(covered):.0%}, at worst {min(covered):.0%}"
            medians = {"prevalence": np.median(saved).round(2), "sensitivity": ""}
            table.append({"archive": name, "reads": n, "case": title, **medians})
    show("Saving for the median finding", table)


def reads_needed(strata, flags, true, goal):
    """The least size, in steps of 5%, from which real samples keep meeting the goal."""
    rows, needed = samples(strata, most := min(5000, len(true)), 300), np.nan
    # Drawing anew would be slow, so each stratum's first reads of the large samples are used.
    ranked = np.take_along_axis(rows, np.argsort(strata.of_report[rows], 1, "stable"), 1)
    starts = np.cumsum([0, *strata.allocate(most)])
    for n in (most * 0.95 ** np.arange(110)).astype(int):
        kept = np.concatenate(
            [start + np.arange(k) for start, k in zip(starts, strata.allocate(n), strict=False)]
        )
        if not goal.is_met(intervals(strata, flags, true, ranked[:, kept])[goal.measure]):
            break
        needed = n
    return needed


def plans(archives):
    records = []
    for name, (truth, scores) in archives.items():
        output = as_output(scores)
        for label in truth:
            scored, true = Output(output).scored(label), truth[label].to_numpy()
            values, strata = true_values(true, scored.flags), stratify([scored])
            if not values["sensitivity"] > 0.3:
                continue
            right = {label: Expected(values["sensitivity"], values["precision"])}
            goals = [Goal("prevalence", values["prevalence"] / 5)]
            goals += [Goal(each, values[each] - 0.1) for each in ("sensitivity", "precision")]
            for goal in goals:
                needed = reads_needed(strata, scored.flags, true, goal)
                for source, expected in (("true accuracy", right), ("probabilities", None)):
                    (plan,) = plan_reads(output, goal, findings=[label], expected=expected)
                    ratio = (plan.reads or np.inf) / needed
                    records.append((name, source, goal.measure, ratio))
    ratios = pd.DataFrame(records, columns=["archive", "from", "goal", "ratio"]).dropna()
    summary = ratios.groupby(["from", "goal"])["ratio"].agg(
        plans="size",
        within_25=lambda r: (abs(r - 1) <= 0.25).sum(),
        median="median",
        least="min",
        most="max",
    )
    show("Planned reads over needed reads", summary.round(2).reset_index())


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
