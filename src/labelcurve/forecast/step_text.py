"""The next step in the terminal."""

from collections.abc import Iterator

from labelcurve.forecast.in_words import aligned, amount, size_text
from labelcurve.forecast.step import GainCurve, NextStep


def headline_lines(step: NextStep) -> list[str]:
    return [step.headline, *[f"  {step.step.command}"] * bool(step.step.command)]


def detail_lines(step: NextStep) -> Iterator[str]:
    price = step.price
    timed = f"measured on {price.timed_reports:,} reports" if price.timed_reports else "assumed"
    yield ""
    yield f"The other steps, at {price.minutes_per_report:g} minutes a report ({timed}):"
    rows = [
        [
            each.kind,
            f"{each.reports:,} reports, {amount(each.money, price.currency)}" * bool(each.reports),
            each.reason,
        ]
        for each in step.alternatives
    ]
    yield from (f"  {line}" for line in aligned(rows))
    more = next(each.reports for each in (step.step, *step.alternatives) if each.kind == "train")
    if more in step.more_reports[1:] and (own := [each for each in step.gains if each.missed]):
        yield from ("", f"In each 1,000 reports, today and after {more:,} more training labels:")
        header = ["label", "missed", "wrongly flagged", step.goal or ""]
        yield from aligned([header, *(_row(c, step.more_reports.index(more)) for c in own)])


def _row(curve: GainCurve, at: int) -> list[str]:
    cells = [f"{each[0]:.1f} to {each[at]:.1f}" for each in (curve.missed, curve.wrongly_flagged)]
    status = curve.goal.status if curve.goal else ""
    if curve.goal and status == "within reach":
        low, high = size_text(curve.goal.low), size_text(curve.goal.high)
        return [curve.label, *cells, f"at {curve.goal.reports:,} labels ({low} to {high})"]
    return [curve.label, *cells, status]
