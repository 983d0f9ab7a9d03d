"""What `labelcurve verify` prints."""

import textwrap
from collections.abc import Iterator

import pandas as pd

from labelcurve.core.counts import counted
from labelcurve.curves.forecast.in_words import amount
from labelcurve.curves.forecast.settings import CurveSettings
from labelcurve.output.report.formatting import UNDEFINED, count, label_title, number
from labelcurve.output.report.outlook import currency_marks
from labelcurve.output.report.table import TextTable
from labelcurve.output.report.verification import Verified

WIDTH, TABLE_WIDTH = 100, 120
GOALS = {
    "prevalence": "Reads for a margin of \N{PLUS-MINUS SIGN}{:g} on the prevalence",
    "sensitivity": "Reads for an 80% chance of showing a sensitivity above {:g}",
    "accuracy": "Reads for a margin of \N{PLUS-MINUS SIGN}{:g} on the accuracy",
    "precision": "Reads for an 80% chance of showing a precision above {:g}",
}


def estimates_text(sample: Verified) -> str:
    parts = [sample.title, *(_wrapped(f"Note: {each}") for each in sample.warnings())]
    parts += map(_table, sample.tables())
    if len(sample.grouped):
        parts.append(_table(sample.by_group()))
    if sample.has_groups:
        parts.append("\n".join(sample.worse()))
    return "\n\n".join(parts)


def plan_text(plan: pd.DataFrame, cost: CurveSettings) -> str:
    first, currency = plan.iloc[0], cost.currency or ""
    before, after = currency_marks(currency)
    parts = [
        f"A plan for the {first.labeler} {first.labeler_id} on {counted(first.n_reports, 'report')}"
    ]
    for _, rows in plan.groupby("measure", sort=False):
        parts.append(_table(_goal_table(rows, currency)))
        reasons = rows.loc[rows["reason"] != "", ["label", "reason"]].to_numpy()
        parts[-1] += "".join(f"\n{label_title(n)} is out of reach. {why}" for n, why in reasons)
        others = rows.loc[rows["instead"] != "", ["label", "instead"]].to_numpy()
        parts[-1] += "".join(f"\nFor {label_title(n)}, {what}" for n, what in others)
    assumed = plan[["label", "assumes"]].drop_duplicates().to_numpy()
    parts.append(
        "\n  ".join(["The plan assumes:", *(f"{label_title(n)}: {a}" for n, a in assumed)])
    )
    closing = (
        f"A read takes {cost.minutes_per_report:g} minutes, at "
        f"{before}{cost.hourly_rate:,.12g}{after} an hour. The reads are totals for one sample "
        "that serves all these findings; naming fewer with --findings takes fewer."
    )
    if plan["reads"].notna().any():
        closing += (
            f" A sample of {count(plan['reads'].max())} meets every goal that is within reach. "
            "Fix its size before you look at any answers."
        )
    return "\n\n".join([*parts, _wrapped(closing)])


def _goal_table(rows: pd.DataFrame, currency: str) -> TextTable:
    cells = [
        [label_title(row.label), number(row.expected)]
        + (
            [UNDEFINED] * 3
            if pd.isna(row.reads)
            else [count(row.reads), number(row.hours, ",.1f"), amount(row.money, currency)]
        )
        for _, row in rows.iterrows()
    ]
    measure, goal = rows[["measure", "goal"]].iloc[0]
    header = ["Finding", f"Expected {measure}", "Reads", "Hours", "Cost"]
    return TextTable(GOALS[measure].format(goal), "", header, cells)


def _wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH)


def _table(table: TextTable) -> str:
    return "\n".join([table.title, *_lines(table), *filter(None, [_wrapped(table.note)])])


def _lines(table: TextTable) -> Iterator[str]:
    """Columns that do not fit follow below, beside the same names."""
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    names = list(range(table.name_columns))
    blocks = [[*names]]
    for at in range(len(names), len(widths)):
        if blocks[-1] != names and sum(widths[each] for each in [*blocks[-1], at]) > TABLE_WIDTH:
            blocks.append([*names])
        blocks[-1].append(at)
    for block in blocks:
        if block is not blocks[0]:
            yield ""
        for row in rows:
            yield "".join(
                f"  {row[at]}".ljust(widths[at]) if at in names else row[at].rjust(widths[at])
                for at in block
            )
