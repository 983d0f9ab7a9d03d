"""The last run's verification, as the owner's page draws it."""

import math
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from labelcurve.core import layout
from labelcurve.core.counts import counted
from labelcurve.core.findings import Findings
from labelcurve.evaluation.verification.groups import WHOLE
from labelcurve.output.export.accuracy import Figure
from labelcurve.output.report.verification import Verified, read_verification
from labelcurve.server.request import Reply

MEASURES = ("sensitivity", "precision", "prevalence", "accuracy")


def verified_samples(root: Path, findings: Findings) -> list[Reply]:
    """From the latest."""
    path = root / layout.METRICS / "verification.csv"
    samples = read_verification(path) if path.exists() else []
    return [_sample(each, findings) for each in samples]


def _sample(sample: Verified, findings: Findings) -> Reply:
    of_table = bool(len(sample.of_export))
    rows = sample.of_export if of_table else sample.rows
    rows = rows[(rows["group"] == WHOLE) & rows["measure"].isin(MEASURES)]
    columns = [f"table_{part}" if of_table else part for part in Figure._fields]
    return {
        "number": sample.number,
        "draws": int(sample.first.n_draws),
        "subject": _subject(sample),
        "outside": _n_outside(sample),
        "notes": list(_notes(sample)),
        "findings": [
            _finding(name, rows[rows["label"] == name], columns)
            for name in findings
            if (rows["label"] == name).any()
        ],
    }


def _finding(name: str, rows: pd.DataFrame, columns: list[str]) -> Reply:
    figures = {}
    for measure, values in zip(rows["measure"], rows[columns].to_numpy(float), strict=True):
        figure = Figure(*map(float, values))
        if not any(map(math.isnan, figure)):
            figures[measure] = figure._asdict() | {"text": figure.as_percentages}
    return {"name": name, "read": int(rows["n_read"].max()), "figures": figures}


def _subject(sample: Verified) -> str:
    if len(sample.of_export):
        inside, outside = (int(sample.of_export[n].max()) for n in ("n_table", "n_outside_sample"))
        share = f"{inside:,} of the" if outside else "all"
        return f"{share} {counted(inside + outside, 'report')} in the table that you download"
    reports = counted(int(sample.first.n_reports), "report")
    if sample.first.model_changed:
        return f"an earlier model, on {reports}"
    return f"the {sample.first.labeler} alone, on {reports}"


def _n_outside(sample: Verified) -> int:
    """The table's reports that the sample could not draw."""
    return int(sample.of_export["n_outside_sample"].max()) if len(sample.of_export) else 0


def _notes(sample: Verified) -> Iterator[str]:
    first, of_table = sample.first, sample.of_export
    if first.model_changed and len(of_table):
        yield "The model was trained again since. The figures are for today's answers."
    elif first.model_changed:
        yield "The model was trained again since, so these figures do not describe today's answers."
    outside = _n_outside(sample)
    if outside:
        yield (
            f"The figures say nothing of {counted(outside, 'report')} that the sample could not "
            "draw, such as those added since."
        )
    left_out = int((sample.rows["n_unsure"] + sample.rows["n_skipped"]).max())
    if left_out:
        yield (
            f"On up to {counted(left_out, 'report')}, a finding was skipped or marked unsure. The "
            "ranges allow for any answer there."
        )
    if first.n_draws > 1:
        yield (
            "The sample was extended after it was first drawn. If an early result led to that, "
            "the ranges are somewhat too narrow."
        )
