"""What verification says of the exported answers, for a reader who is no statistician."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import pandas as pd

from labelcurve.annotation.study_result import Source, StudyResult
from labelcurve.core.counts import counted, listed
from labelcurve.core.findings import Findings
from labelcurve.evaluation.verification.groups import WHOLE
from labelcurve.output.report.formatting import UNDEFINED, label_title
from labelcurve.output.report.table import TextTable

UNVERIFIED = "The accuracy of these answers has not been verified."
_YES_NO = {
    "prevalence": "How common it is",
    "sensitivity": "True cases found (sensitivity)",
    "precision": "A yes is right (positive predictive value)",
    "npv": "A no is right (negative predictive value)",
}
_OTHERS = {"accuracy": "The answer is exactly right"}
# The prefix of the figures' columns, and the column that counts the reads.
_UNITS = {"report": ("table", "n_read"), "patient": ("patient", "n_patients_read")}
_RANGES = (
    "Each figure is an estimate. In brackets is its 95% confidence interval: the true figure is "
    "very likely to lie there."
)
_SCOPE = (
    "The experts' reading is taken as right. The answers describe what the reports say, which may "
    "differ from the patients' true state. The figures hold for this archive alone."
)


class Figure(NamedTuple):
    estimate: float
    low: float
    high: float

    @property
    def as_percentages(self) -> str:
        """The limits are rounded outwards, and an estimate is never rounded to 0% or 100%."""
        if math.isnan(self.estimate):
            return UNDEFINED
        estimate = round(1000 * self.estimate)
        if 0 < self.estimate < 1:
            estimate = min(max(estimate, 1), 999)
        low, high = self._limits(1000)
        return f"{estimate / 1000:.1%} ({low / 10:.1f} to {high / 10:.1f})"

    @property
    def of_a_hundred(self) -> str:
        low, high = self._limits(100)
        return str(low) if low == high else f"{low} to {high}"

    def _limits(self, scale: int) -> tuple[int, int]:
        return math.floor(round(scale * self.low, 6)), math.ceil(round(scale * self.high, 6))


@dataclass(frozen=True, eq=False)
class Accuracy:
    findings: Findings
    rows: pd.DataFrame  # of metrics/verification.csv
    read_in_full: bool  # no answer is the model's

    @classmethod
    def of(cls, verification: pd.DataFrame, result: StudyResult) -> Self:
        """For each finding, the sample that covers most of the archive, and of those the latest."""
        wanted = verification["label"].isin(list(result.findings)) & verification["n_table"].notna()
        rows = verification[wanted & (verification["group"] == WHOLE)]
        best = rows.sort_values(["n_table", "sample"]).drop_duplicates("label", keep="last")
        return cls(
            result.findings,
            rows.merge(best[["label", "sample"]]),
            not any((some.sources == Source.MODEL).any() for some in result.batches()),
        )

    @property
    def is_known(self) -> bool:
        return self.read_in_full or not self.rows.empty

    @property
    def n_drawn(self) -> int:
        return int(self.rows.drop_duplicates("sample")["n_drawn"].sum())

    @property
    def n_read(self) -> int:
        """Of those drawn. A reader may stop early."""
        return int(self.rows.groupby("sample")["n_read"].max().sum())

    def tables(self) -> list[TextTable]:
        if self.read_in_full:
            note = f"Experts gave every answer, so no error of the model remains.\n{_SCOPE}"
            return [TextTable("Accuracy", note, [], [])]
        if self.rows.empty:
            return [TextTable("Accuracy", UNVERIFIED, [], [])]
        first, *rest = self._tables()
        limits = TextTable("Limits of these figures", "\n".join([*self._caveats(), _SCOPE]), [], [])
        return [replace(first, note=f"{_RANGES} {self._example()}".strip()), *rest, limits]

    def _figure(self, name: str, measure: str, prefix: str = "table") -> Figure:
        own = self.rows[(self.rows["label"] == name) & (self.rows["measure"] == measure)]
        if own.empty:
            return Figure(math.nan, math.nan, math.nan)
        return Figure(*(float(own[f"{prefix}_{part}"].iloc[0]) for part in Figure._fields))

    def _tables(self) -> Iterator[TextTable]:
        for what, measures in (("", _YES_NO), (" of choices and numbers", _OTHERS)):
            names = [name for name in self.findings if self._measures(name) is measures]
            cells = [row for unit in _UNITS for row in self._rows(names, unit, measures)]
            if cells:
                header = ["Finding", "Counted", "Checked", *measures.values()]
                yield TextTable(f"Verified accuracy{what}", "", header, cells, name_columns=2)

    def _rows(
        self, names: Sequence[str], unit: str, measures: Mapping[str, str]
    ) -> Iterator[list[str]]:
        prefix, counts = _UNITS[unit]
        checked = self.rows.groupby("label")[counts].max().dropna()
        for name in names:
            if name in checked:
                figures = (self._figure(name, each, prefix).as_percentages for each in measures)
                yield [label_title(name), f"{unit}s", f"{int(checked[name]):,}", *figures]

    def _measures(self, name: str) -> Mapping[str, str]:
        return _YES_NO if self.findings[name].kind == "yes/no" else _OTHERS

    def _example(self) -> str:
        """How to read the table, on the finding that is missed most often."""
        figures = [
            (self._figure(name, "sensitivity"), self._figure(name, "precision"), name)
            for name in self.findings
        ]
        known = [each for each in figures if not math.isnan(each[0].estimate + each[1].estimate)]
        if not known:
            return ""
        found, right, name = min(known)
        return (
            f"For example, of every 100 reports that describe {label_title(name)}, "
            f"{found.of_a_hundred} have the answer yes. Of every 100 with the answer yes, "
            f"{right.of_a_hundred} do describe it."
        )

    def _caveats(self) -> Iterator[str]:
        rows = self.rows
        unverified = [name for name in self.findings if name not in set(rows["label"])]
        if unverified:
            yield f"The accuracy of {listed(map(label_title, unverified))} has not been verified."
        outside = int(rows["n_outside_sample"].max())
        if outside:
            yield (
                f"The figures say nothing of {counted(outside, 'report')} that the sample could "
                "not draw, such as those added since."
            )
        if rows["n_to_read_for_patients"].max():
            yield (
                "The figures are for single reports. A patient's answer rests on several, and its "
                "accuracy has not been measured."
            )
        if rows["model_changed"].any():
            yield (
                "The model was trained again after the sample was drawn. The figures compare "
                "today's answers with that sample."
            )
        if (rows["n_draws"] > 1).any():
            yield (
                "The sample was extended after it was first drawn. If an early result led to "
                "that, the intervals are somewhat too narrow."
            )
